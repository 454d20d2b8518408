"""Progress bars with time left, on standard error."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def track(
    items: Sequence[T], description: str, unit: str, size: Callable[[T], int] = lambda item: 1
) -> Iterator[T]:
    """Yield the items. Quick steps show nothing, and a log file gets a line now and then."""
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    with tqdm(
        total=sum(map(size, items)),
        desc=description,
        unit=f" {unit}",
        leave=False,
        delay=1 if watched else 5,
        mininterval=0.2 if watched else 15,
    ) as bar:
        for item in items:
            yield item
            bar.update(size(item))
