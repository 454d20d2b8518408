"""A PDF, as headings and paragraphs, without its running heads, page numbers and contents."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median

from dpl.errors import DplError
from dpl.search import pdf_lines
from dpl.search.outline import CONTENTS_LINE, PAGE_NUMBER, Outline
from dpl.search.pdf_lines import BROKEN_WORD, Line
from dpl.text.blocks import blocks

_LARGER = 1.1  # Times the size of the body's type.
_APART = 1.25  # Times the usual distance between lines.
_LONGEST_HEADING = 200
_MARGIN_LINES = 2
_ROMAN = re.compile(r"(?i)[ivxl]{1,6}")
_ENDS_A_SENTENCE = re.compile(r"[.!?:。！？][\"'”’)\]]*$")


def outline(content: bytes) -> Outline:
    pages = list(pdf_lines.pages(content))
    if not any(page.lines and not page.is_scan for page in pages):
        raise DplError("it has no text, so it may be a scan. Add text to it with an OCR program.")
    style = _Style([page.lines for page in pages])
    kept = _without_margins([page.lines for page in pages], style)
    paragraphs: list[list[tuple[int, Line]]] = []
    for number, lines in enumerate(kept):
        for line in (line for line in lines if not style.is_scrap(line)):
            if not paragraphs or not style.goes_on(*paragraphs[-1][-1], number, line):
                paragraphs.append([])
            paragraphs[-1].append((number, line))
    hyphenated = set(re.findall(r"\b\w+-\w+", " ".join(line.text for lines in kept for line in lines)))
    pieces, turns = [], []  # A turn is a page, the paragraph in which it starts, and the place in that.
    for paragraph in paragraphs:
        first = paragraph[0][1]
        text, starts = _joined([line.text for _, line in paragraph], hyphenated)
        is_code, level = style.is_code(first), style.level([line for _, line in paragraph])
        pieces.append((text if is_code else _unwrapped(text), is_code, level))
        turns += [(page, len(pieces) - 1, start) for (page, _), start in zip(paragraph, starts, strict=True)]
    found = Outline.joining(pieces)
    for page, piece, start in turns:
        found.page_starts += [found.parts[piece].start + start] * (page + 1 - len(found.page_starts))
    if scans := sum(page.is_scan for page in pages):
        found.gaps = f"{scans:,} of its {len(pages):,} pages are pictures with no text. The others were read."
    return found


class _Style:
    """The type and spacing of a file's body text, against which its headings and code stand out."""

    def __init__(self, pages: list[list[Line]]) -> None:
        sizes, bold, monospaced = Counter[float](), 0, 0
        for line in (line for lines in pages for line in lines):
            sizes[line.size] += len(line.text)
            bold, monospaced = (
                bold + len(line.text) * line.is_bold,
                monospaced + len(line.text) * line.is_monospaced,
            )
        # Tables, code and footnotes may outweigh the body, but are set smaller.
        self.size = max(size for size, count in sizes.items() if count >= max(sizes.values()) / 2)
        self._is_bold, self._is_monospaced = (count > 0.7 * sizes.total() for count in (bold, monospaced))
        steps = [
            (above.height - below.height, above.text[-1:].isalpha() and below.text[:1].islower())
            for lines in pages
            for above, below in pairwise(lines)
            if above.size == below.size == self.size and above.height - below.height > self.size / 2
        ]
        wrapped = [step for step, is_wrapped in steps if is_wrapped]
        self.leading = median(wrapped) if wrapped else min([1.3 * self.size, *(step for step, _ in steps)])
        self._times = Counter(line.text for lines in pages for line in lines if line.is_bold)
        self._larger = sorted((size for size in sizes if size > _LARGER * self.size), reverse=True)

    def is_code(self, line: Line) -> bool:
        return line.is_monospaced and not self._is_monospaced and line.size not in self._larger

    def is_scrap(self, line: Line) -> bool:
        """A line of the contents, or a footnote's mark."""
        is_mark = len(line.text) < 4 and line.text.isdigit() and line.size < 0.8 * self.size
        return is_mark or bool(CONTENTS_LINE.search(line.text))

    def level(self, lines: list[Line]) -> int:
        line, text = lines[0], " ".join(line.text for line in lines)
        is_sentence = text.endswith(".") and text.count(" ") > 6
        if len(text) > _LONGEST_HEADING or is_sentence or not any(map(str.isalpha, text)):
            return 0
        if line.size in self._larger:
            return 1 + self._larger.index(line.size)
        is_label = self._times[text] > 2 or text.endswith((".", ",", ";"))  # "Note", or a table's head.
        # A file with several sizes of heading keeps bold type for other things.
        is_wanted = len(self._larger) < 3 or re.match(r"\d+\.\d", text)
        is_set_off = all(map(self._stands_out, lines)) and is_wanted and not is_label
        return 1 + len(self._larger) if is_set_off else 0

    def _stands_out(self, line: Line) -> bool:
        return line.is_bold and not self._is_bold and line.size >= self.size and not self.is_code(line)

    def goes_on(self, page: int, above: Line, next_page: int, below: Line) -> bool:
        step = above.height - below.height
        is_close = page == next_page and -self.size < step < _APART * self.leading * max(
            below.size / self.size, 1
        )
        is_open = not _ENDS_A_SENTENCE.search(above.text)
        if above.text.endswith(BROKEN_WORD) or (is_close and is_open and below.text[:1].islower()):
            return above.size not in self._larger or below.size in self._larger
        if self.is_code(above) and self.is_code(below):
            return page != next_page or 0 <= step < 2.5 * self.leading
        kinds = [(self.is_code(line), self._stands_out(line)) for line in (above, below)]
        if kinds[0] != kinds[1] or abs(above.size - below.size) > 0.05 * self.size:
            return False
        is_new_column = page != next_page or step <= -self.size
        return is_close or (is_new_column and is_open and not self.level([above]))


def _without_margins(pages: list[list[Line]], style: _Style) -> list[list[Line]]:
    """A margin is a height, above or below all else, at which pages repeat a text or count themselves."""
    bands: dict[int, list[tuple[int, Line]]] = defaultdict(list)
    for number, lines in enumerate(pages):
        for line in _outermost(lines, style):
            bands[round(line.height)].append((number, line))
    dropped = set[tuple[int, Line]]()
    for band in bands.values():
        patterns = [_patterns(line, number, style) for number, line in band]
        counts = Counter(pattern for own in patterns for pattern in own)
        found = [
            (number, line)
            for (number, line), own in zip(band, patterns, strict=True)
            if PAGE_NUMBER.fullmatch(line.text)
            or _ROMAN.fullmatch(line.text)
            or max(map(counts.__getitem__, own)) >= max(2, min(3, len(pages) - 1))
        ]
        # The head of a chapter with one page is not repeated, but stands where the others do.
        is_margin = len(found) > max(len(band) / 2, 2)
        if len(found) >= len(band) / 3:
            dropped.update(found)
        dropped.update(entry for entry in band if is_margin and entry[1].size <= _LARGER * style.size)
    return [[line for line in lines if (number, line) not in dropped] for number, lines in enumerate(pages)]


def _outermost(lines: list[Line], style: _Style) -> set[Line]:
    """The first or last few lines, if a gap parts them from the rest."""
    found: set[Line] = set()
    downwards = sorted(lines, key=lambda line: -line.height)
    for ordered in (downwards, downwards[::-1]):
        rows = 0
        for count, (line, following) in enumerate(pairwise(ordered), 1):
            gap = abs(line.height - following.height)
            if gap > _APART * style.leading:
                found.update(ordered[:count])
            if (rows := rows + (gap > 1)) >= _MARGIN_LINES:
                break
    return found | {line for line in (*downwards[:1], *downwards[-1:]) if PAGE_NUMBER.fullmatch(line.text)}


def _patterns(line: Line, page: int, style: _Style) -> set[object]:
    """The text itself and, unless it is a heading, the text with a number that rises with the page's."""
    numbers = [] if line.size > _LARGER * style.size else list(re.finditer(r"\d{1,4}", line.text))
    return {line.text, *((line.text[: n.start()], int(n[0]) - page, line.text[n.end() :]) for n in numbers)}


def _joined(lines: list[str], hyphenated: set[str]) -> tuple[str, list[int]]:
    """One text, and where each line starts in it. A broken word keeps a hyphen that it has elsewhere."""
    text, starts = "", []
    for line in lines:
        if text.endswith(BROKEN_WORD):
            word = re.search(r"\w*-\w*", f"{text[-40:-1].replace('-', ' ')}-{line}")
            text = text[:-1] + "-" * bool(word and (word[0] in hyphenated or not line[:1].islower()))
        elif text:
            text += "\n"
        starts.append(len(text))
        text += line
    return text.replace(BROKEN_WORD, "-"), starts


def _unwrapped(text: str) -> str:
    """Only the line ends that the writer meant stay. The length is the same."""
    text = re.sub(r" (the|an?|of|to|and|in|by|with|for)\n(?=\w)", r" \1 ", text)
    lines = (text[start:end] for start, end, _ in blocks(text))
    return "".join(line[:-1].replace("\n", " ") + line[-1:] for line in lines)
