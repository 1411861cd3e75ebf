"""`argmine parse --model chat:NAME`, with a server and with batch files."""

import json
import subprocess
import sys
import threading
import time

import pytest

import argmine
from chat_server import completion, first_is_claim, text_of
from support import debate, save

TEXTS = {f"{name}.txt": f"Close {name}. It is loud." for name in "abcd"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save(tmp_path / "in", TEXTS)


def ids(path):
    return [each.id for each in argmine.read(path)]


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def result(request, body=None, status=200):
    response = {"status_code": status, "body": body or first_is_claim(request["body"])}
    return json.dumps({"custom_id": request["custom_id"], "response": response, "error": None}) + "\n"


@pytest.mark.parametrize("out", ["out", "out.jsonl"])
def test_a_failed_text_is_named_and_is_the_only_one_that_is_sent_again(run, server, out):
    server.model = lambda request: first_is_claim(request, finish="length" if " b." in text_of(request) else "stop")
    command = ["parse", "in", "--model", "chat:m", "--endpoint", server.url, "--out", out]
    status, _, said = run(*command)
    assert status == 1 and "error: b: the reply was cut off" in said and "Wrote 3 " in said
    assert "No argument" not in said and ids(out) == ["a", "c", "d"]
    server.model = first_is_claim
    assert run(*command)[0] == 0 and ids(out) == ["a", "b", "c", "d"] and len(server.requests) == 5


@pytest.mark.parametrize("out", ["out.jsonl", "out.svg", "out.html", "out.csv"])
def test_nothing_is_written_if_every_text_fails(run, server, tmp_path, out):
    server.model = lambda _: completion([], finish="length")
    status, _, said = run("parse", "in/a.txt", "--model", "chat:m", "--endpoint", server.url, "--out", out)
    assert status == 1 and "cut off" in said and not (tmp_path / out).exists()


def test_after_a_kill_no_finished_answer_is_paid_for_again(run, server, home):
    killed = threading.Event()
    server.model = lambda request: (" a." in text_of(request) and killed.wait(), first_is_claim(request))[1]
    command = ["parse", "in", "--model", "chat:m", "--endpoint", server.url, "--out", "out"]
    with subprocess.Popen([sys.executable, "-m", "argmine", *command]) as process:
        while (len(list(home.glob("answers/*.json"))) < 3 or len(server.requests) < 4) and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    killed.set()
    assert run(*command)[0] == 0 and ids("out") == ["a", "b", "c", "d"]
    assert list(map(text_of, server.requests[4:])) == [TEXTS["a.txt"]]


def test_parses_with_other_examples_are_not_taken_for_finished(run, server):
    argmine.write(debate(), "examples.json")
    command = ["parse", "in", "--model", "chat:m", "--endpoint", server.url, "--out", "out"]
    assert run(*command, "-p", "temperature", "0", "-p", "reasoning_effort", "low")[0] == 0
    assert (server.requests[0]["temperature"], server.requests[0]["reasoning_effort"]) == (0, "low")
    status, _, said = run(*command, "--examples", "examples.json")
    assert status == 1 and "another model or with other options" in said and len(server.requests) == 4


def test_a_batch_gives_the_servers_parses_in_whatever_order_it_comes_back(run, server, tmp_path):
    save(tmp_path / "in", {"twin.txt": TEXTS["a.txt"]})
    command = ["parse", "in", "--model", "chat:m"]
    assert run(*command, "--requests", "requests.jsonl") == (0, "", "Wrote 4 request(s) to requests.jsonl\n")
    requests = lines(tmp_path / "requests.jsonl")
    assert {(each["method"], each["url"]) for each in requests} == {("POST", "/v1/chat/completions")}
    save(tmp_path, {"results.jsonl": "\ufeff" + "\r\n".join(map(result, reversed(requests)))})
    assert run(*command, "--responses", "results.jsonl") == run(*command, "--endpoint", server.url, "--jobs", 1)
    assert [each["body"] for each in requests] == server.requests


def test_missing_and_failed_results_are_named_and_can_be_requested_again(run, tmp_path):
    command = ["parse", "in", "--model", "chat:m"]
    run(*command, "--requests", "requests.jsonl")
    a, b, c, d = lines(tmp_path / "requests.jsonl")
    expired = json.dumps({"custom_id": c["custom_id"], "response": None, "error": {"code": "batch_expired"}}) + "\n"
    results = result(a) + result(b, {"error": "too long"}, 400) + expired + result(d)[:40] + "\n"
    save(tmp_path, {"results.jsonl": results})
    command += ["--responses", "results.jsonl"]
    status, _, said = run(*command, "--out", "out")
    assert status == 1 and ids("out") == ["a"] and "such as line 4" in said
    causes = {"b": "too long", "c": "batch_expired", "d": "no response"}
    errors = [line for line in said.splitlines() if line.startswith("error")]
    assert all(f"error: {name}: " in line and causes[name] in line for name, line in zip(causes, errors, strict=True))
    run(*command, "--requests", "again.jsonl")
    assert lines(tmp_path / "again.jsonl") == [b, c, d]
    save(tmp_path, {"results.jsonl": "".join(map(result, (b, c, d))) + results})
    assert run(*command, "--out", "out")[0] == 0 and ids("out") == ["a", "b", "c", "d"]


def test_the_result_for_a_text_that_has_changed_is_not_used(run, tmp_path):
    run("parse", "in/a.txt", "--model", "chat:m", "--requests", "requests.jsonl")
    save(tmp_path, {"results.jsonl": result(*lines(tmp_path / "requests.jsonl")), "in/a.txt": "Close a. It is not."})
    status, printed, said = run("parse", "in/a.txt", "--model", "chat:m", "--responses", "results.jsonl")
    assert (status, printed) == (1, "") and "has no response" in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--model chat:m", "needs --endpoint"),
        ("--model chat: --requests new.jsonl", "the model's name"),
        ("--examples sample", "for a language model"),
        ("--model chat:m --responses in/a.txt", "holds no result"),
        ("--model chat:m --requests in/a.txt --overwrite", "one of the inputs"),
        ("--model chat:m --requests new.jsonl --examples in", "has a component"),
        ("--model chat:m --requests new.jsonl --given-components", "cannot be given"),
    ],
)
def test_wrong_options_are_refused_with_their_cause(run, folder, options, cause):
    status, _, said = run("parse", "in", *options.split())
    assert status == 1 and cause in said
    assert {each.name: each.read_text() for each in folder.parent.rglob("*.*")} == TEXTS
