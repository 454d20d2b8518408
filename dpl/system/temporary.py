"""Temporary files that have no name, so that they go with the process however it ends."""

import os
import tempfile
import threading
import weakref
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from dpl.errors import DplError


class Entries:
    """A list of byte strings that only grows, and moves to disk whenever it passes `in_memory` bytes."""

    def __init__(self, in_memory: int) -> None:
        self._in_memory = in_memory
        self._file: IO[bytes] | None = None
        self._written, self._unwritten = 0, bytearray()
        self._bounds = array("q", [0])  # Entry n is the bytes from bounds[n] to bounds[n + 1].
        self._seeking = threading.Lock()

    @property
    def on_disk(self) -> bool:
        return self._file is not None

    def append(self, content: bytes) -> None:
        self._unwritten += content
        self._bounds.append(self._written + len(self._unwritten))
        if len(self._unwritten) > self._in_memory:
            if self._file is None:
                self._file = new_file()
                weakref.finalize(self, self._file.close)
            self._file.seek(self._written)
            append(self._file, self._unwritten)
            self._written, self._unwritten = self._bounds[-1], bytearray()

    def __getitem__(self, entry: int) -> bytes:
        start, end = self._bounds[entry : entry + 2]
        if self._file is None or start >= self._written:
            return bytes(self._unwritten[start - self._written : end - self._written])
        if hasattr(os, "pread"):  # Forked processes share a file's position. Windows has neither.
            return os.pread(self._file.fileno(), end - start, start)
        with self._seeking:
            self._file.seek(start)
            return self._file.read(end - start)

    def __len__(self) -> int:
        return len(self._bounds) - 1


def new_file() -> IO[bytes]:
    with _writing():
        return tempfile.TemporaryFile()


def append(file: IO[bytes], content: bytes | bytearray) -> None:
    with _writing():
        try:
            file.write(content)
            file.flush()
        except OSError:
            with suppress(OSError):  # Closing tries the write again, and would hide this error later.
                file.close()
            raise


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DplError(
            f"cannot write a temporary file in {tempfile.tempdir}: {error.strerror}. "
            "Free some space, or set TMPDIR to another folder."
        ) from None
