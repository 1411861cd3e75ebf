"""The empirical claims of Rooney et al., our own questions about the kernel, and the runs that answer them."""

from collections.abc import Mapping
from dataclasses import replace

from argmine_papers.bootstrap import Replicates
from argmine_papers.rooney import published
from argmine_papers.rooney.experiments import Rooney, scores
from argmine_papers.runs.run import Run
from argmine_papers.verdicts import GENERAL, REPLICATES, Claim, Evidence, Finding, Meaning, pairs

PUBLISHED = {name: {"overall": published.ACCURACY} for name in ("the paper's", "n = 2")}
_LOWER_DECAYS = {f"decay {tenths / 10}": {"decay": tenths / 10} for tenths in range(1, 10)}
_SETTINGS: dict[str, dict] = {f"n = {n}": {"n": n} for n in (1, 2, 3)} | _LOWER_DECAYS
_SETTINGS |= {"decay 1": {}, "with the tag": {}, "without": {"weights": (1, 1, 0)}}
_SMALL_N, _USUAL_N, _LARGE_N = (f"Kernel, n = {n}" for n in (1, 2, 3))


def _claim(words: str, place: str, meaning: Meaning, first: str, second: str, metric: str = "overall") -> Claim:
    """A claim about one setting's score minus another's."""
    sides = (list(_LOWER_DECAYS) if side == "each lower decay" else [side] for side in (first, second))
    measure = f"{'accuracy' if metric == 'overall' else 'macro F1'}: {first} minus {second}"
    return Claim(words, meaning, measure, pairs(next(sides), next(sides), metric), place)


_RECALLS = [(("n = 2", "Premise"), ("n = 2", "Conclusion"))]
CLAIMS = [
    _claim("Accuracy reaches 65%", "abstract", "no worse", "n = 2", "the paper's"),
    _claim("A decay below 1 brings no benefit", "on Figure 2", "no worse", "decay 1", "each lower decay"),
    _claim("A decay below 1 costs little", "on Figure 2", "no worse", "each lower decay", "decay 1"),
    _claim("Longer subsequences help only slightly", "on Figure 3", "slightly better", "n = 3", "n = 1"),
    _claim("The tag is inconsequential", "on Figure 4", "alike", "with the tag", "without"),
    _claim("The tag helps slightly", "on Figure 4", "slightly better", "with the tag", "without"),
    Claim("Conclusions are harder than premises", "better", "recall: premise minus conclusion", _RECALLS, "Corpus"),
]
LEAK = _claim("Folds over sentences flatter the kernel", "", "better", "over sentences", "grouped by text")
TUNED_QUESTIONS = [
    _claim(f"Tuned, on unseen texts: {words} in {name}", "", "better", first, second, metric)
    for words, first, second in [
        ("the kernel beats TF-IDF", _USUAL_N, "TF-IDF"),
        ("n = 3 beats n = 1", _LARGE_N, _SMALL_N),
    ]
    for metric, name in {"overall": "accuracy", "macro_f1": "macro F1"}.items()
]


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
    return [Finding.of("Rooney", claim, evidence, PUBLISHED, _shown_in(claim)) for claim in CLAIMS]


def own_findings(study: Rooney, draws: int) -> list[Finding]:
    """Our own questions, each with a bootstrap interval."""
    protocols = _repeated(study, {"over sentences": study.kernel(), "grouped by text": study.kernel(True)})
    evidence = {GENERAL: Evidence.over_documents(protocols, scores, {}, draws)}
    found = [Finding.of("Rooney", LEAK, evidence, {}, ["beyond/rooney_classifiers.md"])]
    tuned = study.runner.groups(study.tuned_runs())
    for claim in TUNED_QUESTIONS:
        (_, metric), _ = claim.pairs[0]  # each metric has a table of its own, with C chosen for it
        counts = {name: [[each[metric]] for each in tuned[name]] for name in claim.systems}
        evidence = {GENERAL: Evidence.over_documents(counts, scores, {}, draws)}
        found.append(Finding.of("Rooney", claim, evidence, {}, ["beyond/rooney_tuned.md"]))
    return found


def _shown_in(claim: Claim) -> list[str]:
    """The plots that have a claim's scores: with folds over sentences, and grouped by text."""
    number = claim.place[-1] if "Figure" in claim.place else 3
    return [f"rooney2012/figure{number}.png", f"beyond/rooney_{'confusion' if claim.pairs == _RECALLS else 'leak'}.png"]


def _repeated(study: Rooney, runs: Mapping[str, Run]) -> dict[str, Replicates]:
    """Each cross-validation's counts by text, repeated with as many seeds as the profile has."""
    seeds = range(study.profile.seeds)
    found = study.runner.groups({name: [replace(run, seed=seed) for seed in seeds] for name, run in runs.items()})
    return {name: [[each["texts"]] for each in records] for name, records in found.items()}
