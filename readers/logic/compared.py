"""The two things that a question such as "Who is older, A or B?" chooses between."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

import dpl

from .answers import words

Span = tuple[int, int]

_WORD = r"[\p{Lu}\d](?:\.(?=\s?\p{Lu})|[\w'’&-])*"
_PARTICLES = ("of", "the", "de", "van", "von", "da", "del", "la")
_NAME = regex.compile(rf"(?<!\w){_WORD}(?: ?(?:(?:{'|'.join(_PARTICLES)}) )*{_WORD})*")
_OPENERS = re.compile(r"(Who|Which|What|Is|Are|Was|Were|Do|Does|Did|Has|Have|Between|Of|Out of|In)\b ?")
_OR = re.compile(r"[\"”']?(?: \([^()]*\)|, [^,?]*,)?,? +or +(?:[a-z]+ ){0,3}[\"“']?")
_AND = re.compile(r"[\"”']?,? +and +(?:the )?[\"“']?")
_COMPARES = r"\b(\w{2,}(er|est)|more|most|less|least|first|last)\b"
_WHICH = r"\b(which|who|whose)\b"
# Two names are a choice only in these frames: what joins them, what stands before, and what after.
_FRAMES = [
    (joint, re.compile(before, re.IGNORECASE | re.DOTALL), re.compile(after, re.IGNORECASE | re.DOTALL))
    for joint, before, after in (
        (_OR, r"(?!\s*(how|why|when)\b).*\b(which|who|whose|what|where)\b.*[,:?–—-] *(\w+ ){0,3}\W?", ".*"),
        (_OR, rf"\s*({_WHICH}|what\b)(?!.* (of|to|in|by|at|on|as|for|with|from) (the )?\W?$).*", r"\W*"),
        (_OR, r"\s*(is|are|was|were|do|does|did|has|have)\b.*", ".*"),
        (_OR, r"\s*((in )?between|out of|of)?( ?\w+){0,3} ?\W?", rf"\W*{_WHICH}.*"),
        (_AND, r"\s*((in )?between|out of|among|of) (\w+ ){0,3}\W?", rf"\W*{_WHICH}.*"),
        (_AND, rf"\s*{_WHICH}.*{_COMPARES}.* (between|out of|among) (\w+ ){{0,3}}\W?", r"\W*"),
        (_AND, r"\s*which of (\w+,? ){0,4}\W?", ".*"),
        (
            _AND,
            ".*",
            rf".*(\bwhich (one|of the two|of them)\b|([,.;] *|but ){_WHICH}( \w+){{1,3}} {_COMPARES}).*",
        ),
    )
]
_DENIALS = {"not", "no", "neither", "nor", "never", "both", "than", "except", "unlike"}


def titles(document: dpl.Document, text: str) -> list[Span]:
    """Where the text names a paragraph's title. "Paris Hilton" does not name "Paris"."""
    found = set()
    for paragraph in document.paragraphs:
        for title in _names(paragraph.title):
            for match in re.finditer(rf"(?<!\w){re.escape(title)}(?!\w)", text, re.IGNORECASE):
                if " " in title or not match[0].islower() or title.islower():
                    found.add(match.span())
    spans: list[Span] = []
    for start, end in sorted(found, key=lambda span: (span[0] - span[1], span)):
        if all(end <= taken[0] or taken[1] <= start for taken in spans):
            spans.append((start, end))
    return sorted(spans)


def compared_spans(document: dpl.Document, text: str) -> tuple[Span, Span] | None:
    """Found by the paragraphs' titles or, failing that, by capitals. None unless there are just two."""
    named = titles(document, text)
    capitalised = [
        (start, end)
        for start, end in _capitalised(text)
        if all(end <= taken[0] or taken[1] <= start for taken in named) and text[start:end] in document.text
    ]
    for joint in (_OR, _AND):
        for spans in (named, sorted(named + capitalised)):
            pairs = [(a, b) for a, b in pairwise(spans) if joint.fullmatch(text, a[1], b[0])]
            if len(pairs) == 1:
                first, second = pairs[0]
                distinct = words(text[slice(*first)]) != words(text[slice(*second)])
                framed = any(
                    own is joint and before.fullmatch(text[: first[0]]) and after.fullmatch(text[second[1] :])
                    for own, before, after in _FRAMES
                )
                alone = not _has_third(text, first, named, capitalised)
                return pairs[0] if distinct and framed and alone else None
    return None


def compared(document: dpl.Document, question: dpl.Question) -> tuple[str, ...]:
    """The two names as the question spells them, or nothing."""
    return tuple(question.text[start:end] for start, end in compared_spans(document, question.text) or ())


def named_paragraphs(document: dpl.Document, names: Sequence[str]) -> list[int]:
    """The sentences of the paragraphs with these titles, if each name has one."""
    found = [[p for p in document.paragraphs if words(name) in map(words, _names(p.title))] for name in names]
    return sorted({index for own in found for p in own for index in p.sentences}) if all(found) else []


def named_by(answer: str, names: Sequence[str], question: str = "") -> int | None:
    """Which name the answer gives, if just one: 'Jacob "Jack" Kevorkian' gives "Jack Kevorkian".

    Its other words must be parts of a name, or the question's own: "Ada is lighter" is not "Ada".
    """
    said, known = words(answer), [words(name) for name in names]
    if said in known:
        return known.index(said)
    stems = [{word.removesuffix("s") for word in name} for name in known]
    heard = {word.removesuffix("s") for word in said}
    hits = [i for i, own in enumerate(stems) if heard & own.difference(*stems[:i], *stems[i + 1 :])]
    if len(hits) != 1:
        return None
    own = stems[hits[0]]
    surname = known[hits[0]][-1] == said[-1] and len(said) > 1
    small = {word for part in answer.split() if part.islower() for word in words(part)}
    foreign = small.difference(known[hits[0]], words(question), _PARTICLES, ["a", "an"])
    if (foreign and not (surname and answer.islower())) or _DENIALS & set(said) - set(known[hits[0]]):
        return None
    return hits[0] if (own <= heard or heard <= own or surname) and len(heard - own) <= 4 else None


def _names(title: str) -> set[str]:
    """ "Ayr, Ontario (town)" is also called "Ayr, Ontario" and "Ayr"."""
    subject = re.sub(r"\s*\([^()]*\)$", "", title.strip())
    return {title.strip(), subject, subject.partition(", ")[0]} - {""}


def _capitalised(text: str) -> Iterator[Span]:
    for match in _NAME.finditer(text):
        opener = _OPENERS.match(match[0])
        if (start := match.start() + (opener.end() if opener else 0)) < match.end():
            yield start, match.end()


def _has_third(text: str, first: Span, named: list[Span], capitalised: list[Span]) -> bool:
    """In "A, B or C", the other one is not known. In "born in Ohio, B or C", Ohio is no third."""
    for start, end in named + capitalised:
        if text[end : first[0]].strip() == "," and re.search(r"([,:]|^\w+|between) *$", text[:start]):
            return True
    return False
