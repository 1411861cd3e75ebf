"""A language model as a parser: texts in, documents with argument graphs out."""

import json
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.pool import ThreadPool
from pathlib import Path

from pydantic import ValidationError

from argmine._support.paths import home, replacing
from argmine.document import Document, as_documents
from argmine.errors import InputError, notify
from argmine_tool.chat import PREFIX, graph
from argmine_tool.chat.prompt import Prompt
from argmine_tool.chat.replies import Json, content, read_results
from argmine_tool.io.progress import digest
from argmine_tool.parser.corpus import Source, StrPath, divided
from argmine_tool.parser.tokens import check_length


class ChatParser:
    """Finds argument graphs by asking a language model. ``argmine.load("chat:NAME", ...)`` returns one.

    Parameters
    ----------
    model : str
        ``chat:`` and the model's name on the server.
    endpoint : str, optional
        The address of an OpenAI-compatible server, such as ``http://localhost:11434/v1``. The texts are sent there.
    examples : path, corpus name or documents, optional
        Annotated documents, whose labels and conventions the model is to follow. They are sent too.
    responses : path, optional
        In place of an endpoint: the results of a batch that `write_requests` wrote.
    settings : dict, optional
        Further fields of each request, such as ``{"temperature": 0}``.
    jobs : int
        How many requests run side by side.
    timeout : float
        The seconds to wait for a reply.
    """

    def __init__(
        self,
        model: str,
        *,
        endpoint: str | None = None,
        examples: Source | None = None,
        responses: StrPath | None = None,
        settings: Json | None = None,
        jobs: int = 4,
        timeout: float = 600,
    ) -> None:
        if model == PREFIX or jobs < 1 or not timeout > 0:
            raise InputError(f"{PREFIX} needs the model's name after it, and jobs and timeout must be positive")
        if endpoint and responses:
            raise InputError("give an endpoint or a batch's responses, but not both")
        self.model, self.endpoint, self.settings, self.jobs = model, endpoint, settings or {}, jobs
        self.prompt = Prompt(divided(examples, dev=[])[0] if examples else [])
        self._results = read_results(Path(responses).expanduser()) if responses else {}
        if endpoint:
            from argmine_tool.chat.server import Server  # batch files do without the `openai` package

            self._server = Server(endpoint, timeout)

    def __repr__(self) -> str:
        return f"<ChatParser {self.model} with {len(self.prompt.shown)} example(s)>"

    def parse(self, text: str | Document, *, given_components: bool = False) -> Document:
        """Find the argument graph of one text. Its items have no confidence, but the attribute ``Unchecked``."""
        (parsed,) = self.parse_all([text], given_components=given_components)
        return parsed

    def parse_all(
        self,
        texts: Iterable[str | Document],
        *,
        given_components: bool = False,
        on_error: Callable[[InputError], None] | None = None,
    ) -> Iterator[Document]:
        """Parse many texts lazily, and yield the documents in input order.

        A text that gets no usable answer raises an `InputError`, or is left out if there is an `on_error` to take it.
        """
        if given_components:
            raise InputError(f"{self.model} finds the components itself, and cannot be given any")
        if not (self.endpoint or self._results):
            raise InputError(f"{self.model} needs --endpoint (endpoint=), such as http://localhost:11434/v1")
        dropped = Counter[str]()
        with ThreadPool(self.jobs) as pool:  # an interruption does not wait for its threads, as an executor's would
            asked = (
                (each, [(a, pool.apply_async(self._ask, [each.text[a:b]])) for a, b in graph.parts(each.text)])
                for each in _documents(texts)
            )
            for document, answers in _ahead(asked, 8 * self.jobs):
                try:
                    yield graph.assemble(document, [(at, each.get()) for at, each in answers], self.model, dropped)
                except InputError as error:
                    if not on_error:
                        raise InputError(f"{document.id}: {error}") from None
                    on_error(InputError(f"{document.id}: {error}"))
        if counts := "; ".join(f"{what} ({count:,})" for what, count in (+dropped).items()):
            notify(f"Dropped from the model's answers: {counts}")

    def write_requests(self, texts: Iterable[str | Document], path: StrPath) -> int:
        """Write, in OpenAI's batch format, the requests that have no usable response yet, and return how many."""
        written = set()
        with replacing(Path(path).expanduser()) as scratch, scratch.open("w") as lines:
            for text in (each.text[slice(*span)] for each in _documents(texts) for span in graph.parts(each.text)):
                with suppress(InputError):
                    self._from_results(text)
                    continue
                if (name := self._custom_id(text)) not in written:
                    written.add(name)
                    line = {"custom_id": name, "method": "POST", "url": "/v1/chat/completions"}
                    print(json.dumps(line | {"body": self._request(text)}), file=lines)
        return len(written)

    def _request(self, text: str) -> Json:
        return self.settings | {"model": self.model.removeprefix(PREFIX)} | self.prompt.request(text)

    def _custom_id(self, text: str) -> str:
        return digest(self.model, self.prompt.message, text)

    def _ask(self, text: str) -> graph.Items:
        """Get the answer for one part. A server's is stored at once, so that no interruption makes it paid twice."""
        if not self.endpoint:
            return self._from_results(text)
        request = self._request(text)
        stored = home() / "answers" / f"{digest(self.endpoint, request)}.json"
        with suppress(FileNotFoundError, ValueError):
            return json.loads(stored.read_bytes())
        items = self._located(self._server.answer(request), text)
        with replacing(stored) as scratch:
            scratch.write_text(json.dumps(items))
        return items

    def _from_results(self, text: str) -> graph.Items:
        if (name := self._custom_id(text)) not in self._results:
            raise InputError(f"request {name} has no response; are the model, examples and texts those of the batch?")
        return self._located(content(self._request(text), self._results[name]), text)

    def _located(self, answer: str, text: str) -> graph.Items:
        try:
            return graph.located(self.prompt.answer.model_validate_json(answer).model_dump()["components"], text)
        except ValidationError as error:
            raise InputError(f"the answer does not keep to the JSON schema: {error.errors()[0]['msg']}") from None


def _documents(texts: Iterable[str | Document]) -> Iterator[Document]:
    if isinstance(texts, str):
        raise InputError("parse_all takes many texts; for one, use parse")
    for number, text in enumerate(texts, 1):
        (document,) = as_documents([Document(f"text-{number}", text) if isinstance(text, str) else text])
        check_length(document)
        yield document


def _ahead(items: Iterator, count: int) -> Iterator:
    """Yield the items, having drawn `count` more than were yielded."""
    waiting: deque = deque()
    for item in items:
        waiting.append(item)
        if len(waiting) > count:
            yield waiting.popleft()
    yield from waiting
