"""What dpl chose while reading, where the input left it open. Each choice is one sentence for the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_MOST = 20
_made: ContextVar[list[str] | None] = ContextVar("choices", default=None)


@contextmanager
def recording() -> Iterator[list[str]]:
    made: list[str] = []
    token = _made.set(made)
    try:
        yield made
    finally:
        _made.reset(token)


def say(choice: str) -> None:
    if (made := _made.get()) is not None and choice not in made and len(made) < _MOST:
        made.append(choice)
