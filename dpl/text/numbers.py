"""The numbers in a text, in one spelling."""

import re
import unicodedata
from collections.abc import Sequence

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_THOUSANDS = re.compile(r"[.,](?=\d{3}(?:[.,]|$))")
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


def _plain(number: str) -> str:
    whole, _, fraction = _THOUSANDS.sub("", number).replace(",", ".").partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction.rstrip('0')}".rstrip(".")
