"""The client against a server on loopback that fails in each way that real ones do."""

import threading

import pytest

from argmine.errors import InputError, UnavailableError
from argmine_tool.chat.api import ChatParser
from chat_server import completion, first_is_claim, serving, text_of

TEXT, KEY = "Close the road. It is loud.", "sk-not-a-real-key"


def parser(server, **options):
    return ChatParser("chat:m", endpoint=server.url, **options)


def variable(server):
    return f"ARGMINE_KEY_127_0_0_1_{server.server_port}"


@pytest.mark.parametrize("status", [429, 500])
def test_a_passing_failure_is_retried(server, status):
    server.model = lambda request: (status, "busy") if len(server.requests) < 3 else first_is_claim(request)
    assert len(parser(server).parse(TEXT).components) == 2 and len(server.requests) == 3


FAILURES = {
    "answered 429: slow down": (429, "slow down"),
    "answered 500": (500, {"error": "out of memory"}),
    "answered 400: exceeds the available context": (400, "exceeds the available context size"),
    "cut off": completion([], finish="length"),
    "refused to answer: I cannot": completion([], content=None, refusal="I cannot help."),
    "refused to answer: content_filter": completion([], finish="content_filter"),
    "JSON schema": completion([], content="I am sorry, but I cannot help."),
    "shortened the prompt": completion([], tokens=(100, 5)),
    "failed: .*overloaded": {"error": "overloaded"},
}


@pytest.mark.parametrize("cause", FAILURES)
def test_a_failure_is_an_error_for_its_text_alone_and_is_asked_again_next_time(server, cause):
    server.model = lambda request: FAILURES[cause] if "Bad" in text_of(request) else first_is_claim(request)
    errors = []
    documents = list(parser(server).parse_all([TEXT, "Bad.", "Good."], on_error=errors.append))
    assert [each.id for each in documents] == ["text-1", "text-3"] and len(errors) == 1
    with pytest.raises(InputError, match=f"text-1: .*{cause}"):
        parser(server).parse("Bad.")
    server.model = first_is_claim
    assert parser(server).parse("Bad.").components


def test_a_time_out_is_retried_and_then_an_error(server, monkeypatch):
    monkeypatch.setattr("argmine_tool.chat.server.RETRIES", 1)
    over = threading.Event()
    server.model = lambda request: over.wait() and first_is_claim(request)
    with pytest.raises(InputError, match=r"text-1: .*did not answer in time"):
        parser(server, timeout=0.2).parse(TEXT)
    over.set()
    assert len(server.requests) == 2


@pytest.mark.parametrize("cut_to", [lambda context: context, lambda context: context // 2 + 2], ids=["all", "half"])
@pytest.mark.parametrize(("words", "fits"), [(100, True), (900, True), (1100, False), (1300, False), (4000, False)])
def test_a_context_that_cannot_hold_the_prompt_and_the_reply_is_noticed(server, cut_to, words, fits):
    def ollama(request, context=4096):
        tokens = 3 * sum(len(each["content"].split()) for each in request["messages"])
        tokens -= 2 * text_of(request).count("padding")
        return first_is_claim(request, tokens=(tokens if tokens <= context else cut_to(context), 300))

    server.model, errors = ollama, []
    documents = list(parser(server).parse_all([TEXT + " word" * words + "."], on_error=errors.append))
    assert len(documents) == fits and all("shortened the prompt" in str(each) for each in errors)


def test_the_context_is_not_checked_again_for_what_is_known_to_fit(server):
    server.model = lambda request: first_is_claim(request, tokens=(3000 + text_of(request).count("padding"), 100))
    assert len(list(parser(server, jobs=1).parse_all(f"Text {number}." for number in range(5)))) == 5
    assert [each.get("max_tokens") for each in server.requests] == [None, 1, None, None, None, None]


def test_a_model_that_rejects_the_check_of_its_context_is_believed(server):
    server.model = lambda request: (400, "") if "max_tokens" in request else first_is_claim(request, tokens=(3000, 9))
    assert parser(server).parse(TEXT).components


@pytest.mark.parametrize("reply", [(401, ""), (404, "no such model"), (307, ""), (200, "<html>")], ids=str)
def test_a_failure_that_concerns_every_text_stops_the_run(server, reply):
    server.model = lambda _: reply
    with pytest.raises(UnavailableError, match=str(reply[0]) if reply[0] != 200 else "JSON"):
        list(parser(server).parse_all((f"Text {number}." for number in range(500)), on_error=print))
    assert len(server.requests) < 50


def test_requests_run_side_by_side_and_documents_come_in_order(server):
    together = threading.Barrier(3, timeout=20)
    server.model = lambda request: (together.wait(), first_is_claim(request))[1]
    texts = [f"Text {number}." for number in range(6)]
    assert [each.components[0].text + "." for each in parser(server, jobs=3).parse_all(texts)] == texts


def test_an_answer_is_stored_without_its_words_and_for_one_request_only(server, home):
    assert parser(server).parse(TEXT) == parser(server).parse(TEXT) and len(server.requests) == 1
    assert [b"road" in each.read_bytes() for each in home.rglob("*.json")] == [False]
    parser(server, settings={"temperature": 0}).parse(TEXT)
    assert server.requests[1]["temperature"] == 0
    with serving() as other:
        parser(other).parse(TEXT)
        assert len(other.requests) == 1


def test_a_key_goes_only_to_the_server_that_it_is_named_after(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: secret\nauthorization: Bearer secret")
    monkeypatch.setenv(variable(server), f"{KEY}\n")
    with serving() as other:
        parser(server).parse(TEXT), parser(other).parse(TEXT)
    assert server.headers[0].get_all("Authorization") == [f"Bearer {KEY}"]
    assert "secret" not in f"{server.headers[0]}{other.headers[0]}" and KEY not in str(other.headers[0])


@pytest.mark.parametrize("status", [200, 401, 500])
def test_a_key_that_the_server_quotes_is_not_shown(server, monkeypatch, status):
    monkeypatch.setenv(variable(server), KEY)
    server.model = lambda _: (status, {"error": f"wrong key {KEY}"})
    with pytest.raises((InputError, UnavailableError), match=r"wrong key \[key\]") as error:
        parser(server).parse(TEXT)
    assert (variable(server) in str(error.value)) == (status == 401)


@pytest.mark.parametrize("form", ["http://me:{key}@{host}/v1", "http://{host}/v1?key={key}", "{host}/v1"])
def test_an_address_with_a_key_or_without_a_scheme_is_refused(server, form):
    with pytest.raises(InputError, match="must be an address") as error:
        ChatParser("chat:m", endpoint=form.format(key=KEY, host=f"127.0.0.1:{server.server_port}"))
    assert KEY not in str(error.value)


def test_there_is_no_default_address(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(InputError, match="needs --endpoint"):
        ChatParser("chat:m").parse(TEXT)
    assert not server.requests
