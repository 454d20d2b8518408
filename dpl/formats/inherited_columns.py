"""Read more data for a run with the columns that the run was read with."""

from collections.abc import Iterator
from typing import Any

from dpl.formats import files
from dpl.formats.columns import Columns
from dpl.formats.fields import normal


def columns_in(source: Any, columns: Columns) -> tuple[Any, dict[str, str]]:
    """The source, still unread, and those of the columns that it has."""
    if not columns:
        return source, {}
    source = list(source) if isinstance(source, Iterator) else source
    names = {""}  # The column of a field that was switched off.
    wanted = {normal(name) for name in columns.values()}
    for file in files.read(source, columns, reject=lambda error: None):
        for _, record in file.records:
            names.update(_names(record))
            if wanted <= names:
                return source, dict(columns)
    return source, {field: name for field, name in columns.items() if normal(name) in names}


def _names(record: Any) -> Iterator[str]:
    if isinstance(record, dict):
        yield from map(normal, record)
        for question in record["questions"] if isinstance(record.get("questions"), list) else ():
            yield from map(normal, question if isinstance(question, dict) else ())
