"""A trained reader as a labeling function."""

import random
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import fmean

import dpl

from .heads import Head, Span
from .passages import Example, joined

SHORTLIST = 6


def reward_function(head: Head, weight: float, name: str) -> dpl.LabelingFunction:
    @dpl.labeling_function(weight=weight, name=name, kind="score", batch=True, shortlist=SHORTLIST)
    def reward(instances: list[dpl.Instance]) -> list[float | None]:
        """A trained reader gives the correct answer from sampled sets that hold this sentence."""
        groups = [list(group) for _, group in groupby(instances, lambda x: x.question)]
        sets = [xs for group in groups if _answers(head, group[0]) for xs in _sample_sets(group)]
        beliefs = head.believe([_example(head, xs) for xs in sets])
        rewards: dict[dpl.Instance, list[float]] = {x: [] for x in instances}
        for xs, belief in zip(sets, beliefs, strict=True):
            probability = float(belief.log_probability(_answers(head, xs[0])).exp())
            for x in xs:
                rewards[x].append(probability)
        return [fmean(rewards[x]) if rewards[x] else None for x in instances]

    return reward


def _answers(head: Head, x: dpl.Instance) -> list[str]:
    """None, if the head cannot give this question's answer."""
    answers = [answer.text for answer in x.question.answers]
    if isinstance(head, Span):
        return answers + [alias.text for alias in x.question.aliases]
    known = head.labels or [option.text for option in x.question.options]
    return answers if set(answers) <= set(known) else []


def _sample_sets(group: list[dpl.Instance]) -> list[Sequence[dpl.Instance]]:
    """Each sentence alone and in two random pairs. The question's text is the seed."""
    ring = random.Random(group[0].question.text).sample(group, len(group))
    pairs = pairwise(ring + ring[:1]) if len(ring) > 2 else ()
    return [*([x] for x in group), *(sorted(pair, key=lambda x: x.sentence.index) for pair in pairs)]


def _example(head: Head, xs: Sequence[dpl.Instance]) -> Example:
    parts = [(word, None, " ") for word in head.opening]
    for paragraph, own in groupby(xs, lambda x: x.sentence.paragraph):
        parts += [(paragraph.title.text, None, ": ")] * bool(paragraph.title.text)
        parts += [(x.sentence.text, None, " ") for x in own]
    question = xs[0].question
    options = () if isinstance(head, Span) else tuple(option.text for option in question.options)
    return Example(question.text, options, joined(parts))
