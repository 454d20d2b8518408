"""Results that are described once, and read well both in a terminal and in a notebook."""

import functools
import io
import shutil
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import jinja2
import rich.console
import rich.table
import rich.text

from dpl.inspection.wording import one_line


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    numeric: Collection[int] = ()  # Columns, aligned to the right.
    marked: Collection[int] = ()  # Rows, highlighted where there is colour.


Block = str | Heading | Table


class Result(ABC):
    @abstractmethod
    def blocks(self) -> Iterable[Block]:
        """Plain text throughout: escaping is left to each way of showing it."""

    def __str__(self) -> str:
        text, width = io.StringIO(), max(shutil.get_terminal_size((110, 24)).columns, 70)
        console = rich.console.Console(file=text, width=width, color_system=None, force_jupyter=False)
        previous: Block | None = None
        for block in self.blocks():
            if previous is not None and (isinstance(block, Heading) or isinstance(previous, Table)):
                console.print()
            if isinstance(block, Table):
                console.print(_terminal_table(block))
            else:
                console.print(_literal(block.text if isinstance(block, Heading) else block))
            previous = block
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return templates().get_template("notebook.html").render(blocks=self.blocks())


@functools.cache
def templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("dpl.inspection", ".")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def _literal(value: Any) -> rich.text.Text:
    return rich.text.Text(one_line(value))


def _terminal_table(table: Table) -> rich.table.Table:
    shown = rich.table.Table(box=None, show_header=any(table.header))
    for column, name in enumerate(table.header):
        numeric = column in table.numeric
        shown.add_column(_literal(name), justify="right" if numeric else "left", overflow="fold")
    for row in table.rows:
        shown.add_row(*map(_literal, row))
    return shown
