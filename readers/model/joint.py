"""Decode a question together with its opposites, so that their answers cannot disagree."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import dpl

from ..opposites import Poles, poles
from .heads import Answer, Beliefs, SingleAnswer, believe
from .lessons import example
from .network import Network
from .partners import Key, families, key_of, with_opposites
from .tasks import Task

FLOOR = 1e-9  # No one question can veto an answer outright.


def decode_jointly(
    network: Network,
    task: Task,
    corpus: dpl.Corpus,
    sentences: Mapping[Key, Sequence[int]],
    beliefs: Mapping[Key, Beliefs],
) -> dict[Key, Answer]:
    """For the questions that have an opposite. One that the corpus lacks is worded by the rules."""
    grown = with_opposites(corpus, keep=1)
    asked, kin = {key_of(*pair): pair for pair in grown.questions()}, families(grown)
    new = [key for key in asked if key not in beliefs]
    examples = [example(task, *asked[key], sentences[kin[key].root]) for key in new]
    beliefs = {**beliefs, **dict(zip(new, believe(network, task, examples), strict=True))}
    members = defaultdict(list)
    for key, (root, _) in kin.items():
        members[root].append(key)
    answers: dict[Key, Answer] = {}
    for root, keys in members.items():
        if len(keys) > 1 and (labels := poles(*asked[root])):
            family = [
                (own, kin[key].reversed) for key in keys if isinstance(own := beliefs[key], SingleAnswer)
            ]
            answers.update(zip(keys, agree(family, labels), strict=False))
    return answers


def agree(family: Sequence[tuple[SingleAnswer, bool]], labels: Poles) -> list[Answer]:
    """The likeliest answers that obey the symmetry. The flag marks a question whose answer is reversed.

    The probability is the product of the members', normalised over the answers that agree.
    There are no answers if the head cannot give these labels.
    """
    known = [labels.first, labels.second, *labels.neutral]
    turned = dict(zip(known, [labels.second, labels.first, *labels.neutral], strict=True))
    wordings = [_wordings(beliefs, labels, known) for beliefs, _ in family]
    if not any(sum(found.values()) for own in wordings for found in own.values()):
        return []
    outcomes = [[turned[label] if reverses else label for _, reverses in family] for label in known]
    scores = [
        math.fsum(
            math.log(FLOOR + sum(own[label].values())) for own, label in zip(wordings, outcome, strict=True)
        )
        for outcome in outcomes
    ]
    probability = 1 / math.fsum(math.exp(score - max(scores)) for score in scores)
    answers = []
    for (beliefs, _), own, label in zip(family, wordings, outcomes[scores.index(max(scores))], strict=True):
        wording = max(own[label], key=own[label].__getitem__)
        answers.append(beliefs.give(wording)._replace(probability=probability))
    return answers


def _wordings(beliefs: SingleAnswer, labels: Poles, known: Sequence[str]) -> dict[str, dict[str, float]]:
    """For each label, the probability of each way to say it: "Maul" stands for "Tobren Maul"."""
    found = {label: {label: float(beliefs.log_probability([label]).exp())} for label in known}
    for text, probability in beliefs.likeliest().items():
        if (label := labels.read(text)) and text.casefold() != label.casefold():
            found[label][text] = probability
    return found
