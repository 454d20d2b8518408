"""What a reader trains on, and what is held out to stop it early."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import dpl

from ..logic.links import Key, Link, by_key, is_original, links
from ..logic.opposites import Poles, poles
from ..model.heads import Head, Span
from ..model.passages import Example


class Lesson(NamedTuple):
    example: Example
    answers: tuple[str, ...]  # Those that count as correct.
    is_original: bool
    poles: Poles | None = None


@dataclass(frozen=True)
class Lessons:
    training: dict[Key, Lesson]
    links: list[Link]
    held_out: dict[Key, Example]  # Original questions only.
    unanswered: int
    unusable: int  # Questions whose answer the head cannot give, from the sentences that it is given.


def prepare(corpus: dpl.Corpus, head: Head, sentences: Mapping[Key, tuple[int, ...]]) -> Lessons:
    asked = by_key(corpus)
    # Whole documents are held out, and the same ones with or without augmentation.
    texts = sorted({document.text for document, _ in asked.values()})
    count = min(round(head.recipe.held_out * len(texts)), len(texts) - 1)
    aside = set(random.Random(head.recipe.seed).sample(texts, count))
    training, held_out, unanswered, unusable = {}, dict[Key, Example](), 0, 0
    for key, (document, question) in asked.items():
        example = head.example(document, question, head.sentences(document, question, sentences[key]))
        answers = None if question.answers is None else head.correct(document, question)
        if answers is None and not question.answers:
            unanswered += is_original(question)
        elif document.text in aside:
            held_out |= {key: example} if is_original(question) else {}
        elif answers is None or (isinstance(head, Span) and not _is_within(example, answers)):
            unusable += 1
        else:
            training[key] = Lesson(example, answers, is_original(question), poles(document, question))
    if not training:
        raise dpl.DplError(
            f"the {head.name} head can give no question's answer, so there is nothing to train on."
        )
    within = [link for link in links(corpus) if all(key in training for key in link.keys)]
    return Lessons(training, within, held_out, unanswered, unusable)


def _is_within(example: Example, answers: Sequence[str]) -> bool:
    return bool(example.options) or any(not answer or example.passage.find(answer) for answer in answers)
