"""What a reader trains on, and what is held out to stop it early."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import dpl

from ..links import is_original, links
from .losses import Tie
from .partners import Key, key_of
from .passages import Example, passage
from .recipes import Recipe
from .tasks import Asked, Task, wordings

Lesson = tuple[Example, tuple[str, ...]]  # With the answers that count as correct.


@dataclass(frozen=True)
class Lessons:
    training: list[Lesson]
    is_original: list[bool]
    ties: list[Tie]
    held_out: dict[Key, Example]  # Original questions only.
    unusable: int  # Questions whose span is not in the sentences that the reader is given.


def example(task: Task, document: dpl.Document, question: dpl.Question, sentences: Sequence[int]) -> Example:
    # QuaRel's one-sentence items are their own passage, which would contradict the question turned round.
    if task.head != "span" and any(asked.text == document.text for asked in document.questions):
        sentences = ()
    return Example(question.text, question.options, passage(document, sentences, task.opening))


def prepare(
    corpus: dpl.Corpus, task: Task, recipe: Recipe, sentences: Mapping[Key, Sequence[int]]
) -> Lessons:
    asked = {key_of(*pair): pair for pair in corpus.questions()}
    aside = _held_out(asked, recipe)
    lessons: dict[Key, Lesson] = {}
    for key, (document, question) in asked.items():
        answers = wordings(question) if task.head == "span" else question.answers or ()
        lessons[key] = example(task, document, question, sentences[key]), answers
    keys = [key for key in asked if key not in aside and (task.head != "span" or _has_span(lessons[key]))]
    if not keys:
        raise dpl.DplError("no answer stands in its question's evidence, so there is nothing to train on.")
    position = {key: index for index, key in enumerate(keys)}
    ties = [
        Tie(link.relation, tuple(position[key] for key in link.keys[:-1]), position[link.keys[-1]])
        for link in links(corpus)
        if all(key in position for key in link.keys)
    ]
    return Lessons(
        [lessons[key] for key in keys],
        [is_original(asked[key][1]) for key in keys],
        ties,
        {key: lessons[key][0] for key in asked if key in aside and is_original(asked[key][1])},
        len(asked) - len(aside) - len(keys),
    )


def _held_out(asked: Mapping[Key, Asked], recipe: Recipe) -> set[Key]:
    """Whole documents, and the same ones with or without augmentation."""
    texts = sorted({document.text for document, _ in asked.values()})
    count = min(round(recipe.held_out * len(texts)), len(texts) - 1)
    aside = set(random.Random(recipe.seed).sample(texts, count))
    return {key for key, (document, _) in asked.items() if document.text in aside}


def _has_span(lesson: Lesson) -> bool:
    shown, answers = lesson
    return any(not answer or shown.passage.find(answer) for answer in answers)
