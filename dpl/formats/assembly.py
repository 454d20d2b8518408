"""Turn a draft into a document: split sentences, fix their offsets and place the gold."""

import re
from bisect import bisect_left, bisect_right
from typing import Any

from dpl.data.documents import Document, Marked, Paragraph, Sentence
from dpl.errors import DplError
from dpl.formats import limits
from dpl.formats.drafts import Draft, Passage, QuestionDraft
from dpl.formats.fields import show
from dpl.text.sentences import split


def assemble(id: str, draft: Draft, language: str) -> Document:
    """The document, as yet without its questions."""
    text, offset = draft.text, 0
    limits.check(len(text), limits.DOCUMENT_CHARACTERS, "characters")
    sentences: list[Sentence] = []
    paragraphs: list[Paragraph] = []
    for number, passage in enumerate(draft.passages):
        first, spans = len(sentences), _spans(passage, language)
        limits.check_document(first + len(spans), 0)
        for index, (start, end) in enumerate(spans):
            start, end = offset + start, offset + end
            meta = passage.sentence_meta[index] if passage.sentence_meta else {}
            sentences.append(Sentence(text[start:end], start, end, number, meta))
        paragraphs.append(Paragraph(range(first, len(sentences)), passage.title, passage.id, passage.meta))
        offset += len(passage.content) + len("\n\n")
    if not sentences:
        raise DplError("the document has no sentences.")
    longest = max(sentences, key=lambda sentence: len(sentence.text)).text
    remedy = "Split it, and give the parts as `sentences`."
    limits.check(
        len(longest), limits.SENTENCE_CHARACTERS, "characters", f"the sentence {show(longest)}", remedy
    )
    return Document(id, text, tuple(sentences), tuple(paragraphs), (), draft.meta)


def _spans(passage: Passage, language: str) -> list[tuple[int, int]]:
    text = passage.content
    if passage.sentences is None:
        limits.check(max(map(text.count, "\r\n\f\u2028\u2029")), limits.LINES, "lines")
        return split(text, language)
    spans, cursor = [], 0
    for sentence in passage.sentences:
        if (start := text.find(sentence, cursor)) < 0:
            raise DplError(f"the sentence {show(sentence)} is not in the text, or is out of order.")
        spans.append((start, start + len(sentence)))
        cursor = start + len(sentence) + (passage.text is None)
    return spans


def gold_of(question: QuestionDraft, document: Document) -> tuple[int, ...]:
    alternatives = [locate(alternative, document) for alternative in question.alternatives]
    union = tuple(sorted(set[int]().union(*alternatives)))
    evidence = union if question.evidence is None else locate(question.evidence, document)
    if evidence != union:  # Whoever edits `evidence` leaves the other fields behind.
        alternatives = []
    unseen = set(locate(question.unseen, document)).difference(evidence)
    return Marked(evidence, unseen=unseen, alternatives=alternatives) if unseen or alternatives else evidence


def locate(evidence: list[Any], document: Document) -> tuple[int, ...]:
    """The sentences that a list of indices, quotes and spans points to."""
    return tuple(sorted({index for item in evidence for index in _locate(item, document)}))


def _locate(item: Any, document: Document) -> list[int]:
    count = len(document.sentences)
    if isinstance(item, dict):
        item = [item.get("start"), item.get("end")] if "start" in item else item.get("text", item)
    match [_whole(end) for end in item] if isinstance(item, list | tuple) else _whole(item):
        case int(index) if not isinstance(item, bool):
            if not 0 <= index < count:
                raise DplError(
                    f"evidence {index} is out of range: the sentences are numbered 0 to {count - 1}."
                )
            return [index]
        case [int(start), int(end)]:
            if not 0 <= start < end <= len(document.text) or not (found := _touched(start, end, document)):
                raise DplError(
                    f"the evidence span {item} is not within the text's {len(document.text)} characters."
                )
            return found
        case str() if item.strip():
            return _quoted(item, document)
    raise DplError(f"evidence must be sentence indices, quotes or [start, end] spans, not {show(item)}.")


def _whole(value: Any) -> Any:
    """pandas and spreadsheets write 3 as 3.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _touched(start: int, end: int, document: Document) -> list[int]:
    sentences = document.sentences
    first, last = (
        bisect_right(sentences, start, key=lambda s: s.end),
        bisect_left(sentences, end, key=lambda s: s.start),
    )
    return [index for index in range(first, last) if sentences[index].text]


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
