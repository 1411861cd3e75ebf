import json
from dataclasses import replace

import argmine
from argmine import corpora
from support import debate


def test_evaluate_across_formats(run, tmp_path):
    for kind in ("brat", "json"):
        argmine.write(corpora.load("sample"), tmp_path / kind, kind)
    status, output, _ = run("evaluate", tmp_path / "brat", tmp_path / "json", "--json")
    assert status == 0 and [json.loads(output)[f"{name}_f1"] for name in ("span", "component", "relation")] == [1, 1, 1]
    assert "The first minus the second" in run("evaluate", tmp_path / "brat", tmp_path / "json", tmp_path / "brat")[1]
    (tmp_path / "json/sample07.json").write_text("{")
    status, output, errors = run("evaluate", tmp_path / "brat", tmp_path / "json")
    assert (status, output) == (1, "") and "sample07.json" in errors


def test_the_table_leads_with_edges_and_labels_cannot_command_the_terminal(run, tmp_path):
    label, plain = "\x1b[2J\x9b\nforged", debate()
    relations = [replace(each, type=label) for each in plain.relations]
    components = [replace(each, type=label + each.type) for each in plain.components]
    (path,) = argmine.write(replace(plain, components=components, relations=relations), tmp_path)
    lines = run("evaluate", path, path, path)[1].split("\n")
    assert lines[3].startswith("annotated edges  ") and any("relations counting roots" in line for line in lines)
    assert all(line.isprintable() and not line.startswith("forged") for line in lines)


def test_a_system_is_scored_on_a_split_by_its_name(run, tmp_path, tiny_model):
    assert run("parse", "sample:test", "--model", tiny_model, "--precision", "float32", "--out", tmp_path / "p")[0] == 0
    labelled, unlabelled = (run("evaluate", "sample:test", tmp_path / "p", *flag)[1] for flag in ([], ["--unlabelled"]))
    assert labelled.startswith("6 document(s)") and "Morio et al.: Relation Macro" in labelled
    assert "annotated edges, 50% overlap" in unlabelled and "component" not in unlabelled
    assert "no precision 'half'" in run("parse", "sample:test", "--model", tiny_model, "--precision", "half")[2]
