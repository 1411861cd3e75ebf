"""Passages from an encoder's states, and the pointer model on them."""

import numpy as np
import pytest
import torch

from argmine import corpora
from argmine.corpora.bundled import marked_up
from argmine.errors import InputError, UnavailableError
from argmine.pointer import JointPointer, Settings
from argmine.pointer.batches import Table, Vocabulary
from argmine.text import passages

SAMPLE = corpora.load("sample")[:8]
TINY = {"epochs": 2, "input_size": 8, "encoder_size": 4, "device": "cpu"}


def letters(texts):
    return [[len(text), text.count("e"), 1] for text in texts]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A transformer of three layers with a token for each word, which reads 16 tokens at once."""
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *["go", ",", "as", "it", "is", "late", ".", "so"]]
    config = transformers.BertConfig(vocab_size=len(words), hidden_size=8, num_hidden_layers=3, num_attention_heads=2)
    path = tmp_path_factory.mktemp("encoder")
    transformers.BertModel(config).save_pretrained(path)
    transformers.BertTokenizer({word: at for at, word in enumerate(words)}, model_max_length=16).save_pretrained(path)
    return str(path)


@pytest.mark.slow
@pytest.mark.parametrize(("layer", "lead_in", "tokens"), [(None, True, slice(2, 7)), (3, False, slice(4, 7))])
def test_the_states_of_a_component_and_its_lead_in_are_pooled(folder, layer, lead_in, tokens):
    import transformers

    document = marked_up("d", "Title\n\n[C Go], as [P+1 it is late].")
    (passage,) = passages([document], model="blank", encoder=folder, layer=layer, lead_in=lead_in)
    ids = transformers.AutoTokenizer.from_pretrained(folder)("Go, as it is late.", return_tensors="pt")
    with torch.no_grad():
        whole = transformers.AutoModel.from_pretrained(folder)(**ids, output_hidden_states=True)
    states = whole.hidden_states[layer or 2][0, tokens].numpy()
    np.testing.assert_allclose(passage.pooled[1], [states.mean(0), states.max(0), states.min(0)], atol=1e-5)


@pytest.mark.slow
def test_a_paragraph_longer_than_the_window_is_read_whole(folder):
    (passage,) = passages(
        [marked_up("d", "[C Go]. " + "So it is. " * 20 + "[P+1 It is late].")], model="blank", encoder=folder
    )
    assert passage.pooled[1].all()


@pytest.mark.slow
def test_a_saved_model_finds_its_encoder_again(folder, tmp_path):
    model = JointPointer(**TINY).fit(passages(SAMPLE, model="blank", encoder=folder, layer=1), progress=False)
    model.save(tmp_path)
    assert JointPointer.load(tmp_path).annotate(SAMPLE) == model.annotate(SAMPLE)
    with pytest.raises(InputError, match="from 1 to 3"):
        passages(SAMPLE, model="blank", encoder=folder, layer=4)
    with pytest.raises(UnavailableError, match="neither a folder"):
        passages(SAMPLE, model="blank", encoder=str(tmp_path / "absent"))


def test_a_function_gets_each_text_with_its_lead_in_and_must_be_given_again_after_loading(tmp_path):
    (passage,) = passages([marked_up("d", "Title\n\n[C Go], as [P+1 it is late].")], model="blank", encoder=letters)
    assert passage.pooled[:, 0].tolist() == letters(["Go", ", as it is late"])
    model = JointPointer(**TINY).fit(passages(SAMPLE, model="blank", encoder=letters), progress=False)
    model.save(tmp_path)
    assert JointPointer.load(tmp_path).annotate(SAMPLE, encoder=letters) == model.annotate(SAMPLE)
    with pytest.raises(InputError, match="was a function"):
        JointPointer.load(tmp_path).annotate(SAMPLE)


@pytest.mark.parametrize(
    "wrong", [lambda texts: [[1]], lambda texts: [1] * len(texts), lambda texts: [[np.nan]] * len(texts)]
)
def test_a_function_that_gives_no_vector_for_each_text_is_refused(wrong):
    with pytest.raises(InputError, match="a row of finite numbers"):
        passages(SAMPLE, model="blank", encoder=wrong)


def test_an_encoders_features_are_standardised_by_the_training_part_and_word_vectors_are_not():
    settings, found = Settings(poolings=("avg",)), passages(SAMPLE, model="blank", encoder=letters)
    vocabulary, raw = Vocabulary.of(found[:6], settings), np.concatenate([each.pooled[:, 0] for each in found])
    training = raw[: sum(map(len, found[:6])), :2]
    features = Table(found, vocabulary, settings).features
    np.testing.assert_allclose(features[:, :2], (raw[:, :2] - training.mean(0)) / training.std(0), atol=1e-5)
    assert not features[:, 2].any()
    plain = passages(SAMPLE, model="blank")
    assert (Table(plain, Vocabulary.of(plain, settings), settings).features[0, :16] == plain[0].pooled[0, 0]).all()
