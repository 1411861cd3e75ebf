"""The report of `argmine verify`, in Markdown, for a reviewer to attach."""

from datetime import UTC, datetime

from argmine_papers.lab.tables import as_markdown, counted, markdown_text
from argmine_papers.runs.record import machine
from argmine_papers.runs.runner import duration
from argmine_papers.verification.checking import back_end
from argmine_papers.verification.verify import Verification

_RULE = (
    "A figure passes if its records stand for today's source and give its values, and if a run of each of its methods "
    "on each of its corpora was computed again and agrees. That run may be another figure's, so see the share."
)


def report(found: Verification) -> str:
    """The verdict, what differs, each figure's result, the recomputed runs, what was not checked, and the machine."""
    parts = ["# Verification of argmine's records", f"**{verdict(found)}**"]
    faults = [f"{name}: {fault}" for name, fault in found.faults.items()]
    for file, result in found.results.items():
        if result.outcome.fault:
            faults.append(f"results/{file}, behind {', '.join(found.figures_of(file))}: {result.outcome.fault}")
    parts += _section("Differences", faults)

    table = [["Figure or table", "Runs", "Recomputed", "Share", "Result"]]
    for name, files in found.figures.items():
        outcomes = [found.results[file].outcome for file in files if file in found.results]
        if name in found.faults or any(each.fault for each in outcomes):
            status = "DIFFERS"
        else:
            status = f"INCOMPLETE, unchecked: {', '.join(missing)}" if (missing := found.unchecked(name)) else "passes"
        table.append([name, str(len(files)), str(len(outcomes)), f"{len(outcomes) / len(files):.1%}", status])
    parts += ["## Figures and tables", as_markdown(table, _RULE).strip()]

    parts += _section("Recomputed runs", list(map(str, found.results.values())))
    parts += _section("Not checked", [f"{what}: {why}" for what, why in found.obstacles.items()])
    origin = machine()
    back_ends = {f"{each.check.run.method} on {back_end(each.computed)}" for each in found.results.values()}
    facts = {
        "Date": f"{datetime.now(UTC):%Y-%m-%d}",
        "Commit": origin["commit"] or "unknown",
        "Hardware": origin["hardware"],
        "Back ends": ", ".join(sorted(back_ends)) or "none was used",
        "Versions": ", ".join(f"{name} {version}" for name, version in origin["versions"].items()),
    }
    return "\n\n".join(parts + _section("This machine", [f"{name}: {fact}" for name, fact in facts.items()])) + "\n"


def verdict(found: Verification) -> str:
    """The result in a sentence or two."""
    done = f"{len(found.results):,} of {counted(len(found.runs), 'run')} recomputed in {duration(found.seconds)}."
    if found.differs:
        return f"FAILED: something differs from its record. {done}"
    if found.complete:
        return f"Passed: {done}"
    checked = sum(not found.unchecked(name) for name in found.figures)
    return f"INCOMPLETE: {checked} of {len(found.figures)} figures and tables pass, and nothing differs. {done}"


def _section(title: str, lines: list[str]) -> list[str]:
    return [f"## {title}", "\n".join(f"- {markdown_text(line)}" for line in lines)] if lines else []
