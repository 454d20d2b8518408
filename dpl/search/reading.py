"""Read a collection from a folder, a file or records. A file is parsed again only if it has changed."""

import hashlib
import io
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from dpl.data.collection import Collection, Passages, to_line
from dpl.errors import DplError
from dpl.formats import archives, files, limits
from dpl.formats.fields import at
from dpl.search import html_files, markdown_files, pdf_files, records
from dpl.search.outline import Outline
from dpl.system import cache, distribution, progress

_PARSER_VERSION = 2
_KINDS = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".txt", ".text", ".rst"), "text"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".pdf": "pdf",
}
_TABLES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".xlsx")
_PICTURES = (".png", ".jpg", ".jpeg", ".webp")  # Listed last: they may be scans, but are mostly figures.
_WEB_FURNITURE = (".css", ".js", ".map", ".svg", ".gif", ".ico", ".woff", ".woff2", ".ttf", ".eot")
_PACKED = (".gz", ".bz2", ".xz")
_FILE_BYTES = 500_000_000
_CACHED_TOGETHER = 200


def read_collection(source: Any, language: str, leaving_out: Iterable[str] = ()) -> Collection:
    """`leaving_out` names files that may lie in the folder, and are no part of it, such as the questions."""
    if isinstance(source, Collection):
        return source
    reader = _Reader(language)
    path = Path(source).expanduser() if isinstance(source, str | PathLike) else None
    if path and path.is_dir():
        reader.add_folder(path, {Path(name).resolve() for name in leaving_out})
    elif path and path.exists() and _suffix(path) in _KINDS:
        reader.add_files(path.parent, [path])
    else:
        reader.add_records(source)
    if not reader.places:
        cause = f" {reader.unread[0]}" if reader.unread else ""
        raise DplError(f"{path or 'the collection'} holds no document that can be read.{cause}")
    return Collection(
        str(path.absolute()) if path else None, reader.passages, len(reader.places), tuple(reader.unread)
    )


def document_text(path: str | PathLike[str]) -> str:
    """The text of a collection's file, in which the spans of a label's `sources` count."""
    with at(str(path)):
        if _suffix(file := Path(path).expanduser()) not in _KINDS:
            raise DplError("this is no Markdown, HTML, text or PDF file.")
        return _outline(_content(file), _KINDS[_suffix(file)]).text


class _Reader:
    def __init__(self, language: str) -> None:
        self.passages, self.unread, self._language = Passages(), list[str](), language
        self.places: dict[str, str] = {}  # By id.
        self._count, self._version = 0, (_PARSER_VERSION, distribution.version())

    def add_folder(self, folder: Path, leaving_out: set[Path]) -> None:
        found = [file for file in _walk(folder, self._reject_folder) if file.resolve() not in leaving_out]
        documents = [file for file in found if _suffix(file) in _KINDS]
        tables = [file for file in found if _suffix(file) in _TABLES]
        # Beside BEIR's corpus lie its queries and judgements.
        if beir := [
            file for file in tables if file.parent == folder and file.name.startswith("corpus.jsonl")
        ]:
            return self.add_records(beir[0])
        self.add_files(folder, documents)
        for table in () if documents else tables:
            self.add_records(table)
        others = set(found).difference(documents, () if documents else tables)
        for file in sorted(others, key=lambda file: (_suffix(file) in _PICTURES, file)):
            is_table = _suffix(file) in _TABLES
            cause = (
                "a table is not read beside documents" if is_table else "dpl does not read this kind of file"
            )
            self.unread.append(f"{_name(file, folder)}: {cause}.")

    def add_files(self, folder: Path, found: list[Path]) -> None:
        fresh: list[tuple[str, bytes]] = []
        for file in progress.track(found, "Reading the collection", "files"):
            name = _name(file, folder)
            try:
                content, kind = _content(file), _KINDS[_suffix(file)]
                key = cache.digest(self._version, name, self._language, hashlib.sha256(content).hexdigest())
                if (stored := cache.read(key)) is None:
                    fresh.append((key, stored := self._parsed(name, _outline(content, kind))))
            except DplError as error:
                self.unread.append(f"{name}: {error}")
                continue
            gaps, *lines = zlib.decompress(stored).splitlines(keepends=True)
            if problem := gaps.decode().strip() if lines else "it has no text.":
                self.unread.append(f"{name}: {problem}")
            for line in lines:
                self.passages.add_line(line)
                self.places[name] = name
            if len(fresh) >= _CACHED_TOGETHER or kind == "pdf":
                cache.write(fresh)
                fresh = []
        cache.write(fresh)

    def _parsed(self, name: str, outline: Outline) -> bytes:
        lines = map(to_line, outline.passages(name, self._language))
        return zlib.compress(f"{outline.gaps}\n".encode() + b"".join(lines), 1)

    def add_records(self, source: Any) -> None:
        for file in files.read(source, {}, lambda error: self.unread.append(str(error))):
            for place, record in file.records:
                self._count += 1
                try:
                    id, passages = records.read(record, self._count, self._language)
                except DplError as error:
                    self.unread.append(f"{place}: {error}")
                    continue
                if id in self.places:  # A citation could not say which is meant.
                    raise DplError(
                        f"{place}: the id {id!r} is already used ({self.places[id]}). Ids must be unique."
                    )
                self.places[id] = place
                for passage in passages:
                    self.passages.append(passage)

    def _reject_folder(self, error: OSError) -> None:
        self.unread.append(f"{error.filename}: it cannot be read: {error.strerror}.")


def _walk(folder: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """In a fixed order, and without hidden files, runs and caches."""
    for parent, folders, names in os.walk(folder, onerror=on_error):
        is_run = {"run.json", "labels.jsonl"} <= set(names)
        if is_run and Path(parent) == folder:
            raise DplError(f"{folder} is a run. Give the collection that it was made from.")
        folders[:] = (
            [] if is_run else sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        )
        for name in () if is_run else sorted(names):
            if (
                not name.startswith((".", "~$"))
                and not name.endswith(_WEB_FURNITURE)
                and not cache.is_own(name)
            ):
                yield Path(parent, name)


def _name(file: Path, folder: Path) -> str:
    return file.relative_to(folder).as_posix().encode(errors="replace").decode()


def _suffix(file: Path) -> str:
    return (file.with_suffix("") if file.suffix.lower() in _PACKED else file).suffix.lower()


def _content(file: Path) -> bytes:
    try:
        if not file.is_file():
            raise DplError("it is a broken link, or not a regular file.")
        with archives.unpacked(file) as stream:
            limits.check(stream.seek(0, os.SEEK_END), _FILE_BYTES, "bytes", "it")
            stream.seek(0)
            return stream.read()
    except files.UNREADABLE as error:
        raise DplError(f"it cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def _outline(content: bytes, kind: str) -> Outline:
    if kind == "pdf":
        return pdf_files.outline(content)
    if kind == "html":
        return html_files.outline(content)
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read(limits.DOCUMENT_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise DplError("it is not UTF-8 text. Save it as UTF-8.") from None
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise DplError(
            f"it is past the limit of {limits.DOCUMENT_CHARACTERS:,} characters. Split it into several."
        )
    return markdown_files.outline(text, is_plain=kind == "text")
