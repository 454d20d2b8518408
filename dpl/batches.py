"""Work goes through a corpus a few documents at a time, so that analyses do not pile up in memory."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from dpl.corpus import Document
from dpl.instance import Context, DocumentView, QuestionView
from dpl.models import Models
from dpl.settings import Settings

INSTANCES_PER_BATCH = 1000


def answered(documents: Iterable[Document]) -> list[Document]:
    """Keep the questions that have an answer to support."""
    kept = [replace(d, questions=tuple(q for q in d.questions if q.answers)) for d in documents]
    return [document for document in kept if document.questions]


def batches(documents: Iterable[Document]) -> list[list[Document]]:
    groups: list[list[Document]] = []
    size = INSTANCES_PER_BATCH
    for document in documents:
        if size >= INSTANCES_PER_BATCH:
            groups.append([])
            size = 0
        groups[-1].append(document)
        size += len(document.sentences) * len(document.questions)
    return groups


def count_questions(documents: Iterable[Document]) -> int:
    return sum(len(document.questions) for document in documents)


class Batch:
    """Documents as functions see them."""

    def __init__(self, documents: Sequence[Document], settings: Settings, models: Models) -> None:
        self.documents = documents
        self.context = Context(settings, models)
        self.questions: list[QuestionView] = []
        for document in documents:
            view = DocumentView(document, self.context)
            self.questions += [QuestionView(question, view, self.context) for question in document.questions]
