"""What every kind of file is parsed into, and how that is cut into passages."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from dpl.data.collection import Passage
from dpl.formats import limits
from dpl.text.sentences import split

PASSAGE_CHARACTERS = 1500  # About what a small encoder reads.
# Longer code, or a longer table, is cited by the line. It is still one passage, up to the second length.
WHOLE_CHARACTERS, _LONGEST_PASSAGE = 2000, 20_000
PAGE_NUMBER = re.compile(
    r"(?i)[-–—\s]*(?:(?:page|seite|p\.)\s*)?\d{1,4}(?:\s*(?:/|of|von)\s*\d{1,4})?[-–—\s]*"
)
CONTENTS_LINE = re.compile(r"\.(?: ?\.){3} *[\divxlc]+\s*$")  # Dots that lead to a page's number.
_WORD = re.compile(r"[^\W_]")


class Part(NamedTuple):
    """A heading, if it has a level; or a paragraph; or, if it is whole, code or a table."""

    start: int
    end: int
    is_whole: bool = False
    level: int = 0
    title: str = ""


@dataclass
class Outline:
    """Text that is in no part, such as a menu, is never evidence."""

    text: str = ""
    parts: list[Part] = field(default_factory=list)
    page_starts: list[int] = field(default_factory=list)
    gaps: str = ""  # What could not be read, if some of it could.

    @classmethod
    def joining(cls, pieces: list[tuple[str, bool, int]]) -> "Outline":
        """From each part's text, whether it is whole, and its level."""
        parts, start = [], 0
        for text, is_whole, level in pieces:
            parts.append(
                Part(start, start + len(text), is_whole, level, " ".join(text.split()) if level else "")
            )
            start += len(text) + len("\n\n")
        return cls("\n\n".join(text for text, _, _ in pieces), parts)

    def passages(self, source: str, language: str, title: str = "") -> Iterator[Passage]:
        headings, blocks = {0: title}, list[Part]()
        for part in self.parts:
            for number, block in enumerate([part] if part.level else self._blocks(part, language)):
                if blocks and (part.level or self._is_apart(blocks, block, part.is_whole and number > 0)):
                    yield self._passage(source, headings, blocks)
                    blocks = []
                if part.level:
                    headings = {n: text for n, text in headings.items() if n < part.level}
                    headings[part.level] = part.title
                else:
                    blocks.append(block)
        if blocks:
            yield self._passage(source, headings, blocks)

    def _blocks(self, part: Part, language: str) -> Iterator[Part]:
        text = self.text[part.start : part.end]
        # A bare number may be an answer, so only those who know the pages drop it.
        if not part.is_whole and PAGE_NUMBER.fullmatch(text) and not re.fullmatch(r"[-–\s]*[\d/]+\s*", text):
            return
        is_long = len(text) > (WHOLE_CHARACTERS if part.is_whole else 2 * PASSAGE_CHARACTERS)
        if not is_long:
            spans = [(len(text) - len(text.lstrip()), len(text.rstrip()))]
        elif part.is_whole:
            spans = [line.span() for line in re.finditer(r"\S(?:.*\S)?", text)]
        else:
            spans = split(text, language)
        for start, end in spans:
            # Anything longer is data, such as an embedded picture.
            if _WORD.search(text, start, end) and end - start <= limits.SENTENCE_CHARACTERS:
                yield Part(part.start + start, part.start + end, part.is_whole or is_long)

    def _is_apart(self, blocks: list[Part], block: Part, goes_on: bool) -> bool:
        if _WORD.search(self.text, blocks[-1].end, block.start):  # Something was left out between them.
            return True
        length = block.end - blocks[0].start
        if goes_on:
            return length > _LONGEST_PASSAGE
        leads_in = self.text[blocks[-1].end - 1] in ":：" or blocks[-1].end - blocks[0].start < 200
        return length > PASSAGE_CHARACTERS * (3 if leads_in else 1)

    def _passage(self, source: str, headings: dict[int, str], blocks: list[Part]) -> Passage:
        start, end = blocks[0].start, blocks[-1].end
        pages = range(max(bisect_right(self.page_starts, start) - 1, 0), bisect_left(self.page_starts, end))
        return Passage(
            source,
            start,
            self.text[start:end],
            list(dict.fromkeys(filter(None, headings.values()))),
            [(block.start - start, block.end - start, block.is_whole) for block in blocks],
            [(max(self.page_starts[page] - start, 0), page + 1) for page in pages],
        )
