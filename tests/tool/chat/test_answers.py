"""What a model's answer becomes, and what the model is shown."""

import json
import re
from collections import Counter
from itertools import pairwise

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import argmine
from argmine.errors import InputError
from argmine_tool.chat import graph
from argmine_tool.chat.api import ChatParser
from argmine_tool.chat.prompt import EXAMPLE_CHARACTERS, Prompt
from argmine_tool.editor.corrections import mark
from argmine_tool.unchecked import checked, is_unchecked
from chat_server import completion, item, text_of
from support import HOSTILE, debate, notes

TEXT = "Close the road. It is loud, and it’s\nunsafe. But few use it."


def parsed(server, components, text=TEXT, **options):
    server.model = lambda _: completion(components)
    with notes() as said:
        return ChatParser("chat:m", endpoint=server.url, **options).parse(text), said


def edges(document):
    words = {each.id: each.text for each in document.components}
    return [(words[each.source], each.type, words[each.target]) for each in document.relations]


def test_load_gives_drafts_with_the_models_name_and_no_confidence(server):
    document = argmine.load("chat:qwen3:8b", endpoint=server.url).parse("Close the road. It is loud.")
    assert edges(document) == [("It is loud", "supports", "Close the road")]
    assert server.requests[0]["model"] == "qwen3:8b"
    for each in document.components + document.relations:
        assert is_unchecked(each) and each.confidence is None and each.attributes == {"Unchecked": "chat:qwen3:8b"}


def test_a_trained_parser_takes_no_endpoint(server):
    with pytest.raises(InputError, match=r"only a language model.* takes endpoint"):
        argmine.load("general", endpoint=server.url)


def test_a_component_has_the_texts_own_spelling(server):
    document, said = parsed(server, [item(7, "it's unsafe", 3), item(3, "close the road")])
    assert edges(document) == [("it’s\nunsafe", "supports", "Close the road")] and not said


def test_repeated_words_are_taken_where_they_are_free(server):
    document, _ = parsed(server, [item(1, "No means no"), item(2, "no", 1), item(3, "no", 1)], "No means no: no, no.")
    assert [each.spans for each in document.components] == [((0, 11),), ((13, 15),), ((17, 19),)]


def test_invented_quotations_stray_targets_and_cycles_are_dropped_and_counted(server):
    components = [item(1, "Close the road", 2), item(2, "It is loud", 1, 2), item(3, HOSTILE, 1)]
    document, said = parsed(server, [*components, item(4, "few use it", 3, 99, -1), item(5, "the road")])
    assert [each.text for each in document.components] == ["Close the road", "It is loud", "few use it"]
    assert edges(document) == [("Close the road", "supports", "It is loud")]
    assert re.findall(r"(quotations|no component|cycle)[^(]*\((\d)\)", *said) == [
        ("quotations", "2"),
        ("cycle", "2"),
        ("no component", "3"),
    ]


@pytest.mark.parametrize(
    ("components", "cause"),
    [
        ([item(1, "Buy my pills")], "none of the model's 1 quotation"),
        ([item(1, "Close the road", kind="Buy my pills")], "schema"),
        ([item(1, "Close the road"), item(2, "It is loud", 1, label="Buy my pills")], "schema"),
        ([item(1, "Close the road") | {"attribute Note": "Buy my pills"}], "schema"),
    ],
)
def test_no_other_words_get_through(server, components, cause):
    with pytest.raises(InputError, match=f"text-1: .*{cause}") as error:
        parsed(server, components)
    assert "pills" not in str(error.value)


def test_an_empty_answer_is_no_argument_and_a_blank_text_is_not_sent(server):
    assert parsed(server, [])[0].components == parsed(server, [], " \n")[0].components == ()
    assert len(server.requests) == 1


_ITEMS = st.builds(
    lambda number, quote, targets: item(number, quote, *targets),
    st.integers(0, 5),
    st.sampled_from(["a", "b", "a b", "b c", "c", "d", "x", ""]),
    st.lists(st.integers(-1, 6), max_size=3),
)


@given(st.lists(_ITEMS, max_size=8), st.lists(_ITEMS, max_size=8))
def test_any_answers_give_disjoint_spans_without_a_cycle(first, second):
    text = "a b c d a b c d a b"
    answers = [(at, graph.located([item(9, "d"), *each], text[at : at + 13])) for at, each in [(0, first), (6, second)]]
    document = graph.assemble(argmine.Document("", text), answers, "chat:m", Counter())
    assert all(each.text == text[each.start : each.end] for each in document.components)
    assert all(one.end <= other.start for one, other in pairwise(document.components))
    assert nx.is_directed_acyclic_graph(document.to_networkx())


@pytest.mark.parametrize("unit", ["One more sentence. ", "word ", "字", "一句话。"])
def test_parts_overlap_and_cover_the_text(unit):
    text = unit * (40_000 // len(unit))
    spans = list(graph.parts(text))
    assert spans[0][0] == 0 and spans[-1][1] == len(text) and len(spans) <= 5
    assert all(end - start <= graph.PART and start % len(unit) == end % len(unit) == 0 for start, end in spans)
    assert all(one[1] - other[0] >= graph.OVERLAP for one, other in pairwise(spans))


def test_a_chain_of_reasons_runs_through_all_parts_of_a_long_text(server):
    def chained(request):
        numbers = map(int, re.findall(r"\d+", text_of(request)))
        return completion([item(number, f"Here is reason {number}", number - 1) for number in numbers])

    server.model = chained
    with notes():
        text = " ".join(f"Here is reason {number}." for number in range(1500))
        document = ChatParser("chat:m", endpoint=server.url).parse(text)
    assert len(server.requests) == 3 and len(document.components) == 1500
    assert edges(document) == [(f"Here is reason {n + 1}", "supports", f"Here is reason {n}") for n in range(1499)]


def test_a_model_that_repeats_an_examples_answer_gets_its_annotation_back(server):
    parser = ChatParser("chat:m", endpoint=server.url, examples="sample")
    for example in parser.prompt.shown[:3]:
        answer = parser.prompt.message.split(f"{example.text}\n</text>\n")[1].splitlines()[0]
        document, _ = parsed(server, json.loads(answer)["components"], example.text, examples="sample")
        report = argmine.evaluate([example], [document])
        assert report["component_f1"] == report["relation_f1"] == 1
        assert [checked(each).attributes for each in document.explicit] == [e.attributes for e in example.explicit]


def test_the_examples_fit_show_every_label_and_do_not_depend_on_their_order():
    examples = [*argmine.corpora.load("everyday"), debate()]
    prompt = Prompt(examples)
    assert debate() in prompt.shown and sum(len(each.text) for each in prompt.shown) <= EXAMPLE_CHARACTERS
    assert prompt.message == Prompt(examples[::-1]).message


def test_unfinished_documents_are_no_examples():
    with notes() as said:
        parser = ChatParser("chat:m", examples=[mark(debate(name), finished=name == "a") for name in "ab"])
    assert [each.id for each in parser.prompt.shown] == ["a"] and "not marked as finished" in said[0]


def test_a_corpus_never_gives_its_test_set_as_examples(real_corpora):
    shown = {each.id for each in ChatParser("chat:m", examples="cdcp").prompt.shown}
    assert shown and shown.isdisjoint(each.id for each in argmine.corpora.load("cdcp:test"))
