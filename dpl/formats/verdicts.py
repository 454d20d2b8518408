"""Gold verdicts: whether an answer, or each of its statements, is supported."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from dpl.data.labels import Flag, Label, Statement, Support
from dpl.errors import DplError
from dpl.formats.fields import as_list, as_string, as_text, at, is_blank, list_cell, need, normal, show

_FIELDS = ("gold_support", "gold_statements")
_NAMES: dict[Support, tuple[str, ...]] = {
    "supported": ("supported", "yes", "true", "1"),
    "unsupported": ("unsupported", "partial", "no", "false", "0"),
    "contradicted": ("contradicted",),
}


def fields_in(record: Mapping[str, Any]) -> dict[str, Any]:
    """As they were given. They are refused only where they are used as gold."""
    return {normal(n): value for n, value in record.items() if normal(n) in _FIELDS and not is_blank(value)}


def read(fields: Mapping[str, Any]) -> list[tuple[str | None, Support]]:
    """Each text that was judged, or None for the whole answer, and its verdict."""
    if "gold_statements" not in fields:
        return [(None, _support(fields["gold_support"]))]
    return [
        (as_string(need(statement, "text"), "text"), _support(need(statement, "support")))
        for statement in as_list(list_cell(fields["gold_statements"]), "gold_statements")
    ]


def covered(statements: Sequence[Statement], text: str | None) -> range:
    """The places of the statements that a judged text touches. Gold may cut the answer in other places."""
    if text is None:
        return range(len(statements))
    texts, wanted = ["".join(s.text.split()) for s in statements], "".join(text.split())
    if wanted in texts:
        return range(texts.index(wanted), texts.index(wanted) + 1)
    if not wanted or (start := "".join(texts).find(wanted)) < 0:
        raise DplError(f"the statement {show(text)} is not in the answer.")
    ends = list(accumulate(map(len, texts)))
    return range(bisect_right(ends, start), bisect_left(ends, start + len(wanted)) + 1)


def corrected(label: Label, fields: Mapping[str, Any] | None) -> Label:
    """The label with these verdicts. That several statements are not all supported says nothing of each."""
    if not fields or not label.statements:
        return label
    given: dict[int, Support] = {}
    with at(f"Gold for {label.question_id!r}"):
        for text, support in read(fields):
            places = covered(label.statements, text)
            if support == "supported" or len(places) == 1:
                given |= {place: support for place in places if given.get(place, "supported") == "supported"}
    statements = tuple(
        s._replace(support=given[place], probability=float(given[place] == "supported"))
        if place in given
        else s
        for place, s in enumerate(label.statements)
    )
    flag: Flag | None = (
        None if any(statement.support == "supported" for statement in statements) else "unsupported"
    )
    return replace(label, statements=statements, flag=flag, verdicts_given=bool(given))


def _support(value: Any) -> Support:
    name = as_text(value, "gold_support").strip().casefold()
    for support, names in _NAMES.items():
        if name in names:
            return support
    raise DplError(f"a verdict is supported, partial, unsupported or contradicted, not {show(value)}.")
