"""Cut text into sentences."""

import importlib.util
from pathlib import Path

from dpl.errors import DplError


def check_language(language: str) -> None:
    """Accept the languages that spaCy can tokenise, without the seconds that importing it takes."""
    spacy = importlib.util.find_spec("spacy")
    assert spacy and spacy.origin
    known = sorted(path.parent.name for path in Path(spacy.origin).parent.glob("lang/*/__init__.py"))
    if language not in known:
        raise DplError(
            f"Unknown language code {language!r}. Use xx for any language, or one of: {' '.join(known)}."
        )


def split(text: str, language: str = "en") -> list[tuple[int, int]]:
    """Each sentence's half-open span, without the white space around it."""
    from sentencex import segment

    spans, cursor = [], 0
    for sentence in map(str.strip, segment(language, text)):
        if sentence:
            start = text.index(sentence, cursor)
            spans.append((start, cursor := start + len(sentence)))
    return spans
