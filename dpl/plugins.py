"""What a package that adds commands or models to dpl may use of its plumbing. docs/plugins.md explains it."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dpl.errors import DplError
from dpl.formats import files
from dpl.functions.files import definitions
from dpl.inspection.wording import one_line, printable
from dpl.models.device import current as current_device
from dpl.models.device import mixed_precision
from dpl.models.device import using as using_device
from dpl.models.hub import fresh as load_model
from dpl.runs.storage import EXTRACTOR
from dpl.system.progress import counting as progress
from dpl.system.safe_writing import Output, check_file, check_folder, discard, new_file, new_folder, recover

__all__ = [
    "EXTRACTOR",
    "Columns",
    "Inputs",
    "Output",
    "assignments",
    "check_file",
    "check_folder",
    "current_device",
    "definitions",
    "discard",
    "load_model",
    "mixed_precision",
    "new_file",
    "new_folder",
    "note",
    "progress",
    "read_columns",
    "read_records",
    "recover",
    "say",
    "table",
    "using_device",
]

Inputs = Annotated[
    list[Path], Argument(metavar="INPUT", help="Files, folders or archives of questions and documents.")
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="FIELD=NAME", help="The column that holds a field. Repeatable."),
]


def read_columns(given: Iterable[str] | None) -> dict[str, str]:
    """The value of a `Columns` option, as `dpl.load` takes it."""
    return assignments(given, "--column takes FIELD=NAME, as in question=my_column")


def assignments(given: Iterable[str] | None, usage: str) -> dict[str, str]:
    """The values of a repeatable NAME=VALUE option. `usage` opens the message for one with no sign."""
    parts = [item.partition("=") for item in given or ()]
    if bare := [name for name, sign, _ in parts if not sign]:
        raise DplError(f"{usage}, not {bare[0]!r}.")
    return {name.strip(): value for name, _, value in parts}


def read_records(source: Any, expected: Iterable[str] = ()) -> Iterator[tuple[str, Any]]:
    """Each record of a file or of a table in memory, after its place, such as "a.csv, row 2".

    The `expected` column names help to find a header that has other lines above it.
    """
    for file in files.read(source, {f"expected {name}": name for name in expected}):
        yield from file.records


def say(*lines: str) -> None:
    """Results go to standard output. Text from the user's files never acts as an escape sequence."""
    print(printable("\n".join(lines)), flush=True)


def note(message: str) -> None:
    """News of work in progress goes to standard error, beside the progress bars."""
    print(one_line(message), file=sys.stderr, flush=True)


def table(rows: Sequence[Sequence[str]], alignment: str) -> list[str]:
    """Lines that never wrap or cut a cell. `alignment` has a < or a > for each column."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    specs = [f"{side}{width}" for side, width in zip(alignment, widths, strict=True)]
    return ["  ".join(map(format, row, specs)).rstrip() for row in cells]
