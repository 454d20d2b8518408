"""Read QA data in any of the known layouts, recognised by content."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from dpl.data.corpus import Corpus
from dpl.formats import choices
from dpl.formats.collector import Collector
from dpl.formats.columns import check
from dpl.text.words import check_language

__all__ = ["collect", "load"]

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
    """`dpl.load`, for questions that come with their documents."""
    return collect(Collector, sources, language, columns, require_answers, skip_bad)


def collect(
    kind: type[Collector],
    sources: Iterable[Any],
    language: str | None,
    columns: Mapping[str, str] | None,
    require_answers: bool = False,
    skip_bad: bool = False,
) -> Corpus:
    check_language(language or "en")
    collector = kind(language or "en", check(columns), require_answers, skip_bad)
    with choices.recording() as made:
        for source in sources:
            for file in collector.open(source):
                collector.add(file)
        corpus = collector.corpus()
    for choice in made:
        warnings.warn(choice, ChoiceWarning, stacklevel=3)
    return replace(corpus, choices=(*made, *([] if language else [_ENGLISH])))
