"""How often a model is right, beside how often it contradicts itself."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import dpl

from ..logic.answers import keeping_signs, words
from ..logic.links import SYMMETRIC, TRANSITIVE, Key, Link, by_key, document_links, is_original
from ..logic.opposites import Poles, poles
from ..logic.what_ifs import WIQA
from .intervals import Estimate, estimate
from .predictions import Prediction, Predictions

_LETTER = re.compile(r"\(?([A-Z])\)?")
_PUNCTUATION = str.maketrans("", "", string.punctuation)


class Answered(NamedTuple):
    """`right` is None where the corpus has no answer."""

    question_id: str
    question: str
    predicted: tuple[str, ...]
    correct: tuple[str, ...] | None
    right: bool | None
    probability: float | None


class Checked(NamedTuple):
    """A pair or a triple, sources first, and whether its predictions break the rule."""

    link: Link
    questions: tuple[Answered, ...]
    broken: bool


class Violations(NamedTuple):
    """Of `links` pairs or triples, the percentage `v` that are broken, and that with every answer right."""

    links: int
    broken: int
    v: Estimate | None
    all_right: Estimate | None


@dataclass(frozen=True)
class Consistency:
    """`score` is the `metric`, accuracy or F1, on the corpus's original `questions`. All are percentages."""

    metric: str
    score: Estimate | None
    questions: int
    overall: Violations
    symmetric: Violations
    transitive: Violations
    worst: tuple[Checked, ...]
    # Questions with no prediction. They count as wrong, and their links as broken.
    missing: int
    notes: tuple[str, ...] = ()  # How the predictions were read and matched.
    # For what `dpl answer` decoded jointly: the scores of the answers that it gave to each question alone.
    alone: "Consistency | None" = None

    @property
    def v(self) -> float | None:
        return self.overall.v.value if self.overall.v else None


def consistency(
    predictions: Any, corpus: dpl.Corpus, *, worst: int = 5, answer_column: str | None = None
) -> Consistency:
    """Score a model's answers to a corpus that `augment` made.

    Args:
        predictions: Rows with `document_id`, `question_id` and `answer`, or answers by question id;
            in memory, or as a file of JSON Lines, JSON or CSV.
        worst: How many broken links to keep, the most confidently broken first.
        answer_column: The column that holds the model's answers, where there could be several.
    """
    if not isinstance(corpus, dpl.Corpus):
        raise dpl.DplError(f"consistency takes a corpus, not {corpus!r:.60}. Read it with dpl.load first.")
    given = Predictions(predictions, corpus, answer_column)
    predicted = given.answers()
    _check_column(given, predicted, corpus)
    _check_options(predicted, corpus)
    decoded = given.column == "answer" and "answer_alone" in given.columns
    alone = _score(given.read("answer_alone"), corpus, worst) if decoded else None
    return replace(_score(predicted, corpus, worst), notes=tuple(given.notes), alone=alone)


def _score(predicted: dict[Key, Prediction], corpus: dpl.Corpus, worst: int) -> Consistency:
    labelled = all(question.options or WIQA.fullmatch(question.text) for _, question in corpus.questions())
    scores, checked = [], []
    for document in corpus.documents:
        sides = {question.id: poles(document, question) for question in document.questions}
        answered = {
            q.id: _answered(q, sides[q.id], predicted.get((document.id, q.id))) for q in document.questions
        }
        for question in document.questions:
            if is_original(question) and question.answers is not None:
                given = answered[question.id]
                exact = question.options or labelled or (document.id, question.id) not in predicted
                scores.append(
                    (document.id, float(bool(given.right)) if exact else _f1(given.predicted, question))
                )
        for link in document_links(document):
            members = tuple(answered[id] for _, id in link.keys)
            whole = all(key in predicted for key in link.keys)
            checked.append(Checked(link, members, not whole or _breaks(link, members, sides)))
    if not scores and not checked:
        raise dpl.DplError("the corpus has no answers and no linked questions. Make one with `dpl augment`.")
    return Consistency(
        metric="accuracy" if labelled else "F1",
        score=estimate(scores),
        questions=len(scores),
        overall=_violations(checked),
        symmetric=_violations([one for one in checked if one.link.relation == SYMMETRIC]),
        transitive=_violations([one for one in checked if one.link.relation == TRANSITIVE]),
        worst=tuple(sorted((one for one in checked if one.broken), key=_badness)[: max(worst, 0)]),
        missing=len(corpus) - len(predicted),
    )


def _answered(question: dpl.Question, sides: Poles | None, prediction: Prediction | None) -> Answered:
    given = tuple(_option(a, question.options) or a for a in prediction.answers) if prediction else ()

    def meaning(answers: Iterable[str]) -> set[str]:
        exact = question.options
        return {(sides and sides.read(a)) or (a if a in exact else " ".join(words(a))) for a in answers}

    right = None
    if question.answers is not None:
        accepted = [question.answers, *((alias,) for alias in question.aliases)]
        right = prediction is not None and meaning(given) in map(meaning, accepted)
    probability = prediction.probability if prediction else None
    return Answered(question.id, question.text, given, question.answers, right, probability)


def _option(answer: str, options: Sequence[str]) -> str | None:
    """The option that an answer gives by its text, or by its letter."""
    if answer in options:
        return answer
    if same := [option for option in options if words(option) == words(answer)]:
        return same[0]
    letter = _LETTER.fullmatch(answer)
    return dict(zip(string.ascii_uppercase, options, strict=False)).get(letter[1]) if letter else None


def _check_column(given: Predictions, predicted: dict[Key, Prediction], corpus: dpl.Corpus) -> None:
    """A column called `answer` may be the answer key, with the model's answers beside it."""
    if not given.rivals:
        return
    asked = by_key(corpus)
    marks = [_answered(asked[key][1], None, one).right for key, one in predicted.items() if one.answers]
    if True in marks and False not in marks:
        raise given.ambiguity(
            f"`{given.column}` has only the correct answers, so `{given.rivals[0]}` may hold the model's"
        )
    for rival in given.rivals:
        options = [_option(text, asked[key][1].options) for key, text in given.texts(rival).items()]
        if 2 * options.count(None) < len(options):
            raise given.ambiguity(f"both `{given.column}` and `{rival}` could hold the model's answers")


def _check_options(predicted: dict[Key, Prediction], corpus: dpl.Corpus) -> None:
    """A stray answer is just wrong, but a file of them is in some other code, such as 0 and 1."""
    given = [
        (prediction.place, answer, question.options)
        for document, question in corpus.questions()
        if question.options and (prediction := predicted.get((document.id, question.id)))
        for answer in prediction.answers
    ]
    unknown = [item for item in given if _option(*item[1:]) is None]
    if 2 * len(unknown) > len(given):
        place, answer, options = unknown[0]
        raise dpl.DplError(
            f"{place}: {answer!r:.40} is not one of the options ({', '.join(options):.80}), and "
            f"{len(unknown):,} of {len(given):,} answers are not. Give the option's text, or its letter."
        )


def _breaks(link: Link, members: Sequence[Answered], sides: dict[str, Poles | None]) -> bool:
    """An answer that is none of the possible ones breaks the rule, or nonsense would count as consistent."""
    *sources, target = members
    labels = sides[sources[-1].question_id] or sides[target.question_id]
    if labels is None:
        return (target.predicted == sources[-1].predicted) == link.reverses
    *premises, conclusion = (labels.read(m.predicted[0]) if len(m.predicted) == 1 else None for m in members)
    if conclusion is None or None in premises:
        return True
    if link.relation == TRANSITIVE:
        return premises[0] == labels.first and conclusion != premises[1]
    return (labels.opposite(conclusion) if link.reverses else conclusion) != premises[0]


def _f1(predicted: Sequence[str], question: dpl.Question) -> float:
    """As for SQuAD and HotpotQA: words shared with the best reference; no part marks for yes or no."""

    def bag(text: str) -> Counter[str]:
        found = keeping_signs(text).lower().translate(_PUNCTUATION).split()
        return Counter([word for word in found if word not in ("a", "an", "the")] or found)

    def overlap(given: Counter[str], wanted: Counter[str]) -> float:
        if any([*side] in ([], ["yes"], ["no"]) for side in (given, wanted)):
            return float(given == wanted)
        return 2 * (given & wanted).total() / (given.total() + wanted.total())

    references = [" ".join(question.answers or ()), *question.aliases]
    return max(overlap(bag(" ".join(predicted)), bag(reference)) for reference in references)


def _violations(checked: Sequence[Checked]) -> Violations:
    marks = [(one.link.document_id, [question.right for question in one.questions]) for one in checked]
    return Violations(
        links=len(checked),
        broken=sum(one.broken for one in checked),
        v=estimate((one.link.document_id, one.broken) for one in checked),
        all_right=estimate((document, all(right)) for document, right in marks if None not in right),
    )


def _badness(checked: Checked) -> tuple[bool, float, int]:
    questions = checked.questions
    confidence = min(question.probability or 0.0 for question in questions)
    return not all(q.predicted for q in questions), -confidence, sum(bool(q.right) for q in questions)
