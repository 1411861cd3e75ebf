import os
import pickle
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
import spacy

import argmine
from argmine.errors import InputError
from argmine_tool.parser import precision

pytestmark = pytest.mark.slow
TEXTS = [document.text for document in argmine.corpora.load("sample")[:3]] * 2


def pipeline(model):
    nlp = spacy.blank("en")
    nlp.add_pipe("argmine", config={"model": str(model), "device": "cpu"})
    return nlp


def graphs(docs):
    return [(doc._.argument.components, doc._.argument.relations) for doc in docs]


def test_each_text_has_its_own_id_in_every_call_copy_and_process(tiny_model, monkeypatch):
    monkeypatch.setattr(precision, "_NARROWEST", 0)  # so that the tiny encoder is in 8 bits, where there are such
    nlp = pipeline(tiny_model)
    here = [nlp(TEXTS[0]), *nlp.pipe(TEXTS[1:])]
    assert [doc._.argument.id for doc in here] == [f"text-{number}" for number in range(1, 7)]
    assert (nlp.get_pipe("argmine").parser.precision == "int8") == bool(precision.weight_bits())
    in_workers = list(nlp.pipe(TEXTS, n_process=2, batch_size=1))
    in_copies = [pickle.loads(pickle.dumps(nlp))(text) for text in TEXTS[:2]]
    assert graphs(in_workers) == graphs(here) and graphs(in_copies) == graphs(here[:2])
    components, _ = argmine.to_frames(doc._.argument for doc in (*here, *in_workers, *in_copies))
    assert components["document"].nunique() == 14


def test_a_saved_pipeline_holds_its_parser(tiny_model, tmp_path):
    model = shutil.copytree(tiny_model, tmp_path / "model")
    nlp = pipeline(model)
    expected, packed = graphs(nlp.pipe(TEXTS)), nlp.to_bytes()
    shutil.rmtree(model)
    nlp.to_disk(tmp_path / "pipeline")
    assert graphs(spacy.load(tmp_path / "pipeline").pipe(TEXTS)) == expected
    assert graphs(pipeline(model).from_bytes(packed).pipe(TEXTS)) == expected


def test_a_pipeline_that_was_saved_without_its_parser_uses_the_one_that_it_names(tiny_model, tmp_path):
    model = shutil.copytree(tiny_model, tmp_path / "model")
    pipeline(model).to_disk(tmp_path / "pipeline")
    shutil.rmtree(tmp_path / "pipeline/argmine")
    assert graphs(spacy.load(tmp_path / "pipeline").pipe(TEXTS)) == graphs(pipeline(model).pipe(TEXTS))
    shutil.rmtree(model)
    with pytest.raises(InputError, match="model: no such folder"):
        spacy.load(tmp_path / "pipeline")(TEXTS[0])


FORKING = """
import multiprocessing, sys, spacy, torch, argmine

torch.set_num_threads(2)
torch.ones(10**6).cos()  # starts OpenMP's threads, which a forked process has no copy of
text = " ".join(each.text for each in argmine.corpora.load("sample"))
nlp = spacy.blank("en")
nlp.add_pipe("argmine", config={"model": sys.argv[1], "device": "cpu"})
multiprocessing.set_start_method("fork")
(doc,) = nlp.pipe([text], n_process=2)  # the worker loads the parser
parser = argmine.load(sys.argv[1], device="cpu")

def parse():
    torch.ones(10**6).cos()
    return parser.parse(text).components

with multiprocessing.Pool(1) as pool:
    assert pool.apply(parse) == doc._.argument.components != ()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_worker_does_not_wait_for_its_parents_threads(tiny_model):
    with subprocess.Popen([sys.executable, "-c", FORKING, tiny_model], start_new_session=True) as process:
        try:
            assert process.wait(timeout=240) == 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
