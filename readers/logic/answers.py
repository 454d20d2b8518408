"""How two wordings of an answer are compared."""

import re
import string
import unicodedata

_SIGNS = [
    (re.compile(pattern), stand_in)
    for pattern, stand_in in (
        (r"(?<=\d),(?=\d{3}(?!\d))", ""),  # Between thousands.
        (r"(?<![\w)])[-–](?=[$€£]?\.?\d)|(?<=\b[A-Z])-(?!\S)", "−"),
        (r"(?<![\w.])(−?)\.(?=\d)", r"\g<1>0."),
        (r"(?<=\d)[.,](?=\d)", "·"),
        (r"(?<=\d)[-–](?=\d)", " "),
        (r"(?<=\d)/(?=\d)", "∕"),
        (r"(?<=\d):(?=\d)", "∶"),
        (r"(?<=[\w+])\+", "₊"),
        (r"(?<=\w)#", "♯"),
        (r"<(?==? ?\d)", "‹"),
        (r">(?==? ?\d)", "›"),
    )
]
_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation + "“”‘’–—", " ") | {"'": None, "’": None})


def keeping_signs(text: str) -> str:
    """With stand-ins for the punctuation that changes a meaning, so that -5 is not 5, nor 3.5 35."""
    for pattern, stand_in in _SIGNS:
        text = pattern.sub(stand_in, text)
    return text


def words(text: str) -> list[str]:
    """As answers are compared: without case, accents, punctuation or articles."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    found = keeping_signs(bare).casefold().translate(_PUNCTUATION).split()
    return [word for word in found if word not in ("a", "an", "the")] or found
