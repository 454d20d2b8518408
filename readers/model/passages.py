"""The text that a reader is given, and the way back from it to the document."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import dpl


class Piece(NamedTuple):
    """A stretch of a passage. No answer runs from one into the next."""

    start: int
    end: int
    origin: int | None  # Its offset in the document's text; a title has none.


@dataclass(frozen=True)
class Passage:
    text: str
    pieces: tuple[Piece, ...]

    def find(self, answer: str) -> list[tuple[int, int]]:
        """Where the answer stands as whole words, whatever the case; failing that, anywhere."""
        phrase = r"\s+".join(map(re.escape, answer.split()))
        # A number is never a part of another, as 5 is of 15, -5 and 3.5.
        whole = r"(?<!\d)(?<!\d[.,])(?<!(?<!\w)[-−])" * answer[:1].isdigit() + phrase
        whole += r"(?![.,]?\d)" * answer[-1:].isdigit()
        for pattern in (rf"(?<!\w){whole}(?!\w)", whole) if phrase else ():
            search = re.compile(pattern, re.IGNORECASE).finditer
            if found := [
                m.span() for piece in self.pieces for m in search(self.text, piece.start, piece.end)
            ]:
                return found
        return []

    def piece_of(self, start: int, end: int) -> Piece | None:
        return next((piece for piece in self.pieces if piece.start <= start < end <= piece.end), None)

    def first_in_document(self, spans: Sequence[tuple[int, int]]) -> list[int] | None:
        """The document's offsets for the first of these spans that has any."""
        for start, end in spans:
            if (piece := self.piece_of(start, end)) and piece.origin is not None:
                return [start - piece.start + piece.origin, end - piece.start + piece.origin]
        return None


def passage(document: dpl.Document, sentences: Sequence[int], opening: Sequence[str] = ()) -> Passage:
    """These sentences under their titles. `opening` holds answers that no text states, such as yes and no."""
    parts: list[tuple[str, int | None, str]] = [(word, None, " ") for word in opening]
    for paragraph, own in groupby(sentences, lambda index: document.sentences[index].paragraph):
        if title := document.paragraphs[paragraph].title:
            parts.append((title, None, ": "))
        for _, neighbours in groupby(enumerate(own), lambda pair: pair[1] - pair[0]):
            run = [document.sentences[index] for _, index in neighbours]
            parts.append((document.text[run[0].start : run[-1].end], run[0].start, " "))
    return joined(parts)


def joined(parts: Sequence[tuple[str, int | None, str]]) -> Passage:
    """Each part is a text, its offset in the document, and what to put after it."""
    text, pieces = "", []
    for part, origin, gap in parts:
        pieces.append(Piece(len(text), len(text) + len(part), origin))
        text += part + gap
    return Passage(text.removesuffix(" "), tuple(pieces))


@dataclass(frozen=True)
class Example:
    """All that the network is shown of a question. It has no answer."""

    question: str
    options: tuple[str, ...]
    passage: Passage


def place(document: dpl.Document, question: dpl.Question) -> str:
    return f"document {document.id!r}, question {question.id!r}"
