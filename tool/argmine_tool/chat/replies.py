"""Reading a chat completion, and the file of completions that a batch gives."""

import json
from pathlib import Path
from typing import Any

from argmine.errors import InputError, notify

Json = dict[str, Any]

SHORTENED = "the server shortened the prompt; give it a longer context, for Ollama with OLLAMA_CONTEXT_LENGTH=32768"


def content(request: Json, completion: Json) -> str:
    """Return what the model wrote, if it read the whole prompt and finished its answer."""
    try:
        message, end = completion["choices"][0]["message"], completion["choices"][0].get("finish_reason")
        written, refusal = message.get("content"), message.get("refusal")
    except (LookupError, TypeError, AttributeError):
        raise InputError(f"the request failed: {completion}") from None
    words = sum(len(each["content"].split()) for each in request["messages"])
    if 0 < usage(completion)[0] < words:  # a word takes at least one token
        raise InputError(SHORTENED)
    if end == "length":
        raise InputError("the reply was cut off; give the server a longer context, or the request more max_tokens")
    if refusal or end == "content_filter" or not written:
        raise InputError(f"the model refused to answer: {refusal or end}")
    return written


def usage(completion: Json) -> tuple[int, int]:
    """The tokens of the prompt and of the reply, or zeros if the server does not say."""
    counts = completion.get("usage") or {}
    return counts.get("prompt_tokens") or 0, counts.get("completion_tokens") or 0


def read_results(path: Path) -> dict[str, Json]:
    """Map each `custom_id` of a batch's results to its last completion or, if it has none, to its error."""
    results: dict[str, Json] = {}
    broken = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            result = json.loads(line)
            name, response = result["custom_id"], result["response"] or {}
            if response.get("status_code") == 200:
                results[name] = response["body"]
            else:
                results.setdefault(name, {"error": result.get("error") or response})
        except (ValueError, LookupError, TypeError, AttributeError):
            broken += [number] if line.strip() else []
    if not results:
        raise InputError(f"{path} holds no result in OpenAI's batch format: UTF-8 lines with custom_id and response")
    if broken:
        notify(f"{path}: {len(broken):,} line(s), such as line {broken[0]}, hold no result, and are passed over")
    return results
