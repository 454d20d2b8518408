"""Choose the questions whose gold would teach most."""

from collections import Counter

import numpy as np

from dpl.data.labels import Label
from dpl.errors import DplError
from dpl.functions.votes import standardise
from dpl.runs.data import RunData


def most_instructive(run: RunData, count: int) -> list[Label]:
    """Those where doubtful sentences differ most on the functions whose weights are least sure.

    That is the Fisher information of a question's label, in units of each weight's interval.
    """
    if count < 1:
        raise DplError(f"the number of questions to review must be 1 or more, not {count}.")
    kinds = run.function_kinds
    scored = np.array([kind == "score" for kind in kinds.values()], bool)
    widths = np.array([run.weight_records[name]["high"] - run.weight_records[name]["low"] for name in kinds])

    def information(label: Label) -> float:
        raw, probabilities = run.raw_votes[label.key], np.array(label.probabilities)
        doubt = probabilities * (1 - probabilities)
        features = np.where(scored, standardise(raw), raw) * widths
        return float(doubt @ np.square(features - doubt @ features / (doubt.sum() + 1e-12)).sum(1))

    known = set(map(tuple, run.summary.gold))
    open_questions = [label for label in run.labels if label.key in run.raw_votes and label.key not in known]
    # Questions on one document teach much the same, so each further one counts for less.
    seen: Counter[str] = Counter()
    worth = []
    for value, label in sorted(
        ((information(label), label) for label in open_questions), key=lambda pair: -pair[0]
    ):
        seen[label.document_id] += 1
        worth.append((value / seen[label.document_id], label))
    return [label for _, label in sorted(worth, key=lambda pair: -pair[0])[:count]]
