"""A small collection to try the analysis on."""

import re
from dataclasses import replace
from importlib.resources import files

from argmine.corpora.bundled import marked_up
from argmine.document import Document


def consultation() -> list[Document]:
    """Answers to an invented consultation, each with a `group`. They are model-written and model-labelled."""
    source = (files("argmine_tool.analysis") / "consultation.txt").read_text("utf-8")
    answers = re.findall(r"^== (\w+)\n(.+)", source, re.MULTILINE)
    return [
        replace(marked_up(f"answer-{number}", text), metadata={"group": group})
        for number, (group, text) in enumerate(answers, 1)
    ]
