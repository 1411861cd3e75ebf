"""The notebooks, run as users run them. None of these tests has a corpus, and none may touch a committed file."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pandas as pd
import pytest

import argmine
from argmine.errors import InputError, Notice
from argmine_papers import examples
from argmine_papers.lab.index import parameters_of
from argmine_papers.lab.reproduce import find_notebooks, reproduce
from argmine_papers.potash import published
from support import ROOT, save

FIGURES = ROOT / "figures"
PAPERS = [f"rooney2012/{name}" for name in ("figure1", "figure2", "figure3", "figure4", "table1")] + [
    f"potash2017/{name}" for name in ("figure1", "figure2", "figure3", "table1", "table2", "table3", "table4")
]


@pytest.fixture(autouse=True)
def committed_files_stay(monkeypatch):
    def state():
        return {
            path: path.stat().st_mtime_ns
            for name in ("figures", "results", "notebooks")
            for path in (ROOT / name).rglob("*")
            if path.is_file() and "__pycache__" not in path.parts
        }

    monkeypatch.setenv("https_proxy", "http://127.0.0.1:9")  # a run that lacks its record must fail, not download
    before = state()
    yield
    assert state() == before


def papermill(notebook, folder, *parameters, output="out.ipynb"):
    command = [sys.executable, "-m", "papermill", *find_notebooks([notebook]), output]
    command += [part for pair in zip(parameters[::2], parameters[1::2], strict=True) for part in ("-p", *pair)]
    return subprocess.run(
        command, cwd=folder, env=os.environ | {"JUPYTER_PREFER_ENV_PATH": "1"}, capture_output=True, text=True
    )


def outputs(path):
    return [output for cell in nbformat.read(path, as_version=4).cells for output in cell.get("outputs", ())]


@pytest.mark.slow
def test_the_records_redraw_the_committed_tables(tmp_path, capsys, home):
    figures = reproduce([], {"out": str(tmp_path)})
    assert re.findall(r"(\d+) computed", capsys.readouterr().out) == ["0"] * len(find_notebooks([]))
    names = sorted(path.relative_to(FIGURES) for path in FIGURES.rglob("*.*"))
    assert sorted(path.relative_to(figures) for path in figures.rglob("*.*")) == names
    for name in names:
        if name.suffix in (".csv", ".md", ".tex", ".txt", ".runs"):
            assert (figures / name).read_text("utf-8") == (FIGURES / name).read_text("utf-8"), name


@pytest.mark.slow
def test_the_sample_profile_computes_everything_and_says_so(tmp_path, capsys):
    figures = reproduce([], {"profile": "sample", "out": str(tmp_path)})
    assert re.search(r"02-rooney-kernel .* 0 read from records, [1-9]", capsys.readouterr().out)
    for name in PAPERS:
        for kind in ("svg", "pdf", "png") if "figure" in name else ("csv", "md", "tex"):
            assert (figures / f"{name}.{kind}").stat().st_size
    for path in figures.glob("*/*"):
        if path.suffix not in (".pdf", ".png", ".runs"):
            assert "Drawn from the bundled sample" in path.read_text("utf-8"), path
    for path in figures.rglob("*.csv"):
        table = pd.read_csv(path)
        assert list(table) == ["row", "metric", "ours", "sd", "runs", "paper", "note"] and table.note.notna().all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("notebook", "parameters", "output", "expected"),
    [
        ("01", ("premises", "leaves", "fresh", "false"), "rooney2012/table1.csv", "\nNone,count,"),
        ("02", ("decays", "[0.5,1]"), "rooney2012/figure2.csv", "\n1.0,overall,"),
        ("03", ("document", "sample:sample01"), "potash2017/figure1.svg", "AC9"),
        ("04", ("folds", "5"), "potash2017/table2.md", "over 5 fold"),
        ("05", ("orders", "[1,2]"), "beyond/rooney_classifiers.csv", "n = 2"),
        ("06", ("duplicate_share", "0.1"), "beyond/potash_duplicates.md", "at least 10%"),
        ("07", ("margin", "0.05"), "beyond/scorecard.md", "above +.050"),
        ("08", ("suites", "pointer"), "beyond/speed.md", "Training epoch"),
        ("09", ("folds", "2"), "beyond/parser_microtexts.md", "first 2 fold"),
    ],
)
def test_plain_papermill_with_a_changed_parameter(tmp_path, notebook, parameters, output, expected):
    done = papermill(notebook, tmp_path, *parameters)
    assert done.returncode == 0, done.stderr[-3000:]
    (path,) = tmp_path.glob(f"argmine-output/{parameters[0]}=*/figures/{output}")
    found = path.read_text("utf-8")
    assert expected in found and found != (FIGURES / output).read_text("utf-8")
    assert [each.text for each in outputs(tmp_path / "out.ipynb") if each.get("name") == "stderr"] == []


@pytest.mark.slow
def test_the_three_figures_give_a_component_one_number(tmp_path):
    example = examples.potash_example("sample:sample01")
    longest = max(argmine.text.passages([example], model="blank"), key=len)
    expected = {str(number) for number, each in enumerate(example.explicit, 1) if each.id in longest.ids}
    assert "1" not in expected
    figures = reproduce(["03"], {"document": "sample:sample01", "out": str(tmp_path)})
    for name in ("figure2", "figure3"):
        assert set(re.findall(r"<!-- AC(\d+)", (figures / f"potash2017/{name}.svg").read_text("utf-8"))) == expected


@pytest.mark.slow
def test_a_sweep_keeps_each_setting_apart_and_is_collected(tmp_path):
    (tmp_path / "sweep").mkdir()
    for premises in ("all", "leaves", "none"):
        papermill("01", tmp_path, "premises", premises, output=f"sweep/{premises}.ipynb")
    (tmp_path / "sweep/cut.ipynb").write_bytes((tmp_path / "sweep/all.ipynb").read_bytes()[:999])
    with pytest.warns(Notice) as notes:
        table = argmine.collect(tmp_path / "sweep")
    assert ["not a whole notebook" in str(notes[0].message), "one of all" in str(notes[1].message)] == [True, True]
    assert " ".join(table) == "notebook document premises profile name row metric ours sd runs paper"
    assert table.groupby("premises").ours.apply(tuple).nunique() == 2
    for premises, cells in table.groupby("premises"):
        (path,) = tmp_path.glob(f"argmine-output/premises={premises}-*/figures/rooney2012/table1.csv")
        saved = pd.read_csv(path, keep_default_na=False)
        assert (list(cells.row), list(cells.ours)) == (list(saved.row), list(saved.ours))
    with pytest.raises(InputError, match="no finished notebook"):
        argmine.collect(tmp_path / "argmine-output")


@pytest.mark.slow
def test_separate_processes_train_one_run_each_and_a_last_call_gathers_them(tmp_path, real_corpora):
    def task(name, *listed):
        tiny = '{"dropout": 0.5, "epochs": 1, "input_size": 8, "encoder_size": 4, "patience": null}'
        done = papermill("04", tmp_path, "settings", tiny, "rows", '["Joint Model"]', *listed, output=name)
        assert done.returncode == 0, done.stderr[-3000:]
        return outputs(tmp_path / name)[-1].text

    (tmp_path / "last").mkdir()
    with ThreadPoolExecutor() as pool:
        said = list(pool.map(lambda fold: task(f"{fold}.ipynb", "folds", f"[{fold}]"), (3, 7)))
    assert all("0 read from records, 1 computed" in each for each in said)
    assert "2 read from records, 0 computed" in task("last/all.ipynb", "folds", "[3, 7]")
    gathered = argmine.collect(tmp_path / "last")
    assert set(zip(gathered.name, gathered.row, gathered.runs, strict=True)) == {
        ("potash2017/table2", "Joint Model", 2)
    }
    assert '"dropout": 0.5' in gathered.settings[0]


@pytest.mark.slow
def test_one_notebook_trains_a_parser_and_another_parses_a_folder_with_it(tmp_path):
    argmine.write(argmine.corpora.load("sample"), tmp_path / "mine.jsonl")
    save(tmp_path, {"texts/a.txt": "The library should open.\r\nIt is late.", "texts/empty.txt": ""})
    done = papermill("11", tmp_path, "corpus", "mine.jsonl", "model", "own", "encoder", "blank", "epochs", "2")
    assert done.returncode == 0, done.stderr[-3000:]
    done = papermill("10", tmp_path, "path", "texts", "model", "own", "save", "parsed")
    assert done.returncode == 0, done.stderr[-3000:]
    assert [each.id for each in argmine.read(tmp_path / "parsed/parses.jsonl")] == ["a", "empty"]


@pytest.mark.slow
def test_the_parsing_notebook_works_as_it_stands(tmp_path, shipped_parser):
    done = papermill("10", tmp_path)
    assert done.returncode == 0, done.stderr[-3000:]
    shown = outputs(tmp_path / "out.ipynb")
    assert any("<mark" in each.get("data", {}).get("text/html", "") for each in shown)
    assert [each.text for each in shown if each.get("name") == "stderr"] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        (("premises", "all", "seeds", "2"), "no parameter 'seeds'"),
        (("fresh", "perhaps"), "true or false"),
        (("out", str(ROOT)), "another out"),
    ],
)
def test_papermill_with_a_wrong_parameter_fails(tmp_path, parameters, message):
    done = papermill("01", tmp_path, *parameters)
    assert done.returncode != 0 and message in done.stderr
    (error,) = (each for each in outputs(tmp_path / "out.ipynb") if each.output_type == "error")
    assert error.traceback == [f"InputError: {error.evalue}"]


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebooks_are_committed_with_outputs_and_without_traces_of_a_machine(path):
    notebook = nbformat.read(path, as_version=4)
    assert sum("parameters" in cell.metadata.get("tags", ()) for cell in notebook.cells) == 1
    assert parameters_of(path) and '"# Parameters:' in path.read_text("utf-8")
    assert notebook.cells[-1].execution_count and any(cell.get("outputs") for cell in notebook.cells)
    assert "papermill" not in notebook.metadata
    assert not re.search(r'"(execution|injected-parameters|stderr)"', path.read_text("utf-8"))
    # papermill now and then waits for ever on a cell with an Output widget, which `interact` makes.
    assert not re.search(r"@interact|\b(interact\w*|Output)\(", "\n".join(cell.source for cell in notebook.cells))


@pytest.mark.parametrize("name", [name for name in PAPERS if "table" in name])
def test_every_printed_cell_has_ours_beside_it(name):
    table = pd.read_csv(FIGURES / f"{name}.csv", keep_default_na=False, na_values="").dropna(subset="paper")
    empty = table[table.ours.isna()][["row", "metric"]].to_numpy().tolist()
    assert empty == ([["8-11", "type_major_claim"]] if name.endswith("table4") else [])
    if name.startswith("potash"):
        assert len(table) == sum(map(len, getattr(published, f"TABLE_{name[-1]}").values()))
