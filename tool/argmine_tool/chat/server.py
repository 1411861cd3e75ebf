"""An OpenAI-compatible server, reached through the `openai` package."""

import json
import os
import re
from contextlib import suppress
from urllib.parse import urlsplit

from argmine.errors import ArgmineError, InputError, UnavailableError
from argmine_tool.chat.replies import SHORTENED, Json, content, usage

try:
    import openai
except ImportError:
    raise UnavailableError("an endpoint needs the extra argmine[chat]: pip install openai") from None

RETRIES = 4
_ADDRESS = re.compile(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[^?#\s]*)?", re.ASCII | re.IGNORECASE)


class Server:
    """A server's key is in a variable that is named after its host and port, so that no other server gets it."""

    def __init__(self, endpoint: str, timeout: float) -> None:
        if not _ADDRESS.fullmatch(endpoint):
            raise InputError("the endpoint must be an address such as http://localhost:11434/v1, with no key in it")
        self._endpoint = endpoint
        self._variable = "ARGMINE_KEY_" + re.sub(r"\W", "_", urlsplit(endpoint).netloc.upper().replace("-", "__"))
        self._key = os.environ.get(self._variable, "").strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise InputError(f"{self._variable} holds a character that no key has")
        http = openai.DefaultHttpxClient(follow_redirects=False)
        self._client = openai.OpenAI(
            base_url=endpoint, api_key="none", timeout=timeout, max_retries=RETRIES, http_client=http
        )
        # The package adds headers from the OPENAI_* variables, which are meant for one provider.
        added = self._client.default_headers.keys() - {"Accept", "Content-Type", "User-Agent"}
        self._headers: Json = dict.fromkeys(added, openai.Omit()) | {"Authorization": f"Bearer {self._key or 'none'}"}
        self._context = 2048  # the tokens that the server is known to hold; at first, the least of Ollama's defaults

    def answer(self, request: Json) -> str:
        """Return the model's answer. An `InputError` concerns this request, and an `UnavailableError` every one."""
        try:
            completion = self._post(request)
            self._check_context(request, *usage(completion))
            return content(request, completion)
        except openai.APITimeoutError:
            failure: ArgmineError = InputError(f"{self._endpoint} did not answer in time; allow a longer timeout")
        except openai.APIConnectionError as error:
            failure = UnavailableError(f"{self._endpoint} cannot be reached: {error.__cause__}")
        except openai.APIStatusError as error:
            status = error.status_code
            hint = f" (its key is read from the variable {self._variable})" if status in (401, 403) else ""
            kind = UnavailableError if status < 400 or status in (401, 403, 404) else InputError
            failure = kind(f"{self._endpoint} answered {status}{hint}: {error.response.text}")
        except ArgmineError as error:
            failure = error
        message = str(failure).replace(self._key, "[key]") if self._key else str(failure)  # a server may quote it
        raise type(failure)(message[:500])

    def _check_context(self, request: Json, prompt: int, reply: int) -> None:
        """Where the prompt and the reply may not have fitted, have the server count a prompt as long as both.

        Ollama silently cuts a prompt to its context, or to just over half, and drops more when the reply fills it.
        """
        if prompt and (prompt + reply > self._context or prompt % 256 < 4):
            system, user = request["messages"]
            padded = [system, user | {"content": user["content"] + " padding" * (reply + 8)}]
            with suppress(openai.BadRequestError):  # from a server that does not cut, or a model without max_tokens
                if usage(self._post(request | {"messages": padded, "max_tokens": 1}))[0] < prompt + reply:
                    raise InputError(SHORTENED)
            self._context = max(self._context, prompt + reply)

    def _post(self, request: Json) -> Json:
        reply = self._client.post("/chat/completions", body=request, cast_to=str, options={"headers": self._headers})
        with suppress(ValueError):
            if isinstance(completion := json.loads(reply), dict):
                return completion
        raise UnavailableError(f"{self._endpoint} does not answer in JSON; such an address usually ends with /v1")
