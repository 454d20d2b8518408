"""Turn a draft into a document: split sentences, fix their offsets and place the gold."""

import re
from bisect import bisect_left, bisect_right
from typing import Any

from dpl.data.documents import Document, Marked, Paragraph, Sentence
from dpl.errors import DplError
from dpl.formats import choices, limits
from dpl.formats.drafts import Draft, Passage, QuestionDraft
from dpl.formats.fields import as_texts, show, squeezed
from dpl.text import markup
from dpl.text.sentences import split

_THAI_GAP = re.compile(r"[ก-๙]{8}[\d\s]{0,20}\s[ก-๙]{8}")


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
        spans = split(text, language)
        if language == "th" and any(_THAI_GAP.search(text, *span) for span in spans):
            raise DplError(
                "Thai marks the end of a sentence only with a space, which it also uses within one. "
                "Split the text, as PyThaiNLP's `sent_tokenize` does, and give the parts as `sentences`."
            )
        return spans
    spans, cursor = [], 0
    for sentence in passage.sentences:
        if (start := text.find(sentence, cursor)) < 0:
            raise DplError(f"the sentence {show(sentence)} is not in the text, or is out of order.")
        spans.append((start, start + len(sentence)))
        cursor = start + len(sentence) + (passage.text is None)
    return spans


def gold_of(question: QuestionDraft, draft: Draft, document: Document) -> tuple[int, ...]:
    def located(items: list[Any]) -> tuple[int, ...]:
        is_html = any(passage.html for passage in draft.passages)
        return locate([_in_visible_text(item, draft) for item in items] if is_html else items, document)

    alternatives = list(map(located, question.alternatives))
    union = tuple(sorted(set[int]().union(*alternatives)))
    evidence = union if question.evidence is None else located(_numbers_or_quotes(question, document))
    if alternatives and evidence != union:  # Whoever edits `evidence` leaves the other fields behind.
        choices.say(
            "Where `evidence` is not the union of `gold_alternatives`, the alternatives were left out."
        )
        alternatives = []
    unseen = set(located(question.unseen)).difference(evidence)
    return Marked(evidence, unseen=unseen, alternatives=alternatives) if unseen or alternatives else evidence


def _numbers_or_quotes(question: QuestionDraft, document: Document) -> list[Any]:
    """Numbers shift when a text is split in another way, so they are checked against any text beside them."""
    numbers = list(map(_whole, question.evidence or ()))
    quotes = [quote for quote in as_texts(question.evidence_text, "evidence_text") if quote.strip()]
    if not numbers or not quotes or not all(type(number) is int for number in numbers):
        return numbers
    named = squeezed(" ".join(s.text for index, s in enumerate(document.sentences) if index in numbers))
    if max(numbers) < len(document.sentences) and all(squeezed(quote) in named for quote in quotes):
        return numbers
    remedy = "To go by the numbers, use --column evidence_text= (with no name)."
    if len(quotes) != len(numbers):
        raise DplError(f"`evidence` and `evidence_text` name different sentences. {remedy}")
    choices.say(
        f"Where `evidence` numbers other sentences than `evidence_text` quotes, the text was taken. {remedy}"
    )
    return quotes


def _in_visible_text(item: Any, draft: Draft) -> Any:
    """A span in the input's HTML, as a span in the text that is left of it. Other items pass through."""
    match [item["start"], item.get("end")] if isinstance(item, dict) and "start" in item else item:
        case [int(start), int(end)] if 0 <= start < end:
            places = [*(match.start() for match in re.finditer(r"\S", draft.text)), len(draft.text)]
            first, last = (min(_shown_before(offset, draft), len(places) - 1) for offset in (start, end))
            return [places[first], max(places[first] + 1, places[last])]
    return item


def _shown_before(offset: int, draft: Draft) -> int:
    """How many characters a reader sees before an offset, not counting white space."""
    count = 0
    for passage in draft.passages:
        part = passage.as_given[: max(offset, 0)]
        count += len("".join((markup.visible_text(part) if passage.html else part).split()))
        offset -= len(passage.as_given) + len("\n\n")
    return count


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
