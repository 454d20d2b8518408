"""Cut text into sentences: first at the line ends that the writer meant, then at punctuation."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentencex import segment

_LINE = re.compile(r"[^\r\n\f\u2028\u2029]*(?:\r\n|.|\Z)", re.DOTALL)
_LIST_MARK = r"[-*+–—]\s|[•·●▪◦‣]|\(?(?:\d{1,2}(?:\.\d{1,2})*|[A-Za-z])[.)]\s"
_SPEAKER = r"(?:\[?[\d:]{4,8}\]? )?(?:[A-ZÀ-Þ][\w.'’-]*(?: [A-ZÀ-Þ\d][\w.'’-]*){0,2}:\s|\w{1,6}：)"
_OPENS_A_LINE = re.compile(f"{_LIST_MARK}|{_SPEAKER}")
_IS_A_LINE = re.compile(r"#{1,6}\s|\|.*\||[^\t]+\t|.* \| |[-=_*]{3,}$|```")
# Prose is wrapped at a width in this range. Anything wider was not wrapped at all.
_NARROWEST, _WIDEST = 40, 140
# A quotation stays in one piece up to this many characters.
_LONG_SENTENCE = 300

# Footnotes and page numbers after a full stop, as Wikipedia has them, belong to the sentence before.
_NOTES = re.compile(
    r"""([.!?]["”’)]?)((?:\[(?:[\d,–\s-]{1,20}|[a-z]|note \d+|[a-z ]{4,20} needed)\]"""
    r"|(?<!\d\.):\d[\d–,-]*)+)(?=\s+[^\sa-z]|\s*$)"
)
_FALSE_STOPS = re.compile(
    r"(?i:\b(?:eqs?|eqn|figs?|tab|sec|sect|ch|chap|refs?|thm|alg|app|suppl|vol|pp|approx|ca|abb|kap|nr))"
    r"\.(?=\s+[(\[]?[A-Z]?\d)|\bet al\.(?=[,\[]|\s+[(\[\da-z])|^\d{1,2}(?:\.\d{1,2})*\.(?=\s)"
)
# German writes "19th" as "19.", and gives the noun that follows a capital.
_ORDINALS = re.compile(
    r"(?i:\b(?:[ai]m|vom|zu[mr]|beim|ins|de[mnrs]|die|das|(?:sein|ihr|ein|jed)e[mnrs]?))\s+\d{1,3}\."
    r"(?=\s)(?!\s+(?:Der|Die|Das|Er|Sie|Es)\b)"
    r"|\b\d{1,2}\.(?=\s*(?:Jahrhundert|Jahrtausend|Jh\b|und \d|bis \d|oder \d|[/–-]\s*\d))"
)


def split(text: str, language: str = "en") -> list[tuple[int, int]]:
    """Each sentence's half-open span, without the white space around it."""
    spans: list[tuple[int, int]] = []
    for start, end in pairwise([0, *_line_breaks(text), len(text)]):
        block = text[start:end].lstrip()
        offset = end - len(block)
        masked = _mask(block, language)
        for first, last in _segments(masked, language, offset):
            if last - first > _LONG_SENTENCE:
                unquoted = re.sub(
                    """["“”„«»]|(?<!\\w)['‘]|['’](?!\\w)""", "_", masked[first - offset : last - offset]
                )
                unquoted = re.sub(r"([.!?])_(?=\s|$)", r"_\1", unquoted)
                spans.extend(_segments(unquoted, language, first))
            else:
                spans.append((first, last))
    return _without_strays(text, spans)


def _without_strays(text: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Join a piece with no letter or digit, such as a stray quotation mark, to the sentence before it."""
    joined = spans[:1]
    for start, end in spans[1:]:
        if any(map(str.isalnum, text[start:end])):
            joined.append((start, end))
        else:
            joined[-1] = joined[-1][0], end
    return joined


def _mask(block: str, language: str) -> str:
    """A text of the same length, with full stops hidden or moved where the segmenter would misread them."""
    block = re.sub(r"\s", " ", block)
    block = _NOTES.sub(lambda match: match[1][1:].ljust(len(match[0]) - 1, "_") + ".", block)
    for pattern in (_FALSE_STOPS, _ORDINALS) if language == "de" else (_FALSE_STOPS,):
        block = pattern.sub(lambda match: match[0].replace(".", "_"), block)
    return block


def _segments(text: str, language: str, offset: int) -> Iterator[tuple[int, int]]:
    end = 0
    for sentence in filter(None, map(str.strip, segment(language, text))):
        start = text.index(sentence, end)
        end = start + len(sentence)
        yield offset + start, offset + end


def _line_breaks(text: str) -> Iterator[int]:
    """Offsets of the lines that begin anew, as after a heading, and do not continue wrapped prose."""
    matches = list(_LINE.finditer(text))
    lines = [match[0].strip() for match in matches]
    for number, (line, following) in enumerate(pairwise(lines), 1):
        width = max(_NARROWEST, *map(len, lines[max(number - 4, 0) : number + 3]))
        stands_alone = _IS_A_LINE.match(line) or _IS_A_LINE.match(following)
        if not line or not following or stands_alone or _OPENS_A_LINE.match(following):
            is_break = True
        else:
            # Wrapping breaks a line only when the next word does not fit.
            had_room = len(line) + len(following[:15].split()[0]) < 0.7 * width or width > _WIDEST
            is_break = had_room and not following[0].islower() and not line.endswith(",")
        if is_break:
            yield matches[number].start()
