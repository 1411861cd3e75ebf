"""The frozen encoder against transformers' own, its threads, and its cache."""

import copy
import os
import pickle
import shutil
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import pytest
import torch
import transformers

import argmine
from argmine import Document
from argmine.errors import InputError
from argmine_tool.parser import adapter, cache, precision, pretrained
from argmine_tool.parser.encoder import Encoder
from argmine_tool.parser.frozen import Contents, FrozenEncoder
from argmine_tool.parser.store import PARSERS
from argmine_tool.parser.threads import when_done
from argmine_tool.parser.tokens import tokenize

needs_int8 = pytest.mark.skipif(not precision.weight_bits(), reason="needs an x86 processor with AVX2")
both_precisions = pytest.mark.parametrize("name", [pytest.param("int8", marks=needs_int8), "float32"])
SAMPLE = [document.text for document in argmine.corpora.load("sample")]
# Several of one length, one that is empty, one over a window's length, and one that spells a special token.
TEXTS = [*SAMPLE[:4], "We should go.", "We should stay.", "", "\n".join(SAMPLE[:12]), "It is [SEP] late.", "No."]


@pytest.fixture
def threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


def two_layers(kind, name="int8", **options):
    """An encoder with two layers, whose weights are large enough that attention and positions matter."""
    tokenizer = pretrained.fetch("blank").tokenizer
    sizes = {"hidden_size": 40, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 72}
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **sizes, **options)
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config).eval().requires_grad_(False)
    model.pooler = None
    for key, weight in model.named_parameters():
        weight.normal_(1 if key.endswith("LayerNorm.weight") else 0, 0.2)
    encoder = Encoder(model, tokenizer, 2)
    encoder.place.data.normal_(0, 0.2)
    adapter.merge(model)
    reference = copy.deepcopy(encoder)
    encoder.set_precision(name)
    return encoder, reference


def frozen(encoder):
    return FrozenEncoder(Contents.of(encoder), encoder.model.get_input_embeddings().weight)


def states(encoder, texts):
    return [each for _, _, each in encoder.encode_documents(Document("", text) for text in texts)]


@needs_int8
@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
def test_it_is_as_near_to_transformers_in_float32_as_the_same_layers_are_inside_transformers(kind):
    encoder, reference = two_layers(kind)
    ours, inside, exact = (torch.cat(states(each, TEXTS)) for each in (frozen(encoder), encoder, reference))
    assert (ours - exact).norm() < 1.1 * (inside - exact).norm() < 0.03 * exact.norm()
    assert (ours - exact).abs().max() < 0.2


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
def test_in_float32_it_gives_the_states_of_transformers(kind):
    encoder, reference = two_layers(kind, "float32")
    torch.testing.assert_close(*(torch.cat(states(each, TEXTS)) for each in (frozen(encoder), reference)))


@needs_int8
def test_an_encoder_with_other_layers_than_berts_is_not_frozen():
    assert Contents.of(two_layers("bert", hidden_act="relu")[0]) is None
    assert Contents.of(two_layers("electra", embedding_size=24)[0]) is None


@both_precisions
def test_states_depend_neither_on_other_texts_nor_on_the_number_of_threads(threads, name):
    encoder = frozen(two_layers("roberta", name)[0])
    threads(1)
    alone = [states(encoder, [text])[0] for text in TEXTS]
    for count in (1, 2, 3):
        threads(count)
        order = np.random.default_rng(count).integers(len(TEXTS), size=40)
        together = states(encoder, [TEXTS[index] for index in order])
        assert all(torch.equal(alone[index], each) for index, each in zip(order, together, strict=True))
        assert torch.get_num_threads() == count


def test_its_tokenizer_gives_the_tokens_of_transformers():
    encoder, _ = two_layers("bert", "float32")
    tokenizer = frozen(encoder).tokenizer
    for text in TEXTS:
        expected = encoder.tokenizer(text, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        assert tokenize(text, tokenizer).ids.tolist() == expected


def test_tasks_run_at_once_each_on_one_thread_and_not_far_ahead(threads):
    threads(2)
    meeting, taken, seen = threading.Barrier(2, timeout=20), [], []

    def task():
        meeting.wait()
        seen.append(torch.get_num_threads())

    jobs = ((taken.append(number) or number, [task, task]) for number in range(20))
    for expected, number in enumerate(when_done(jobs)):
        assert number == expected and len(seen) >= 2 * (number + 1) and len(taken) <= number + 3
    assert seen == [1] * 40


@pytest.mark.parametrize("count", [1, 2])
def test_a_failed_task_is_raised_in_its_turn(threads, count):
    threads(count)
    done = when_done([("first", [list]), ("second", [partial(int, "x")])])
    assert next(done) == "first"
    with pytest.raises(ValueError, match="invalid literal"):
        next(done)


@pytest.fixture
def load(tiny_model, tmp_path):
    """Loads the tiny parser in 8 bits, with its encoder in a folder."""
    blank = pretrained.fetch("blank")
    for part in (blank.model, blank.tokenizer):
        part.save_pretrained(tmp_path / "encoder")
    return partial(argmine.load, model=tiny_model, encoder=tmp_path / "encoder", device="cpu", precision="int8")


def parses(parser):
    return list(parser.parse_all(SAMPLE[:4]))


def entries(home):
    return sorted((home / "encoders").iterdir())


@needs_int8
@pytest.mark.slow
class TestLoading:
    @pytest.mark.parametrize("count", [1, 2])
    def test_the_texts_before_a_bad_one_come_out(self, load, threads, count):
        threads(count)
        parsed = load().parse_all([*SAMPLE[:2], 3])
        assert [next(parsed).text, next(parsed).text] == SAMPLE[:2]
        with pytest.raises(InputError, match="neither a text"):
            next(parsed)

    def test_an_entry_is_not_used_for_another_precision_or_processor(self, load, home, monkeypatch):
        assert [load(precision=name).precision for name in ("int8", "float32", "int8")] == ["int8", "float32", "int8"]
        monkeypatch.setattr(cache, "weight_bits", lambda: 15 - precision.weight_bits())
        load()
        assert len(entries(home)) == 3

    @both_precisions
    def test_a_second_load_gives_the_same_parses_without_transformers(self, load, home, monkeypatch, name):
        load = partial(load, precision=name)
        first = parses(load())
        assert len(entries(home)) == 1 and any(each.relations for each in first)
        monkeypatch.setitem(sys.modules, "transformers", None)
        assert parses(load()) == first

    def test_the_command_imports_no_large_package_but_torch(self, load, tiny_model, tmp_path):
        load()
        arguments = ["parse", "-", "--model", tiny_model, "--encoder", tmp_path / "encoder", "--precision", "int8"]
        command = [sys.executable, "-X", "importtime", "-m", "argmine", *arguments]
        done = subprocess.run(command, input=SAMPLE[0], capture_output=True, text=True, check=True)
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "torch" in imported and not imported & {"transformers", "pandas", "sklearn", "scipy", "numba", "spacy"}

    def test_another_adapter_is_not_taken_from_the_cache(self, load, tiny_model, tmp_path):
        description, weights = PARSERS.load(tiny_model)
        changed = {name: -each if name.endswith(".up") else each for name, each in weights.items()}
        PARSERS.save(tmp_path / "other", description, changed)
        assert parses(load()) != parses(load(model=tmp_path / "other"))

    def test_an_encoder_that_changed_is_noticed_even_with_its_old_size_and_date(self, load, tmp_path):
        load()
        path, other = tmp_path / "encoder/model.safetensors", pretrained.fetch("blank").model
        before = path.stat()
        other.encoder.layer[0].output.dense.weight += 1
        other.save_pretrained(tmp_path / "other")
        path.write_bytes((tmp_path / "other/model.safetensors").read_bytes())
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert path.stat().st_size == before.st_size
        with pytest.raises(InputError, match="other weights"):
            load()

    def test_a_cache_that_is_damaged_or_cannot_be_written_changes_no_parse(self, load, home):
        expected = parses(load())
        (path,) = entries(home)
        whole = path.read_bytes()
        path.write_bytes(whole[:-9])
        assert parses(load()) == expected and path.stat().st_size == len(whole)
        shutil.rmtree(path.parent)
        path.parent.write_text("a file in the folder's place")
        assert parses(load()) == expected

    def test_the_entries_used_longest_ago_are_deleted(self, load, home, monkeypatch):
        monkeypatch.setattr(cache, "_MOST_BYTES", 3 * 10**6)
        (home / "encoders").mkdir()
        for age in range(4):
            (path := home / "encoders" / f"old-{age}").write_bytes(bytes(10**6))
            os.utime(path, (0, 1000 - age))
        load()
        assert [each.name for each in entries(home)[1:]] == ["old-0", "old-1"]

    def test_a_parser_in_8_bits_can_be_sent_to_a_worker(self, load):
        for parser in (load(), load()):  # made anew, and read from the cache
            assert parses(pickle.loads(pickle.dumps(parser))) == parses(parser)
        unfrozen, _ = two_layers("electra", embedding_size=24)
        assert torch.equal(*(states(each, TEXTS[:1])[0] for each in (unfrozen, pickle.loads(pickle.dumps(unfrozen)))))
