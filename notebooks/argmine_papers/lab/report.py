"""The report of `argmine verify`, in Markdown, for a reviewer to attach."""

from datetime import UTC, datetime

from argmine_papers.lab.tables import as_markdown, counted, markdown_text
from argmine_papers.lab.verify import Verification
from argmine_papers.runs.comparison import Outcome
from argmine_papers.runs.record import machine
from argmine_papers.runs.runner import duration

_RULE = (
    "Each figure's values were derived from its records again, and each method's probe was run. Then runs were "
    "computed again from the corpora. A deterministic method must give every count of its record, and so must a "
    "training whose learning curve equals the recorded one. Any other run must have the record's gold counts, and its "
    "first losses where those can be compared. Its F1 must lie within its method's tolerance"
)


def report(found: Verification) -> str:
    """The verdict, what differs, each figure's share of recomputed runs, what was not checked, and on what machine."""
    parts = ["# Verification of argmine's records", f"**{verdict(found)}**"]
    faults = [f"{name}: {fault}" for name, fault in found.faults.items()]
    for key, outcome in found.outcomes.items():
        if outcome.fault:
            faults.append(f"results/{found.files[key]}, behind {', '.join(found.figures_of(key))}: {outcome.fault}")
    parts += _section("Differences", faults)

    table = [["Figure or table", "Runs", "Recomputed", "Share", "Largest difference", "Result"]]
    for item in found.items:
        outcomes = [found.outcomes[run.key] for run in item.runs if run.key in found.outcomes]
        differs = item.name in found.faults or any(outcome.fault for outcome in outcomes)
        result = "DIFFERS" if differs else "agrees" if outcomes else "not recomputed"
        share = f"{len(outcomes) / len(item.runs):.1%}"
        table.append([item.name, str(len(item.runs)), str(len(outcomes)), share, _largest(outcomes), result])
    tolerances = {
        f"{run.method} on {run.corpus} {run.tolerance:g}" for item in found.items for run in item.runs if run.tolerance
    }
    rule = f"{_RULE} ({', '.join(sorted(tolerances))})." if tolerances else f"{_RULE}."
    parts += ["## Figures and tables", as_markdown(table, rule).strip()]

    parts += _section("Not checked", [f"{what}: {why}" for what, why in found.obstacles.items()])
    origin = machine()
    facts = [
        f"Date: {datetime.now(UTC):%Y-%m-%d}",
        f"Commit: {origin['commit'] or 'unknown'}",
        f"Hardware: {origin['hardware']}",
    ]
    facts.append("Versions: " + ", ".join(f"{name} {version}" for name, version in origin["versions"].items()))
    return "\n\n".join(parts + _section("This machine", facts)) + "\n"


def verdict(found: Verification) -> str:
    """The result in a sentence or two."""
    covered = sum(any(run.key in found.outcomes for run in item.runs) for item in found.items)
    done = (
        f"{len(found.outcomes):,} of {counted(len(found.records), 'run')} recomputed in {duration(found.seconds)}, "
        f"behind {covered} of {len(found.items)} figures and tables."
    )
    if found.differs:
        return f"FAILED: something differs from its record. {done}"
    return (
        f"Passed: {done}"
        if found.outcomes
        else f"NOT VERIFIED: no run could be computed here in the time given. {done}"
    )


def _largest(outcomes: list[Outcome]) -> str:
    counts = [f"{each.largest:.0f} in a count" for each in sorted(outcomes) if each.exact]
    scores = [f"{each.largest:.3f} in an F1" for each in sorted(outcomes) if not each.exact]
    return "; ".join(counts[-1:] + scores[-1:])


def _section(title: str, lines: list[str]) -> list[str]:
    return [f"## {title}", "\n".join(f"- {markdown_text(line)}" for line in lines)] if lines else []
