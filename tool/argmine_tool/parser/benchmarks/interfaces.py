"""The time of everything that users call, on a small and a large input: commands, notebooks and Python objects.

These entries have no baseline, and each is a single timing. The texts are those of the bundled corpus ``everyday``.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import spacy

import argmine
from argmine._support.paths import home
from argmine.document import Document
from argmine.errors import ArgmineError, Notice
from argmine.kernel import SequenceKernelSVC
from argmine.pointer import JointPointer
from argmine.text import Factors, passages, sentences
from argmine.text.annotation import BLANK, MODEL
from argmine_papers.bench.inputs import split_sentences
from argmine_papers.bench.measuring import Entry, measure
from argmine_papers.paths import shipped
from argmine_tool.parser.benchmarks.inputs import ARGMINE, parser_folder
from argmine_tool.parser.settings import Settings

# For each notebook, a parameter to change and its value. None of them starts a training on a whole corpus.
NOTEBOOKS = {
    "01": ("premises", "leaves"),
    "02": ("decays", "[0.5,1]"),
    "03": ("document", "sample:sample01"),
    "04": ("folds", "5"),
    "05": ("orders", "[1,2]"),
    "06": ("duplicate_share", "0.1"),
    "07": ("margin", "0.05"),
    "08": ("suites", "pointer"),
    "09": ("folds", "2"),
    "10": ("text", "We should close the road, because it is loud."),
    "11": ("epochs", "1"),
    "12": ("path", "everyday"),
    "13": ("epochs", "5"),
    "14": ("margin", "0.05"),
}

Timing = tuple[str, str, float]  # the interface, its input, and seconds


def entries(quick: bool) -> list[Entry]:
    """Return an entry for each interface and input."""
    with warnings.catch_warnings(action="ignore", category=Notice):  # on the texts, which are not the user's
        return [{"name": name, "input": source, "seconds": seconds} for name, source, seconds in _timings(quick)]


def _timings(quick: bool) -> Iterator[Timing]:
    few, many = (argmine.corpora.load("everyday")[:count] for count in ((3, 6) if quick else (10, 600)))
    some = many[: 4 if quick else 100]
    with tempfile.TemporaryDirectory() as scratch, parser_folder(tiny=quick) as model:
        yield from _parser(model, some)
        yield from _editor(Path(scratch), few, many)
        yield from _estimators(BLANK if quick else MODEL, few, many)
        yield from _commands(Path(scratch), model, BLANK if quick else Settings.encoder, few, some, many)
        yield from _notebooks(Path(scratch), ["12"] if quick else list(NOTEBOOKS))


def _seconds(work: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    return measure(partial(work, *arguments, **options)).seconds


def _size(documents: Sequence[Document]) -> str:
    return f"{len(documents):,} text(s), {sum(len(each.text.split()) for each in documents):,} words"


def _parser(model: Path, documents: list[Document]) -> Iterator[Timing]:
    texts = [document.text for document in documents]
    sentence, long = split_sentences(texts)[1], Document("long", "\n\n".join(texts))
    parser, nlp = argmine.load(model), spacy.blank("en")
    nlp.add_pipe("argmine", config={"model": str(model)})
    nlp(texts[0])  # loads the parser
    yield "`argmine.load`", "a second time", _seconds(argmine.load, model)
    yield "`Parser.parse`", "one sentence", _seconds(parser.parse, sentence)
    yield "`Parser.parse`", _size([long]), _seconds(parser.parse, long)
    yield "The spaCy component", "one sentence", _seconds(nlp, sentence)
    yield "The spaCy component", _size(documents), _seconds(list, nlp.pipe(texts))


def _editor(scratch: Path, *inputs: list[Document]) -> Iterator[Timing]:
    """The kernel's part of the answer to a key that relabels a component: the change, saving it, and the new page."""
    for number, documents in enumerate(inputs):
        opened = measure(
            partial(argmine.edit, [each for each in documents if each.explicit], save=scratch / f"{number}")
        )
        editor, labels = opened.result, cycle(["Claim", "Premise"])
        editor._handle_command("pick", [editor.documents[0].explicit[0].id])
        key = measure(lambda: editor._handle_command("label", [next(labels)]), repeats=9)  # noqa: B023
        if error := editor._controls["error"]:
            raise ArgmineError(f"the editor refused a key in the benchmark. {error}")
        yield "`argmine.edit`", _size(editor.documents), opened.seconds
        yield "The editor's answer to a key, in the kernel", _size(editor.documents), key.seconds


def _estimators(model: str, *inputs: list[Document]) -> Iterator[Timing]:
    """spaCy's model is loaded and the kernel is compiled beforehand."""
    warm = sentences(argmine.corpora.load("sample"), model=model)
    SequenceKernelSVC().fit([each.tokens for each in warm], [each.label for each in warm])
    JointPointer(epochs=1).fit(passages(argmine.corpora.load("sample"), model=model), progress=False)
    for documents in inputs:
        texts = split_sentences(document.text for document in documents)
        yield "`Factors.transform`", f"{len(texts):,} sentences", _seconds(Factors(model).transform, texts)

        found = measure(partial(sentences, documents, model=model))
        X, y, svm = [each.tokens for each in found.result], [each.label for each in found.result], SequenceKernelSVC()
        yield "`text.sentences`", _size(documents), found.seconds
        yield "`SequenceKernelSVC.fit`", f"{len(X):,} sentences", _seconds(svm.fit, X, y)
        yield "`SequenceKernelSVC.predict`", f"{len(X):,} sentences", _seconds(svm.predict, X)

        found, pointer = measure(partial(passages, documents, model=model)), JointPointer(epochs=2)
        size = f"{len(found.result):,} passages"
        yield "`text.passages`", _size(documents), found.seconds
        yield "`JointPointer.fit`, two epochs", size, _seconds(pointer.fit, found.result, progress=False)
        yield "`JointPointer.predict`", size, _seconds(pointer.predict, found.result)


def _run(scratch: Path, *command: str | Path, **environment: str) -> float:
    options: dict[str, Any] = {"cwd": scratch, "env": os.environ | environment, "capture_output": True, "text": True}
    timed = measure(partial(subprocess.run, command, **options))
    if timed.result.returncode:
        raise ArgmineError(f"`{' '.join(map(str, command[2:]))}` failed in the benchmark: {timed.result.stderr[-500:]}")
    return timed.seconds


def _commands(
    scratch: Path, model: Path, encoder: str, few: list[Document], some: list[Document], many: list[Document]
) -> Iterator[Timing]:
    run, inputs = partial(_run, scratch, *ARGMINE), {"one": few[:1], "few": few, "some": some, "many": many}
    for name, documents in inputs.items():
        argmine.write(documents, f"{scratch / name}/", format="brat")
    yield "`argmine --help`", "", run("--help")
    yield "`argmine data list`", "", run("data", "list")
    for name in ("one", "some"):
        yield "`argmine parse`", _size(inputs[name]), run("parse", name, "--model", model, "--out", f"{name}.jsonl")
    for name in ("one", "many"):
        yield "`argmine convert --to html`", _size(inputs[name]), run("convert", name, "--to", "html")
        yield "`argmine evaluate`", _size(inputs[name]), run("evaluate", name, name)
    training = ("train", "few", "--out", "parser", "--encoder", encoder, "--epochs", "1")
    yield "`argmine train`, one epoch", _size(few), run(*training)
    yield "`argmine reproduce`", "one table, from records", run("reproduce", "potash2017/table2", "--out", "figures")


def _notebooks(scratch: Path, numbers: Sequence[str]) -> Iterator[Timing]:
    """Each in a kernel of its own, with a copy of the user's corpora and encoders but none of the user's runs."""
    for name in ("corpora", "encoders"):
        if (home() / name).is_dir():
            shutil.copytree(home() / name, scratch / "home" / name)
    for number in numbers:
        (notebook,), (name, value) = shipped("notebooks").glob(f"{number}-*.ipynb"), NOTEBOOKS[number]
        command = (sys.executable, "-m", "papermill", notebook, "out.ipynb", "-p", name, value)
        seconds = _run(scratch, *command, ARGMINE_HOME=str(scratch / "home"), JUPYTER_PREFER_ENV_PATH="1")
        yield f"Notebook {number}", f"`{name}` changed", seconds
