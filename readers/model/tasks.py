"""Which head fits a corpus, and whether each question fits that head."""

from collections.abc import Sequence
from dataclasses import dataclass

import dpl

from .passages import passage

Asked = tuple[dpl.Document, dpl.Question]

MOST_LABELS = 20  # With no options, more distinct answers than this are taken for spans.
UNSTATED = ("yes", "no", "")


@dataclass(frozen=True)
class Task:
    head: str
    # The classes. For a span head, the answers that no text states: yes, no, and the empty one.
    labels: tuple[str, ...] = ()

    @property
    def opening(self) -> tuple[str, ...]:
        return tuple(filter(None, self.labels)) if self.head == "span" else ()

    def check_question(self, document: dpl.Document, question: dpl.Question) -> None:
        if self.head in ("choice", "multi-choice") and not question.options:
            raise dpl.DplError(
                f"{place(document, question)} has no options, and the {self.head} head picks among options."
            )
        if self.head == "classification" and question.options and set(question.options) != set(self.labels):
            raise dpl.DplError(
                f"{place(document, question)} has the options {_listed(question.options)}, but the "
                f"classification head knows the labels {_listed(self.labels)}. "
                "Options that vary need the choice head."
            )

    def check_answer(self, document: dpl.Document, question: dpl.Question) -> None:
        if self.head == "span":
            return
        answers = question.answers or ()
        known = self.labels if self.head == "classification" else question.options
        if unknown := [answer for answer in answers if answer not in known]:
            raise dpl.DplError(
                f"{place(document, question)} has the unknown label {unknown[0]!r}. "
                f"Its answer must be one of: {_listed(known)}."
            )
        if self.head != "multi-choice" and len(set(answers)) != 1:
            raise dpl.DplError(
                f"{place(document, question)} has {len(answers)} correct answers, and the {self.head} head "
                "takes exactly one. Use --head multi-choice."
            )


def fit_task(asked: Sequence[Asked], head: str | None) -> Task:
    """Refuses a corpus that the head cannot learn."""
    if not asked:
        raise dpl.DplError("there are no questions to train on.")
    for document, question in asked:
        if question.answers is None:
            raise dpl.DplError(f"{place(document, question)} has no answer. Training needs answers.")
    questions = [question for _, question in asked]
    head = head or _likely_head(questions)
    answers = sorted({answer for question in questions for answer in question.answers or ("",)})
    if head == "span":
        task = Task(head, tuple(word for word in UNSTATED if word in map(str.casefold, answers)))
        _check_spans(asked, task)
    elif head == "classification":
        task = Task(head, next((q.options for q in questions if q.options), tuple(filter(None, answers))))
        if len(task.labels) < 2 or (not questions[0].options and 2 * len(task.labels) > len(questions)):
            raise dpl.DplError(
                f"{len(questions)} questions with {len(task.labels)} distinct answers are no task for the "
                "classification head, which needs two labels or more, and several questions for each."
            )
    else:
        task = Task(head)
    for pair in asked:
        task.check_question(*pair)
        task.check_answer(*pair)
    return task


def wordings(question: dpl.Question) -> tuple[str, ...]:
    """The spans that would be right. No one span gives an answer in several parts."""
    answers = question.answers or ("",)
    return (*answers, *question.aliases) if len(answers) == 1 else ()


def place(document: dpl.Document, question: dpl.Question) -> str:
    return f"document {document.id!r}, question {question.id!r}"


def _likely_head(questions: Sequence[dpl.Question]) -> str:
    single = all(len(set(question.answers or ())) == 1 for question in questions)
    if 2 * sum(bool(question.options) for question in questions) > len(questions):
        if not single:
            return "multi-choice"
        return "classification" if len({frozenset(q.options) for q in questions}) == 1 else "choice"
    distinct = len({question.answers for question in questions})
    return "classification" if single and distinct <= min(MOST_LABELS, len(questions) / 5) else "span"


def _check_spans(asked: Sequence[Asked], task: Task) -> None:
    missing = []
    for document, question in asked:
        whole = passage(document, range(len(document.sentences)), task.opening)
        if not any(not answer or whole.find(answer) for answer in wordings(question)):
            missing.append((document, question))
    if 2 * len(missing) > len(asked):
        raise dpl.DplError(
            f"the span head needs answers that stand in their documents, but {len(missing)} of {len(asked)} "
            f"do not, such as that of {place(*missing[0])}. Give the questions options, or use another head."
        )


def _listed(labels: Sequence[str]) -> str:
    return ", ".join(f"{label!r:.40}" for label in labels[:8]) + ", …" * (len(labels) > 8)
