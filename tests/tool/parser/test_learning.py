"""What a training step optimises, and what an epoch shows to the model."""

from collections import Counter
from dataclasses import replace
from itertools import combinations_with_replacement
from math import exp, log
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from argmine import Document, Relation, corpora
from argmine_tool.parser import data, pretrained
from argmine_tool.parser.api import Parser
from argmine_tool.parser.encoder import Encoder
from argmine_tool.parser.fitting import Learner, _false_spans, epoch_plan
from argmine_tool.parser.labels import Example, Inexpressible, Scheme
from argmine_tool.parser.model import Network, Scores, graph_loss
from argmine_tool.parser.settings import TINY, Settings
from argmine_tool.parser.store import Description
from argmine_tool.parser.tokens import tokenize
from argmine_tool.unchecked import UNCHECKED
from oracles import span_sets
from support import component

TOKENIZER = pretrained.fetch("blank").tokenizer


def examples_of(documents):
    return [Example.of(each, tokenize(each.text, TOKENIZER), Inexpressible()) for each in documents]


def letters(stance, *labels):
    """A claim, and two premises with these relations to it."""
    text = "a b c d\n\ne"
    parts = [component(text, "C", "Claim", "b c", attributes={"Stance": stance})]
    parts += [component(text, name, "Premise", name) for name in "ad"]
    return Document("", text, parts, [Relation(f"R{n}", n, "C", label) for n, label in zip("ad", labels, strict=True)])


@pytest.mark.parametrize("rare_labels", [0.0, 0.5])
def test_the_loss_is_the_weighted_negative_log_likelihood_of_the_gold_graph(rare_labels):
    documents = [letters("Against", "pro", "con"), letters("For", "pro", "pro"), letters("For", "pro", "pro")]
    examples, settings = examples_of(documents), Settings(**TINY, rare_labels=rare_labels)
    scheme, gold = Scheme.of(examples), examples[0]
    torch.manual_seed(0)
    network = Network(Encoder(pretrained.fetch("blank").model, TOKENIZER, settings.rank), scheme, settings).eval()
    learner = Learner(Parser(network, Description(settings, scheme, None, "", {})), examples, [])
    states = 3 * torch.randn(5, network.encoder.width)

    begin, inside, end = network.heads.boundaries(states).T.tolist()
    spans = [*combinations_with_replacement(range(4), 2), (4, 4)]  # none crosses the paragraph break
    odds = {each: exp(sum(begin[i] + sum(inside[i : j + 1]) + end[j] for i, j in each)) for each in span_sets(spans)}
    expected = -0.5 * log(odds[(0, 0), (1, 2), (3, 3)] / sum(odds.values()))

    def weight(count, *all_counts):
        mean = sum(each * each**-rare_labels for each in all_counts) / sum(all_counts)
        return count**-rare_labels / mean

    scores = network.heads(states, data.components(gold.tokens, gold.spans, scheme, states.device))
    (claim, premise), (con, pro), here = (0, 1), (0, 1), scheme.reach  # the outputs are in alphabetical order
    expected -= scores.types[0, premise] + scores.types[1, claim] + scores.types[2, premise]
    expected -= scores.heads[0, here + 1] + scores.heads[1, here] + scores.heads[2, here - 1]
    expected -= weight(5, 5, 1) * scores.links[0, here + 1, pro] + weight(1, 5, 1) * scores.links[2, here - 1, con]
    _, against, in_favour = scores.attributes[0][1].exp()  # a claim always has a stance, and a premise never
    expected -= weight(1, 1, 2) * torch.log(against / (against + in_favour))
    assert learner.loss(states, gold).item() == pytest.approx(expected.item(), rel=1e-5)

    nothing = examples_of([replace(documents[0], components=(), relations=())])[0]
    assert learner.loss(states, nothing).item() == pytest.approx(0.5 * log(sum(odds.values())), rel=1e-5)


def test_with_several_targets_each_competes_with_the_wrong_ones_and_so_does_stopping():
    text = "a b c"
    parts = [component(text, name, "C", name) for name in "abc"]
    (gold,) = examples_of([Document("", text, parts, [Relation(f"R{to}", "c", to, "for") for to in "ab"])])
    scheme = replace(Scheme.of([gold]), reach=2)
    assert scheme.several_targets
    odds = torch.tensor([[0, 0, 4, 3, 1], [0, 2, 1, 1, 0], [6, 2, 1, 0.5, 0]])  # the middle column is the root
    scores = Scores(torch.zeros(3, 1), odds.log().log_softmax(1), torch.zeros(3, 5, 1), [])
    loss = graph_loss(scores, data.TargetEncoder(scheme, [gold], 0)(gold, odds.device))
    assert exp(-loss) == pytest.approx(4 / 8 * 1 / 4 * (6 / 7.5 * 2 / 3.5 * 1 / 1.5))


def test_a_decoy_is_a_wrong_target_and_has_no_labels_of_its_own():
    text = "a b c"
    parts = [component(text, name, "C", name) for name in "ac"]
    (gold,) = examples_of([Document("", text, parts, [Relation("R", "c", "a", "for")])])
    scheme, shown = replace(Scheme.of([gold]), reach=2), gold.with_decoys(np.array([[1, 1]]), reach=2)
    assert (shown.spans.tolist(), shown.decoys, shown.edges[0][:2]) == ([[0, 0], [1, 1], [2, 2]], {1}, (2, 0))
    assert gold.with_decoys(np.array([[1, 1]]), reach=1) is gold
    odds = torch.tensor([[0, 0, 4, 3, 1], [0, 2, 1, 1, 0], [6, 2, 1, 0, 0]])  # the middle column is the root
    genuine = torch.tensor([0.9, 0.2, 0.7])
    scores = Scores(torch.zeros(3, 1), odds.log().log_softmax(1), torch.zeros(3, 5, 1), [], genuine.logit())
    loss = graph_loss(scores, data.TargetEncoder(scheme, [gold], 0)(shown, odds.device))
    assert exp(-loss) == pytest.approx(4 / 8 * 6 / 9 * (0.9 * 0.8 * 0.7))


def test_the_decoys_are_the_likely_spans_that_touch_no_component():
    text = "a b c d e f"
    (gold,) = examples_of([Document("", text, [component(text, "T", "C", "c")])])
    candidates = {(0, 0): 0.5, (0, 1): 0.3, (1, 2): 0.6, (2, 3): 0.9, (5, 5): 0.1}
    crf = SimpleNamespace(candidates=lambda: (np.array(list(candidates)), np.array(list(candidates.values()))))
    found = [_false_spans(crf, gold, least).tolist() for least in (0.05, 0.2)]
    assert found == [[[0, 0], [5, 5]], [[0, 0]]]


@pytest.fixture(scope="module")
def titled():
    """Texts with a title and two paragraphs, each of which holds a claim and its premise."""

    def essay(number):
        text = f"Title.\nOpen {number} now. It is {number} late.\nClose {number} soon. We are {number} tired."
        words = [f"Open {number} now", f"It is {number} late", f"Close {number} soon", f"We are {number} tired"]
        parts = [component(text, f"{number}{name}", "C", each) for name, each in zip("abcd", words, strict=True)]
        links = [Relation(f"R{a}", f"{number}{a}", f"{number}{b}", "for") for a, b in ("ba", "dc")]
        return Document(str(number), text, parts, links)

    return examples_of(map(essay, range(200)))


def test_an_epoch_without_excerpts_shows_each_text_once_in_steps_of_the_set_size():
    examples, settings = examples_of(corpora.load("sample")), Settings(excerpts=0, step_tokens=200)

    def order(settings, epoch):
        return [id(each) for step in epoch_plan(examples, settings, epoch) for each in step]

    assert sorted(order(settings, 0)) == sorted(map(id, examples))
    assert order(settings, 1) != order(settings, 0) == order(settings, 0) != order(replace(settings, seed=1), 0)
    sizes = [[len(each.tokens) for each in step] for step in epoch_plan(examples, settings, 0)]
    assert all(sum(step[:-1]) < 200 <= sum(step) for step in sizes[:-1])


def test_a_share_of_the_texts_lose_their_title_or_also_appear_as_a_lone_paragraph(titled):
    shown = [each for step in epoch_plan(titled, Settings(excerpts=0.25), 0) for each in step]
    paragraphs = Counter(each.tokens.paragraph[-1] + 1 for each in shown)
    assert paragraphs[3] + paragraphs[2] == 200 and 30 < paragraphs[2] < 70 and 30 < paragraphs[1] < 70
    assert {each.components[0].id[-1] for each in shown if len(each.components) == 2} == {"a", "c"}
    for each in shown:
        assert [edge[:2] for edge in each.edges] == [(1, 0), (3, 2)][: len(each.components) // 2]
        offsets = zip(each.tokens.starts[each.spans[:, 0]], each.tokens.ends[each.spans[:, 1]], strict=True)
        assert list(offsets) == [part.spans[0] for part in each.components]


def test_no_excerpt_cuts_a_link(titled):
    crossing = [replace(each, edges=[edge._replace(target=0) for edge in each.edges]) for each in titled[:40]]
    for step in epoch_plan(crossing, Settings(excerpts=0.9), 0):
        assert all(each.components[0].id.endswith("a") for each in step)


def test_the_mark_of_an_unchecked_component_is_no_label_to_learn():
    marked = [replace(part, attributes={UNCHECKED: "yes"}) for part in corpora.load("sample")[0].components]
    document = replace(corpora.load("sample")[0], components=tuple(marked))
    assert Scheme.of([Example.of(document, tokenize(document.text, TOKENIZER), Inexpressible())]).attributes == {}
