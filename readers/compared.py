"""The two things that a question such as "Who is older, A or B?" chooses between."""

import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

import dpl

Span = tuple[int, int]

_WORD = r"[\p{Lu}\d](?:\.(?=\s?\p{Lu})|[\w'’&-])*"
_NAME = regex.compile(rf"(?<!\w){_WORD}(?: ?(?:(?:of|the|de|van|von|da|del|la) )*{_WORD})*")
_OPENERS = re.compile(r"(Who|Which|What|Is|Are|Was|Were|Do|Does|Did|Has|Have|Between|Of|Out of|In)\b ?")
_OR = re.compile(r"[\"”']?(?: \([^()]*\)|, [^,?]*,)?,? +or +(?:[a-z]+ ){0,3}[\"“']?")
_AND = re.compile(r"[\"”']?,? +and +(?:the )?[\"“']?")
_AMONG = re.compile(r"\b(between|out of|among|which of)\b|^\s*of\b", re.IGNORECASE)
_WHICH_ONE = re.compile(r"([,.;] *|but )(which( one| of the two)?|who) (is|was|has|had)\b", re.IGNORECASE)
_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation + "“”‘’–—", " ") | {"'": None, "’": None})


def words(text: str) -> list[str]:
    """As answers are compared: without case, accents, punctuation or articles."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    found = bare.casefold().translate(_PUNCTUATION).split()
    return [word for word in found if word not in ("a", "an", "the")] or found


def titles(document: dpl.Document, text: str) -> list[Span]:
    """Where the text names a paragraph's title. "Paris Hilton" does not name "Paris"."""
    found = set()
    for paragraph in document.paragraphs:
        subject = re.sub(r"\s*\([^()]*\)$", "", paragraph.title.strip())
        for title in {paragraph.title.strip(), subject, subject.partition(", ")[0]} - {""}:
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
    joints = [_OR, _AND] if _AMONG.search(text) or _WHICH_ONE.search(text) else [_OR]
    for joint in joints:
        for spans in (named, sorted(named + capitalised)):
            pairs = [(a, b) for a, b in pairwise(spans) if joint.fullmatch(text, a[1], b[0])]
            if len(pairs) == 1:
                first, second = pairs[0]
                distinct = words(text[slice(*first)]) != words(text[slice(*second)])
                return pairs[0] if distinct and not _has_third(text, first, named, capitalised) else None
    return None


def compared(document: dpl.Document, question: dpl.Question) -> tuple[str, ...]:
    """The two names as the question spells them, or nothing."""
    return tuple(question.text[start:end] for start, end in compared_spans(document, question.text) or ())


def named_by(answer: str, names: Sequence[str]) -> int | None:
    """Which name the answer gives, if just one: 'Jacob "Jack" Kevorkian' gives "Jack Kevorkian"."""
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
    return hits[0] if (own <= heard or heard <= own or surname) and len(heard - own) <= 4 else None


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
