"""Values for every question, kept on disk a column at a time, so that memory holds only where each one is."""

import json
import operator
import tempfile
import threading
import weakref
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import numpy as np

from dpl.corpus import Key
from dpl.errors import DplError

T = TypeVar("T")

IN_MEMORY = 4 * 2**20  # Bytes. A column moves to disk when it outgrows this.


class Column(Sequence[T]):
    """A list that only grows. Its file has no name, so not even a killed process leaves it behind."""

    def __init__(self, encode: Callable[[T], bytes], decode: Callable[[bytes], T]) -> None:
        self._encode, self._decode = encode, decode
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)
        self._bounds, self._lock = array("q", [0]), threading.Lock()

    def append(self, value: T) -> None:
        encoded = self._encode(value)
        try:
            with self._lock:
                self._file.seek(self._bounds[-1])
                self._file.write(encoded)
                self._file.flush()  # So that a full disk shows here, and not in some later read.
                self._bounds.append(self._bounds[-1] + len(encoded))
        except OSError as error:
            raise DplError(
                f"cannot write to {tempfile.gettempdir()}: {error.strerror}. "
                "Free some space there, or set TMPDIR to another folder."
            ) from error

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        row = range(len(self))[index]
        with self._lock:
            self._file.seek(self._bounds[row])
            encoded = self._file.read(self._bounds[row + 1] - self._bounds[row])
        return self._decode(encoded)

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Column | list):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __repr__(self) -> str:
        more = f", … {len(self) - 3:,} more" if len(self) > 3 else ""
        return f"[{', '.join(map(repr, self[:3]))}{more}]"

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets a plain list."""
        return list, (), None, iter(self)


class ByKey(Mapping[Key, T]):
    """A column looked up by question. Columns share `rows`, which also gives the order of iteration."""

    def __init__(self, rows: Mapping[Key, int], column: Sequence[T]) -> None:
        self.rows, self.column = rows, column

    def __getitem__(self, key: Key) -> T:
        return self.column[self.rows[key]]

    def __contains__(self, key: object) -> bool:
        return key in self.rows

    def __iter__(self) -> Iterator[Key]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


def matrices(dtype: type, width: int) -> Column[np.ndarray]:
    """Arrays of shape [any, width]."""

    def decode(encoded: bytes) -> np.ndarray:
        height = int.from_bytes(encoded[:8])
        return np.frombuffer(encoded, dtype, offset=8).reshape(height, width).copy()

    return Column(lambda values: len(values).to_bytes(8) + np.asarray(values, dtype).tobytes(), decode)


def vectors(dtype: type) -> Column[np.ndarray]:
    read = partial(np.frombuffer, dtype=dtype)
    return Column(lambda values: np.asarray(values, dtype).tobytes(), lambda encoded: read(encoded).copy())


def records(read: Callable[[Any], T], write: Callable[[T], Any] = lambda value: value) -> Column[T]:
    """Whatever `write` can put into JSON's types, and `read` can make again from those."""
    return Column(lambda value: json.dumps(write(value)).encode(), lambda encoded: read(json.loads(encoded)))


def _discard(file: Any) -> None:
    with suppress(OSError):  # Closing tries once more to write what a full disk refused.
        file.close()
