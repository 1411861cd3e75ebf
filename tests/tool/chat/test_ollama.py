"""Against a real Ollama, started on loopback with the smallest model that follows a chat template."""

import os
import shutil
import socket
import subprocess
import time

import pytest

from argmine import Document, Relation
from argmine.errors import InputError
from argmine_tool.chat.api import ChatParser
from support import component

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("ollama"), reason="needs Ollama on the path")]

CONTEXT = 1024
MODELFILE = '''FROM {folder}
TEMPLATE """{{{{ range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER num_thread 1
'''


@pytest.fixture
def endpoint(tmp_path):
    from huggingface_hub import snapshot_download

    files = ["*.json", "model.safetensors"]
    folder = snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=files, local_dir=tmp_path / "model"
    )
    (tmp_path / "Modelfile").write_text(MODELFILE.format(folder=folder))
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    own = {"HOST": host, "MODELS": str(tmp_path / "models"), "CONTEXT_LENGTH": str(CONTEXT), "NO_CLOUD": "1"}
    environment = os.environ | {f"OLLAMA_{name}": value for name, value in own.items()} | {"HOME": str(tmp_path)}
    with subprocess.Popen(["ollama", "serve"], env=environment) as server:
        try:
            while subprocess.run(["ollama", "list"], env=environment).returncode and server.poll() is None:
                time.sleep(0.2)
            subprocess.run(["ollama", "create", "small"], cwd=tmp_path, env=environment, check=True)
            yield f"http://{host}/v1"
        finally:
            server.terminate()


def test_ollama_keeps_to_the_schema_and_its_silent_cuts_are_errors(endpoint):
    text = "Close the road. It is loud."
    components = [component(text, "T1", "Thesis", "Close the road"), component(text, "T2", "Reason", "It is loud")]
    example = Document("road", text, components, [Relation("R1", "T2", "T1", "backs")])

    def parse(text, most_tokens):
        settings = {"temperature": 0, "max_tokens": most_tokens}
        return ChatParser("chat:small", endpoint=endpoint, examples=[example], settings=settings).parse(text)

    found = parse(text, 150).components
    assert found and all(each.text in text and each.type in ("Thesis", "Reason") for each in found)
    with pytest.raises(InputError, match="cut off"):
        parse(text, 3)
    with pytest.raises(InputError, match="shortened the prompt"):  # it has more tokens than fit, but fewer words
        parse(text * 64, 3)
