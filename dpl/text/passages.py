"""A passage's sentences, and the document that some passages make together."""

from collections.abc import Sequence

from dpl.data.collection import Passage
from dpl.data.documents import Document, Paragraph, Question, Sentence
from dpl.data.labels import SOURCE_OFFSET
from dpl.text.sentences import split


def sentence_spans(passage: Passage, language: str) -> list[tuple[int, int]]:
    spans = []
    for start, end, is_whole in passage.blocks:
        own = [(0, end - start)] if is_whole else split(passage.text[start:end], language)
        spans += [(start + first, start + last) for first, last in own]
    return spans


def as_document(
    id: str, passages: Sequence[Passage], language: str, questions: tuple[Question, ...] = ()
) -> Document:
    """An ordinary document, with a paragraph for each passage, which says where it stands in its source."""
    sentences: list[Sentence] = []
    paragraphs, offset = [], 0
    for number, passage in enumerate(passages):
        spans, first = sentence_spans(passage, language), len(sentences)
        for start, end in spans:
            page = {"page": passage.page_at(start)} if passage.pages else {}
            sentences.append(Sentence(passage.text[start:end], offset + start, offset + end, number, page))
        meta = {**(passage.meta or {}), SOURCE_OFFSET: passage.start + spans[0][0]}
        paragraphs.append(Paragraph(range(first, len(sentences)), passage.title, passage.source, meta))
        offset += len(passage.text) + len("\n\n")
    text = "\n\n".join(passage.text for passage in passages)
    return Document(id, text, tuple(sentences), tuple(paragraphs), questions)
