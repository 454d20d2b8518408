"""Read QA data in any of the known layouts, recognised by content."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dpl.data.corpus import Corpus
from dpl.formats import choices
from dpl.formats.collector import Collector
from dpl.formats.columns import check
from dpl.text.words import check_language

__all__ = ["load"]

_ENGLISH = (
    "The text was taken to be English. Name its language with --language, or `language=` in `dpl.load`."
)


class ChoiceWarning(UserWarning):
    """The input could be read in several ways, and dpl took one."""


def load(
    *sources: Any,
    language: str | None = None,
    columns: Mapping[str, str] | None = None,
    require_answers: bool = False,
    skip_bad: bool = False,
) -> Corpus:
    """Read files, folders, archives, DataFrames, Datasets or dicts into one corpus.

    `columns` maps a field to the column that holds it, such as `{"question": "my_column"}`.
    With `skip_bad`, a record that would be an error is left out, and listed in the corpus's `skipped`.
    Whatever dpl had to choose, English for want of a `language` included, is listed in its `choices`.

    >>> load([{"question": "Who?", "answer": "Ada", "context": "Ada wrote it."}], language="en")
    Corpus(1 documents, 1 questions, 0 with gold)
    """
    check_language(language or "en")
    collector = Collector(language or "en", check(columns), require_answers, skip_bad)
    with choices.recording() as made:
        for source in sources:
            for file in collector.open(source):
                collector.add(file)
        corpus = collector.corpus()
    for choice in made:
        warnings.warn(choice, ChoiceWarning, stacklevel=2)
    return replace(corpus, choices=(*made, *([] if language else [_ENGLISH])))
