"""CSV and TSV as spreadsheets save them: any separator, titles above the header, empty rows."""

import csv
import io
from collections import Counter
from itertools import islice
from typing import Any

from dpl.errors import DplError
from dpl.formats.columns import Columns, find

_SEPARATORS = ",\t;|"
_LINES_ABOVE_HEADER = 50


class Row(dict[str, Any]):
    """A row whose cells are all text, whatever they stand for."""

    separator = ","


def parse(name: str, text: str, columns: Columns) -> tuple[str, list[tuple[str, Any]]]:
    """The separator, and each row with its place. Rows are numbered as a spreadsheet shows them."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # A cell may hold a whole book.
    lines = list(io.StringIO(text, newline=""))
    skipped, separator = _find_header(lines, columns)
    header, *body = _cells(name, lines, skipped, separator)
    header = [cell.strip() for cell in header]
    if repeated := [cell for cell, count in Counter(header).items() if cell and count > 1]:
        raise DplError(f"{name}, row {skipped + 1}: two columns are named {repeated[0]!r}. Rename one.")
    rows: list[tuple[str, Any]] = []
    for number, cells in enumerate(body, skipped + 2):
        if not "".join(cells).strip() or [cell.strip() for cell in cells] == header:
            continue
        width = max(i for i, cell in enumerate(cells, 1) if cell.strip())
        if not any(header[width - 1 :]):
            raise DplError(
                f"{name}, row {number}: the row has more cells than the header has names. "
                f"Put quotes around cells that hold {separator!r}."
            )
        cells += [""] * (len(header) - len(cells))
        row = Row((column, cell) for column, cell in zip(header, cells, strict=False) if column)
        row.separator = separator
        rows.append((f"{name}, row {number}", row))
    return separator, rows


def _find_header(lines: list[str], columns: Columns) -> tuple[int, str]:
    """The line and separator that give the most known column names, or failing that the most columns."""

    def merit(candidate: tuple[int, str]) -> tuple[int, bool, int, int]:
        number, separator = candidate
        cells = next(csv.reader([lines[number]], delimiter=separator, skipinitialspace=True), [])
        names = [cell.strip() for cell in cells if cell.strip()]
        known = len(find(names, columns))
        return known if known > 1 else 0, len(names) > 1, -number, len(names)

    numbers = islice(range(len(lines)), _LINES_ABOVE_HEADER)
    return max(
        ((n, s) for n in numbers if lines[n].strip() for s in _SEPARATORS), key=merit, default=(0, ",")
    )


def _cells(name: str, lines: list[str], skipped: int, separator: str) -> list[list[str]]:
    padded = f"{separator} " in lines[skipped]
    rows: list[list[str]] = []
    try:
        rows.extend(csv.reader(lines[skipped:], delimiter=separator, skipinitialspace=padded, strict=True))
    except csv.Error as error:
        if separator == "\t":  # Plain TSV has no quoting, so a cell may begin with a quotation mark.
            unquoted = [line.rstrip("\r\n").split("\t") for line in lines[skipped:]]
            if len({len(cells) for cells in unquoted if any(cells)}) == 1:
                return unquoted
        place = f"{name}, row {skipped + len(rows) + 1}"
        raise DplError(f"{place}: a quotation mark is unclosed or not doubled ({error}).") from None
    return rows
