"""The lines of a PDF's pages, each with its place and its type."""

import ctypes
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from dpl.errors import DplError

BROKEN_WORD = "\x02"  # PDFium puts it for a hyphen at the end of a line, and leaves out the line's end.
_LINE = re.compile(r"[^\r\n\x02]+\x02?")
_MONOSPACED = re.compile(r"(?i)mono|courier|consol|menlo|typewriter|(?:cm|sf|ec)tt|nimbusmon")
_BOLD = re.compile(r"(?i)bold|black|heavy|demi|-medi$|(?:cm|sf|ec)(?:bx|sx)")


class Line(NamedTuple):
    text: str
    height: float  # Of its baseline, above the foot of the page.
    size: float
    is_bold: bool
    is_monospaced: bool


class Page(NamedTuple):
    lines: list[Line]
    is_scan: bool


def pages(content: bytes) -> Iterator[Page]:
    import pypdfium2 as pdfium

    try:
        with pdfium.PdfDocument(content) as document:
            for page in document:
                lines = list(_lines(page.get_textpage(), pdfium.raw))
                pictures = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
                yield Page(lines, sum(len(line.text) for line in lines) < 20 and any(True for _ in pictures))
                page.close()
    except pdfium.PdfiumError as error:
        is_locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
        raise DplError("it needs a password." if is_locked else "it is a damaged PDF, or none.") from None


def _lines(page: Any, raw: Any) -> Iterator[Line]:
    # By the character, since the places in PDFium's own text are not those of its characters.
    handle = page.raw
    text = "".join(chr(min(raw.FPDFText_GetUnicode(handle, i), 0x10FFFF)) for i in range(page.count_chars()))
    matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
    left, height = ctypes.c_double(), ctypes.c_double()

    def type_at(index: int) -> tuple[float, float, bool, bool]:
        raw.FPDFText_GetMatrix(handle, index, matrix)
        raw.FPDFText_GetCharOrigin(handle, index, left, height)
        name.value = b""
        raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
        font = name.value.decode(errors="replace")
        size = raw.FPDFText_GetFontSize(handle, index) * math.hypot(matrix.c, matrix.d)
        return height.value, round(size, 1), bool(_BOLD.search(font)), bool(_MONOSPACED.search(font))

    for line in _LINE.finditer(text):
        if places := [line.start() + word.start() for word in re.finditer(r"\w+|^\S", line[0])]:
            heights, sizes, bold, monospaced = zip(
                *(type_at(places[i]) for i in (0, len(places) // 2, -1)), strict=True
            )
            yield Line(_clean(line[0]), sorted(heights)[1], sorted(sizes)[1], all(bold), all(monospaced))


def _clean(text: str) -> str:
    """A character beyond the first 65,536 comes as two halves."""
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return re.sub(r"[\x00\x01\x03-\x1f\ufffe\uffff]", " ", whole).strip()
