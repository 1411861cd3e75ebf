import numpy as np
import pytest

from argmine import corpora
from argmine.corpora.bundled import marked_up
from argmine.metrics.f1 import links_of
from argmine.text import passages
from argmine_papers.potash.baselines import heuristics, peldszus, stab
from argmine_papers.potash.baselines.features import cases
from support import debate


def test_roles_follow_the_attacks():
    (case,) = cases([debate()], model="blank")
    assert case.heads == (0, 0, 1, 0, 3)
    assert case.opposing == [False, True, False, False, False]


def test_features_do_not_depend_on_the_labels():
    first, second = cases(
        [marked_up("a", "[C Go], as [P+1 it is late]."), marked_up("a", "[P-2 Go], as [M it is late].")], model="blank"
    )
    assert (first.components, first.pairs) == (second.components, second.pairs)


def test_the_ilp_completes_a_tree_and_leaves_major_claims_alone():
    links = np.zeros((4, 4))
    links[2, 1] = links[0, 1] = 1
    prediction = stab.reconcile(np.array(["MajorClaim", "Claim", "Claim", "Premise"]), links)
    assert (prediction.types, prediction.links) == (["MajorClaim", "Claim", "Premise", "Premise"], {(2, 1), (3, 1)})


def test_heuristics():
    found = cases([debate()], model="blank")
    predictions = {name: prediction for name, (prediction,) in heuristics(found, found).items()}
    assert (predictions["Majority"].types, predictions["Majority"].links) == (["Premise"] * 5, set())
    assert predictions["Link to first"].links == links_of([0] * 5)
    assert predictions["Link to previous"].links == links_of([0, 0, 1, 2, 3])


@pytest.mark.parametrize("module", [stab, peldszus])
def test_each_system_finds_most_links_of_the_sample(module):
    found = [case for case in cases(corpora.load("sample"), model="blank") if links_of(case.heads)]
    training, test = found[12:], found[:12]
    for name, predictions in module.predict(training, test).items():
        right = sum(
            len(prediction.links & links_of(case.heads)) for prediction, case in zip(predictions, test, strict=True)
        )
        assert 2 * right > 0.6 * sum(
            len(g.links) + len(links_of(c.heads)) for g, c in zip(predictions, test, strict=True)
        ), name


@pytest.mark.parametrize("links", ["linked-to-target", "all-to-target"])
def test_another_convention_changes_the_links_as_for_the_pointer_model_and_no_role(links):
    documents = [debate(), *corpora.load("sample")[:4]]
    usual, other = (cases(documents, model="blank", links=each) for each in ("peldszus", links))
    assert [each.heads for each in other] == [each.heads for each in passages(documents, model="blank", links=links)]
    assert [each.heads for each in other] != [each.heads for each in usual]
    assert [each.opposing for each in other] == [each.opposing for each in usual]
