"""A run as the report's script reads it. Rows are lists, to be small; scripts/run.js names the fields."""

from collections import Counter
from typing import Any

from dpl.data.documents import Document, Question
from dpl.data.labels import Label, cite, has_sources
from dpl.formats.belonging import checksum, plain_text, sentences_checksum, sentences_of
from dpl.inspection.report.assessment import band
from dpl.inspection.report.sentence_reasons import SentenceReasons
from dpl.runs.data import RunData
from dpl.system.cache import digest
from dpl.text import polarity

_SHOWN_AS_ZERO = 0.005


def page_data(run: RunData) -> dict[str, Any]:
    documents = [_document(document) for document in run.corpus.documents]
    numbers = {row[0]: number for number, row in enumerate(documents)}
    reasons, repeats, questions = SentenceReasons(run), Counter[str](), []
    for label, (document, question) in zip(run.labels, run.corpus.questions(), strict=True):
        _, _, _, sentences, sources = documents[number := numbers[document.id]]
        repeats[content := _content(question, None if sources else sentences)] += 1
        asked = [number, question.id, question.text, "; ".join(question.answers or ())]
        questions.append([*asked, f"{content}-{repeats[content]}", *_label(label), reasons.of(label)])
    built_in = run.summary.built_in
    return {
        # Reports of the first release stored a whole input's corrections under this name.
        "corpus": digest([row[:3] for row in documents], [row[:4] for row in questions]),
        "signals": [
            [name, record["kind"], round(record["weight"], 2), name not in built_in, record["description"]]
            for name, record in run.weight_records.items()
        ],
        "documents": documents,
        "questions": questions,
    }


def _content(question: Question, sentences: str | None) -> str:
    """Corrections are stored under what a question says, since ids change when the input grows.

    So do the passages that a search finds, which are therefore left out.
    """
    return digest(plain_text(question.text), sorted(map(plain_text, question.answers or ())), sentences)[:20]


def _document(document: Document) -> list[Any]:
    texts = [sentence.text for sentence in document.sentences]
    headings = [[p.sentences.start, p.title] for p in document.paragraphs if p.sentences]
    sources = None
    if has_sources(document):
        cited = [citation for index in range(len(texts)) if (citation := cite(document, index))]
        starts = {start for start, _ in headings}
        headings = [[i, c.place] for i, c in enumerate(cited) if i in starts or c.place != cited[i - 1].place]
        repeats, sources = Counter[str](), []
        for citation, text, s in zip(cited, sentences_of(document), document.sentences, strict=True):
            repeats[name := checksum([citation.id, text])] += 1
            sources.append([citation.id, f"{name}-{repeats[name]}", [s.start, s.end]])
    return [document.id, texts, headings, sentences_checksum(document), sources]


def _label(label: Label) -> list[Any]:
    statements = [
        [s.text, s.evidence, s.support, round(s.probability, 2), s.missing, polarity.refuses(s.text)]
        for s in label.statements
    ]
    return [
        label.evidence,
        round(label.confidence, 2),
        band(label.confidence) if label.evidence and not label.given_as_gold else None,
        label.flag,
        {"unseen": label.unseen, "hasVerdicts": label.verdicts_given} if label.given_as_gold else None,
        {i: round(p, 2) for i, p in enumerate(label.probabilities) if p > _SHOWN_AS_ZERO},
        statements,
    ]
