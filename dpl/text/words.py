"""Words, stems and stop words, in any language that spaCy knows, with no download."""

import functools
import unicodedata
from collections.abc import Sequence

import regex
import Stemmer

from dpl.errors import DplError

# Scripts written without spaces are cut into characters; bigrams then recover most of their words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_UNSPACED_CHARACTER = regex.compile(rf"[{_UNSPACED}]")

# Answers that give a verdict on the question, and no words to look for.
VERDICTS = {
    "en": "yes no true false maybe",
    "de": "ja nein wahr falsch",
    "es": "sí no verdadero falso",
    "fr": "oui non vrai faux",
    "it": "sì no vero falso",
    "nl": "ja nee",
    "pt": "sim não",
    "ru": "да нет",
    "zh": "是 否 不是",
}


def split(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", text).lower()))


class Vocabulary:
    def __init__(self, language: str) -> None:
        from spacy.util import get_lang_class

        try:
            self.stop_words = frozenset(get_lang_class(language).Defaults.stop_words)
        except ImportError:
            raise DplError(f"unknown language {language!r}. Give a code such as en, de or zh.") from None
        try:
            stem = Stemmer.Stemmer(language, 0).stemWord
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
        return len(word) > 1 or word.isdigit() or bool(_UNSPACED_CHARACTER.match(word))


vocabulary = functools.cache(Vocabulary)
