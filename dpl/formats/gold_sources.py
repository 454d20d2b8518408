"""Gold for a question that is asked of a collection: the documents, or their sentences, that support it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from dpl.data.collection import Collection
from dpl.data.documents import Document, Marked
from dpl.data.labels import cite
from dpl.errors import DplError
from dpl.formats.fields import as_id, is_blank, list_cell, normal, show
from dpl.text.passages import sentence_spans


class GoldSource(NamedTuple):
    id: str
    pointer: int | str | tuple[int, int] | None = None  # A sentence's number, a quote or a span.


def field_in(record: Mapping[str, Any]) -> Any:
    """As it was given, or None. It is refused only where it is used as gold."""
    fields = {normal(name): value for name, value in record.items()}
    value = fields.get("gold_sources", fields.get("gold"))
    return None if is_blank(value) and value != [] else value


def read(value: Any) -> list[GoldSource]:
    value = list_cell(value)
    return list(dict.fromkeys(map(_source, value if isinstance(value, list) else [value])))


def _source(item: Any) -> GoldSource:
    match item:
        case {"id": id}:
            pointer = next((item[n] for n in ("text", "span", "sentence") if item.get(n) is not None), None)
        case [id, pointer]:
            pass
        case _:
            id, pointer = item, None
    if isinstance(id, str | int | float) and (name := as_id(id)):
        match pointer:
            case [int(start), int(end)]:
                return GoldSource(name, (start, end))
            case int() | str() | None if pointer != "":
                return GoldSource(name, pointer)
    raise DplError(
        f"a gold source is an id, or an id with a sentence's number, a quote or a span, not {show(item)}."
    )


class Placer:
    """Finds gold sources in a collection, and among the sentences that a search found."""

    def __init__(self, collection: Collection, language: str) -> None:
        self._passages, self._language = collection.passages, language

    def marked(self, sources: list[GoldSource], document: Document) -> Marked | None:
        """None unless every source names sentences. Those that the search did not find are `missed`."""
        if unknown := [source.id for source in sources if source.id not in self._rows]:
            raise DplError(f"the collection has no document {unknown[0]!r}.")
        if any(source.pointer is None for source in sources):
            return None
        cited = (cite(document, index) for index in range(len(document.sentences)))
        found = {(c.id, c.span): index for index, c in enumerate(cited) if c}
        # A quote may stand in several places, and any one of them will do.
        chosen = {
            place
            for source in sources
            for place in max(self._places(source), key=lambda places: sum(p in found for p in places))
        }
        return Marked(
            sorted(found[place] for place in chosen & found.keys()), missed=len(chosen - found.keys())
        )

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, passage in enumerate(self._passages):
            rows[passage.source].append(row)
        return dict(rows)

    def _places(self, source: GoldSource) -> list[list[tuple[str, tuple[int, int]]]]:
        passages = [self._passages[row] for row in self._rows[source.id]]
        wanted: list[tuple[int, int]] = []
        if isinstance(source.pointer, str):
            quote = re.compile(r"\s+".join(map(re.escape, source.pointer.split())))
            wanted = [
                (p.start + m.start(), p.start + m.end()) for p in passages for m in quote.finditer(p.text)
            ]
        elif isinstance(source.pointer, tuple):
            wanted = [source.pointer]
        if not isinstance(source.pointer, int):
            passages = [
                p for p in passages if any(a < p.start + len(p.text) and p.start < b for a, b in wanted)
            ]
        spans = [(p.start + a, p.start + b) for p in passages for a, b in sentence_spans(p, self._language)]
        if isinstance(source.pointer, int):
            touched = [spans[source.pointer : source.pointer + 1] if source.pointer >= 0 else []]
        else:
            touched = [[(a, b) for a, b in spans if a < end and start < b] for start, end in wanted]
        if not any(touched):
            raise DplError(f"the document {source.id!r} has no such sentence: {show(source.pointer)}.")
        return [[(source.id, span) for span in own] for own in touched if own]
