"""`argmine.compare`: its scores are `evaluate`'s, its marks follow the paired tests, and its LaTeX compiles."""

import shutil
import subprocess
from dataclasses import replace

import pytest

import argmine
from argmine.errors import InputError
from argmine_papers.lab.cells import COLUMNS
from argmine_tool.evaluation.compare import compare
from support import HOSTILE

GOLD = argmine.corpora.load("sample")


def unlinked(first, gold=GOLD):
    """The gold, but without the relations of its first documents."""
    return [each.without(r.id for r in each.relations) if at < first else each for at, each in enumerate(gold)]


def lines(table, metric="edge_f1"):
    return table.scores[table.scores.metric == metric].set_index("row")


@pytest.fixture(scope="module")
def table():
    return compare(GOLD, {"poor": unlinked(20), "best": unlinked(2), "close": unlinked(3), "tie": unlinked(2)})


def test_scores_intervals_and_tests_are_those_of_evaluate(table):
    report = argmine.evaluate(GOLD, unlinked(20), unlinked(2))
    poor = table.scores[table.scores.row == "poor"].set_index("metric")
    assert poor.ours.to_dict() == pytest.approx({key: report[key] for key in report["intervals"]})
    edge, gap = poor.loc["edge_f1"], report["difference"]["edge_f1"]
    assert [edge.low, edge.high] == pytest.approx(report["intervals"]["edge_f1"])
    assert [edge.difference_low, edge.difference_high, edge.p] == pytest.approx([*gap["interval"], gap["p"]])
    assert table.to_frame().columns.tolist() == COLUMNS


def test_the_best_are_bold_and_only_the_significantly_worse_have_a_dagger(table):
    latex = table.to_latex(metrics=["edge_f1"], caption="Links.", label="tab:links")
    cells = {line.split(" & ")[0]: line for line in latex.splitlines() if " & " in line}
    assert [name for name, line in cells.items() if r"\textbf" in line] == ["best", "tie"]
    assert [name for name, line in cells.items() if r"\dagger" in line] == ["poor"]
    assert r"\caption{Links. " in latex and r"\label{tab:links}" in latex


def test_three_documents_give_no_significant_difference():
    found = lines(compare(GOLD[:3], {"right": GOLD[:3], "wrong": unlinked(3, GOLD[:3])}))
    assert found.difference_high["wrong"] < 0 and not found.worse.any()


def test_a_list_of_runs_gives_their_mean_and_spread(tmp_path):
    argmine.write(unlinked(30), tmp_path / "none.jsonl")
    table = compare("sample", {"seeds": [GOLD, tmp_path / "none.jsonl"], "one": iter(GOLD[::-1])})
    assert lines(table).loc["seeds", ["ours", "sd", "runs"]].tolist() == pytest.approx([0.5, 0.5**0.5, 2])
    assert r".500 $\pm$ .707" in table.to_latex()


def test_a_system_with_other_spans_turns_the_table_to_the_scores_for_raw_text(table):
    parsed = [each.without([each.components[-1].id]) for each in GOLD]
    mixed = compare(GOLD, {"given": GOLD, "parsed": parsed})
    assert "type_macro_f1" in table.shown and "component_f1" in mixed.shown and "type_macro_f1" not in mixed.shown
    assert "| parsed | – |" in mixed.to_markdown(metrics=["type_macro_f1"])


def test_unlabelled_ignores_the_labels():
    relabelled = [replace(each, relations=[replace(r, type="x") for r in each.relations]) for each in GOLD]
    assert lines(compare(GOLD, {"x": relabelled}, unlabelled=True)).ours["x"] == 1


def test_bad_input_is_named(table):
    with pytest.raises(InputError, match=r"^system 'short': .*1 have no prediction"):
        compare(GOLD, {"whole": GOLD, "short": GOLD[1:]})
    for systems in ([GOLD], {}):
        with pytest.raises(InputError, match="name the systems"):
            compare(GOLD, systems)
    with pytest.raises(InputError, match=r"no system has a score 'edge'; there are .*edge_f1"):
        table.to_latex(metrics=["edge"])
    with pytest.raises(InputError, match="LaTeX label"):
        table.to_latex(label="a} b")


def test_names_stay_text():
    table = compare(GOLD[:2], {HOSTILE + "|\x1b[2J": GOLD[:2]})
    assert "<script>" not in table._repr_markdown_() and r"\$x\_1\$" in table._repr_markdown_()
    assert r"\$x\_1\$ 50\% \& more" in table.to_latex() and "\x1b" not in repr(table)


@pytest.mark.slow
def test_the_latex_compiles(tmp_path):
    if not shutil.which("pdflatex") or subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).returncode:
        pytest.skip("needs pdflatex and booktabs")
    table = compare(GOLD, {HOSTILE: [unlinked(20), unlinked(25)], "[MP+p] \\ {α}": GOLD})
    body = table.to_latex(caption=HOSTILE, intervals=True) + table.to_latex(metrics=table.metrics, label="all")
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{body}\\end{{document}}", "utf-8")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")


def test_a_score_that_some_run_lacks_is_left_out():
    claims = [each.without(r.id for r in each.relations) for each in GOLD[:2]]
    assert compare(claims, {"no links in the gold": claims}).shown == ["type_macro_f1"]
    parsed = [each.without([each.components[-1].id]) for each in GOLD[:2]]
    assert "type_macro_f1" not in compare(GOLD[:2], {"seeds": [GOLD[:2], parsed]}).metrics


def test_the_caption_speaks_of_seeds_only_if_there_are_several(table):
    markdown = table.to_markdown(metrics="edge_f1")
    assert markdown.startswith("Scores on 30 documents.") and "over seeds" not in markdown and "±" not in markdown
    assert "over seeds" in compare(GOLD[:2], {"seeds": [GOLD[:2], GOLD[:2]]}).to_markdown()
