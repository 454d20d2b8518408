"""Tell JSON, CSV, Excel, Parquet and Arrow apart by content, and give a file's records one at a time."""

import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, Literal

from dpl.data.saving import plain
from dpl.errors import DplError
from dpl.formats import archives, delimited, workbooks
from dpl.formats.columns import Columns
from dpl.formats.fields import at, broken
from dpl.formats.json_values import Scanner, wrapper

# Told of a record that cannot be read. If it returns, reading goes on with the next.
Reject = Callable[[DplError], None]
Records = Iterable[tuple[str, Any]]  # Each with its place.

_HEAD = 4096
_ROWS_AT_ONCE = 128


@dataclass
class File:
    """One file, whose `records` can be read once, and only until the next file is opened."""

    name: str
    # As what the records can be written again: a workbook's as CSV, and Arrow's as JSON Lines.
    kind: Literal["json", "jsonl", "csv", "parquet"]
    records: Records
    # The object that a JSON file holds, unless it is an array; or the ParquetFile.
    root: Any = None
    separator: str = ","
    # The path that the user gave, and this file's name within it if that is a folder or an archive.
    source: Path | None = field(default=None, kw_only=True)
    member: str | None = field(default=None, kw_only=True)

    def first(self) -> Any:
        """The first record, which stays among `records`; or None."""
        start = list(islice(rest := iter(self.records), 1))
        self.records = chain(start, rest)
        return start[0][1] if start else None


class _Text(io.TextIOWrapper):
    def close(self) -> None:
        """Leave the stream to whoever opened it."""


def parse(name: str, stream: Any, columns: Columns, reject: Reject) -> File:
    stream.seek(0)
    magic = stream.read(8)
    stream.seek(0)
    if magic.startswith(b"PAR1"):
        return _parse_parquet(name, stream, reject)
    if magic.startswith(b"\xff\xff\xff\xff"):
        return File(name, "jsonl", _arrow_rows(name, stream, reject))
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise DplError(
            f"{name}: this is an old or encrypted Office file. Save it as .xlsx, or as CSV (UTF-8)."
        )
    if archives.is_workbook(name, stream):
        return File(name, "csv", workbooks.parse(name, stream, columns, reject))
    if archives.is_packed(magic):
        raise DplError(f"{name}: an archive within a folder or an archive is not opened. Name it by itself.")
    text = _Text(stream, "utf-8-sig", newline="")
    while (head := text.read(_HEAD)).isspace():
        pass
    head = (head + text.read(_HEAD)).lstrip()
    text.seek(0)
    if not head:
        raise DplError(f"{name}: the file is empty.")
    if re.match(r'\{|\[\s*([\[\]{"]|$)', head):
        return _parse_json(name, text, reject)
    if re.match(r"(```|//|/\*|#).*\s+(\{|\[\s*[\[{])", head[:1000]):
        raise DplError(f"{name}, line 1: JSON cannot have a comment or a code fence. Remove it.")
    if head.startswith("```"):
        raise DplError(f"{name}, line 1: a table cannot have a code fence. Remove it.")
    separator, rows = delimited.parse(name, text, columns, reject)
    return File(name, "csv", rows, separator=separator)


def _parse_parquet(name: str, stream: IO[bytes], reject: Reject) -> File:
    import pyarrow.parquet as pq

    with broken(name, "Parquet"):
        table = pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        batches = table.iter_batches(_ROWS_AT_ONCE, use_threads=False)
    return File(name, "parquet", guarded(_rows(name, batches, reject), broken(name, "Parquet")), table)


def _arrow_rows(name: str, stream: IO[bytes], reject: Reject) -> Records:
    """Arrow's stream format, which Hugging Face's `save_to_disk` writes."""
    import pyarrow as pa

    with broken(name, "Arrow"):
        yield from _rows(name, pa.ipc.open_stream(stream), reject)


def _rows(name: str, batches: Iterable[Any], reject: Reject) -> Records:
    def checked(batch: Any) -> Any:
        batch.validate(full=True)
        return batch.to_pylist()

    return plain_records(f"{name}, row", chain.from_iterable(map(checked, batches)), reject)


def _parse_json(name: str, text: IO[str], reject: Reject) -> File:
    """An array, one object, or several values in a row, which covers JSON Lines."""
    scanner = Scanner(name, text)
    if scanner.is_one_array():
        return File(name, "json", scanner.items())
    if (owner := scanner.enter_data()) is not None:
        return File(name, "json", scanner.items(owner), owner)
    first_line, values = scanner.line, scanner.values(reject)
    start = list(islice(values, 1))
    is_one_line = scanner.line == first_line
    root = start[0][1] if start and not scanner.peek() else None
    if isinstance(root, dict) and (wrapped(root) is not None or not is_one_line):
        return File(name, "json", records_of(name, root), root)
    return File(name, "jsonl", chain(start, values))


def records_of(name: str, root: dict[str, Any]) -> Records:
    if (items := wrapped(root)) is None:
        return [(name, root)]
    return ((f"{name}, record {number}", item) for number, item in enumerate(items, 1))


def wrapped(root: Any) -> list[Any] | None:
    """The records of a file shaped {"data": [...]}."""
    return root[name] if (name := wrapper(root)) else None


def plain_records(noun: str, items: Iterable[Any], reject: Reject) -> Records:
    for number, item in enumerate(items, 1):
        try:
            with at(place := f"{noun} {number}"):
                record = plain(item)
        except DplError as error:
            reject(error)
        else:
            yield place, record


def guarded(records: Records, guard: Any) -> Records:
    with guard:
        yield from records
