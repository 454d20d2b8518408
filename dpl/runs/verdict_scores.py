"""Count the labels' verdicts, and score them against gold verdicts."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, get_args

from dpl.data.documents import Key
from dpl.data.labels import Statement, Support
from dpl.formats import verdicts
from dpl.formats.fields import at


def verdict_scores(
    statements: Mapping[Key, Sequence[Statement]], gold: Mapping[Key, Mapping[str, Any]]
) -> dict[str, float]:
    """What was judged as one is supported if all its statements are, and is as probable as the weakest."""
    counts = Counter(statement.support for own in statements.values() for statement in own)
    scores: dict[str, float] = {name: counts[name] for name in get_args(Support) if counts}
    agreements, chances = [], {True: list[float](), False: list[float]()}
    for key in (key for key in gold if statements.get(key)):
        with at(f"Gold for {key.question_id!r}"):
            for text, support in verdicts.read(gold[key]):
                own = [statements[key][place] for place in verdicts.covered(statements[key], text)]
                is_supported = support == "supported"
                agreements.append(all(s.support == "supported" for s in own) == is_supported)
                chances[is_supported].append(min(s.probability for s in own))
    if agreements:
        scores |= {"verdicts": len(agreements), "verdict_accuracy": 100 * fmean(agreements)}
    if all(chances.values()):
        scores["verdict_auroc"] = _auroc(chances[True], sorted(chances[False]))
    return scores


def _auroc(positives: list[float], sorted_negatives: list[float]) -> float:
    """The chance that a positive outranks a negative, where a tie counts half."""
    beaten = (bisect_left(sorted_negatives, p) + bisect_right(sorted_negatives, p) for p in positives)
    return fmean(beaten) / 2 / len(sorted_negatives)
