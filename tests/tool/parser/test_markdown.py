"""What of a Markdown text reaches the encoder."""

import pytest

from argmine_tool.parser.markdown import prose_of, unread
from support import ROOT


def seen(text):
    prose = prose_of(text)
    assert len(prose) == len(text)
    hidden = {at for offsets in unread(prose, 0, len(prose)) for at in offsets}
    return " ".join("".join(character for at, character in enumerate(prose) if at not in hidden).split())


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "prose"),
    [
        ("---\ntitle: Go\ntags:\n  - a\n...\nGo.", "Go."),
        ('+++\ntitle = "Go"\n+++\n\nGo.', "Go."),
        ("Go. <!-- one\n\ntwo --> Now.", "Go. Now."),
        ("Write `<!--` and `-->`.", "Write `<!--` and `-->`."),
        ("Go.\n~~~python\nx = 1\n\ny = 2\n~~~\nNow.", "Go. Now."),
        ("- Go.\n\n  ````\n  ```\n  x\n  ````\n- Now.", "- Go. - Now."),
        ("> Go.\n> ```\n> x\n> ```", "> Go."),
        ("# Go\n\n    x = f(1)\n\nNow.", "# Go Now."),
        ("# Go\n\n<script>\nx\n</script>\n\nNow.", "# Go Now."),
        ("Go[^a].\n\n[^a]: Now.\n\n[site]: https://example.org", "Go. Now."),
        ("Go ~~not~~ now.", "Go now."),
    ],
)
def test_only_prose_is_seen(text, prose, line_end):
    assert seen(text.replace("\n", line_end)) == prose


@pytest.mark.parametrize(
    "text",
    [
        "Title\n\n    An indented paragraph\n\n\tAnd another",
        "# Title\n\n    An indented quotation. It is prose.",
        "Go.\n~~~~~~~~\nNow.\n~~~~~~~~",
        "---\nWe should go now.\n---\nNow.",
        "It costs ~5 or ~~ 6, <!-- and so on",
    ],
)
def test_plain_text_that_resembles_markdown_is_all_seen(text):
    assert seen(text) == " ".join(text.split())


@pytest.mark.slow
def test_the_tokens_of_a_text_with_all_of_these(tiny_model):
    import argmine
    from argmine_tool.parser.tokens import tokenize

    (document,) = argmine.read(ROOT / "tests/tool/formats/cases/as-shown/code-and-comments.md")
    tokens = tokenize(document.text, argmine.load(tiny_model).tokenizer)
    read = "".join(document.text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True))
    prose = "# Ban cars Cars **should be banned** because they _pollute_ the air. Studies agree [1][2], so we must act."
    assert read == f"{prose} Smith 2019.".replace(" ", "")
