"""A document as functions see it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from dpl.data.documents import Document, Sentence
from dpl.functions.layout import Layout
from dpl.functions.texts import Context, Text, Unit

T = TypeVar("T")


class Matches(NamedTuple):
    units: list[str]
    holds: np.ndarray  # [sentences, units], 1 or 0
    rarity: np.ndarray  # [units]
    overlap: np.ndarray  # [sentences]: the summed rarity of what each holds


class SentenceView(Text):
    def __init__(self, sentence: Sentence, index: int, paragraph: "ParagraphView", context: Context) -> None:
        super().__init__(sentence.text, context, lambda x: [x.sentence])
        self.index = index
        self.position = index - paragraph.start
        self.paragraph = paragraph
        self.start, self.end, self.meta = sentence.start, sentence.end, sentence.meta

    @property
    def titled(self) -> str:
        """The text after its paragraph's title, which often says who "she" or "it" is."""
        title = self.paragraph.title.text
        return f"{title}: {self.text}" if title else self.text


class ParagraphView:
    def __init__(self, document: Document, index: int, context: Context) -> None:
        paragraph = document.paragraphs[index]
        self.index, self.start = index, paragraph.sentences.start
        self.id, self.meta = paragraph.id, paragraph.meta
        self.title = Text(paragraph.title, context, lambda x: [x.sentence.paragraph.title])
        # "Mercury (planet)" is mentioned as "Mercury".
        subject = re.sub(r"\([^()]*\)$", "", paragraph.title.strip())
        self.subject = Text(subject, context, lambda x: [x.sentence.paragraph.subject])
        self.sentences = tuple(
            SentenceView(document.sentences[i], i, self, context) for i in paragraph.sentences
        )

    @cached_property
    def terms(self) -> frozenset[str]:
        return self.title.terms.union(*(sentence.terms for sentence in self.sentences))


class DocumentView:
    def __init__(self, document: Document, context: Context) -> None:
        self.id, self.text, self.meta = document.id, document.text, document.meta
        self.source = document
        self.paragraphs = tuple(ParagraphView(document, i, context) for i in range(len(document.paragraphs)))
        self.sentences = tuple(sentence for p in self.paragraphs for sentence in p.sentences)
        self._idf: dict[Unit, Mapping[str, float]] = {}
        self._matches: dict[tuple[str, Unit], Matches] = {}
        self._kept: dict[Callable[..., Any], Any] = {}

    @cached_property
    def kind(self) -> Literal["text", "entries", "sections", "passages"]:
        """One text; entries that each describe their title; titled sections; or untitled passages."""
        paragraphs = [p for p in self.paragraphs if p.sentences]
        if len(paragraphs) == 1:
            return "text"
        titled = [p for p in paragraphs if p.subject.words]
        if 2 * len(titled) < len(paragraphs):
            return "passages"
        described = [
            p for p in titled if 2 * len(p.subject.stems & p.sentences[0].stems) > len(p.subject.stems)
        ]
        return "entries" if 2 * len(described) >= len(paragraphs) else "sections"

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.sentences)

    @cached_property
    def blank(self) -> list[int]:
        """The sentences that hold only white space, which an input may give to keep its numbering."""
        return [sentence.index for sentence in self.sentences if not sentence.text.strip()]

    @cached_property
    def mentions(self) -> np.ndarray:
        """[sentences, paragraphs]: whether a sentence names the subject of a paragraph other than its own."""
        found = np.zeros((len(self.sentences), len(self.paragraphs)), bool)
        by_first_word = defaultdict(list)
        for paragraph in self.paragraphs:
            if paragraph.subject.words:
                by_first_word[paragraph.subject.words[0]].append(paragraph)
        for sentence in self.sentences:
            for word in by_first_word.keys() & sentence.words:
                for paragraph in by_first_word[word]:
                    if paragraph is not sentence.paragraph and paragraph.subject in sentence:
                        found[sentence.index, paragraph.index] = True
        return found

    def idf(self, unit: Unit = "terms") -> Mapping[str, float]:
        """How rare each unit is among this document's sentences. Any string can be looked up."""
        if unit not in self._idf:
            counts = Counter(item for sentence in self.sentences for item in getattr(sentence, unit))
            total = len(self.sentences) + 1
            rarity = {item: math.log(total / (count + 0.5)) for item, count in counts.items()}
            self._idf[unit] = defaultdict(lambda: math.log(total / 0.5), rarity)
        return self._idf[unit]

    def matches(self, text: Text, unit: Unit = "terms") -> Matches:
        """Which sentence holds which of a text's units, for all sentences at once."""
        if (found := self._matches.get((text.text, unit))) is None:
            wanted = getattr(text, unit)
            units = sorted(wanted)
            column, holds = (
                {item: t for t, item in enumerate(units)},
                np.zeros((len(self.sentences), len(units)), np.float32),
            )
            cells = [
                i * len(units) + column[item]
                for i, sentence in enumerate(self.sentences)
                for item in wanted & getattr(sentence, unit)
            ]
            holds.ravel()[cells] = 1
            rarity = np.log((len(holds) + 1) / (holds.sum(0) + 0.5))
            found = self._matches[text.text, unit] = Matches(units, holds, rarity, holds @ rarity)
        return found

    def once(self, compute: Callable[["DocumentView"], T]) -> T:
        """`compute(document)`, kept for the document's other questions."""
        if compute not in self._kept:
            self._kept[compute] = compute(self)
        return self._kept[compute]
