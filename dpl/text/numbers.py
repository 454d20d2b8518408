"""The numbers in a text, in one spelling."""

import re
import unicodedata
from collections.abc import Sequence

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_THOUSANDS = re.compile(r"[.,](?=\d{3}(?:[.,]|$))")
# The number of a step, as in "2. Press OK" or "Step 2:", and a citation mark such as [3] or [1, 4].
_MARK = re.compile(r"^[\W_]*(?:(?i:step) )?\d{1,2}[.):](?!\d)(?=\W*\w)|\[\^?\d{1,3}(?:[,–-] ?\d{1,3})*\]")
# "One" is more often a pronoun than a number.
_SMALL = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
)
_TENS = "thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {word: str(value) for value, word in enumerate(_SMALL.split(), 2)}
_ENGLISH |= {word: str(10 * value) for value, word in enumerate(_TENS.split(), 3)}


def found_in(text: str, words: Sequence[str], language: str) -> frozenset[str]:
    written = map(_plain, _NUMBER.findall(unicodedata.normalize("NFKC", text)))
    spelt = filter(None, map(_ENGLISH.get, words)) if language == "en" else ()
    return frozenset([*written, *spelt])


def marks(text: str) -> frozenset[str]:
    """The numbers that only count a step or point to a source, and so state nothing."""
    return frozenset(re.findall(r"\d+", " ".join(_MARK.findall(text)))).difference(
        _NUMBER.findall(_MARK.sub(" ", text))
    )


def _plain(number: str) -> str:
    whole, _, fraction = _THOUSANDS.sub("", number).replace(",", ".").partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction.rstrip('0')}".rstrip(".")
