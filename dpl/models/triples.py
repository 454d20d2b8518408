"""Read ConceptNet's dump, or a table of triples, whichever the file holds."""

import csv
import gzip
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from dpl.errors import DplError

# Those that conceptnet-lite does not list. Files spell relations as IsA, isa, is_a or /r/IsA.
_OTHER_RELATIONS = "instance_of entails not_desires not_has_property not_capable_of not_used_for not_is_a"
_HEADINGS = {"relation", "rel", "predicate"}
_TAIL_HEADINGS = {"tail", "object", "end", "target"}
_SAMPLE_LINES = 200


class Triple(NamedTuple):
    """As the dump writes them: /r/is_a, /c/en/dog/n, /c/en/pet, and the edge's notes in JSON."""

    relation: str
    head: str
    tail: str
    notes: str


def read(path: Path) -> Iterator[Triple]:
    """The triples between English concepts. Plain words are taken to be English."""
    try:
        with path.open("rb") as file:
            opener = gzip.open if file.read(2) == b"\x1f\x8b" else open
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            yield from _parse(path, lines)
    except UnicodeDecodeError:
        raise DplError(f"{path}: this is not UTF-8 text. Save the file as UTF-8.") from None
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        raise DplError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def _parse(path: Path, lines: Iterable[str]) -> Iterator[Triple]:
    names, sample = relations(), list(islice(lines, _SAMPLE_LINES))

    def known(layout: tuple[str, int]) -> int:
        rows = (_cells(line, layout[0]) for line in sample)
        return sum(len(row) >= 3 and letters(row[layout[1]]) in names for row in rows)

    separator, column = max(((separator, c) for separator in "\t,;|" for c in (1, 0, 2)), key=known)
    if not known((separator, column)):
        raise DplError(
            f"{path}: no column holds ConceptNet relations such as IsA. Give the assertions dump, or rows "
            "of head, relation and tail separated by tabs."
        )
    rows = [row for line in sample if len(row := _cells(line, separator)) > 3]
    # A DataFrame is saved with its row numbers first.
    skipped = int(column > 0 and bool(rows) and all(row[0].isdigit() for row in rows[1:] or rows))
    started, tail_first, column = False, False, column - skipped
    for number, line in enumerate(chain(sample, lines), 1):
        cells = _cells(line, separator)[skipped:]
        if line.startswith("#") and sum(map(bool, cells)) < 3:
            continue
        notes = "{}"
        if cells and cells[0].startswith("/a/") and len(cells) >= 4:
            (relation, head, tail), notes = cells[1:4], "".join(cells[4:5]) or notes
        elif len(cells) >= 3 and all(cells[:3]):
            relation, (head, tail) = cells.pop(column), cells[:2]
        elif started and any(cells):
            raise DplError(
                f"{path}, line {number}: expected a head, a relation and a tail. Mend or remove it."
            )
        else:
            continue  # An empty row, or a title above the table.
        started = True
        if letters(relation) in _HEADINGS:
            tail_first = letters(head) in _TAIL_HEADINGS
        else:
            head, tail = (tail, head) if tail_first else (head, tail)
            name = names.get(letters(relation)) or relation.removeprefix("/r/")
            triple = Triple(f"/r/{name}", _concept(head), _concept(tail), notes)
            if triple.head.startswith("/c/en/") and triple.tail.startswith("/c/en/"):
                yield triple


def _cells(line: str, separator: str) -> list[str]:
    # A line at a time, so that a stray quotation mark cannot swallow the rows after it.
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def relations() -> dict[str, str]:
    from conceptnet_lite import RelationName

    names = [name for constant, name in vars(RelationName).items() if constant.isupper()]
    return {letters(name): name for name in names + _OTHER_RELATIONS.split()}


def letters(relation: str) -> str:
    return re.sub(r"^/r/|[\W_]", "", relation.lower())


def _concept(cell: str) -> str:
    if cell.startswith(("/c/", "http:", "https:")):
        return cell
    return "/c/en/" + "_".join(unicodedata.normalize("NFC", cell).lower().replace("/", " ").split())
