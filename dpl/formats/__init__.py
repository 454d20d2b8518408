"""Read QA data in any of the known layouts, recognised by content."""

from collections.abc import Mapping
from typing import Any

from dpl.data.corpus import Corpus
from dpl.formats.collector import Collector
from dpl.formats.columns import check
from dpl.text.words import check_language

__all__ = ["load"]


def load(
    *sources: Any,
    language: str = "en",
    columns: Mapping[str, str] | None = None,
    require_answers: bool = False,
    skip_bad: bool = False,
) -> Corpus:
    """Read files, folders, archives, DataFrames, Datasets or dicts into one corpus.

    `columns` maps a field to the column that holds it, such as `{"question": "my_column"}`.
    With `skip_bad`, a record that would be an error is left out, and listed in the corpus's `skipped`.

    >>> load([{"question": "Who?", "answer": "Ada", "context": "Ada wrote it. Nobody read it."}])
    Corpus(1 documents, 1 questions, 0 with gold)
    """
    check_language(language)
    collector = Collector(language, check(columns), require_answers, skip_bad)
    for source in sources:
        for file in collector.open(source):
            collector.add(file)
    return collector.corpus()
