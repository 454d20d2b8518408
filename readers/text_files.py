"""Read the small files that users write: pairs of words, and predictions."""

import csv
import io
from pathlib import Path

import dpl


def read_text(path: Path) -> str:
    try:
        text = path.expanduser().read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise dpl.DplError(f"{path}: cannot be read: {error.strerror}.") from None
    if "\0" in text:
        raise dpl.DplError(f"{path}: this is not UTF-8 text. Save the file as UTF-8.")
    return text


def read_rows(path: Path, comment: str | None = None) -> list[tuple[str, list[str]]]:
    """Each row that is not empty, with its place. The first row shows what separates the cells."""
    lines = io.StringIO(read_text(path)).readlines()
    if comment:
        lines = ["\n" if line.lstrip('" \t').startswith(comment) else line for line in lines]
    separator = max(",\t;|", key=next((line for line in lines if line.strip()), "").count)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = [(f"{path}, line {reader.line_num}", [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise dpl.DplError(f"{path}, line {reader.line_num}: {error}. Check its quotation marks.") from None
    return [(place, row) for place, row in rows if any(row)]
