"""Temporary files that have no name, so that they go with the process however it ends."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from dpl.errors import DplError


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
