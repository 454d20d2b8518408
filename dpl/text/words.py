"""Words, stems and stop words, in any language that spaCy knows, with no download."""

import functools
import importlib.util
import runpy
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import regex
import Stemmer

from dpl.errors import DplError

# Scripts written without spaces are cut into characters; bigrams then recover most of their words.
# So is Korean, which joins particles and endings to the word before them.
_BY_CHARACTER = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Hangul}"
_WORD = regex.compile(rf"[{_BY_CHARACTER}]|[^\W_{_BY_CHARACTER}]+")
_CHARACTER_WORD = regex.compile(rf"[{_BY_CHARACTER}]")
# Soft hyphens, with the line end that they may stand at, and other marks that do not show.
_INVISIBLE = regex.compile(r"\xad\s*|[\u200b\u200e\u200f\u2060\ufeff\ufffe]")
# Some tools that take text from a PDF turn the line end into a space.
_BREAK = regex.compile(r"[-‐]\s+")
_BROKEN_WORD = regex.compile(rf"\b(\p{{LC}}{{2,}}+){_BREAK.pattern}(?=(\p{{LC}}{{2,}}))")

_SNOWBALL_CODES = {"nb": "no", "nn": "no"}
_MORE_STOP_WORDS = {"ko": "은 는 을 를 의 에 와 과 로 으"}  # The commonest particles.

# Answers that give a verdict on the question, and no words to look for.
VERDICTS = {
    "en": "yes no true false maybe",
    "de": "ja nein wahr falsch",
    "es": "sí no verdadero falso",
    "fr": "oui non vrai faux",
    "it": "sì no vero falso",
    "ko": "예 네 아니요 아니오",
    "nb": "ja nei",
    "nl": "ja nee",
    "pt": "sim não",
    "ru": "да нет",
    "zh": "是 否 不是",
}


def split(text: str) -> tuple[str, ...]:
    """A hyphen at a line end may or may not belong to the word, so the whole comes before its two parts.

    >>> split("Cast-\\niron pans")
    ('castiron', 'cast', 'iron', 'pans')
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
        text = text.replace("İ", "i")  # In lower case it would keep its dot, as a character of its own.
    if _BREAK.search(text):
        text = _BROKEN_WORD.sub(r"\1\2 \1 ", text)
    return tuple(_WORD.findall(text.lower()))


@functools.cache
def _languages() -> dict[str, Path]:
    """spaCy's folder for each language. Importing spaCy would import torch, which takes seconds."""
    spacy = importlib.util.find_spec("spacy")
    assert spacy and spacy.origin
    return {file.parent.name: file.parent for file in Path(spacy.origin).parent.glob("lang/*/__init__.py")}


def check_language(language: str) -> None:
    if language not in _languages():
        known = " ".join(sorted(_languages()))
        raise DplError(f"Unknown language code {language!r}. Use one of: {known} (xx is any language).")


class Vocabulary:
    def __init__(self, language: str) -> None:
        check_language(language)
        listing = _languages()[language] / "stop_words.py"
        listed = runpy.run_path(str(listing))["STOP_WORDS"] if listing.exists() else ()
        self.stop_words = frozenset([*listed, *_MORE_STOP_WORDS.get(language, "").split()])
        try:
            stem = Stemmer.Stemmer(_SNOWBALL_CODES.get(language, language), 0).stemWord
        except KeyError:
            stem = str
        self._stem = functools.lru_cache(2**16)(stem)
        self.is_content = functools.lru_cache(2**16)(self._is_content)
        self.verdicts = frozenset(map(split, f"{VERDICTS['en']} {VERDICTS.get(language, '')}".split()))

    def stem(self, words: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(self._stem, words))

    def _is_content(self, word: str) -> bool:
        if word in self.stop_words:
            return False
        return len(word) > 1 or word.isdigit() or bool(_CHARACTER_WORD.match(word))


vocabulary = functools.cache(Vocabulary)
