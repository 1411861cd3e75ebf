"""The parser's algorithms, each against something slow and plain."""

import copy
import textwrap
from dataclasses import replace
from itertools import combinations_with_replacement

import networkx as nx
import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from argmine import Component, Document, Relation, corpora, evaluate
from argmine_tool.parser import adapter, data, decode, precision, pretrained
from argmine_tool.parser.api import add_graph
from argmine_tool.parser.crf import SpanCRF
from argmine_tool.parser.encoder import Encoder
from argmine_tool.parser.labels import Example, Inexpressible, LinkLabel, Scheme
from argmine_tool.parser.tokens import Tokens, tokenize
from argmine_tool.parser.windows import cut_into_windows, window_batches
from oracles import is_forest, span_sets
from strategies import documents
from support import component, debate

TOKENIZER = pretrained.fetch("blank").tokenizer
SEEDS = st.integers(0, 2**32)


def random_tokens(random, count, paragraphs=0.25):
    opens = np.append(True, random.random(count - 1) < paragraphs)
    at, (may_begin, may_end, sentences) = np.arange(count), random.random((3, count)) < [[0.8], [0.8], [0.1]]
    return Tokens(at, at, at + 1, may_begin, may_end, opens | sentences, opens)


def reduced(document):
    lost = Inexpressible()
    return Example.of(document, tokenize(document.text, TOKENIZER), lost), lost


@given(SEEDS, st.integers(1, 7))
def test_span_probabilities_are_those_of_enumeration(seed, count):
    random = np.random.default_rng(seed)
    tokens, scores = random_tokens(random, count), random.normal(0, 1.5, (count, 3))
    allowed = {
        (i, j): scores[i, 0] + scores[i : j + 1, 1].sum() + scores[j, 2]
        for i, j in combinations_with_replacement(range(count), 2)
        if tokens.may_begin[i] and tokens.may_end[j] and tokens.paragraph[i] == tokens.paragraph[j]
    }
    weights = {spans: np.exp(sum(allowed[span] for span in spans)) for spans in span_sets(list(allowed))}
    total = sum(weights.values())
    marginals = {span: sum(weight for spans, weight in weights.items() if span in spans) / total for span in allowed}

    field, gold = SpanCRF(torch.tensor(scores), data.boundaries(tokens)), list(weights)[random.integers(len(weights))]
    assert field.loss(torch.tensor(gold, dtype=int).view(-1, 2)).item() == pytest.approx(-np.log(weights[gold] / total))
    spans, probabilities = field.candidates()
    found = dict(zip(map(tuple, spans.tolist()), probabilities, strict=True))
    assert found == pytest.approx({span: marginals[span] for span in found})
    assert {span for span, share in marginals.items() if share > 0.03} <= found.keys()
    chosen = tuple(map(tuple, decode.choose_spans(spans, probabilities)[0].tolist()))
    assert chosen in weights and {span for span, share in marginals.items() if share > 0.5} <= set(chosen)


@given(SEEDS, st.integers(1, 400), st.integers(12, 120), st.sampled_from([0, 0.02, 0.3, 1]))
def test_windows_keep_every_token_once_and_fit(seed, count, limit, paragraphs):
    tokens = random_tokens(np.random.default_rng(seed), count, paragraphs)
    found = list(cut_into_windows(tokens, limit))
    assert [token for _, kept in found for token in kept] == list(range(count))
    for read, kept in found:
        assert read.start <= kept.start < kept.stop <= read.stop <= count
        assert len(read) + tokens.opens_paragraph[read.start + 1 : read.stop].sum() <= limit
    assert (len(found) == 1) == (count + tokens.paragraph[-1] <= limit)


def test_windows_are_cut_between_paragraphs():
    tokens = tokenize("\n".join(["The library is open. " * 6] * 6), TOKENIZER)
    found = list(cut_into_windows(tokens, 80))
    assert len(found) > 1 and all(read == kept and tokens.opens_paragraph[kept.start] for read, kept in found)


def test_a_batch_of_windows_gives_each_token_its_own_vector():
    """With its attention silenced, the encoder's output depends on the token alone."""
    blank = pretrained.fetch("blank")
    blank.model.embeddings.position_embeddings.weight.zero_()
    blank.model.encoder.layer[0].attention.output.dense.weight.zero_()
    texts = [tokenize(text, TOKENIZER) for text in ("", "Open it.", " ".join(d.text for d in corpora.load("sample")))]
    assert len(texts[2]) > 1500
    encoder, lengths = Encoder(blank.model, blank.tokenizer, 2), list(map(len, texts))
    together = encoder(window_batches(texts, TOKENIZER, encoder.limit, torch.device("cpu")), sum(lengths))
    for tokens, states in zip(texts[1:], together.split(lengths)[1:], strict=True):
        alone = blank.model(input_ids=torch.from_numpy(tokens.ids)[:, None]).last_hidden_state[:, 0]
        torch.testing.assert_close(states, alone, atol=1e-4, rtol=0)


@given(st.text(st.characters(codec="utf-8") | st.sampled_from(" \n\r.ab"), max_size=60))
def test_tokens_point_into_the_text_as_it_was_given(text):
    tokens = tokenize(text, TOKENIZER)
    assert (np.diff(tokens.starts) >= 0).all() and (tokens.ends <= len(text)).all()
    for start, end in zip(tokens.starts, tokens.ends, strict=True):
        assert not text[start].isspace() and not text[end - 1].isspace()


def test_wrapping_changes_no_token_and_no_component_splits_a_word():
    text = corpora.load("sample")[0].text + " Xyzzy [SEP]."
    wrapped = "\r\n\r\n".join("\r\n".join(textwrap.wrap(line, 60)) for line in text.split("\n"))
    plain, other = tokenize(text, TOKENIZER), tokenize(wrapped, TOKENIZER)
    for name in ("ids", "may_begin", "may_end", "opens_sentence", "opens_paragraph"):
        assert (getattr(plain, name) == getattr(other, name)).all()
    first, last = plain.covering(text.index("yzz"), text.index("yzz") + 1)
    assert text[plain.starts[first] : plain.ends[last]] == "Xyzzy" and last > first
    assert TOKENIZER.sep_token_id not in plain.ids


def certain(gold, scheme):
    """The scores of a network that knows the answer."""

    def peak(indices, size):
        return (30 * torch.eye(size)[indices]).log_softmax(-1).numpy()

    band, parts = 2 * scheme.reach + 1, gold.components
    heads, labels = torch.zeros(len(parts), band), np.zeros((len(parts), band), int)
    heads[:, scheme.reach] = 30
    for number, (source, target, label) in enumerate(gold.edges):
        heads[source, target - source + scheme.reach] = 90 - number / len(gold.edges)
        labels[source, target - source + scheme.reach] = scheme.links.index(label)
    return (
        peak([scheme.types.index(each.type) for each in parts], len(scheme.types)),
        heads.log_softmax(1).numpy(),
        peak(labels, max(1, len(scheme.links))),
        [
            peak([scheme.values(name).index(each.attributes.get(name, "")) for each in parts], len(scheme.values(name)))
            for name in scheme.attributes
        ],
    )


@pytest.mark.parametrize("corpus", ["sample", "debate", "microtexts", "essays", "cdcp"])
def test_right_scores_decode_to_the_gold_graph(corpus, request):
    if corpus in corpora.CORPORA:
        request.getfixturevalue("real_corpora")
    gold = [debate()] if corpus == "debate" else corpora.load(corpus)[:112]
    if corpus == "cdcp":  # a few of its propositions meet inside a word
        gold = [each for each in gold if not reduced(each)[1].components]
        assert len(gold) > 100
    examples = [reduced(document)[0] for document in gold]
    scheme = Scheme.of(examples)
    for document, each in zip(gold, examples, strict=True):
        blank = [replace(part, type="", attributes={}) for part in each.components]
        graph = decode.choose_graph(*certain(each, scheme), each.paragraph, scheme)
        decoded = add_graph(replace(document, components=(), relations=()), blank, graph, scheme)
        assert [replace(part, confidence=None) for part in decoded.components] == document.explicit
        ours, theirs = (
            sorted(
                (source, target, relation.type, relation.group is None) for source, target, relation, _ in it.links()
            )
            for it in (decoded, document)
        )
        assert ours == theirs
        assert all(relation.confidence == 1 for relation in decoded.relations)
        if corpus == "debate":
            assert evaluate([document], [decoded])["edge_f1"] == 1  # the undercut points to an edge again
    assert scheme.single_root == (corpus in ("debate", "microtexts"))
    assert scheme.crosses_paragraphs == (corpus in ("debate", "microtexts", "cdcp"))
    assert scheme.several_targets == (corpus == "cdcp")


def random_scores(seed, count, links):
    random = np.random.default_rng(seed)
    shapes = [(count, 3), (count, 7), (count, 7, links)]
    types, heads, labels = (torch.tensor(random.normal(0, 3, shape)) for shape in shapes)
    targets = torch.arange(count)[:, None] + torch.arange(-3, 4)
    heads[(targets < 0) | (targets >= count)] = -torch.inf
    return [each.log_softmax(-1).numpy() for each in (types, heads, labels)]


@given(SEEDS, st.sampled_from([1, 2, 5, 9]), st.sampled_from([0.0, 2.0]))
def test_a_graph_holds_the_best_forest_and_every_further_link_that_it_can(seed, count, bias):
    roles = {"A": ["root", "source", "target"], "B": ["root", "source", "target"], "Leaf": ["root", "source"]}
    trees = Scheme(roles, [LinkLabel("for"), LinkLabel("undercuts", "relation")], {}, 3, True, False)
    scores = random_scores(seed, count, 2)
    forest, graph = (
        decode.choose_graph(*scores, [], np.zeros(count), scheme, bias)
        for scheme in (trees, replace(trees, several_targets=True))
    )
    linked = nx.DiGraph([edge[:2] for edge in graph.edges])
    assert forest.edges.keys() <= graph.edges.keys() and nx.is_directed_acyclic_graph(linked)
    assert all(edge.label.joins == "component" for edge in graph.edges.keys() - forest.edges.keys())
    heads = scores[1]
    for source, first, _ in forest.edges:
        for target in set(range(max(0, source - 3), min(count, source + 4))) - {source, first}:
            wanted = heads[source, target - source + 3] + bias > heads[source, 3] and graph.types[target] != 2
            closes_cycle = target in linked and nx.has_path(linked, target, source)
            assert linked.has_edge(source, target) == (wanted and not closes_cycle)


def test_a_link_bias_changes_the_choice_but_not_the_probability():
    scheme = Scheme({"C": ["root", "source", "target"]}, [LinkLabel("for")], {}, 1, True, False)
    with np.errstate(divide="ignore"):
        scores = np.zeros((2, 1)), np.log([[0, 0.99, 0.01], [0.3, 0.7, 0]]), np.zeros((2, 3, 1)), [], np.zeros(2)
    assert decode.choose_graph(*scores, scheme, 0.5).edges == {}
    assert decode.choose_graph(*scores, scheme, 1.0).edges == {(1, 0, LinkLabel("for")): pytest.approx(0.3)}


@given(SEEDS, st.sampled_from([1, 2, 5, 9, 30]), st.booleans(), st.booleans())
def test_any_scores_decode_to_a_forest_that_the_scheme_allows(seed, count, crosses, single_root):
    random = np.random.default_rng(seed)
    roles = {"Claim": ["root", "target"], "Major": ["root"], "Premise": ["source", "target"]}
    links = [LinkLabel("", "partner"), LinkLabel("for"), LinkLabel("undercuts", "relation")]
    stance = {"Stance": {"Claim": ["con", "pro"], "Major": [""], "Premise": [""]}}
    scheme = Scheme(roles, links, stance, 3, crosses, single_root and crosses)
    shapes = [(count, 3), (count, 7), (count, 7, 3), (count, 3)]
    *parts, values = (torch.tensor(random.normal(0, 3, shape)).log_softmax(-1).numpy() for shape in shapes)
    found = [Component(f"R{index}", "", "x") for index in range(count)]
    paragraph = np.sort(random.integers(0, 3, count))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decode, "LARGEST_BLOCK", 12)
        decoded = add_graph(Document("", ""), found, decode.choose_graph(*parts, [values], paragraph, scheme), scheme)

    components, relations, parents = decoded.components, decoded.relations, decoded.parents()
    heads = [int(parents.get(each.id, [each.id])[0][1:]) for each in components]
    assert len(parents) == len(relations) and all(each.type for each in relations)
    assert is_forest(heads)
    for index, each in enumerate(components):
        assert ("root" if heads[index] == index else "source") in roles[each.type]
        assert heads[index] == index or components[heads[index]].type != "Major"
        assert each.attributes.get("Stance", "") in stance["Stance"][each.type]
        assert crosses or paragraph[heads[index]] == paragraph[index]
    assert not scheme.single_root or count > 12 or len(relations) == count - 1
    assert all(0 <= each.confidence <= 1 for each in (*components, *relations))


@given(documents())
def test_every_gold_item_is_learned_or_counted(document):
    gold, lost = reduced(document)
    assert len(gold.components) + lost.components.total() == len(document.components)
    assert len(gold.edges) + lost.relations.total() == len(document.relations)
    assert nx.is_directed_acyclic_graph(nx.DiGraph([edge[:2] for edge in gold.edges]))
    assert (gold.spans[1:, 0] > gold.spans[:-1, 1]).all()


def test_the_reasons_for_what_is_left_out():
    text = "Go now. It is late. We are tired."
    parts = [component(text, words[0], "C", words) for words in ("Go now", "It is late", "We are tired", "late. We")]
    pairs = ["IG", "IW", "IG", "GI", "XG"]
    relations = [Relation(f"R{n}", *pair, "for") for n, pair in enumerate(pairs)]
    document = Document("d", text, [*parts, Component("X", "C", "unsaid")], relations)
    assert reduced(document)[1].in_words([document]).splitlines() == [
        "The decoder cannot express 2 of 5 gold components (1: it is not in the text; 1: it overlaps another)",
        "The decoder cannot express 3 of 5 gold relations (1: it is a second relation between two components; "
        "1: it closes a cycle; 1: it joins a component that is left out)",
    ]


@pytest.fixture
def adapted():
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(64, 96), torch.nn.GELU(), torch.nn.Linear(96, 32))
    adapter.attach(model, 4)
    for layer in model[::2]:
        torch.nn.init.normal_(layer.up, std=0.3)
    inputs = torch.randn(2, 50, 64)
    inputs[..., 7] += 40  # an outlier, as transformers have
    return model, inputs.requires_grad_()


def test_merging_the_adapters_changes_no_output(adapted):
    model, inputs = adapted
    before = model(inputs)
    adapter.merge(model)
    assert isinstance(model[0], torch.nn.Linear)
    torch.testing.assert_close(model(inputs), before, atol=1e-4, rtol=1e-4)


@pytest.mark.skipif(not precision.weight_bits(), reason="needs an x86 processor with AVX2")
def test_eight_bits_give_nearly_the_outputs_and_gradients_of_autograd(adapted):
    exact, inputs = adapted
    rounded, direction = copy.deepcopy(exact), torch.randn(2, 50, 32)
    precision.lower_precision(rounded, "int8", lambda: rounded(inputs), training=True)

    def results(model):
        learned = [weight for weight in model.parameters() if weight.requires_grad]
        outputs = model(inputs)
        return outputs - outputs.mean((0, 1)), *torch.autograd.grad(outputs, [inputs, *learned], direction)

    errors = [(a - b).norm() / b.norm() for a, b in zip(results(rounded), results(exact), strict=True)]
    assert 0 < min(errors) <= max(errors) < 0.03


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
def test_windows_that_share_a_row_are_encoded_as_if_alone(kind):
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(TOKENIZER), initializer_range=0.5, **sizes)
    encoder = Encoder(transformers.AutoModel.from_config(config, add_pooling_layer=False).eval(), TOKENIZER, 2)
    texts = [tokenize("We must go. " * count, TOKENIZER) for count in (1, 150, 30, 4, 45)]

    def encoded():
        batches = list(window_batches(texts, TOKENIZER, encoder.limit, torch.device("cpu"), packed=encoder.packs))
        return encoder(batches, sum(map(len, texts))), sum(len(batch.ids) for batch in batches)

    packed, fewer_rows = encoded()
    with torch.no_grad():
        alone, rows = encoded()
    assert fewer_rows < rows
    torch.testing.assert_close(packed, alone, atol=1e-4, rtol=0)
