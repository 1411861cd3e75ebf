"""The parser's benchmarks. `argmine_papers.bench` says what a suite is."""

_OWN = {
    "parser": "parsing",
    "precision": "precision",
    "folder": "folder",
    "training": "training",
    "parser-gpu": "gpu",
}
SUITES = {name: f"{__name__}.{module}" for name, module in _OWN.items()}
