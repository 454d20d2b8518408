"""The command that sets up ConceptNet."""

from pathlib import Path
from typing import Annotated

from typer import Option

from dpl.errors import DplError
from dpl.models import conceptnet
from dpl.plugins import say


def set_up(
    download: Annotated[bool, Option("--download", help="Fetch the database: several gigabytes.")] = False,
    source: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Make it from a dump, triples or a database.")
    ] = None,
) -> None:
    """Set up ConceptNet, for the preset paper. With no option, say where it is."""
    if download and source:
        raise DplError("give --download or --from FILE, not both.")
    say(f"ConceptNet is ready in {conceptnet.setup(source) if download or source else conceptnet.require()}.")
