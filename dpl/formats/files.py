"""Open paths and objects in memory, and say why one cannot be read."""

import csv
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any

from dpl.data.saving import plain
from dpl.errors import DplError
from dpl.formats import archives
from dpl.formats.columns import Columns
from dpl.formats.delimited import FrameRow
from dpl.formats.fields import at, show
from dpl.formats.parsing import File, Reject, guarded, parse, plain_records, records_of

UNREADABLE = (
    *(OSError, EOFError, RuntimeError, csv.Error),
    *(zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile),
)
_ROWS_AT_ONCE = 1024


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


def _read_object(source: Any, reject: Reject) -> File:
    name = type(source).__name__
    if name.endswith("DatasetDict"):
        splits = list(source)
        raise DplError(f"A {name} holds several splits ({', '.join(splits)}). Pass one: data[{splits[0]!r}].")
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        rows = _frame_rows(source.reset_index() if all(source.index.names) else source)
        records = plain_records(f"{name}, record", rows, reject)
        return File(name, "jsonl", ((place, FrameRow(record)) for place, record in records))
    if hasattr(source, "with_format"):
        source = source.with_format(None)
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise DplError(f"Cannot load {show(source)}. Give a path, a DataFrame, a Dataset or a list of dicts.")
    if isinstance(source, Mapping):
        with at(name):
            return File(name, "jsonl", records_of(name, plain(source)))
    return File(name, "jsonl", plain_records(f"{name}, record", source, reject))


def _frame_rows(frame: Any) -> Iterator[dict[str, Any]]:
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        part = frame.iloc[start : start + _ROWS_AT_ONCE]
        yield from part.astype(object).where(part.notna(), None).to_dict("records")


def _read_path(path: Path, columns: Columns, reject: Reject) -> Iterator[File]:
    try:
        for member, stream in archives.contents(path):
            name, file = f"{path}/{member}" if member else str(path), None
            # In a folder or an archive, a file that cannot be read is one more bad record.
            with _reading(name, stream, give_up := reject if member else refuse):
                file = parse(name, stream, columns, reject)
            if file:
                file.records = guarded(file.records, _reading(name, stream, give_up))
                file.source, file.member = path, member
                if member and member.lower().endswith((".xlsx", ".arrow")):
                    file.member = f"{member}.{file.kind}"
                yield file
    except FileNotFoundError as error:
        raise DplError(
            f"{show(str(path)) if len(str(path)) > 250 else error.filename}: no such file."
        ) from None
    except (*UNREADABLE, ValueError) as error:
        raise _unreadable(str(path), error) from None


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
    except UNREADABLE as error:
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
