"""Turn drafts into a corpus: split sentences, fix their offsets and place the gold."""

import re
from collections import defaultdict
from typing import Any

from dpl.corpus import Corpus, Document, Paragraph, Question, Sentence
from dpl.errors import DplError
from dpl.formats.drafts import Draft, Passage
from dpl.formats.fields import at, show
from dpl.formats.layouts import Collection
from dpl.formats.sentences import split


def assemble(collection: Collection, language: str) -> Corpus:
    questions = defaultdict(list)
    for key, q in collection.questions.items():
        questions[key.document_id].append(
            Question(key.question_id, q.text, q.answers, q.aliases, q.options, q.meta)
        )
    documents = {}
    for id, draft in collection.documents.items():
        if id in questions:
            with at(draft.place):
                documents[id] = _document(id, draft, tuple(questions[id]), language)
    gold = {}
    for key, question in collection.questions.items():
        if question.evidence is not None:
            with at(question.place):
                gold[key] = locate(question.evidence, documents[key.document_id])
    sources = tuple(collection.sources.values())
    return Corpus(tuple(documents.values()), gold, language, sources, tuple(collection.questions))


def _document(id: str, draft: Draft, questions: tuple[Question, ...], language: str) -> Document:
    text, offset = draft.text, 0
    sentences: list[Sentence] = []
    paragraphs: list[Paragraph] = []
    for number, passage in enumerate(draft.passages):
        first = len(sentences)
        for index, (start, end) in enumerate(_spans(passage, language)):
            start, end = offset + start, offset + end
            meta = passage.sentence_meta[index] if passage.sentence_meta else {}
            sentences.append(Sentence(text[start:end], start, end, number, meta))
        paragraphs.append(Paragraph(range(first, len(sentences)), passage.title, passage.id, passage.meta))
        offset += len(passage.content) + len("\n\n")
    if not sentences:
        raise DplError("the document has no sentences.")
    return Document(id, text, tuple(sentences), tuple(paragraphs), questions, draft.meta)


def _spans(passage: Passage, language: str) -> list[tuple[int, int]]:
    text = passage.content
    if passage.sentences is None:
        return split(text, language)
    spans, cursor = [], 0
    for sentence in passage.sentences:
        if (start := text.find(sentence, cursor)) < 0:
            raise DplError(f"the sentence {show(sentence)} is not in the text, or is out of order.")
        spans.append((start, start + len(sentence)))
        cursor = start + len(sentence) + (passage.text is None)
    return spans


def locate(evidence: list[Any], document: Document) -> tuple[int, ...]:
    """The sentences that a list of indices, quotes and spans points to."""
    return tuple(sorted({index for item in evidence for index in _locate(item, document)}))


def _locate(item: Any, document: Document) -> list[int]:
    count = len(document.sentences)
    if isinstance(item, dict):
        item = [item.get("start"), item.get("end")] if "start" in item else item.get("text", item)
    match item:
        case int() | float() if not isinstance(item, bool) and item % 1 == 0:
            if not 0 <= item < count:
                raise DplError(
                    f"evidence {item} is out of range: the sentences are numbered 0 to {count - 1}."
                )
            return [int(item)]
        case [int(start), int(end)]:
            if not 0 <= start < end <= len(document.text) or not (found := _touched(start, end, document)):
                raise DplError(
                    f"the evidence span {item} is not within the text's {len(document.text)} characters."
                )
            return found
        case str() if item.strip():
            return _quoted(item, document)
    raise DplError(f"evidence must be sentence indices, quotes or [start, end] spans, not {show(item)}.")


def _touched(start: int, end: int, document: Document) -> list[int]:
    return [i for i, s in enumerate(document.sentences) if max(s.start, start) < min(s.end, end)]


def _quoted(quote: str, document: Document) -> list[int]:
    words = quote.split()
    if whole := [
        index for index, sentence in enumerate(document.sentences) if sentence.text.split() == words
    ]:
        return whole[:1]
    if quote.strip().isdigit():
        raise DplError(f"evidence {quote!r} is in quotes. Write an index as a number, or quote more words.")
    matches = re.finditer(r"\s+".join(map(re.escape, words)), document.text)
    places = {tuple(_touched(*match.span(), document)) for match in matches}
    if not places:
        raise DplError(f"the evidence {show(quote)} is not in the document.")
    if len(places) > 1:
        raise DplError(f"the evidence {show(quote)} is in {len(places)} places. Quote more, or give a span.")
    return list(places.pop())
