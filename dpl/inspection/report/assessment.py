"""The figures by which a reader of the report judges how far to trust a run."""

from collections import Counter
from statistics import fmean

from dpl.inspection import outcome
from dpl.runs.data import RunData

DOUBTFUL, SURE = 0.5, 0.8  # Confidence under the first, and from the second.


def band(confidence: float) -> str:
    """Judged on the two decimals that the page shows."""
    shown = round(confidence, 2)
    return "doubtful" if shown < DOUBTFUL else "fair" if shown < SURE else "sure"


class Assessment:
    doubtful, sure = DOUBTFUL, SURE

    def __init__(self, run: RunData) -> None:
        sizes, confidences = [], []
        self.verdicts, self.unanswered = Counter[str](), 0
        for label in run.labels:
            self.verdicts.update(statement.support for statement in label.statements)
            self.unanswered += label.flag == "no_answer"
            if label.evidence:
                sizes.append(len(label.evidence))
                # Gold has a confidence of 1, which says nothing of how well dpl does.
                confidences += [] if label.given_as_gold else [label.confidence]
        self.with_evidence = len(sizes)
        self.without_evidence = len(run) - len(sizes) - self.unanswered
        self.size = fmean(sizes) if sizes else None
        self.confidence = fmean(confidences) if confidences else None
        self.bands = Counter(map(band, confidences))
        self.statements = self.verdicts.total()
        self.disputed = self.statements - self.verdicts["supported"]
        self.judges_by_words = (
            run.model.calibration.get("inference_doubt") is None or run.settings.language != "en"
        )
        self.learning = list(outcome.learning(run))
