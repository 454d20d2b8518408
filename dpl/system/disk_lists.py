"""Values for every question, kept on disk a column at a time, so that memory holds only where each one is."""

import json
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from dpl.system.temporary import Entries

K = TypeVar("K")
T = TypeVar("T")

IN_MEMORY = 2 * 2**20  # Bytes. A column moves to disk when it outgrows this.


class Column(Sequence[T]):
    """A list that only grows."""

    def __init__(self, encode: Callable[[T], bytes], decode: Callable[[bytes], T]) -> None:
        self._encode, self._decode, self._stored = encode, decode, Entries(IN_MEMORY)

    def append(self, value: T) -> None:
        self._stored.append(self._encode(value))

    def __getitem__(self, index: Any) -> Any:
        rows = range(len(self))[index]
        return [self[row] for row in rows] if isinstance(rows, range) else self._decode(self._stored[rows])

    def __len__(self) -> int:
        return len(self._stored)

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


class ByKey(Mapping[K, T]):
    """A column looked up by question. Columns share `rows`, which also gives the order of iteration."""

    def __init__(self, rows: Mapping[K, int], column: Sequence[T]) -> None:
        self.rows, self.column = rows, column

    def __getitem__(self, key: K) -> T:
        return self.column[self.rows[key]]

    def __contains__(self, key: object) -> bool:
        return key in self.rows

    def __iter__(self) -> Iterator[K]:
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
