"""Where an encoder comes from: a folder, the hub's cache, or a hub that is a server on loopback."""

import hashlib
import http.server
import os
import subprocess
import sys
import threading

import pytest

import argmine
from argmine import corpora
from argmine.errors import InputError, UnavailableError
from argmine_tool.parser import pretrained
from argmine_tool.parser.settings import TINY
from support import save

pytestmark = pytest.mark.slow
SAMPLE = corpora.load("sample")
BRIEF = TINY | {"epochs": 2, "say": lambda _: None}
COMMIT = "a" * 40


def with_hub(files, cache, *arguments):
    """Run Python beside a hub that has only these files, or that refuses everything if they are None.

    It is a new process, because the hub's client reads its address only once.
    """

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            if files is None:
                self.send_error(403)
                return b""
            content = files.get(self.path.rpartition("/")[2])
            self.send_response(404 if content is None else 200)
            if content is None:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
            self.send_header("Content-Length", str(len(content or b"")))
            self.end_headers()
            return content or b""

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_CACHE": str(cache)}
        done = subprocess.run([sys.executable, *arguments], input="Text.", env=env, capture_output=True, text=True)
        server.shutdown()
    return done


def test_without_the_hub_it_says_how_to_supply_the_encoder(tmp_path):
    done = with_hub(None, tmp_path, "-m", "argmine", "parse", "-")
    assert done.returncode == 1 and "--encoder FOLDER" in done.stderr and "Traceback" not in done.stderr
    assert "--revision e2da8e2f811d1448a5b465c236feacd80ffbac7b " in done.stderr


def test_weights_that_are_cached_without_their_tokenizer_get_it_from_the_hub(tmp_path):
    blank = pretrained.fetch("blank")
    blank.model.save_pretrained(tmp_path / "cache/models--someone--tiny/snapshots" / COMMIT)
    blank.tokenizer.save_pretrained(tmp_path / "hub")
    files = {path.name: path.read_bytes() for path in (tmp_path / "hub").iterdir()}
    code = f"from argmine_tool.parser.pretrained import fetch; print(len(fetch('someone/tiny', '{COMMIT}').tokenizer))"
    done = with_hub(files, tmp_path / "cache", "-c", code)
    assert done.stdout == f"{len(blank.tokenizer)}\n", done.stderr


def test_an_encoder_from_a_folder_must_be_the_one_that_was_trained_on(tmp_path, tiny_model):
    blank = pretrained.fetch("blank")
    for name in ("same", "other"):
        blank.model.save_pretrained(tmp_path / name)
        blank.tokenizer.save_pretrained(tmp_path / name)
        blank.model.encoder.layer[0].output.dense.weight += 1
    text = SAMPLE[0].text
    assert argmine.load(tiny_model, encoder=tmp_path / "same").parse(text) == argmine.load(tiny_model).parse(text)
    with pytest.raises(InputError, match="other weights"):
        argmine.load(tiny_model, encoder=tmp_path / "other")
    save(tmp_path, {"other/model.safetensors": (tmp_path / "other/model.safetensors").read_bytes()[:-9]})
    with pytest.raises(InputError, match="holds no encoder"):
        argmine.load(tiny_model, encoder=tmp_path / "other")
    (tmp_path / "same/model.safetensors").rename(tmp_path / "same/pytorch_model.bin")
    with pytest.raises(InputError, match=r"needs config\.json, model\.safetensors"):
        argmine.load(tiny_model, encoder=tmp_path / "same")


def test_offline_train_finds_the_encoder_that_parse_downloaded(tmp_path, monkeypatch):
    """A download by commit, which is what `parse` asks for, leaves no branch in the cache."""
    blank = pretrained.fetch("blank")
    for part in (blank.model, blank.tokenizer):
        part.save_pretrained(tmp_path / "hub/models--someone--tiny/snapshots" / COMMIT)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    parser = argmine.train(SAMPLE[:3], tmp_path / "model", [], **BRIEF | {"encoder": "someone/tiny"})
    assert parser.description.encoder_revision == COMMIT
    save(tmp_path, {f"hub/models--someone--tiny/snapshots/{COMMIT}/model.safetensors": b"damaged"})
    with pytest.raises(UnavailableError, match=r"cannot be loaded .* delete .*models--someone--tiny,"):
        argmine.load(tmp_path / "model")
