"""The command that shows and clears the cache."""

from typing import Annotated

from typer import Option

from dpl.plugins import say
from dpl.system import cache


def show_or_clear(
    clear: Annotated[
        bool, Option("--clear", help="Delete cached votes and model outputs. ConceptNet and models stay.")
    ] = False,
) -> None:
    """Show the size of the cache of votes and model outputs, or clear it."""
    size = f"{cache.size() / 2**20:,.1f} MiB"
    if clear:
        cache.clear()
        say(f"Cleared {size} of votes and model outputs from {cache.folder()}.")
    else:
        limit = f"{cache.SIZE_LIMIT / 2**30:g} GiB"
        say(
            f"{cache.folder()} holds {size} of votes and model outputs. Past {limit}, the oldest are dropped."
        )
