"""Count the labels' verdicts, and score them against gold verdicts."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from statistics import fmean
from typing import Any, get_args

from dpl.data.documents import Key
from dpl.data.labels import Statement, Support
from dpl.errors import DplError
from dpl.formats import verdicts
from dpl.formats.fields import at, show


def verdict_scores(
    statements: Mapping[Key, Sequence[Statement]], gold: Mapping[Key, Mapping[str, Any]]
) -> dict[str, float]:
    """What was judged as one is supported if all its statements are, and is as probable as the weakest."""
    counts = Counter(statement.support for own in statements.values() for statement in own)
    scores: dict[str, float] = {name: counts[name] for name in get_args(Support) if counts}
    agreements, chances = [], {True: list[float](), False: list[float]()}
    for key in (key for key in gold if statements.get(key)):
        with at(f"Gold for {key.question_id!r}"):
            for text, is_supported in verdicts.read(gold[key]):
                own = statements[key] if text is None else _overlapping(statements[key], text)
                agreements.append(all(s.support == "supported" for s in own) == is_supported)
                chances[is_supported].append(min(s.probability for s in own))
    if agreements:
        scores |= {"verdicts": len(agreements), "verdict_accuracy": 100 * fmean(agreements)}
    if all(chances.values()):
        scores["verdict_auroc"] = _auroc(chances[True], sorted(chances[False]))
    return scores


def _overlapping(statements: Sequence[Statement], text: str) -> list[Statement]:
    """The gold may have cut the answer in other places."""
    texts, wanted = ["".join(s.text.split()) for s in statements], "".join(text.split())
    if wanted in texts:
        return [statements[texts.index(wanted)]]
    if not wanted or (start := "".join(texts).find(wanted)) < 0:
        raise DplError(f"the statement {show(text)} is not in the answer.")
    ends = list(accumulate(map(len, texts)))
    return list(statements[bisect_right(ends, start) : bisect_left(ends, start + len(wanted)) + 1])


def _auroc(positives: list[float], sorted_negatives: list[float]) -> float:
    """The chance that a positive outranks a negative, where a tie counts half."""
    beaten = (bisect_left(sorted_negatives, p) + bisect_right(sorted_negatives, p) for p in positives)
    return fmean(beaten) / 2 / len(sorted_negatives)
