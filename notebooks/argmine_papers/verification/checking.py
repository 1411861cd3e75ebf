"""The check of one record: its run is computed again, whole or for its first steps."""

from dataclasses import dataclass

from argmine_papers.runs.computing import compute
from argmine_papers.runs.record import Record
from argmine_papers.runs.run import Run
from argmine_papers.verification.comparison import Outcome, compare, compare_beginning

LONGEST_WHOLE_RUN = 240  # seconds in its record; of a longer one, the first steps are checked
# Another back end adds the kernel's terms in another order. That may move a sentence across the SVM's boundary.
_ROUNDING_OF_ANOTHER_BACK_END = 0.005


@dataclass(frozen=True)
class Check:
    """A record, and the run that is computed to check it: its own, or that one's first steps."""

    record: Record
    run: Run
    whole: bool

    @classmethod
    def of(cls, run: Run, record: Record, longest: float = LONGEST_WHOLE_RUN) -> "Check | None":
        """The whole run if it took at most `longest` seconds, and else its first steps, if its method has such."""
        if record.origin["seconds"] <= longest:
            return cls(record, run, whole=True)
        first_steps = run.method.first_steps(run)
        return cls(record, first_steps, whole=False) if first_steps else None

    @property
    def seconds(self) -> float:
        """About how long it takes on the record's machine. The first steps count as two epochs."""
        share = 1 if self.whole else 2 / len(self.record["curve"])
        return self.record.origin["seconds"] * share * self.run.method.slowdown()

    def perform(self) -> "Result":
        """Compute and compare. A corpus is downloaded where that is allowed."""
        computed, method = compute(self.run), self.run.method
        if self.whole:
            rounding = 0 if back_end(computed) == back_end(self.record) else _ROUNDING_OF_ANOTHER_BACK_END
            outcome = compare(self.record, computed, self.run.tolerance or rounding, method.loss_tolerance)
        else:
            outcome = compare_beginning(self.record, computed, method.loss_tolerance)
        return Result(self, computed, outcome)


@dataclass(frozen=True)
class Result:
    """What a check gave."""

    check: Check
    computed: Record
    outcome: Outcome

    def __str__(self) -> str:
        verdict = f"DIFFERS, {self.outcome.fault}" if self.outcome.fault else self.outcome.agreement
        return f"{self.check.record.file}, on {back_end(self.computed)}: {verdict}"


def back_end(record: Record) -> str:
    """The kernel's back end or the device that computed a record."""
    tables = (record[name] for name in ("computed", "training") if name in record.tables)
    return next((table[column].iloc[0] for table in tables for column in ("on", "device") if column in table), "cpu")
