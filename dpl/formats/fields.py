"""Check and convert the values that users put in fields."""

import ast
import json
import math
import re
import reprlib
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from dpl.data.saving import plain
from dpl.errors import DplError
from dpl.formats import limits

MISSING = ("", "nan", "n/a", "#n/a", "null")  # How a cell says that it has no number.
_INDICES = re.compile(r"\s*-?[0-9]+(\.0)?([,;\s]+-?[0-9]+)*\s*")
# With decimal commas, pandas writes 1 as 1,0 and a spreadsheet shortens the pair 1,10 to 1,1.
_DECIMAL = re.compile(r"\s*([0-9]+),(0+|\1)\s*")
_QUOTED = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(\s+(?=['"]))?|array(?=\()|,\s*dtype=\w+""")


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put the file and record in front of any error raised in the block."""
    try:
        yield
    except DplError as error:
        raise DplError(f"{place}: {error}") from None
    except RecursionError:
        raise DplError(f"{place}: {limits.too_deep()}") from None


@contextmanager
def broken(name: str, kind: str) -> Iterator[None]:
    """Around a library that reads a file. On a damaged one it may raise anything."""
    try:
        yield
    except (DplError, MemoryError):
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise DplError(f"{name}: broken {kind}: {cause}") from None


@lru_cache(maxsize=4096)
def normal(name: str) -> str:
    """`Question ID`, `questionId` and `question_id` are one name."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", name)).strip("_").casefold()


def show(value: Any) -> str:
    return repr(value[:60] + "…" * (len(value) > 60)) if isinstance(value, str) else reprlib.repr(value)


def squeezed(text: Any) -> str:
    """A text as it is compared: editors and spreadsheets change white space, and how accents are stored."""
    return " ".join(unicodedata.normalize("NFC", str(text)).split())


def is_blank(value: Any) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def need(record: Any, name: str) -> Any:
    if not isinstance(record, dict):
        raise DplError(f"expected an object with `{name}`, not {show(record)}.")
    if record.get(name) is None:
        raise DplError(f"`{name}` is missing.")
    return record[name]


def as_list(value: Any, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise DplError(f"`{name}` must be a list, not {show(value)}.")
    return value


def as_string(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise DplError(f"`{name}` must be text, not {show(value)}.")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise DplError(f"`{name}` holds half of a Unicode character: {show(value)}.") from None
    return value


def as_text(value: Any, name: str) -> str:
    """Text, or a number or boolean written as text."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        # pandas turns a column of integers into floats when one cell is empty.
        return str(value).removesuffix(".0") if math.isfinite(value) else ""
    return as_string(value, name)


def as_texts(value: Any, name: str) -> tuple[str, ...]:
    values = value if isinstance(value, list) else [value]
    return tuple(as_text(item, name) for item in values if item is not None)


def as_id(value: Any, name: str = "id") -> str | None:
    return None if value is None else as_text(value, name).strip() or None


def list_cell(value: Any) -> Any:
    """The list or object in a text cell, as JSON, pandas or NumPy write it. Other values pass through."""
    if not isinstance(value, str) or (cell := value.strip())[:1] + cell[-1:] not in ("[]", "{}"):
        return value
    try:
        limits.check_nesting(parsed := json.loads(cell))
        return parsed
    except ValueError:
        pass
    # NumPy writes array(…, dtype=…), and leaves out commas: Python would join ['a' 'b'] into one string.
    cell = _QUOTED.sub(lambda match: (match[1] or "") + "," * bool(match[2]), cell)
    if re.fullmatch(r"\[[-+.\de\s]+\]", cell):
        cell = "[" + ",".join(cell[1:-1].split()) + "]"
    try:
        with warnings.catch_warnings(action="ignore"):
            return plain(ast.literal_eval(cell))
    except (ValueError, SyntaxError, TypeError, MemoryError):
        return value


def index_cell(value: Any) -> Any:
    """Like `list_cell`, where indices may also be typed bare, as in `1, 2`. An empty cell is None."""
    if isinstance(value, str) and _DECIMAL.fullmatch(value):
        raise DplError(
            f"{show(value)} is ambiguous: it could be one number with a decimal comma, or two numbers. "
            "Write one number with no decimals, or a list such as [0, 1]."
        )
    if isinstance(value, str) and _INDICES.fullmatch(value):
        return [int(index) for index in re.findall(r"-?[0-9]+", value.strip().removesuffix(".0"))]
    return None if isinstance(value, str) and not value.strip() else list_cell(value)
