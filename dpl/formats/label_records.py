"""Read a record that names a question and its evidence without holding the document.

It may be a line of labels, a row of their export, a line of a review, or what a user wrote.
"""

from dataclasses import dataclass
from typing import Any

from dpl.data.documents import Document, Key, Marked, Question
from dpl.data.labels import Statement
from dpl.errors import DplError
from dpl.formats import review_sheet, verdicts
from dpl.formats.assembly import locate
from dpl.formats.belonging import (
    check_question,
    other_sentences,
    plain_text,
    sentences_checksum,
    sentences_of,
)
from dpl.formats.columns import find
from dpl.formats.delimited import Row
from dpl.formats.fields import as_id, as_list, as_texts, index_cell, list_cell, need, normal, show, squeezed


def matches(record: Any) -> bool:
    if not isinstance(record, dict) or "questions" in record:
        return False
    found, names = find(record, {}), set(map(normal, record))
    if "sentences" in found and "question" in found and not {"spans", "probabilities"} & names:
        return False
    return (
        "text" not in found
        and "question_id" in found
        and bool({"evidence", "gold_alternatives"} & found.keys() or verdicts.fields_in(record))
    )


@dataclass(frozen=True)
class LabelRecord:
    document_id: str | None
    question_id: str
    evidence: list[Any] | None  # Indices, quotes or spans. None where the question is unlabelled.
    fields: dict[str, Any]  # The rest, by their usual names.
    in_spreadsheet: bool

    @classmethod
    def read(cls, record: Any) -> "LabelRecord":
        if not isinstance(record, dict):
            need(record, "question_id")
        fields = {normal(name): list_cell(value) for name, value in record.items()}
        fields |= {field: record[name] for field, name in find(record, {}).items() if field not in fields}
        fields |= {normal(name): record[name] for name in record if normal(name) in ("question", "answer")}
        if not {"evidence", "gold_alternatives"} & fields.keys() and not verdicts.fields_in(record):
            need(fields, "evidence")
        evidence = index_cell(fields.get("evidence"))
        if evidence is not None and not isinstance(evidence, list):
            evidence = [evidence]
        if fields.get("flag") == "no_answer" and not evidence:
            evidence = None
        question_id = as_id(fields.get("question_id"), "question_id") or need({}, "question_id")
        return cls(as_id(fields.get("document_id")), question_id, evidence, fields, isinstance(record, Row))

    def listed(self, name: str) -> list[Any] | None:
        value = list_cell(self.fields.get(name))
        return value if isinstance(value, list) else None

    @property
    def is_given_as_gold(self) -> bool:
        return str(self.fields.get("given_as_gold")).strip().casefold() == "true"

    def statements(self) -> list[Statement]:
        try:
            found = [Statement.of(**statement) for statement in self.listed("statements") or ()]
            return [statement._replace(probability=float(statement.probability)) for statement in found]
        except (TypeError, ValueError):
            raise DplError(
                f"`statements` is not as dpl writes it: {show(self.fields['statements'])}."
            ) from None

    @property
    def shown(self) -> set[int] | None:
        """The sentences that a review showed. One of version 1 counts in full."""
        if "suggested" not in self.fields or not isinstance(self.fields.get("candidates"), dict):
            return None
        return {int(index) for index in self.fields["candidates"] if str(index).isdecimal()}

    @property
    def is_unchecked(self) -> bool:
        """Whether it is a line of a review that nobody changed, or marked as checked."""
        if (suggested := self.listed("suggested")) is None:
            return False
        review_sheet.check_version(self.fields.get("format_version", review_sheet.VERSION))
        is_same = len(suggested) == len(chosen := self.evidence or []) and all(i in chosen for i in suggested)
        return is_same and not review_sheet.is_marked(
            self.fields.get("checked"), "a question that you checked"
        )

    def check_question(self, question: Question) -> None:
        text = self.fields.get("question") or None
        check_question(question, text, self.fields.get("answer"), self.in_spreadsheet)

    def resolve(self, document: Document, question: Question) -> Marked | None:
        """The evidence as sentences of this document, once the record is shown to belong to the question."""
        self.check_question(question)
        key = Key(document.id, question.id)
        self._check_document(key, document)
        alternatives = [
            locate(as_list(alternative, "gold_alternatives"), document)
            for alternative in self.listed("gold_alternatives") or ()
        ]
        if self.evidence is None and not alternatives:
            return None
        evidence = locate(self.evidence or [], document)
        self._check_quotes(key, evidence, document)
        unseen = locate(self.listed("gold_unseen") or [], document)
        if self.shown is not None:
            unseen = tuple(review_sheet.unseen(document, self.shown))
        union = set(evidence).union(*alternatives)
        return Marked(sorted(union), unseen=set(unseen) - union, alternatives=alternatives)

    def _check_document(self, key: Key, document: Document) -> None:
        sentences, probabilities = sentences_of(document), self.listed("probabilities")
        if probabilities and len(probabilities) != len(sentences):
            raise other_sentences(key, f"there were {len(probabilities)}, and are {len(sentences)}")
        numbered = {str(index): sentence for index, sentence in enumerate(sentences)}
        shown, whole = self.fields.get("candidates"), self.listed("document_sentences")
        if (
            (self.fields.get("sentences_checksum") or None) not in (None, sentences_checksum(document))
            or (whole is not None and list(map(squeezed, whole)) != sentences)
            or (
                isinstance(shown, dict) and any(numbered.get(str(i)) != squeezed(t) for i, t in shown.items())
            )
        ):
            raise other_sentences(key)

    def _check_quotes(self, key: Key, evidence: tuple[int, ...], document: Document) -> None:
        """Whoever edits `evidence` leaves the quotes behind, which must be told from sentences that moved."""
        if self.fields.get("sentences_checksum") or self.listed("document_sentences"):
            return
        quoted = self._quoted(evidence, document)
        if quoted is None:
            raise other_sentences(key, "the document has no such sentences as it quotes")
        if set(quoted) == set(evidence) or len(quoted) != len(evidence):
            return
        # The label's own choice is the more probable one.
        probabilities = [p for p in self.listed("probabilities") or () if isinstance(p, int | float)]
        chances = dict(enumerate(probabilities))
        if sum(chances.get(i, 0) for i in quoted) > sum(chances.get(i, 0) for i in evidence):
            return
        raise other_sentences(
            key,
            f"it quotes sentences {quoted}, but names {list(evidence)} "
            "(if you changed `evidence` yourself, delete its `sentences`, `evidence_text` and `spans`)",
        )

    def _quoted(self, evidence: tuple[int, ...], document: Document) -> list[int] | None:
        """Where the document has the texts or spans that the record gives beside its evidence."""
        texts = self.listed("sentences") or as_texts(
            self.fields.get("evidence_text") or None, "evidence_text"
        )
        spans, sentences = self.listed("spans"), sentences_of(document)
        if not texts and not spans:
            return list(evidence)
        bounds = [[sentence.start, sentence.end] for sentence in document.sentences]
        by_span = [bounds.index(span) for span in spans or () if span in bounds]
        if not texts:
            return by_span if len(by_span) == len(spans or ()) else None
        by_text = [sentences.index(text) for text in map(squeezed, texts) if text in sentences]
        wanted = plain_text(" ".join(map(str, texts)))
        readings = (list(evidence), by_span, by_text)
        return next((r for r in readings if plain_text(" ".join(sentences[i] for i in r)) == wanted), None)

    def indices(self) -> tuple[int, ...]:
        """The evidence, where there is no document to find quotes or spans in."""
        if not all(type(i) in (int, float) and i >= 0 and i % 1 == 0 for i in self.evidence or ()):
            raise DplError(f"`evidence` must list sentence indices from 0, not {show(self.evidence)}.")
        return tuple(map(int, self.evidence or ()))

    def _is_own_choice(self) -> bool:
        """Whether nothing suggests that `evidence` was edited after the label was written."""
        chances = dict(enumerate(self.listed("probabilities") or ()))
        chosen = [chances.pop(index, 1) for index in self.indices()]
        return all(isinstance(p, int | float) for p in (*chosen, *chances.values())) and min(
            chosen, default=1
        ) >= max(chances.values(), default=0)

    def as_gold_for(self, label: "LabelRecord") -> Marked:
        """Like `resolve`, where all that is known of the question is another record."""
        key, theirs = Key(label.document_id or "", label.question_id), label.fields
        if theirs.get("question") is not None:
            answers = as_texts(label.listed("answer") or theirs.get("answer") or None, "answer")
            asked = Question(key.question_id, str(theirs["question"]), answers, (" | ".join(answers),))
            self.check_question(asked)
        counts = {len(record.listed("probabilities") or ()) for record in (self, label)} - {0}
        checksums = {str(record.fields.get("sentences_checksum") or "") for record in (self, label)} - {""}
        shown = self.fields["candidates"] if isinstance(self.fields.get("candidates"), dict) else {}
        if (
            not shown
            and len(self.listed("sentences") or ()) == len(self.evidence or ())
            and self._is_own_choice()
        ):
            shown = dict(zip(map(str, self.indices()), self.listed("sentences") or (), strict=True))
        quoted = zip(map(str, label.indices()), label.listed("sentences") or (), strict=False)
        if (
            len(counts) > 1
            or len(checksums) > 1
            or any(squeezed(shown.get(i, t)) != squeezed(t) for i, t in quoted)
        ):
            raise other_sentences(key)
        evidence = self.indices()
        unseen = self.listed("gold_unseen") or () if self.shown is None else set(label.indices()) - self.shown
        alternatives = [as_list(a, "gold_alternatives") for a in self.listed("gold_alternatives") or ()]
        return Marked(evidence, unseen=(i for i in unseen if i not in evidence), alternatives=alternatives)
