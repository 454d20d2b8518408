"""Scores from models that read: an extractive reader, and an inference model. English only, and slow."""

import math
from itertools import accumulate, groupby, pairwise

import dpl

from .statements import statement

INFERENCE_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
SHORTLIST = 6
# Differences between smaller probabilities are noise.
FLOOR = 1e-6


def by_question(instances: list[dpl.Instance]) -> list[list[dpl.Instance]]:
    return [list(group) for _, group in groupby(instances, lambda x: x.question)]


def wordings(x: dpl.Instance) -> list[str | None]:
    """What a reader should answer. To a yes-or-no question, any answer will do."""
    question = x.question
    return [answer.text for answer in question.stated + question.aliases] if question.stated else [None]


@dpl.labeling_function(weight=0.3, kind="score", batch=True, shortlist=SHORTLIST, languages=["en"])
def reader_confidence(instances: list[dpl.Instance]) -> list[float]:
    """A reader gives the answer from this sentence alone."""
    readings = instances[0].models.read([(x.question.text, x.sentence.text) for x in instances])
    return [
        math.log(FLOOR + max(reading.probability(answer) for answer in wordings(x)))
        for x, reading in zip(instances, readings, strict=True)
    ]


@dpl.labeling_function(weight=0.3, kind="score", batch=True, shortlist=SHORTLIST, languages=["en"])
def reader_attends(instances: list[dpl.Instance]) -> list[float]:
    """Given the most promising sentences together, a reader looks for the answer in this one."""
    groups = by_question(instances)
    passages = [(group[0].question.text, " ".join(x.sentence.text for x in group)) for group in groups]
    scores = []
    for group, reading in zip(groups, instances[0].models.read(passages), strict=True):
        starts = list(accumulate((len(x.sentence.text) + 1 for x in group), initial=0))
        total = max(reading.probability(), FLOOR**5)
        scores += [math.log(FLOOR + reading.probability(within=span) / total) for span in pairwise(starts)]
    return scores


@dpl.labeling_function(weight=0.3, kind="score", batch=True, shortlist=SHORTLIST, languages=["en"])
def entails_answer(instances: list[dpl.Instance]) -> list[float]:
    """The sentence entails the question and its answer, put as a statement."""
    pairs = [(x.sentence.text, statement(x.question.text, closest_answer(x))) for x in instances]
    return [
        math.log(p["entailment"] / (p["neutral"] + p["contradiction"]))
        for p in instances[0].models.classify(pairs, INFERENCE_MODEL)
    ]


def closest_answer(x: dpl.Instance) -> str:
    """Of an answer in several parts, the one that this sentence is likeliest to support."""
    return max(
        x.question.answers, key=lambda part: (x.overlap(part), -len(part.words)), default=x.answer
    ).text
