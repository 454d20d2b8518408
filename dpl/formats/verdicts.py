"""Gold verdicts: whether an answer, or each of its statements, is supported."""

from collections.abc import Mapping
from typing import Any

from dpl.errors import DplError
from dpl.formats.fields import as_list, as_string, as_text, is_blank, list_cell, need, normal, show

_FIELDS = ("gold_support", "gold_statements")
_IS_SUPPORTED = {
    **dict.fromkeys(("supported", "yes", "true", "1"), True),
    **dict.fromkeys(("partial", "unsupported", "contradicted", "no", "false", "0"), False),
}


def fields_in(record: Mapping[str, Any]) -> dict[str, Any]:
    """As they were given. Only scoring reads them, so only scoring can refuse them."""
    return {normal(n): value for n, value in record.items() if normal(n) in _FIELDS and not is_blank(value)}


def read(fields: Mapping[str, Any]) -> list[tuple[str | None, bool]]:
    """Each text that was judged, or None for the whole answer, and whether it is supported."""
    if "gold_statements" not in fields:
        return [(None, _is_supported(fields["gold_support"]))]
    return [
        (as_string(need(statement, "text"), "text"), _is_supported(need(statement, "support")))
        for statement in as_list(list_cell(fields["gold_statements"]), "gold_statements")
    ]


def _is_supported(value: Any) -> bool:
    if (name := as_text(value, "gold_support").strip().casefold()) not in _IS_SUPPORTED:
        raise DplError(f"a verdict is supported, partial, unsupported or contradicted, not {show(value)}.")
    return _IS_SUPPORTED[name]
