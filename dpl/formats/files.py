"""Open files, folders, archives and objects in memory, and give their records one at a time."""

import csv
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import IO, Any, Literal

from dpl.errors import DplError
from dpl.formats import archives, delimited
from dpl.formats.columns import Columns
from dpl.formats.fields import at, plain, show
from dpl.formats.json_values import Scanner

# Told of a record that cannot be read. If it returns, reading goes on with the next.
Reject = Callable[[DplError], None]
Records = Iterable[tuple[str, Any]]  # Each with its place.

_UNREADABLE = (
    *(OSError, EOFError, RuntimeError, csv.Error),
    *(zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile),
)
_HEAD = 4096
_ROWS_AT_ONCE = 128


@dataclass
class File:
    """One file, whose `records` can be read once, and only until the next file is opened."""

    name: str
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


def refuse(error: DplError) -> None:
    raise error from None


def read(source: Any, columns: Columns, reject: Reject = refuse) -> Iterator[File]:
    if isinstance(source, str | PathLike):
        yield from _read_path(Path(source).expanduser(), columns, reject)
    elif isinstance(source, list | tuple) and source and all(isinstance(s, str | PathLike) for s in source):
        for path in source:
            yield from read(path, columns, reject)
    else:
        yield _read_object(source, reject)


def wrapped(root: Any) -> list[Any] | None:
    """The records of a file shaped {"data": [...]}."""
    data = root.get("data") if isinstance(root, dict) else None
    return data if isinstance(data, list) and not {"question", "questions"} & root.keys() else None


def _read_object(source: Any, reject: Reject) -> File:
    name = type(source).__name__
    if name.endswith("DatasetDict"):
        splits = list(source)
        raise DplError(f"A {name} holds several splits ({', '.join(splits)}). Pass one: data[{splits[0]!r}].")
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        source = _frame_rows(source.reset_index() if all(source.index.names) else source)
    elif hasattr(source, "with_format"):
        source = source.with_format(None)
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise DplError(f"Cannot load {show(source)}. Give a path, a DataFrame, a Dataset or a list of dicts.")
    if isinstance(source, Mapping):
        with at(name):
            return File(name, "jsonl", _records(name, plain(source)))
    return File(name, "jsonl", _plain_records(f"{name}, record", source, reject))


def _frame_rows(frame: Any) -> Iterator[dict[str, Any]]:
    for start in range(0, len(frame), 8 * _ROWS_AT_ONCE):
        part = frame.iloc[start : start + 8 * _ROWS_AT_ONCE]
        yield from part.astype(object).where(part.notna(), None).to_dict("records")


def _plain_records(noun: str, items: Iterable[Any], reject: Reject) -> Records:
    for number, item in enumerate(items, 1):
        try:
            with at(place := f"{noun} {number}"):
                record = plain(item)
        except DplError as error:
            reject(error)
        else:
            yield place, record


def _read_path(path: Path, columns: Columns, reject: Reject) -> Iterator[File]:
    try:
        for member, stream in archives.contents(path):
            name, file = f"{path}/{member}" if member else str(path), None
            # In a folder or an archive, a file that cannot be read is one more bad record.
            with _reading(name, stream, give_up := reject if member else refuse):
                file = _parse(name, stream, columns, reject)
            if file:
                file.records = _guarded(file.records, _reading(name, stream, give_up))
                file.source, file.member = path, member
                yield file
    except FileNotFoundError as error:
        raise DplError(
            f"{show(str(path)) if len(str(path)) > 250 else error.filename}: no such file."
        ) from None
    except (*_UNREADABLE, ValueError) as error:
        raise _unreadable(str(path), error) from None


def _guarded(records: Records, guard: Any) -> Records:
    with guard:
        yield from records


@contextmanager
def _reading(name: str, stream: IO[bytes], give_up: Reject) -> Iterator[None]:
    try:
        yield
    except DplError as error:
        give_up(error)
    except UnicodeDecodeError:
        line = _first_undecodable(stream)
        give_up(DplError(f"{name}, line {line}: this is not UTF-8 text. Save the file as UTF-8."))
    except MemoryError:
        give_up(DplError(f"{name}: a record does not fit in memory. Write JSON Lines, with shorter lines."))
    except _UNREADABLE as error:
        give_up(_unreadable(name, error))


def _unreadable(name: str, error: Exception) -> DplError:
    cause = getattr(error, "strerror", None) or str(error).partition("\n")[0] or "it ends too soon"
    return DplError(f"{name}: cannot be read: {cause}.")


def _first_undecodable(stream: IO[bytes]) -> int:
    stream.seek(0)
    for number, line in enumerate(stream, 1):
        try:
            line.decode()
        except UnicodeDecodeError:
            return number
    return 1


class _Text(io.TextIOWrapper):
    def close(self) -> None:
        """Leave the stream to whoever opened it."""


def _parse(name: str, stream: Any, columns: Columns, reject: Reject) -> File:
    stream.seek(0)
    magic = stream.read(8)
    stream.seek(0)
    if magic.startswith(b"PAR1"):
        return _parse_parquet(name, stream, reject)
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
    import pyarrow as pa
    import pyarrow.parquet as pq

    @contextmanager
    def checked() -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            cause = str(error).partition("\n")[0]
            raise DplError(f"{name}: broken Parquet: {cause}") from None

    with checked():
        table = pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        batches = table.iter_batches(_ROWS_AT_ONCE, use_threads=False)
    rows = (row for batch in batches for row in batch.to_pylist())
    return File(name, "parquet", _guarded(_plain_records(f"{name}, row", rows, reject), checked()), table)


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
    if wrapped(root) is not None or (isinstance(root, dict) and not is_one_line):
        return File(name, "json", _records(name, root), root)
    return File(name, "jsonl", chain(start, values))


def _records(name: str, root: dict[str, Any]) -> Records:
    if (items := wrapped(root)) is None:
        return [(name, root)]
    return ((f"{name}, record {number}", item) for number, item in enumerate(items, 1))
