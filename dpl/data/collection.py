"""A collection: the documents in which evidence is searched for, cut into passages."""

import json
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from dpl.system.disk_lists import Column


class Passage(NamedTuple):
    """A section of a file or a record, or a part of a long one."""

    source: str  # The file's path within the collection, or the record's id.
    start: int  # Of `text`, in the source's text.
    text: str
    headings: Sequence[str]  # The outermost first.
    # Spans in `text`, each with whether it is one sentence. The others are split only when they are needed.
    blocks: Sequence[tuple[int, int, bool]]
    pages: Sequence[tuple[int, int]] = ()  # Where in `text` each of its pages starts, and that page's number.
    meta: Mapping[str, Any] | None = None

    @property
    def title(self) -> str:
        return self.headings[-1] if self.headings else ""

    def page_at(self, offset: int) -> int | None:
        place = bisect_right(self.pages, offset, key=lambda page: page[0])
        return self.pages[place - 1][1] if place else None


class Passages(Column[Passage]):
    """They wait on disk as the lines of a run's collection.jsonl, which are copied without being parsed."""

    def __init__(self) -> None:
        super().__init__(to_line, lambda line: Passage(**json.loads(line)))

    def add_line(self, line: bytes) -> None:
        self._stored.append(line)

    def lines(self) -> Iterator[bytes]:
        return (self._stored[row] for row in range(len(self)))

    def checksum(self) -> int:
        return reduce(lambda checksum, line: zlib.crc32(line, checksum), self.lines(), 0)

    def __reduce__(self) -> tuple[Any, ...]:
        return Passages, (), None, iter(self)


def to_line(passage: Passage) -> bytes:
    return json.dumps(passage._asdict(), ensure_ascii=False).encode(errors="replace") + b"\n"


@dataclass(frozen=True, repr=False)
class Collection:
    path: str | None  # None if it was given as objects.
    passages: Passages  # Those of one source are neighbours, in reading order.
    size: int  # How many files or records they come from.
    unread: tuple[str, ...] = ()  # A sentence for each file or record that could not be read, or not in full.

    def __repr__(self) -> str:
        return f"Collection({self.size} documents, {len(self.passages)} passages, {len(self.unread)} unread)"
