"""Parsing with a language model behind an OpenAI-compatible server, or through batch files.

`prompt` writes a request, `server` sends it, `replies` checks what comes back, and `graph` makes a document of that.
`api` joins these steps.
"""

PREFIX = "chat:"  # before the model's name, in `--model` and `argmine.load`
