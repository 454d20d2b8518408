"""Pairs of words, in every inflection, and where they stand in a text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import dpl

from .wording import Token, inflect, lemmas

Pairs = str | PathLike[str] | Mapping[str, str] | Iterable[Sequence[str]]
Entry = tuple[str, str, str]  # A word, its replacement, and their part of speech.

_TAGS = {
    "ADJ": ("JJ", "JJR", "JJS"),
    "ADV": ("RB",),
    "VERB": ("VB", "VBZ", "VBD", "VBN", "VBG"),
    "NOUN": ("NN", "NNS"),
}
_DEGREE = {"JJR": "more", "JJS": "most"}
_PHRASE = re.compile(r"[^\W\d_]+(?:[ '’-][^\W\d_]+){0,3}")
_HEADINGS = {"word", "antonym", "opposite"}


class Found(NamedTuple):
    """Tokens `first` to `last`, and what replaces them for each form that they may be."""

    first: int
    last: int
    replacements: Mapping[str, str]


class Lexicon:
    def __init__(self, entries: Iterable[Entry]) -> None:
        """Of two entries for one form of a word, the earlier holds."""
        self.forms: dict[tuple[str, ...], dict[str, str]] = {}
        for word, other, part in entries:
            for tag in _TAGS[part]:
                replacement = next(iter(inflect(other, tag)), f"{_DEGREE.get(tag)} {other}")
                for form in inflect(word, tag):
                    self.forms.setdefault(tuple(form.split()), {}).setdefault(tag, replacement)
        self._longest = max(map(len, self.forms), default=0)

    def find(self, tokens: Sequence[Token]) -> Iterator[Found]:
        """Whole words only, and the longest phrase where several begin together."""
        words, first = tuple(token.word for token in tokens), 0
        while first < len(words):
            ends = range(min(first + self._longest, len(words)), first, -1)
            if end := next((end for end in ends if words[first:end] in self.forms), None):
                yield Found(first, end - 1, self.forms[words[first:end]])
            first = end or first + 1


def listed(lists: Mapping[str, str]) -> Iterator[Entry]:
    """The entries of a list in `word_lists`."""
    for part, text in lists.items():
        for item in text.split(","):
            group = re.split("[/>]", item.strip())
            following = list(zip(group, group[1:] + group[:1], strict=True))
            yield from ((word, other, part) for word, other in following[: 1 if ">" in item else None])


def given(pairs: Pairs) -> Iterator[Entry]:
    """The entries for a user's pairs, under every part of speech that both words can be."""
    if isinstance(pairs, str | PathLike):
        rows = _file_rows(Path(pairs))
    else:
        items = pairs.items() if isinstance(pairs, Mapping) else pairs
        rows = [(f"pair {number}", item) for number, item in enumerate(items, 1)]
    for place, row in rows:
        cells = [row] if isinstance(row, str) else list(row)
        pair = [" ".join(normalize("NFC", str(cell)).lower().replace("’", "'").split()) for cell in cells]
        if len(pair) != 2 or pair[0] == pair[1] or not all(map(_PHRASE.fullmatch, pair)):
            raise dpl.DplError(
                f"{place}: expected a word and its antonym, as in hot,cold, not {cells!r:.80}."
            )
        first, second = (_dictionary_forms(phrase) for phrase in pair)
        shared = [(first[part], second[part], part) for part in _TAGS if part in first and part in second]
        for word, other, part in shared or [(pair[0], pair[1], "ADJ")]:
            yield from ((word, other, part), (other, word, part))


def _file_rows(path: Path) -> list[tuple[str, Sequence[str]]]:
    try:
        lines = path.expanduser().read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise dpl.DplError(f"{path}: this is not UTF-8 text. Save the file as UTF-8.") from None
    except OSError as error:
        raise dpl.DplError(f"{path}: cannot be read: {error.strerror}.") from None
    rows, columns = list[tuple[str, Sequence[str]]](), list[int]()
    for number, line in enumerate(lines, 1):
        # No word holds a separator, so quotation marks mean nothing.
        row = [cell.strip(' \t"') for cell in line.split(max(",;|\t", key=line.count))]
        if not any(row) or row[0].startswith("#"):
            continue
        headings = [index for index, cell in enumerate(row) if cell.lower() in _HEADINGS]
        if len(headings) == 2 and not columns:
            # What stands above a header is a title, and its other columns are remarks.
            rows, columns = [], headings
            continue
        cells = [cell for index, cell in enumerate(row) if cell and (not columns or index in columns)]
        spaced = not columns and len(row) == 1 and row[0].count(" ") == 1
        rows.append((f"{path}, line {number}", row[0].split() if spaced else cells))
    if not rows:
        raise dpl.DplError(f"{path}: holds no pairs. Write one on each line, as in hot,cold.")
    return rows


def _dictionary_forms(phrase: str) -> dict[str, str]:
    head, space, rest = phrase.partition(" ")
    return {part: forms[0] + space + rest for part, forms in lemmas(head).items()}
