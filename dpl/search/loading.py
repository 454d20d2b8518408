"""`dpl.load`: questions with their documents, or with a collection to search."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dpl.data.corpus import Corpus
from dpl.errors import DplError
from dpl.formats import collect
from dpl.formats.bare_questions import QuestionCollector
from dpl.formats.collector import Collector
from dpl.formats.gold import paths_in
from dpl.search.reading import read_collection


def load(
    *sources: Any,
    language: str | None = None,
    columns: Mapping[str, str] | None = None,
    require_answers: bool = False,
    skip_bad: bool = False,
    collection: Any = None,
) -> Corpus:
    """Read files, folders, archives, DataFrames, Datasets or dicts into one corpus.

    `columns` maps a field to the column that holds it, such as `{"question": "my_column"}`.
    With `skip_bad`, a record that would be an error is left out, and listed in the corpus's `skipped`.
    Whatever dpl had to choose, English for want of a `language` included, is listed in its `choices`.
    With a `collection`, a folder or a table of documents, the questions need no passages of their own.

    >>> load([{"question": "Who?", "answer": "Ada", "context": "Ada wrote it."}], language="en")
    Corpus(1 documents, 1 questions, 0 with gold)
    """
    kind = Collector if collection is None else QuestionCollector
    corpus = collect(kind, sources, language, columns, require_answers, skip_bad)
    return with_collection(corpus, collection)


def with_collection(corpus: Corpus, collection: Any) -> Corpus:
    if collection is None:
        return corpus
    if corpus.collection is None and corpus.documents[0].sentences:
        raise DplError(
            "this corpus has passages of its own. Give the collection to `dpl.load`, with the questions."
        )
    return replace(corpus, collection=read_collection(collection, corpus.language, paths_in(corpus)))
