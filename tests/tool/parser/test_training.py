import json
import shutil
from dataclasses import asdict, replace

import pytest

import argmine
from argmine import Component, Document, Relation, corpora
from argmine._support import training as loop
from argmine.errors import InputError, Notice
from argmine_tool.evaluation.scores import GIVEN, RAW_TEXT
from argmine_tool.parser.api import Parser
from argmine_tool.parser.corpus import divided
from argmine_tool.parser.fitting import Learner, fit, identity
from argmine_tool.parser.settings import TINY, Settings, epochs_for
from argmine_tool.parser.store import PARSERS
from support import ROOT, component, save

SAMPLE = corpora.load("sample")
BRIEF = TINY | {"epochs": 2, "say": lambda _: None}


def test_it_learns_its_training_texts(tiny_model):
    scores = argmine.load(tiny_model).score(SAMPLE)
    # One layer that was never pretrained cannot place every boundary.
    assert min(scores[name] for name in GIVEN) > 0.95 and min(scores[name] for name in RAW_TEXT) > 0.5


def test_implicit_components_earn_nothing(tiny_model):
    parser, gold = argmine.load(tiny_model), SAMPLE[0]
    wrong = [*(replace(each, type="Other") for each in gold.components), Component("X", "Unsaid", "unsaid")]
    scores = parser.score([replace(gold, components=[replace(wrong[0], type="Unsaid"), *wrong[1:]])])
    assert scores["type_macro"] == 0


@pytest.mark.slow
def test_an_interrupted_training_ends_with_the_same_weights(tmp_path, monkeypatch):
    argmine.train(SAMPLE, tmp_path / "whole", device="cpu", **BRIEF)
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    step, taken = Learner.step, []

    def fail_once(self, number):
        taken.append(number)
        if len(taken) == 20:
            raise KeyboardInterrupt
        return step(self, number)

    monkeypatch.setattr(Learner, "step", fail_once)
    with pytest.raises(KeyboardInterrupt):
        argmine.train(SAMPLE, tmp_path / "broken", device="cpu", **BRIEF)
    with pytest.raises(InputError, match="run it again"):
        argmine.load(tmp_path / "broken")
    with pytest.raises(InputError, match="other settings or data"):
        argmine.train(SAMPLE[1:], tmp_path / "broken", **BRIEF)
    argmine.train(SAMPLE, tmp_path / "broken", device="cpu", **BRIEF)
    assert taken[19:21] == [19, 19]
    assert sorted(path.name for path in (tmp_path / "broken").iterdir()) == ["parser.json", "weights.safetensors"]
    whole, broken = (json.loads((tmp_path / name / "parser.json").read_text()) for name in ("whole", "broken"))
    assert whole["weights_sha256"] == broken["weights_sha256"]
    assert whole["training"]["curve"] == broken["training"]["curve"]


def test_no_model_is_ever_overwritten(tmp_path, tiny_model):
    with pytest.raises(InputError, match="choose another folder"):
        argmine.train(SAMPLE, tiny_model, **BRIEF)
    with pytest.raises(InputError, match="some other model"):
        argmine.train(SAMPLE, save(tmp_path, {"weights.safetensors": "theirs"}), **BRIEF)
    assert (tmp_path / "weights.safetensors").read_text() == "theirs"


@pytest.mark.slow
def test_the_weights_kept_are_those_with_the_best_edges_on_the_development_documents(tmp_path, monkeypatch):
    scripted, scored = iter([0.1, 0.7, 0.7, 0.3]), []

    def score(self, gold):
        assert gold == SAMPLE[24:]
        scored.append(loop.to_arrays(self.network.learned()))
        edge = next(scripted)
        return {"edge": edge, "component": 1 - edge, "relation": 1 - edge}

    monkeypatch.setattr(Parser, "score", score)
    parser = fit(SAMPLE[:6], SAMPLE[24:], Settings(**TINY | {"epochs": 4}), tmp_path)
    stored = PARSERS.load(tmp_path)[1]
    same = [all((stored[name] == each[name].astype("f2")).all() for name in stored) for each in scored]
    assert same == [False, False, True, False] and parser.description.training["epoch"] == 3


def trial(number):
    """Labels of its own, and a link between paragraphs."""
    topic = SAMPLE[number].text.split()[number % 7].strip(".,")
    text = f"Notes on {topic}.\nWe should open it.\nThanks to all. Nobody has the time."
    parts = [
        component(text, "a", "Vorschlag", "We should open it"),
        component(text, "b", "Einwand", "Nobody has the time"),
    ]
    return Document(f"t{number}", text, parts, [Relation("r", "b", "a", "widerspricht")])


@pytest.mark.slow
def test_the_command_learns_labels_and_links_between_paragraphs(run, tmp_path):
    argmine.write(map(trial, range(20)), tmp_path / "corpus", "brat")
    save(tmp_path / "corpus", {"later.txt": "Not annotated yet."})
    options = [part for name, value in (TINY | {"epochs": 25}).items() for part in ("-p", name, value)]
    status, out, errors = run("train", tmp_path / "corpus", "--out", tmp_path / "model", *options)
    assert status == 0 and "left out: later" in errors
    assert "Types: Einwand, Vorschlag\nRelations: widerspricht; they may cross paragraphs" in out
    assert "cannot express 0 of" in out and "Kept epoch" in out
    assert out.count("F1 from raw text") == 25  # once for each epoch, the one that is kept included
    parsed = argmine.load(tmp_path / "model").parse(trial(29).text)
    assert argmine.evaluate([trial(29)], [parsed])["relation_f1"] == 1
    assert "finished before" in run("train", tmp_path / "corpus", "--out", tmp_path / "model", *options)[1]


@pytest.mark.slow
def test_a_corpus_without_relations_gives_a_parser_without_them(tmp_path):
    parser = argmine.train([replace(each, relations=()) for each in SAMPLE], tmp_path, **BRIEF)
    parsed = parser.parse(SAMPLE[0], given_components=True)
    assert parsed.components and not parsed.relations


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["essay"], "none of the corpora"),
        (["sample", "--epochs", "0"], "a whole number from 1"),
        (["sample", "--epochs", "many"], "must be a whole number"),
        (["sample", "-p", "ranks", "4"], "no setting 'ranks'"),
        (["sample", "--dev", "sample"], "among the development texts"),
        (["sample", "--device", "tpu"], "no device 'tpu'"),
        (["sample", "--encoder", "blank", "--precision", "half"], "no precision 'half'"),
        (["plain"], "no training document has a component"),
        (["sample", "--encoder", "plain"], "holds no encoder"),
    ],
)
def test_a_wrong_training_command_says_why_and_leaves_nothing(run, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(save(tmp_path, {"plain/a.txt": "Only text."}))
    status, _, errors = run("train", *arguments, "--out", "model")
    assert status == 1 and message in errors and not (tmp_path / "model").exists()


def test_copies_of_a_text_are_never_on_both_sides():
    copies = [replace(each, id=f"copy of {each.id}") for each in SAMPLE]
    training, development = divided(SAMPLE + copies, None)
    assert (len(training), len(development)) == (54, 6)
    assert not {each.text for each in training} & {each.text for each in development}
    with pytest.warns(Notice, match="4 training document"):
        assert divided(SAMPLE, copies[:4])[0] == SAMPLE[4:]
    with pytest.warns(Notice, match="too few"):
        assert divided(SAMPLE[:3], None) == (SAMPLE[:3], [])


def test_training_on_the_essays_never_sees_the_test_set(real_corpora, monkeypatch, tmp_path):
    seen = []

    def stop(*arguments, **_):
        seen.extend(arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr("argmine_tool.parser.train.fit", stop)
    with pytest.raises(KeyboardInterrupt):
        argmine.train("essays", tmp_path)
    assert tuple([each.id for each in part] for part in seen[:2]) == corpora.split("essays", "dev")
    shipped = json.loads((ROOT / "tool/argmine_tool/parser/models/essays/parser.json").read_text())
    assert identity(*seen[:3]) == shipped["training"]["identity"]  # so the model card's command is the one


def test_epochs_follow_the_size_of_the_corpus():
    assert [epochs_for([Document("", "word " * words)]) for words in (100, 3000, 50_000, 200_000, 10**6)] == [
        40,
        25,
        12,
        6,
        4,
    ]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("parser.json", lambda data: data.replace(b'"version": 3', b'"version": 4'), "upgrade argmine"),
        ("parser.json", lambda data: data[:100], "not valid JSON"),
        ("parser.json", lambda data: data.replace(b'"rank": 4', b'"rank": 5'), "does not fit"),
        ("weights.safetensors", lambda data: data[:-1], "is damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, tiny_model, name, change, message):
    shutil.copytree(tiny_model, tmp_path / "model")
    save(tmp_path / "model", {name: change((tiny_model / name).read_bytes())})
    with pytest.raises(InputError, match=message):
        argmine.load(tmp_path / "model")


@pytest.mark.slow
def test_a_parser_stored_by_release_0_2_parses_as_it_did():
    parser = argmine.load(ROOT / "tests/stored/parser-1", device="cpu")
    stored = json.loads((ROOT / "tests/stored/parser-1/parser.json").read_text())
    now = json.loads(json.dumps(asdict(parser.description))) | {"format": "argmine-parser", "version": 1}
    stored["scheme"]["several_targets"] = False
    stored["settings"] |= {"gate": 0, "decoys": 0, "rounding": 0}
    assert now == stored | {"languages": [], "calibration": {}, "link_bias": 0, "gate_threshold": 0}
    now = [*parser.parse_all(SAMPLE[24:27]), parser.parse(SAMPLE[27], given_components=True)]
    for new, old in zip(now, argmine.read(ROOT / "tests/stored/parser-1-parses.jsonl"), strict=True):
        for ours, theirs in zip(new.components, old.components, strict=True):
            assert replace(ours, confidence=pytest.approx(ours.confidence, abs=0.0011)) == theirs
        for ours, theirs in zip(new.relations, old.relations, strict=True):  # whose confidences left out their ends
            assert replace(ours, confidence=theirs.confidence) == theirs and ours.confidence < theirs.confidence + 0.002


@pytest.mark.slow
def test_a_parser_stored_by_release_0_3_parses_as_it_did():
    parser = argmine.load(ROOT / "tests/stored/parser-2", device="cpu")
    now = [*parser.parse_all(SAMPLE[24:27]), parser.parse(SAMPLE[27], given_components=True)]
    for new, old in zip(now, argmine.read(ROOT / "tests/stored/parser-2-parses.jsonl"), strict=True):
        for ours, theirs in zip(new.components + new.relations, old.components + old.relations, strict=True):
            assert replace(ours, confidence=pytest.approx(ours.confidence, abs=0.0021)) == theirs


@pytest.mark.slow
def test_a_corpus_with_several_targets_gives_graphs(tmp_path):
    text = "Go home. Stay warm. It is cold."
    parts = [component(text, name, "C", words) for name, words in zip("abc", text[:-1].split(". "), strict=True)]
    gold = Document("d", text, parts, [Relation(f"R{target}", "c", target, "for") for target in "ab"])
    argmine.train([gold], tmp_path, [], say=lambda _: None, **TINY | {"epochs": 60})
    assert argmine.evaluate([gold], [argmine.load(tmp_path).parse(gold)])["edge_f1"] == 1
