"""Questions that suppose a cause and ask about its effect, and the chains that they form."""

import re
from collections import defaultdict
from collections.abc import Iterator

import dpl

from .answers import words
from .links import TRANSITIVE, Link

_CAUSE, _EFFECT = r"(?P<cause>.+?)", r"(?P<effect>.+?)"
_IF = r"(?:if|when|suppose|supposing|assume|assuming|imagine)(?: that)?"
_WILL = r"(?:will|would|does|do)"
_HAPPENS = r"what (?:happens|(?:will|would) happen) to"
_WIQA = rf"suppose\s+{_CAUSE}\s+happens\s*,\s*how will it affect\s+{_EFFECT}"
_FORMS = [
    re.compile(rf"\s*{form}[\s.?]*", re.IGNORECASE | re.DOTALL)
    for form in (
        _WIQA,
        rf"{_IF} {_CAUSE}[,.] (?:then )?(?:how {_WILL} (?:it|this|that) affect|{_HAPPENS}) {_EFFECT}",
        rf"{_IF} {_CAUSE}[,.] (?:then )?how {_WILL} {_EFFECT} (?:change|be affected)",
        rf"{_HAPPENS} {_EFFECT},? {_IF} {_CAUSE}",
        rf"how {_WILL} {_EFFECT} (?:change|be affected),? {_IF} {_CAUSE}",
    )
]
# In this form the effect is an event, such as "more floods", and the answers are more, less and no effect.
WIQA = _FORMS[0]


def what_if(text: str) -> re.Match[str] | None:
    """With the groups `cause` and `effect`."""
    return next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)


def gist(text: str) -> tuple[str, ...]:
    """Equal for wordings that differ only in case, punctuation, articles, or less and fewer."""
    return tuple("less" if word == "fewer" else word for word in words(text))


def triples(document: dpl.Document) -> Iterator[Link]:
    """Each three questions on A and B, on B and C, and on A and C. No answer is looked at."""
    asked: dict[tuple[str, ...], dict[tuple[str, ...], list[str]]] = defaultdict(lambda: defaultdict(list))
    for question in document.questions:
        if match := what_if(question.text):
            asked[gist(match["cause"])][gist(match["effect"])].append(question.id)
    for a, effects in asked.items():
        for b in effects:
            for c in sorted(effects.keys() & asked.get(b, {}).keys()):
                if len({a, b, c}) == 3:
                    sources = (effects[b][0], asked[b][c][0])
                    yield from (Link(TRANSITIVE, document.id, sources, id, "chain") for id in effects[c])
