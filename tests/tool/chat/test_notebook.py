"""Notebook 11, where a language model labels the texts that a parser is then trained on."""

import pytest

import argmine
from argmine_papers.lab.reproduce import find_notebooks
from argmine_papers.lab.session import Session
from chat_server import text_of
from support import save


@pytest.mark.slow
def test_a_language_model_labels_other_texts_and_never_sees_the_development_documents(tmp_path, server, home):
    first, second, held_out = argmine.corpora.load("sample")[:3]
    argmine.write([first, second], tmp_path / "corpus.jsonl"), argmine.write(held_out, tmp_path / "dev.jsonl")
    save(tmp_path / "texts", {"a.txt": "Close the road. It is loud.", "b.txt": held_out.text, "c.txt": first.text})
    given = {"corpus": "corpus.jsonl", "dev": "dev.jsonl", "unlabelled": "texts", "model": "parser"}
    given = {name: str(tmp_path / path) for name, path in given.items()}
    given |= {"teacher": "chat:m", "endpoint": server.url, "encoder": "blank", "epochs": "1"}
    (notebook,) = find_notebooks(["11"])
    with Session({"ARGMINE_HOME": str(home)}) as session:
        shown = str(session.execute(notebook.stem, notebook, given).cells)
    (request,) = server.requests
    examples = request["messages"][0]["content"]
    assert (
        text_of(request) == "Close the road. It is loud." and first.text in examples and held_out.text not in examples
    )
    assert "chat:m labelled 1 of 1" in shown and "3 training" in shown
    assert list(argmine.load(tmp_path / "parser").description.scheme.attributes) == ["Stance"]
