"""`parse` is interrupted in every way, and the same command must then give what an undisturbed run gives."""

import io
import json
import multiprocessing
import os
import random
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest

import argmine
from argmine import main
from argmine_tool.parser.api import Parser
from argmine_tool.parser.store import PARSERS
from support import ROOT, save

pytestmark = pytest.mark.slow
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, to start without importing torch again")

SAMPLE = argmine.corpora.load("sample")[:8]
MODEL = ROOT / "tests/stored/parser-1"
OUTPUTS = [("out",), ("out/all.jsonl",), ("out", "--to", "brat"), ("out", "--to", "csv")]


@pytest.fixture
def parsed(tmp_path, monkeypatch):
    """The ids of the texts that reach the model. The working folder has the texts in `in`."""
    monkeypatch.chdir(save(tmp_path, {f"in/{each.id}.txt": each.text for each in SAMPLE}))
    ids, parse_all = [], Parser.parse_all

    def one_by_one(parser, texts, **options):
        for text in texts:
            ids.append(text.id)
            yield from parse_all(parser, [text], **options)

    monkeypatch.setattr(Parser, "parse_all", one_by_one)
    return ids


@pytest.fixture
def parse(run, parsed):
    def parse(*arguments, model=MODEL):
        parsed.clear()
        return run("parse", *arguments, "--model", model)

    return parse


def contents(folder="out"):
    """All files, the hidden ones too."""
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def undisturbed(parse, output):
    assert parse("in", "--out", *output)[0] == 0
    expected = contents()
    shutil.rmtree("out")
    return expected


def start(output, prepare=lambda: None):
    def child():
        import torch

        torch.set_num_threads(1)  # a forked process has no thread pool
        prepare()
        os._exit(main(["parse", "in", "--out", *output, "--model", str(MODEL)]))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    return process


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("output", OUTPUTS, ids=" ".join)
def test_kills_at_random_moments(parse, output):
    expected, chance = undisturbed(parse, output), random.Random(str(output))

    def die_at(step):
        """Count each operation on the output's files, since a timer would hardly ever fall between two of them."""
        steps = iter(range(step, -(10**6), -1))
        sys.addaudithook(
            lambda event, details: (
                event in ("open", "os.rename", "os.remove")
                and str(details[0]).startswith("out")
                and not next(steps)
                and os.kill(os.getpid(), signal.SIGKILL)
            )
        )

    kills = 0
    while kills < 6:
        step = chance.randrange(3, 30)
        (process := start(output, lambda step=step: die_at(step))).join()
        assert process.exitcode in (0, -signal.SIGKILL)
        kills += process.exitcode != 0
        if process.exitcode == 0 or kills % 3 == 0:
            assert parse("in", "--out", *output)[0] == 0 and contents() == expected
            shutil.rmtree("out")

    process = start(output)
    while process.is_alive() and not Path("out/.argmine-parse").exists():
        time.sleep(0.002)
    time.sleep(chance.uniform(0, 0.05))
    process.kill()
    process.join()
    assert parse("in", "--out", *output)[0] == 0 and contents() == expected


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("output", OUTPUTS[:2], ids=" ".join)
def test_a_full_disk(parse, parsed, output):
    import resource

    save(Path("in"), {"sample05.txt": SAMPLE[4].text * 9})
    expected = undisturbed(parse, output)
    room = max(map(len, expected.values())) // 2  # for a file
    (process := start(output, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))).join()
    assert process.exitcode == 1 and not list(Path("out").glob("*.partial"))
    assert parse("in", "--out", *output)[0] == 0 and contents() == expected
    assert 0 < len(parsed) < len(SAMPLE)


def interrupt(parse, monkeypatch, output, after=5):
    parse_all = Parser.parse_all

    def interrupted(*arguments, **options):
        yield from (each for _, each in zip(range(after), parse_all(*arguments, **options), strict=False))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Parser, "parse_all", interrupted)
        status, _, errors = parse("in", "--out", *output)
    assert status == 130 and "the same command goes on" in errors and not list(Path("out").glob("*.partial"))


@pytest.mark.parametrize("output", OUTPUTS, ids=" ".join)
def test_after_ctrl_c_only_the_rest_and_what_has_changed_are_parsed(parse, parsed, monkeypatch, output):
    save(Path("in"), {"sample02.txt": "We should go. It is late."})
    expected = undisturbed(parse, output)
    save(Path("in"), {"sample02.txt": "We should stay."})
    interrupt(parse, monkeypatch, output)
    save(Path("in"), {"sample02.txt": "We should go. It is late."})
    assert parse("in", "--out", *output)[0] == 0 and contents() == expected
    assert parsed == ["sample02", "sample06", "sample07", "sample08"]
    assert parse("in", "--out", *output)[0] == 0 and contents() == expected and not parsed


@pytest.mark.parametrize("output", OUTPUTS[:2], ids=" ".join)
def test_a_finished_run_takes_in_new_and_changed_texts(parse, parsed, output):
    parse("in", "--out", *output)
    save(Path("in"), {"sample02.txt": "We should go.", "new.txt": "We should stay."})
    assert parse("in", "--out", *output)[0] == 0 and parsed == ["new", "sample02"]
    assert [each.text for each in argmine.read("out")] == [each.text for each in argmine.read("in")]


@pytest.mark.parametrize("output", OUTPUTS[:2], ids=" ".join)
def test_another_models_work_is_neither_taken_nor_replaced_unasked(parse, parsed, monkeypatch, output):
    description, weights = PARSERS.load(MODEL)
    PARSERS.save(other := Path("other"), description, {name: each * 2 for name, each in weights.items()})
    interrupt(parse, monkeypatch, output)
    assert parse("in", "--out", *output, "--overwrite", model=other)[0] == 0 and len(parsed) == len(SAMPLE)
    before = contents()
    status, _, errors = parse("in", "--out", *output)
    assert status == 1 and "another model" in errors and contents() == before


@pytest.mark.parametrize("output", OUTPUTS[:2], ids=" ".join)
def test_other_texts_of_the_same_names_replace_nothing(parse, monkeypatch, output):
    parse("in", "--out", *output)
    before = contents()
    status, _, errors = parse(save(Path("other"), {"sample01.txt": "Go."}), "--out", *output)
    assert status == 1 and "not among these" in errors and contents() == before
    for text, status in ((b"Go.", 0), (b"Stay.", 1)):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text)))
        assert parse("-", "--out", "piped.json")[0] == status


def test_a_corrected_parse_is_kept(parse, parsed):
    parse("in", "--out", "out")
    path = Path("out/sample01.json")
    path.write_text(corrected := json.dumps(json.loads(path.read_text()) | {"relations": []}))
    assert parse("in", "--out", "out")[0] == 0 and not parsed
    save(Path("in"), {"sample01.txt": "Go."})
    assert "was edited" in parse("in", "--out", "out")[2] and path.read_text() == corrected


@pytest.mark.parametrize(
    "output", [("in",), ("in/all.jsonl",), ("in/parses", "--to", "brat"), ("in/view", "--to", "html")], ids=" ".join
)
def test_earlier_output_is_no_input(parse, parsed, output):
    assert parse("in", "--out", *output)[0] == 0
    before = contents("in")
    assert parse("in", "--out", *output)[0] == 0 and not parsed and contents("in") == before
    assert parse(*sorted(Path("in").glob("[!.]*")), "--out", *output)[0] == 0 and not parsed
    Path("in").rename("moved")
    assert parse("moved")[0] == 0 and parsed == [each.id for each in SAMPLE]


def test_earlier_output_is_read_if_it_is_named(parse, parsed):
    parse("in", "--out", "out")
    assert parse("out", "--given-components")[0] == 0 and len(parsed) == len(SAMPLE)
