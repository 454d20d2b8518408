"""A run at a glance."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from dpl.inspection import outcome, signals
from dpl.inspection.display import Block, Heading, Result, Table
from dpl.inspection.wording import counted, percent
from dpl.runs.data import RunData

WEIGHTS_SHOWN = 12


class Overview(Result):
    def __init__(self, run: RunData) -> None:
        self._run = run

    def figures(self) -> dict[str, str]:
        run = self._run
        found = [label for label in run.labels if label.evidence]
        flags = Counter(label.flag for label in run.labels)
        counts = {
            "unsupported": flags["unsupported"],
            "no answer": flags["no_answer"],
            "gold": len(run.summary.gold),
            "skipped records": len(run.corpus.skipped),
        }
        return {
            "questions": f"{len(run):,}",
            "documents": f"{len(run.corpus.documents):,}",
            "mean evidence size": f"{fmean(len(label.evidence) for label in found):.2f}" if found else "–",
            "mean confidence": f"{fmean(label.confidence for label in found):.2f}" if found else "–",
            **{name: f"{count:,}" for name, count in counts.items() if count},
        }

    def notes(self) -> Iterator[str]:
        yield f"The preset is {self._run.settings.preset}."
        yield from self._run.corpus.choices
        yield from outcome.verdicts(self._run)
        yield from outcome.learning(self._run)

    def blocks(self) -> Iterator[Block]:
        run, figures = self._run, self.figures()
        yield Table(list(figures), [list(figures.values())], numeric=range(len(figures)))
        yield from self.notes()
        names = signals.leading(run, run.weight_records, WEIGHTS_SHOWN)
        yield Heading(
            f"{len(names)} of {counted(len(run.weight_records), 'weight')}: yours, then the most influential"
        )
        rows = [
            [
                name,
                f"{r['prior']:.2f}",
                f"{r['weight']:.2f}",
                r["status"],
                percent(r["coverage"]),
                "" if r["changed"] is None else f"{r['changed']:,}",
                r["description"],
            ]
            for name in names
            for r in [run.weight_records[name]]
        ]
        yield Table(
            ["name", "prior", "weight", "status", "coverage", "changed", "description"],
            rows,
            numeric={1, 2, 4, 5},
        )
