"""Excel workbooks, whose cells are read as the text that a CSV file would hold."""

import datetime
import warnings
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import IO, Any

from dpl.errors import DplError
from dpl.formats import choices, delimited
from dpl.formats.columns import Columns
from dpl.formats.fields import broken


def parse(
    name: str, stream: IO[bytes], columns: Columns, reject: Callable[[DplError], None]
) -> Iterator[tuple[str, delimited.Row]]:
    """The rows of every visible sheet that has a known header, or failing that of the first."""
    import openpyxl

    with broken(name, "workbook"), warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    sheets = {}
    for sheet in book.worksheets:
        rows = _numbered(f"{name}, sheet {sheet.title!r}", sheet)
        if sheet.sheet_state == "visible" and (top := list(islice(rows, delimited.LINES_ABOVE_HEADER))):
            merits = [delimited.header_merit(cells, columns) for _, cells in top]
            sheets[sheet.title] = max(merits)[0], chain(top[merits.index(max(merits)) :], rows)
    tables = [title for title, (known, _) in sheets.items() if known] or list(sheets)[:1]
    if len(sheets) > 1:
        choices.say(f"Of the {len(sheets)} sheets in {name}, dpl read {', '.join(map(repr, tables))}.")
    for title in tables:
        yield from delimited.rows(sheets[title][1], ",", reject)


def _numbered(name: str, sheet: Any) -> Iterator[tuple[str, list[str]]]:
    sheet.reset_dimensions()  # Some programs state a size that is too small.
    with broken(name, "workbook"):
        for number, row in enumerate(sheet.iter_rows(), 1):
            if any(cells := list(map(_text, row))):
                yield f"{name}, row {number}", cells


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    match cell.value:
        case None:
            return ""
        case bool(value):
            return "yes" if value else "no"
        case int(value) | float(value):
            return f"{100 * value:.15g}%" if "%" in cell.number_format else f"{value:.15g}"
        case datetime.datetime() as value:
            return value.isoformat(" ").removesuffix(" 00:00:00")
    return unescape(str(cell.value))
