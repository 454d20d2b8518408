"""Progress bars with time left, on standard error."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


@contextmanager
def counting(total: int, description: str, unit: str) -> Iterator[Callable[[int], object]]:
    """Yield what advances the bar. Quick steps show nothing, and a log gets a line now and then."""
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    with tqdm(
        total=total,
        desc=description,
        unit=f" {unit}",
        leave=False,
        delay=1 if watched else 5,
        mininterval=0.2 if watched else 15,
    ) as bar:
        yield bar.update


def track(
    items: Sequence[T], description: str, unit: str, size: Callable[[T], int] = lambda item: 1
) -> Iterator[T]:
    with counting(sum(map(size, items)), description, unit) as advance:
        for item in items:
            yield item
            advance(size(item))
