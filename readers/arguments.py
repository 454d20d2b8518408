"""The arguments that several of the readers' commands take, and their checks."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dpl

Inputs = Annotated[
    list[Path], Argument(metavar="INPUT", help="Files, folders or archives of questions and documents.")
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="FIELD=NAME", help="The column that holds a field. Repeatable."),
]


def read_columns(given: Iterable[str] | None) -> dict[str, str]:
    return assignments(given, "--column takes FIELD=NAME, as in question=my_column")


def assignments(given: Iterable[str] | None, usage: str) -> dict[str, str]:
    parts = [item.partition("=") for item in given or ()]
    if bare := [name for name, sign, _ in parts if not sign]:
        raise dpl.DplError(f"{usage}, not {bare[0]!r}.")
    return {name.strip(): value for name, _, value in parts}


def check_output(out: Path, inputs: Iterable[Path | None]) -> Path:
    """The file to write, which must be no part of what the command reads."""
    target = out.expanduser().resolve()
    if target.exists() and not target.is_file():
        raise dpl.DplError(f"{out} is not a regular file. Name a file to write.")
    for path in filter(None, inputs):
        if target.is_relative_to(path.expanduser().resolve()):
            raise dpl.DplError(f"writing {out} would change the input {path}. Choose another name.")
    return target
