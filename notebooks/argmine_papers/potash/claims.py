"""The empirical claims of Potash et al., our own questions about the pointer model, and the runs that answer them."""

from collections.abc import Mapping, Sequence

from argmine.corpora.splitting import FOLDS
from argmine.errors import InputError
from argmine.metrics.bootstrap import Replicates
from argmine.metrics.f1 import f1_scores
from argmine_papers.potash import published
from argmine_papers.potash.audit import READINGS, PotashAudit
from argmine_papers.potash.experiments import Potash, table_of
from argmine_papers.potash.training import LENGTHS
from argmine_papers.runs.run import Run
from argmine_papers.verdicts import GENERAL, REPLICATES, Claim, Evidence, Finding, Meaning

JOINT, ILP, PAPER = "Joint Model", "ILP Joint Model", "the paper's"
OUR_READING, NO_LEAD_IN, KEEP_RATE = READINGS
PUBLISHED_ESSAYS = published.TABLE_1 | published.TABLE_3 | published.TABLE_4
PUBLISHED_ESSAYS |= {PAPER: published.TABLE_1[JOINT], f"{PAPER} {ILP}": published.TABLE_1[ILP]}
PUBLISHED_MICROTEXTS = published.TABLE_2 | {PAPER: published.TABLE_2[JOINT]}


def _contrast(words: str, meaning: Meaning, task: str, second: str, first: Sequence[str] = (JOINT,)) -> Claim:
    """A claim about the macro F1 of `task`: that of the joint model, or the lowest of `first`, minus `second`'s."""
    metric = f"{task}_macro"
    named = first[0] if len(first) == 1 else f"the lower of {' and '.join(first)}"
    measure = f"{task} F1: {named} minus {second}"
    return Claim(words, meaning, measure, [(system, metric) for system in first], (second, metric))


ESSAY_CLAIMS = [
    _contrast("Essays: the type score is reached", "reached", "type", PAPER),
    _contrast("Essays: the link score is reached", "reached", "link", PAPER),
    _contrast("Joint training is vital", "much better", "link", "Single-Task Model"),
    _contrast("The second recurrence helps links", "better", "link", "Joint Model No Seq2Seq"),
    _contrast("The second recurrence helps types", "better", "type", "Joint Model No Seq2Seq"),
    _contrast("The FC layer is crucial", "much better", "link", "Joint Model No FC Input"),
    _contrast("The model beats the ILP on links", "better", "link", ILP),
    _contrast("The model beats the ILP on types", "better", "type", ILP),
    _contrast(
        "The bag of words matters most for links", "better", "link", "No BOW", ["No structural", "No Embeddings"]
    ),
    _contrast("Structural features matter for types", "better", "type", "No structural"),
    _contrast("Average pooling is worst", "better", "link", "Only Avg Emb", ["Only Max Emb", "Only Min Emb"]),
    _contrast("Max pooling alone is on par", "alike", "link", "Only Max Emb"),
    _contrast("Short paragraphs are easier to link", "better", "link", "4-7", ["1-3"]),
]
MICROTEXT_CLAIMS = [
    _contrast("Microtexts: the link score is reached", "reached", "link", PAPER),
    _contrast("Microtexts: the model beats MP+p on links", "better", "link", "MP+p"),
]

# Our own questions.
BEATS_PUBLISHED_ILP = _contrast("The model beats the ILP's printed link score", "better", "link", f"{PAPER} {ILP}")
OTHER_CONVENTION = _contrast(
    "Microtexts: the link score is reached with the other convention", "reached", "link", PAPER
)
READING_QUESTIONS = [
    _contrast(f"{words} for {task}s, on the development essays", "better", task, other)
    for words, other in (("The lead-in words help", NO_LEAD_IN), ("0.9 is better as the drop rate", KEEP_RATE))
    for task in ("link", "type")
]


def findings(study: Potash, draws: int) -> list[Finding]:
    """The paper's claims: on its own splits over seeds or repetitions, and by cross-validation over the documents."""
    _require_whole_repetitions(study)
    named = dict.fromkeys(name for claim in ESSAY_CLAIMS for name, _ in (*claim.first, claim.second) if name != PAPER)
    systems = {name: JOINT if name in LENGTHS else name for name in named}
    official = _counts(study, {name: study.essays(system) for name, system in systems.items()})
    folds = _counts(study, {name: study.essay_folds(system)[:FOLDS] for name, system in systems.items()}, FOLDS)
    repetitions = _counts(study, {name: study.microtexts(name) for name in (JOINT, "MP+p")}, FOLDS)
    found = []
    for claims, paper, on_its_split, cross_validated in (
        (ESSAY_CLAIMS, PUBLISHED_ESSAYS, official, folds),
        (MICROTEXT_CLAIMS, PUBLISHED_MICROTEXTS, repetitions, repetitions),
    ):
        evidence = {
            REPLICATES: Evidence.over_seeds(on_its_split, f1_scores, paper),
            GENERAL: Evidence.over_documents(cross_validated, f1_scores, paper, draws),
        }
        found += [Finding.of("Potash", claim, evidence, paper, _shown_in(claim)) for claim in claims]
    return found


def own_findings(study: Potash, draws: int) -> list[Finding]:
    """Our own questions, each with one interval."""
    _require_whole_repetitions(study)
    essays = Evidence.over_seeds(_counts(study, {JOINT: study.essays()}), f1_scores, PUBLISHED_ESSAYS)
    other_links = _counts(study, {JOINT: study.microtexts(links="all-to-target")}, FOLDS)
    microtexts = Evidence.over_seeds(other_links, f1_scores, PUBLISHED_MICROTEXTS)
    runs = PotashAudit(study).reading_runs("dev")
    runs[JOINT] = runs.pop(OUR_READING)
    development = Evidence.over_documents(_counts(study, runs), f1_scores, {}, draws)
    conventions, readings = "beyond/microtext_improvements.md", "beyond/potash_readings_dev.md"
    return [
        Finding.of("Potash", BEATS_PUBLISHED_ILP, {REPLICATES: essays}, PUBLISHED_ESSAYS, ["potash2017/table1.md"]),
        Finding.of("Potash", OTHER_CONVENTION, {REPLICATES: microtexts}, PUBLISHED_MICROTEXTS, [conventions]),
        *(Finding.of("Potash", claim, {GENERAL: development}, {}, [readings]) for claim in READING_QUESTIONS),
    ]


def _require_whole_repetitions(study: Potash) -> None:
    """A part of a repetition tests only some of the texts, and would enter an interval as if it tested all."""
    if study.folds % FOLDS:
        raise InputError(f"folds={study.folds}, but an interval needs whole repetitions: choose a multiple of {FOLDS}")


def _shown_in(claim: Claim) -> list[str]:
    """The tables that have a claim's scores: on the paper's split, and cross-validated."""
    if claim in MICROTEXT_CLAIMS:
        return ["potash2017/table2.md"] * 2
    system, _ = claim.second
    if system in published.TABLE_4:
        return ["potash2017/table4.md", "beyond/scorecard.runs"]  # no table has the cross-validated scores by length
    return [f"potash2017/table{3 if system in published.TABLE_3 else 1}.md", "beyond/potash_folds.md"]


def _counts(study: Potash, runs: Mapping[str, Sequence[Run]], folds: int = 1) -> dict[str, Replicates]:
    """Each row's counts by document. Every `folds` of its runs are one repetition."""
    counts: dict[str, Replicates] = {}
    for name, records in study.runner.groups(runs).items():
        tables = [record[table_of(name, records)] for record in records]
        # A fold of the sample may have no paragraph of some length.
        repetitions = (tables[at : at + folds] for at in range(0, len(tables), folds))
        counts[name] = [[table for table in each if not table.empty] for each in repetitions]
    return counts
