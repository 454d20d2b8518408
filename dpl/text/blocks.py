"""Cut text at the line ends that the writer meant, as after a heading, and not within wrapped prose."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

# A page break, with any empty lines around it, is one line end.
_LINE = re.compile(r"[^\r\n\f\u2028\u2029]*(?:[\r\n]{0,6}\f[\r\n]*|\r\n|.|\Z)", re.DOTALL)
_LIST_MARK = r"[-*+–—]\s|[•·●▪◦‣]|\(?(?:\d{1,2}|[A-Za-z])[.)]\s|\d{1,2}(?:\.\d{1,2})+\.\s"
_SPEAKER = r"(?:\[?[\d:]{4,8}\]? )?(?:[A-ZÀ-Þ][\w.'’-]*(?: [A-ZÀ-Þ\d][\w.'’-]*){0,2}:\s|\w{1,6}：)"
_OPENS_A_LINE = re.compile(f"{_LIST_MARK}|{_SPEAKER}")
_IS_A_LINE = re.compile(r"#{1,6}\s|\|.*\||[^\t]+\t|.* \| |[-=_*]{3,}$|```")
_FENCE = re.compile(r"```+[^`]*$|~~~\w*$")
_WIDE = regex.compile(r"\p{East_Asian_Width=Wide}")
# Prose is wrapped at a width in this range. Anything wider was not wrapped at all.
_NARROWEST, _WIDEST = 40, 140
_CODE_LINES = 20  # Longer code is cut at every line.


class Block(NamedTuple):
    start: int
    end: int
    is_code: bool


def blocks(text: str) -> Iterator[Block]:
    matches = list(_LINE.finditer(text))
    lines = [match[0].strip() for match in matches]
    widths = [len(line) + (0 if line.isascii() else len(_WIDE.findall(line))) for line in lines]
    fences = [number for number, line in enumerate(lines) if _FENCE.match(line)]
    spans = map(range, fences[::2], (last + 1 for last in fences[1::2]))
    code = {number: span for span in spans for number in span}

    def begins_anew(number: int) -> bool:
        line, following = lines[number - 1], lines[number]
        if number in code or number - 1 in code:
            span = code.get(number)
            return (
                span is None or number == span[0] or (len(span) > _CODE_LINES and span[1] < number < span[-1])
            )
        if not line or not following or _IS_A_LINE.match(line) or _IS_A_LINE.match(following):
            return True
        if _OPENS_A_LINE.match(following):
            return True
        if following[0].islower() or line.endswith((",", "，", "、")):
            return False
        if "\f" in matches[number - 1][0] and line[-1].islower():  # A heading does not end a page.
            return False
        # Wrapping breaks a line only when the next word does not fit.
        width = max(_NARROWEST, *widths[max(number - 4, 0) : number + 3])
        return widths[number - 1] + len(following[:15].split()[0]) < 0.7 * width or width > _WIDEST

    for first, after in pairwise([0, *filter(begins_anew, range(1, len(lines))), len(lines)]):
        yield Block(matches[first].start(), matches[after - 1].end(), first in code)
