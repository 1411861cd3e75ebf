"""The parser's benchmarks: that they put the right times in a ratio, and refuse a wrong result."""

import json
import subprocess
from contextlib import nullcontext

import pytest
import transformers

import argmine
from argmine.errors import ArgmineError
from argmine_papers.bench.measuring import Measurement
from argmine_tool.parser.api import Parser
from argmine_tool.parser.benchmarks import folder, parsing, precision, training
from argmine_tool.parser.fitting import Learner
from timing import charge, stopped_clock  # noqa: F401

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("stopped_clock")]
SAMPLE = argmine.corpora.load("sample")


@pytest.fixture(autouse=True)
def one_tiny_parser(monkeypatch, tiny_model):
    for suite in (folder, parsing, precision):
        monkeypatch.setattr(suite, "parser_folder", lambda tiny: nullcontext(tiny_model))


def test_parsing_is_set_against_the_bare_encoder_essays_and_the_import_of_torch(monkeypatch, run):
    charge(monkeypatch, Parser, "parse_all", lambda self, texts, **_: 4 if len(texts) == 2 else 5)
    charge(monkeypatch, transformers.BertModel, "forward", lambda self, **inputs: 6 * ("input_ids" in inputs))
    monkeypatch.setattr(parsing, "essay_texts", lambda count, real: ([each.text for each in SAMPLE[:2]], "two"))
    monkeypatch.setattr(subprocess, "run", lambda command, **_: subprocess.CompletedProcess(command, 0, ""))
    charge(monkeypatch, subprocess, "run", lambda command, **_: 1 if "import torch" in command else 2)
    status, output, _ = run("bench", "parser", "--quick", "--json")
    bare, short, start = json.loads(output)
    words = sum(len(each.text.split()) for each in SAMPLE[:2])
    assert status == 0 and (bare["speedup"], bare["words_per_second"]) == (3, words / 4)
    assert (short["speedup"], short["words_per_second"]) == (0.8, words / 5)
    assert (start["times_as_long"], "peak_mb" in start) == (2, False)


def test_each_precision_is_scored_by_its_own_parses(monkeypatch, run, tiny_model):
    parse_all = Parser.parse_all
    monkeypatch.setattr(precision, "load", lambda model, precision="bfloat16": argmine.load(model, precision=precision))

    def lose_the_links_in_bfloat16(self, texts):
        loses = self.precision == "bfloat16"
        return [each.without(r.id for r in each.relations if loses) for each in parse_all(self, texts)]

    reference = argmine.evaluate(SAMPLE, list(argmine.load(tiny_model, precision="float32").parse_all(SAMPLE)))
    monkeypatch.setattr(Parser, "parse_all", lose_the_links_in_bfloat16)
    charge(monkeypatch, Parser, "parse_all", lambda self, texts: {"bfloat16": 2, "float32": 5}[self.precision])
    _, output, _ = run("bench", "precision", "--quick")
    assert "2.50 times as fast as float32" in output and f"edge F1 0.000 against {reference['edge_f1']:.3f}" in output


def test_training_must_have_the_loss_of_float32(monkeypatch):
    losses = iter([1.1, 1.0])
    monkeypatch.setattr(Learner, "step", lambda self, number: next(losses))
    with pytest.raises(ArgmineError, match="differs"):
        list(training.entries(quick=True))


def test_a_folder_is_parsed_by_the_command(tiny_model):
    timed = folder.parse_folder(tiny_model, [each.text for each in SAMPLE[:2]], cores=1)
    parsed = [argmine.Document.from_dict(json.loads(line)) for line in timed.parsing.result[1:]]
    assert [each.text for each in parsed] == [each.text for each in SAMPLE[:2]] and parsed[0].components
    assert timed.parsing.seconds < timed.seconds


def test_two_cores_are_set_against_one_and_must_print_the_same(monkeypatch):
    def parse_folder(model, texts, cores):
        return folder.Command(Measurement(len(texts) ** 2 / cores, 0, printed(cores)), 2 + len(texts) ** 2 / cores)

    monkeypatch.setattr(folder, "parse_folder", parse_folder)
    monkeypatch.setattr(folder, "thread_count", lambda: 2)
    printed = bool
    cores, growth = folder.entries(quick=True)
    assert (cores["speedup"], cores["speedup_with_start"], growth["speedup"]) == (2, 1.5, 0.1)
    printed = str
    with pytest.raises(ArgmineError, match="differs"):
        list(folder.entries(quick=True))
