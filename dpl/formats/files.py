"""Open files, folders, archives and objects in memory, and give their records with the place of each."""

import gzip
import io
import json
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from dpl.errors import DplError
from dpl.formats import delimited
from dpl.formats.columns import Columns
from dpl.formats.fields import at, plain, show

_NOT_DATA = re.compile(r"(^|/)(\.[^./]|__MACOSX/)|(^|/)(readme|licen[cs]e)[^/]*$|\.md$", re.IGNORECASE)
_BLANK = re.compile(r"[\s\ufeff]*")


@dataclass
class File:
    """The records of one file. `root` holds the same objects, in the shape that the file has."""

    name: str
    kind: Literal["json", "jsonl", "csv", "parquet"]
    records: list[tuple[str, Any]]
    root: Any = None
    separator: str = ","
    # The path that the user gave, and this file's name within it if that is a folder or an archive.
    source: Path | None = field(default=None, kw_only=True)
    member: str | None = field(default=None, kw_only=True)


def read(source: Any, columns: Columns) -> Iterator[File]:
    if isinstance(source, str | PathLike):
        yield from _read_path(Path(source).expanduser(), columns)
    elif isinstance(source, list | tuple) and source and all(isinstance(s, str | PathLike) for s in source):
        for path in source:
            yield from read(path, columns)
    else:
        yield _read_object(source)


def _read_object(source: Any) -> File:
    name = type(source).__name__
    if name.endswith("DatasetDict"):
        splits = list(source)
        raise DplError(f"A {name} holds several splits ({', '.join(splits)}). Pass one: data[{splits[0]!r}].")
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        table = source.reset_index() if all(source.index.names) else source
        source = table.astype(object).where(table.notna(), None).to_dict("records")
    elif hasattr(source, "with_format"):
        source = source.with_format(None)
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise DplError(f"Cannot load {show(source)}. Give a path, a DataFrame, a Dataset or a list of dicts.")
    with at(name):
        root = plain(source if isinstance(source, Mapping) else list(source))
    return File(name, "jsonl", _records(name, root))


def _read_path(path: Path, columns: Columns) -> Iterator[File]:
    try:
        for member, content in _contents(path):
            file = _parse(str(path / member if member else path), content, columns)
            file.source, file.member = path, member
            yield file
    except FileNotFoundError as error:
        raise DplError(
            f"{show(str(path)) if len(str(path)) > 250 else error.filename}: no such file."
        ) from None
    except (OSError, EOFError, zlib.error, tarfile.TarError, zipfile.BadZipFile, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
        raise DplError(f"{path}: cannot be read: {cause}.") from None


def _contents(path: Path) -> list[tuple[str | None, bytes]]:
    if path.is_dir():
        paths = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
        members = {name: file.read_bytes() for name, file in paths.items() if not _NOT_DATA.search(name)}
    elif (content := path.read_bytes()).startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if {"[Content_Types].xml", "META-INF/manifest.xml"} & set(archive.namelist()):
                raise DplError(f"{path}: this is an office document. Save it as CSV (UTF-8).")
            members = {item.filename: archive.read(item) for item in archive.infolist() if not item.is_dir()}
    elif tarfile.is_tarfile(io.BytesIO(content)):
        with tarfile.open(fileobj=io.BytesIO(content)) as tar:
            members = {m.name: f.read() for m in tar if m.isfile() and (f := tar.extractfile(m))}
    else:
        return [(None, gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content)]
    names = sorted(name for name in members if not _NOT_DATA.search(name))
    if not names:
        raise DplError(f"{path}: holds no data files.")
    return [(_relative(name), members[name]) for name in names]


def _relative(name: str) -> str:
    """A member's name, made safe to write under a folder."""
    parts = PurePosixPath(name.replace("\\", "/").replace(":", "_")).parts
    return "/".join(part for part in parts if part.strip("/."))


def _parse(name: str, content: bytes, columns: Columns) -> File:
    if content.startswith(b"PAR1"):
        return _parse_parquet(name, content)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DplError(f"{name}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    if not text.strip():
        raise DplError(f"{name}: the file is empty.")
    if re.match(r'\s*(\{|\[\s*([\[\]{"]|$))', text):
        return _parse_json(name, text)
    if re.match(r"\s*(```|//|/\*|#).*\s+(\{|\[\s*[\[{])", text):
        raise DplError(f"{name}, line 1: JSON cannot have a comment or a code fence. Remove it.")
    separator, rows = delimited.parse(name, text, columns)
    return File(name, "csv", rows, separator=separator)


def _parse_parquet(name: str, content: bytes) -> File:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(io.BytesIO(content)).read()
    except (pa.ArrowException, OSError) as error:
        raise DplError(f"{name}: broken Parquet: {str(error).splitlines()[0]}") from None
    rows = [(f"{name}, row {number}", plain(row)) for number, row in enumerate(table.to_pylist(), 1)]
    return File(name, "parquet", rows, root=table)


def _parse_json(name: str, text: str) -> File:
    """One JSON value, or several in a row, which covers JSON Lines."""
    decoder, values = json.JSONDecoder(), []
    line, previous, end = 1, 0, 0
    while (start := end + len(_BLANK.match(text, end)[0])) < len(text):  # type: ignore[index]
        line, previous = line + text.count("\n", previous, start), start
        with at(f"{name}, line {line}"):
            try:
                value, end = decoder.raw_decode(text, start)
            except ValueError as error:
                raise DplError(f"broken JSON: {error}.") from None
        values.append((f"{name}, line {line}", value))
    root = values[0][1]
    if len(values) > 1:
        return File(name, "jsonl", values)
    if isinstance(root, dict) and _wrapped(root) is None and "\n" not in text.strip():
        return File(name, "jsonl", values)
    return File(name, "json", _records(name, root), root=root)


def _wrapped(root: dict[str, Any]) -> list[Any] | None:
    """The records of a file shaped {"data": [...]}."""
    data = root.get("data")
    return data if isinstance(data, list) and not {"question", "questions"} & root.keys() else None


def _records(name: str, root: Any) -> list[tuple[str, Any]]:
    items = _wrapped(root) if isinstance(root, dict) else root
    if items is None:
        return [(name, root)]
    return [(f"{name}, record {number}", item) for number, item in enumerate(items, 1)]
