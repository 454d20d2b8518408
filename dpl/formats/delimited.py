"""CSV and TSV as spreadsheets save them: any separator, titles above the header, empty rows."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO, Any

from dpl.errors import DplError
from dpl.formats import limits
from dpl.formats.columns import Columns, find

_SEPARATORS = ",\t;|"
LINES_ABOVE_HEADER = 50
_HEADER_CHARACTERS = 100_000


class Row(dict[str, Any]):
    """A row whose cells of text may stand for anything."""

    separator = ","


class FrameRow(Row):
    """A DataFrame that was read from CSV has its numbers back, but its lists are still text."""


def parse(
    name: str, text: IO[str], columns: Columns, reject: Callable[[DplError], None]
) -> tuple[str, Iterator[tuple[str, Row]]]:
    """The separator, and each row with its place. Rows are numbered as a spreadsheet shows them."""
    # A cell may hold a whole document, or a list of passages.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.DOCUMENT_CHARACTERS))
    top = [line[:_HEADER_CHARACTERS] for line in islice(_lines(name, text, 0), LINES_ABOVE_HEADER)]
    skipped, separator = _find_header(top, columns)
    padded = f"{separator} " in top[skipped]

    def quoted() -> Iterator[list[str]]:
        lines = _lines(name, text, skipped)
        return csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)

    def unquoted() -> Iterator[list[str]]:
        return (line.rstrip("\r\n").split("\t") for line in _lines(name, text, skipped))

    # Plain TSV has no quoting, so a cell may begin with a quotation mark.
    is_plain = (
        separator == "\t" and not _parses(quoted()) and len({len(c) for c in unquoted() if any(c)}) == 1
    )
    numbered = _numbered(name, unquoted() if is_plain else quoted(), skipped + 1)
    return separator, rows(numbered, separator, reject)


def _lines(name: str, text: IO[str], skipped: int) -> Iterator[str]:
    text.seek(0)
    for number, line in enumerate(iter(lambda: text.readline(limits.RECORD_CHARACTERS + 1), ""), 1):
        if len(line) > limits.RECORD_CHARACTERS:
            raise DplError(f"{name}, line {number}: {limits.too_long()}")
        if number > skipped:
            yield line


def _parses(lines: Iterator[list[str]]) -> bool:
    try:
        return sum(1 for _ in lines) > 0
    except csv.Error:
        return False


def _numbered(name: str, lines: Iterator[list[str]], number: int) -> Iterator[tuple[str, list[str]]]:
    """After a stray quotation mark there is no telling where rows begin, so it cannot be skipped."""
    try:
        for cells in lines:
            yield f"{name}, row {number}", cells
            number += 1
    except csv.Error as error:
        cause = "a cell is too long, or a" if "limit" in str(error) else "a"
        raise DplError(
            f"{name}, row {number}: {cause} quotation mark is unclosed or not doubled ({error})."
        ) from None


def rows(
    numbered: Iterator[tuple[str, list[str]]], separator: str, reject: Callable[[DplError], None]
) -> Iterator[tuple[str, Row]]:
    place, header = next(numbered)
    header = [cell.strip() for cell in header]
    if repeated := [cell for cell, count in Counter(header).items() if cell and count > 1]:
        raise DplError(f"{place}: two columns are named {repeated[0]!r}. Rename one.")
    for place, cells in numbered:
        stripped = [cell.strip() for cell in cells]
        if not any(stripped) or stripped == header:
            continue
        width = max(i for i, cell in enumerate(stripped, 1) if cell)
        if not any(header[width - 1 :]):
            cause = "the row has more cells than the header has names"
            reject(DplError(f"{place}: {cause}. Put quotes around cells that hold {separator!r}."))
            continue
        cells += [""] * (len(header) - len(cells))
        row = Row((column, cell) for column, cell in zip(header, cells, strict=False) if column)
        row.separator = separator
        yield place, row


def header_merit(cells: list[str], columns: Columns) -> tuple[int, bool]:
    """How many known names the cells hold, if several; and whether several are filled at all."""
    names = [cell.strip() for cell in cells if cell.strip()]
    known = len(find(names, columns))
    return known if known > 1 else 0, len(names) > 1


def _find_header(lines: list[str], columns: Columns) -> tuple[int, str]:
    """The line and separator that give the most known column names, or failing that the most columns."""

    def merit(candidate: tuple[int, str]) -> tuple[tuple[int, bool], int, int]:
        number, separator = candidate
        cells = next(csv.reader([lines[number]], delimiter=separator, skipinitialspace=True), [])
        return header_merit(cells, columns), -number, sum(bool(cell.strip()) for cell in cells)

    candidates = ((n, s) for n, line in enumerate(lines) if line.strip() for s in _SEPARATORS)
    return max(candidates, key=merit, default=(0, ","))
