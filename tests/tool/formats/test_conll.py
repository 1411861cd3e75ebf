import pytest

import argmine
from argmine.errors import InputError
from support import notes, read_one, save

pytestmark = pytest.mark.filterwarnings("ignore::argmine.errors.Notice")

TOKENS = ["1", "Go", "now", "#late", "is", "bad", "#"]
BIO = "O B-Claim I-Claim B-Premise I-Premise I-Premise O"
COMPONENTS = [("Claim", "Go now"), ("Premise", "#late is bad")]


def lines(layout="{token}\t{label}\n", labels=BIO):
    rows = enumerate(zip(TOKENS, labels.split(), strict=True))
    return "".join(layout.format(index=n, number=n + 1, token=token, label=label) for n, (token, label) in rows)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conll", lines()),
        ("a.bio", lines("{token} NN {label}\r\n")),
        ("a.tsv", "n\ttoken\tlabel\n" + lines("{number}\t{token}\t{label}\n")),
        ("a.txt", "# text = 1 Go now\n" + lines("{token} {label}\n")),
        ("a.conll", lines("{number}\t{token}\t_\t_\t{label}\n")),
        ("a.conll", lines("{index}\t{token}\t{label}\n")),
        ("a.conll", lines(labels="O I-Claim I-Claim I-Premise I-Premise I-Premise O")),
        ("a.conll", lines(labels="O B-Claim E-Claim B-Premise I-Premise L-Premise O")),
        ("a.conll", lines(labels="O Claim-B Claim-I Premise-B Premise-I Premise-I O")),
        ("a.conll", lines().replace("is\t", "\nis\t")),
    ],
    ids=[
        "two columns",
        "spaces",
        "header",
        "comment",
        "from 1",
        "from 0",
        "IOB1",
        "BIOES",
        "type first",
        "blank inside",
    ],
)
def test_tokens_and_labels_are_read_as_components(tmp_path, name, content):
    document = read_one(tmp_path, name, content)
    assert (document.text, document.relations) == (" ".join(TOKENS), ())
    assert [(each.type, each.text) for each in document.components] == COMPONENTS


@pytest.mark.parametrize(
    ("start", "sizes"), [("", [2, 2, 2]), ("-DOCSTART- -X- O\n\n", [4, 2]), ("# newdoc\n", [4, 2])]
)
def test_a_blank_line_ends_a_document_unless_documents_are_marked(tmp_path, start, sizes):
    found = argmine.read(save(tmp_path, {"a.conll": f"{start}{lines()}\n{lines()}\n{start}{lines()}"}))
    assert [len(each.components) for each in found] == sizes


def test_a_line_without_a_label_is_named_but_a_plain_text_stays_one(tmp_path):
    with pytest.raises(InputError, match="line 2: expected a token and a label"):
        read_one(tmp_path, "a.conll", "Go\tB-Claim\nnow\n")
    with pytest.raises(InputError, match="first column repeats 'essay1'"):
        read_one(tmp_path, "a.conll", lines("essay1 {token} {label}\n"))
    for text in ("Take plan B\nSo say I", "Send an E-mail"):
        assert read_one(tmp_path, "a.txt", text).text == text


def test_an_empty_file_gets_a_note(tmp_path):
    with notes() as told:
        assert read_one(tmp_path, "a.bio", "").text == ""
    assert "files without a token" in told[0]
