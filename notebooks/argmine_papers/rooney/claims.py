"""The empirical claims of Rooney et al., our own questions about the kernel, and the runs that answer them."""

from collections.abc import Mapping
from dataclasses import replace

from argmine.metrics.bootstrap import Replicates
from argmine_papers.rooney import published
from argmine_papers.rooney.experiments import Rooney, scores
from argmine_papers.runs.run import Run
from argmine_papers.verdicts import GENERAL, REPLICATES, Claim, Evidence, Finding, Meaning

PUBLISHED = {name: {"overall": published.ACCURACY} for name in ("the paper's", "n = 2")}


def _accuracy(words: str, meaning: Meaning, first: str, second: str) -> Claim:
    return Claim(words, meaning, f"accuracy: {first} minus {second}", [(first, "overall")], (second, "overall"))


CLAIMS = [
    _accuracy("Accuracy reaches 65%", "reached", "n = 2", "the paper's"),
    _accuracy("Longer subsequences help", "better", "n = 3", "n = 1"),
    _accuracy("The decay hardly matters", "alike", "decay 1", "decay 0.5"),
    _accuracy("The tag factor hardly matters", "alike", "with it", "without"),
    Claim(
        "Conclusions are harder than premises",
        "better",
        "recall: premise minus conclusion",
        [("n = 2", "Premise")],
        ("n = 2", "Conclusion"),
    ),
]
# For each of `CLAIMS`, in order: the number of the paper's figure that shows it, and our plot with grouped folds.
_SHOWN_IN = [(3, "rooney_leak"), (3, "rooney_leak"), (2, "rooney_leak"), (4, "rooney_leak"), (3, "rooney_confusion")]
OWN_QUESTIONS = [
    _accuracy("Folds over sentences flatter the kernel", "better", "over sentences", "grouped by text"),
    _accuracy("On unseen texts the kernel beats TF-IDF in accuracy", "better", "grouped by text", "TF-IDF"),
    Claim(
        "On unseen texts the kernel beats TF-IDF in macro F1",
        "better",
        "macro F1: grouped by text minus TF-IDF",
        [("grouped by text", "macro_f1")],
        ("TF-IDF", "macro_f1"),
    ),
]
_SETTINGS: dict[str, dict] = {f"n = {n}": {"n": n} for n in (1, 2, 3)}
_SETTINGS |= {"decay 1": {}, "decay 0.5": {"decay": 0.5}, "with it": {}, "without": {"weights": (1, 1, 0)}}


def findings(study: Rooney, draws: int) -> list[Finding]:
    """The paper's claims: with folds over sentences, as in the paper, and with folds grouped by text."""
    over_sentences, grouped = (
        _repeated(study, {name: study.kernel(grouped, **changes) for name, changes in _SETTINGS.items()})
        for grouped in (False, True)
    )
    evidence = {
        REPLICATES: Evidence.over_seeds(over_sentences, scores, PUBLISHED),
        GENERAL: Evidence.over_documents(grouped, scores, PUBLISHED, draws),
    }
    return [
        Finding.of("Rooney", claim, evidence, PUBLISHED, [f"rooney2012/figure{number}.png", f"beyond/{plot}.png"])
        for claim, (number, plot) in zip(CLAIMS, _SHOWN_IN, strict=True)
    ]


def own_findings(study: Rooney, draws: int) -> list[Finding]:
    """Our own questions, each with a bootstrap interval."""
    runs = {"over sentences": study.kernel(), "grouped by text": study.kernel(True), "TF-IDF": study.tfidf(True)}
    evidence = {GENERAL: Evidence.over_documents(_repeated(study, runs), scores, {}, draws)}
    return [Finding.of("Rooney", claim, evidence, {}, ["beyond/rooney_classifiers.md"]) for claim in OWN_QUESTIONS]


def _repeated(study: Rooney, runs: Mapping[str, Run]) -> dict[str, Replicates]:
    """Each cross-validation's counts by text, repeated with as many seeds as the profile has."""
    seeds = range(study.profile.seeds)
    found = study.runner.groups({name: [replace(run, seed=seed) for seed in seeds] for name, run in runs.items()})
    return {name: [[each["texts"]] for each in records] for name, records in found.items()}
