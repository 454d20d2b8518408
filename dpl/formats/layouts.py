"""Recognise a record's layout."""

from typing import Any

from dpl.errors import DplError
from dpl.formats import limits, native, table
from dpl.formats.columns import Columns
from dpl.formats.datasets import dream, hotpotqa, multirc, quarel, race, squad, superglue, wiqa
from dpl.formats.drafts import Draft
from dpl.formats.fields import show

# Tried in order: any object passes for a table's row.
_LAYOUTS = {
    "multirc": multirc,
    "superglue": superglue,
    "race": race,
    "native": native,
    "squad": squad,
    "hotpotqa": hotpotqa,
    "dream": dream,
    "wiqa": wiqa,
    "quarel": quarel,
    "table": table,
}


def read(record: Any, columns: Columns) -> tuple[str, list[Draft]]:
    """The layout's name, and the record's documents."""
    limits.check_nesting(record)
    for name, layout in _LAYOUTS.items():
        if layout.matches(record):
            return name, list(layout.read(record, columns))
    raise DplError(f"expected a document or a question, as an object, not {show(record)}.")
