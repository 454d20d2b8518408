"""A collection as a table or JSON Lines, with a document in each record."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from dpl.data.collection import Passage
from dpl.errors import DplError
from dpl.formats import limits
from dpl.formats.fields import as_id, as_list, as_string, as_text, is_blank, list_cell, normal, show
from dpl.formats.metadata import meta
from dpl.search import html_files, markdown_files
from dpl.search.outline import PASSAGE_CHARACTERS
from dpl.text import markup

_NAMES = {
    "id": "id chunk_id passage_id pid doc_id docid document_id",
    "title": "title heading name",
    "text": "text content contents page_content body document passage context abstract article",
    "sentences": "sentences",
}
# Up to this length a record is one passage, since whoever made it chose its bounds, and knows it by its id.
_RECORD_CHARACTERS = 4 * PASSAGE_CHARACTERS


def read(record: Any, number: int, language: str) -> tuple[str, list[Passage]]:
    """The record's id, which is its number if it has none, and its passages."""
    record = {"text": record} if isinstance(record, str) else record
    if not isinstance(record, dict):
        raise DplError(f"expected a document, as an object, not {show(record)}.")
    limits.check_nesting(record)
    names = {normal(name): name for name in reversed(record)}
    found = {
        field: name
        for field, usual in _NAMES.items()
        if (name := next((names[name] for name in usual.split() if name in names), None))
    }
    if not found.keys() & {"text", "sentences"}:
        raise DplError(
            f"there is no `text` among {', '.join(map(show, list(record)[:20]))}. Name a column so."
        )
    values = {field: record[name] for field, name in found.items() if not is_blank(record[name])}
    id, title = as_id(values.get("id")) or str(number), as_text(values.get("title", ""), "title").strip()
    if "sentences" in values:
        sentences = as_list(list_cell(values["sentences"]), "sentences")
        passages = list(_of_sentences(id, title, [as_string(s, "sentences") for s in sentences]))
    else:
        passages = _of_text(id, title, as_text(values.get("text", title), "text"), language)
    if not passages:
        raise DplError("the document is empty.")
    others = meta(record, set(found.values()))
    return id, [passage._replace(meta=others) for passage in passages] if others else passages


def _of_text(id: str, title: str, text: str, language: str) -> list[Passage]:
    limits.check(len(text), limits.DOCUMENT_CHARACTERS, "characters")
    if markup.is_html(text) and text.lstrip().startswith("<"):
        return list(html_files.outline(text).passages(id, language, title))
    if len(text) > _RECORD_CHARACTERS or text.startswith("#") or "\n#" in text:
        return list(markdown_files.outline(text, is_plain=True).passages(id, language, title))
    return [Passage(id, 0, text, [title] * bool(title), [(0, len(text), False)])] if text.strip() else []


def _of_sentences(id: str, title: str, sentences: list[str]) -> Iterator[Passage]:
    """Every sentence is kept, so that each keeps its number."""
    limits.check_document(len(sentences), 0)
    limits.check(max(map(len, sentences), default=0), limits.SENTENCE_CHARACTERS, "characters", "a sentence")
    text, starts = " ".join(sentences), list(accumulate((len(s) + 1 for s in sentences), initial=0))
    longest, first = _RECORD_CHARACTERS if len(text) <= _RECORD_CHARACTERS else PASSAGE_CHARACTERS, 0
    for after in range(1, len(sentences) + 1) if text.strip() else ():
        if after == len(sentences) or starts[after + 1] - 1 - starts[first] > longest:
            start = starts[first]
            blocks = [(starts[i] - start, starts[i + 1] - 1 - start, True) for i in range(first, after)]
            yield Passage(id, start, text[start : starts[after] - 1], [title] * bool(title), blocks)
            first = after
