"""Write JSON, JSON Lines and CSV."""

import csv
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

# A spreadsheet runs a cell that begins with one of these, unless it is a plain number.
_FORMULA = re.compile(r"(?!-?[0-9.]+$)(\s*[-=+@＝＋－＠]|[\t\r])")


def write_jsonl(records: Iterable[Any], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(_dumps(record) + "\n" for record in records)


def write_json(value: Any, path: Path) -> None:
    write_jsonl([value], path)


def _dumps(value: Any) -> str:
    """Readable JSON, escaping only what some readers take for a line end, or cannot decode."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def write_spreadsheet(rows: Iterable[dict[str, Any]], path: Path) -> None:
    """CSV in which no cell is a formula, with the byte-order mark that makes Excel read UTF-8."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # Quoting every text keeps a cell whole in a spreadsheet that also splits at semicolons.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        for number, row in enumerate(rows):
            if not number:
                csv.writer(file).writerow(row)
            cells = map(as_cell, row.values())
            writer.writerow("'" + c if isinstance(c, str) and _FORMULA.match(c) else c for c in cells)


def as_cell(value: Any) -> Any:
    return _dumps(value) if isinstance(value, list | dict) else value
