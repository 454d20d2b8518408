"""Open the files that a path holds. Nothing is unpacked under its own name, or past the limit."""

import bz2
import gzip
import lzma
import os
import re
import tarfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from dpl.errors import DplError
from dpl.formats import limits
from dpl.system import cache, temporary

_NOT_DATA = re.compile(
    r"(^|/)(\.[^./]|~\$|__MACOSX/|__pycache__/|(readme|licen[cs]e)[^/]*$|dataset_dict\.json$)|\.md$",
    re.IGNORECASE,
)
_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_ZIP = b"PK\x03\x04"

_Member = tuple[str, Callable[[], Any]]  # A name, and how to open it.


def contents(path: Path) -> Iterator[tuple[str | None, IO[bytes]]]:
    """Each data file in a folder or an archive, by name; or else the file itself, with no name.

    A stream can seek, and stays open until the next is asked for.
    """
    with ExitStack() as stack:
        members: list[_Member]
        if path.is_dir():
            members = [(name, partial(_open_under, path, name)) for name in _files_under(path)]
        else:
            stream, allowed = _unpacked(path, stack)
            head = _head(stream)
            if head.startswith(_ZIP) and not is_workbook(str(path), stream):
                members = _zip_members(stack.enter_context(zipfile.ZipFile(stream)), path, allowed)
            elif head[257:262] == b"ustar" and b"\0" in head:
                members = _tar_members(stack.enter_context(tarfile.open(None, "r:", stream)), path, allowed)
            else:
                yield None, stream
                return
        members = _data(members, path)
        if not members:
            raise DplError(f"{path}: holds no data files.")
        for name, open_member in members:
            with open_member() as member:
                yield _relative(name), member


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """One file, without its compression if it has any."""
    with ExitStack() as stack:
        yield _unpacked(path, stack)[0]


def _data(members: list[_Member], path: Path) -> list[_Member]:
    """Leave out runs, caches, and the files that only describe a saved Hugging Face dataset."""
    folders: dict[PurePosixPath, set[str]] = defaultdict(set)
    for name, _ in members:
        folders[PurePosixPath(name).parent].add(PurePosixPath(name).name)
    runs = {folder for folder, names in folders.items() if {"run.json", "labels.jsonl"} <= names}
    saved = {folder for folder, names in folders.items() if {"state.json", "dataset_info.json"} <= names}
    if PurePosixPath() in runs:
        raise DplError(f"{path} is a run. Give the data that it was made from or, as gold, its labels.jsonl.")
    if len(saved) > 1 and "dataset_dict.json" in folders.get(PurePosixPath(), ()):
        splits = sorted(map(str, saved))
        raise DplError(
            f"{path} holds several splits ({', '.join(splits)}). Name one, such as {path / splits[0]}."
        )

    def is_data(name: str) -> bool:
        file = PurePosixPath(name)
        if _NOT_DATA.search(name) or cache.is_own(file.name) or not runs.isdisjoint(file.parents):
            return False
        return file.parent not in saved or (file.suffix == ".arrow" and not file.name.startswith("cache-"))

    return sorted((member for member in members if is_data(member[0])), key=lambda member: member[0])


def is_workbook(name: str, stream: IO[bytes]) -> bool:
    """An Excel workbook is a zip archive, and has the same limit."""
    if not _head(stream).startswith(_ZIP):
        return False
    with zipfile.ZipFile(stream) as archive:
        if found := "xl/workbook.xml" in archive.namelist():
            _check(
                name,
                _allowed(stream.seek(0, os.SEEK_END)),
                sum(item.file_size for item in archive.infolist()),
            )
    return found


def is_packed(head: bytes) -> bool:
    return head.startswith((_ZIP, *_COMPRESSED))


def _files_under(folder: Path) -> Iterator[str]:
    return (file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())


def _open_under(folder: Path, name: str) -> IO[bytes]:
    return (folder / name).open("rb")


def _head(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    head = stream.read(tarfile.BLOCKSIZE)
    stream.seek(0)
    return head


def _unpacked(path: Path, stack: ExitStack) -> tuple[IO[bytes], int]:
    """The file without its compression, and the most bytes that it may unpack to."""
    stream: IO[bytes] = stack.enter_context(path.open("rb"))
    if not stream.seekable():
        stream = _copied(stream, stack, lambda size: None)
    allowed = _allowed(stream.seek(0, os.SEEK_END))
    head = _head(stream)

    def check(size: int) -> None:
        _check(path, _allowed(stream.tell()), size)  # By what was read so far, to refuse early.

    for magic, decompressed in _COMPRESSED.items():
        if head.startswith(magic):
            return _copied(decompressed(stream), stack, check), allowed
    return stream, allowed


def _allowed(packed: int) -> int:
    return max(limits.UNPACKED_BYTES, limits.EXPANSION * packed)


def _copied(stream: IO[bytes], stack: ExitStack, check: Callable[[int], None]) -> IO[bytes]:
    copy = stack.enter_context(temporary.new_file())
    while chunk := stream.read(2**20):
        check(copy.tell() + len(chunk))
        temporary.append(copy, chunk)
    return copy


def _check(path: Path | str, allowed: int, size: int) -> None:
    if size > allowed:
        raise DplError(
            f"{path}: unpacks to more than {limits.UNPACKED_BYTES:,} bytes and {limits.EXPANSION} times its "
            "packed size, which is the limit. If you trust it, unpack it yourself and name the result."
        )


def _zip_members(archive: zipfile.ZipFile, path: Path, allowed: int) -> list[_Member]:
    if {"[Content_Types].xml", "META-INF/manifest.xml"} & set(archive.namelist()):
        raise DplError(f"{path}: this is an office document. Save it as .xlsx, or as CSV (UTF-8).")
    items = [item for item in archive.infolist() if not item.is_dir()]
    _check(path, allowed, sum(item.file_size for item in items))  # zipfile gives no more than is declared.
    return [(item.filename, partial(archive.open, item)) for item in items]


def _tar_members(archive: tarfile.TarFile, path: Path, allowed: int) -> list[_Member]:
    items = [item for item in archive if item.isfile()]
    _check(path, allowed, sum(item.size for item in items))  # A sparse file is larger than its archive.
    return [(item.name, partial(archive.extractfile, item)) for item in items]


def _relative(name: str) -> str:
    """A member's name, made safe to write under a folder."""
    parts = PurePosixPath(name.replace("\\", "/").replace(":", "_")).parts
    return "/".join(part for part in parts if part.strip("/. ")) or "unnamed"
