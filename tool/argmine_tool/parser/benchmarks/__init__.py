"""The parser's benchmarks. `argmine_papers.bench` says what a suite is."""

import argmine_papers.bench

_OWN = {
    "parser": "parsing",
    "precision": "precision",
    "folder": "folder",
    "training": "training",
    "parser-gpu": "gpu",
}
SUITES = argmine_papers.bench.SUITES | {name: f"{__name__}.{module}" for name, module in _OWN.items()}
