"""Read QA data in any of the known layouts, recognised by content."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dpl.corpus import Corpus
from dpl.errors import DplError
from dpl.formats import files
from dpl.formats.assembly import assemble
from dpl.formats.columns import check
from dpl.formats.layouts import collect
from dpl.formats.sentences import check_language

__all__ = ["load"]


def load(
    *sources: Any,
    language: str = "en",
    columns: Mapping[str, str] | None = None,
    require_answers: bool = False,
) -> Corpus:
    """Read files, folders, archives, DataFrames, Datasets or dicts into one corpus.

    `columns` maps a field to the column that holds it, such as `{"question": "my_column"}`.

    >>> load([{"question": "Who?", "answer": "Ada", "context": "Ada wrote it. Nobody read it."}])
    Corpus(1 documents, 1 questions, 0 with gold)
    """
    check_language(language)
    columns = check(columns)
    collection = collect((file for source in sources for file in files.read(source, columns)), columns)
    for question in collection.questions.values():
        if require_answers and question.answers is None:
            raise DplError(
                f"{question.place}: the question has no answer. Denoising needs answers (name their column "
                "with --column answer=NAME); to find evidence without them, use `dpl extract`."
            )
    return replace(assemble(collection, language), columns=dict(columns))
