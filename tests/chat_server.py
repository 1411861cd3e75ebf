"""An OpenAI-compatible server on loopback, whose model takes each text's first sentence for its claim."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def item(number, quote, *targets, kind=None, label="supports"):
    links = [{"target": target, "label": label} for target in targets]
    return {"id": number, "quote": quote, "type": kind or ("Premise" if links else "Claim"), "links": links}


def completion(components, *, finish="stop", tokens=(0, 0), **message):
    message = {"role": "assistant", "content": json.dumps({"components": components})} | message
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    return {"choices": [{"message": message, "finish_reason": finish}], "usage": usage}


def text_of(request):
    return request["messages"][-1]["content"]


def first_is_claim(request, **more):
    """Every further sentence supports the first. Attributes are left empty."""
    schema = request["response_format"]["json_schema"]["schema"]
    empty = dict.fromkeys(schema["$defs"]["Component"]["properties"], "")
    sentences = enumerate(re.findall(r"\w[^.]*(?=\.)", text_of(request)), 1)
    return completion([empty | item(number, words, *[1] * (number > 1)) for number, words in sentences], **more)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        reply = self.server.model(request) if self.path == "/v1/chat/completions" else (404, "no such page")
        status, body = reply if isinstance(reply, tuple) else (200, reply)
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Retry-After-Ms", "1")
            self.send_header("Location", self.server.url + "/elsewhere")
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(model=first_is_claim):
    """Yield a server with a `url`, and the `requests` and `headers` so far. `model` gives a body, or (status, body)."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url, server.model = f"http://127.0.0.1:{server.server_port}/v1", model
        server.requests, server.headers = [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
