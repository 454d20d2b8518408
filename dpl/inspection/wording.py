"""How texts, counts and shares are written for people to read."""

import re
from collections.abc import Collection, Iterable

from dpl.data.documents import Key, Question

# Control characters, those that reverse the direction of what follows, and halves of characters.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """With whatever a terminal would obey spelt out."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: object, longest: int | None = None) -> str:
    line = printable(" ".join(str(text).split()))
    return line if longest is None or len(line) <= longest else line[: longest - 1] + "…"


def percent(share: float | None) -> str:
    if share is None or share != share:
        return "–"
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def has_unique_ids(keys: Collection[Key]) -> bool:
    """Whether a question's id alone names it. In MultiRC, every document has a question 0."""
    return len({key.question_id for key in keys}) == len(keys)


def indices(evidence: Iterable[int]) -> str:
    return ", ".join(map(str, evidence)) or "none"


def answer_of(question: Question) -> str:
    return "; ".join(question.answers or ()) or "(no answer)"
