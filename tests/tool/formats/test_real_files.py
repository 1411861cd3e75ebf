from collections import Counter
from dataclasses import replace

import pytest

import argmine
from support import aif_counts

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::argmine.errors.Notice")]


def labels(documents):
    return Counter(relation.type for document in documents for relation in document.relations)


def test_everything_loads_and_survives_our_json(downloads, real_formats, tmp_path):
    corpora = {"araucaria-aml": 662, "arg-microtexts": 224, "ArgumentAnnotatedEssays-2.0": 402}
    others = {"araucaria-aif": 662, "abstrct-brat": 700, "xaif": 4, "essays-conll": 160}
    for name, size in (corpora | others).items():
        documents = argmine.read((downloads if name in corpora else real_formats) / f"{name}.zip")
        assert len(documents) == size
        argmine.write(documents, tmp_path / f"{name}.jsonl")
        assert argmine.read(tmp_path / f"{name}.jsonl") == documents


def test_the_librarys_short_brat_reader_agrees_with_the_full_one(downloads, real_formats):
    for path in (downloads / "ArgumentAnnotatedEssays-2.0.zip", real_formats / "abstrct-brat.zip"):
        (name,) = argmine.corpora.add(path)
        full = {replace(each, id=each.id.rpartition("/")[2]) for each in argmine.read(path)}
        assert full == set(argmine.corpora.load(name))


def test_brat_corpora_survive_brat(downloads, real_formats, tmp_path):
    for path in (downloads / "ArgumentAnnotatedEssays-2.0.zip", real_formats / "abstrct-brat.zip"):
        documents = argmine.read(path)
        argmine.write(documents, tmp_path / path.stem, "brat")
        assert argmine.read(tmp_path / path.stem) == documents


@pytest.mark.parametrize("kind", ["aif", "xaif"])
def test_abstrct_keeps_its_attacks(real_formats, tmp_path, kind):
    documents = argmine.read(real_formats / "abstrct-brat.zip")
    assert labels(documents) == {"Support": 2402, "Partial-Attack": 285, "Attack": 70}
    paths = [path for path in argmine.write(documents, tmp_path, kind) if path.suffix == ".json"]
    counts = sum(map(aif_counts, paths), Counter())
    assert (counts["I"], counts["RA"], counts["CA"]) == (
        sum(len(each.components) for each in documents),
        2402,
        285 + 70,
    )


def test_aif_propositions_are_found_about_as_often_as_aml_has_them_explicit(real_formats):
    components = [each for document in argmine.read(real_formats / "araucaria-aif.zip") for each in document.components]
    assert len(components) == 3993
    assert sum(not each.spans for each in components) == pytest.approx(1637, abs=10)


def test_xaif_text_loses_its_markup(real_formats):
    documents = argmine.read(real_formats / "xaif.zip")
    assert labels(documents) == {"support": 48, "attack": 38, "rephrase": 40}
    assert not any("<span" in each.text for each in documents)


def test_xaif_propositions_are_anchored_through_their_locutions(real_formats):
    components = [each for document in argmine.read(real_formats / "xaif.zip")[:3] for each in document.components]
    assert (sum(bool(each.spans) for each in components), len(components)) == (56, 67)


def test_the_units_that_annotators_supplied_are_implicit(downloads):
    documents = argmine.read(downloads / "arg-microtexts-part2.zip")
    implicit = [(each.text, document.text) for document in documents for each in document.components if not each.spans]
    assert len(implicit) == 34 and not any(words in text for words, text in implicit)


def test_the_reference_scores_of_eger_et_al(real_formats):
    documents = argmine.read(real_formats / "essays-conll.zip")
    report = argmine.evaluate(documents[:80], documents[80:])
    assert report["counts"]["component_f1"] == {"tp": 768, "fp": 395, "fn": 498}
    assert report["counts"]["relation_f1"] == {"tp": 423, "fp": 740, "fn": 843}
    found = [round(report[name], 3) for name in ("component_f1", "component_f1_50", "relation_f1", "relation_f1_50")]
    assert found == [0.632, 0.695, 0.348, 0.397]
