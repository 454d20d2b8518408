"""Other kinds of corpus, made from labelled ones, so that no weight can lean on one data set's shape."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import dpl
from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Key, Question
from dpl.text import statements

Record = dict[str, Any]


def paragraphs_of(document: Document) -> list[Record]:
    return [
        {"title": p.title, "sentences": [document.sentences[i].text for i in p.sentences]}
        for p in document.paragraphs
    ]


def asked(corpus: Corpus, document: Document, offset: int = 0) -> Iterator[Record]:
    """A document's questions, for a place where its first sentence has the index `offset`."""
    for question in document.questions:
        gold = corpus.gold[Key(document.id, question.id)]
        yield {
            "question": question.text,
            "answer": list(question.answers or ()),
            "options": list(question.options),
            "evidence": [offset + i for i in gold],
            "gold_alternatives": [[offset + i for i in one] for one in getattr(gold, "alternatives", ())],
        }


def joined(corpus: Corpus, count: int, shape: str = "text") -> Corpus:
    """Every `count` documents become one long text, or its titled "sections", or untitled "passages"."""
    records = []
    for start in range(0, len(corpus.documents), count):
        parts, questions, offset = [], [], 0
        for document in corpus.documents[start : start + count]:
            parts.append([sentence.text for sentence in document.sentences])
            questions += asked(corpus, document, offset)
            offset += len(document.sentences)
        titles = [f"Section {n}" * (shape == "sections") for n in range(1, len(parts) + 1)]
        body: Record = {
            "paragraphs": [{"title": t, "sentences": p} for t, p in zip(titles, parts, strict=True)]
        }
        if shape == "text":
            body = {"sentences": [sentence for part in parts for sentence in part]}
        records.append({**body, "questions": questions})
    return dpl.load(records, language=corpus.language)


def among_entries(corpus: Corpus, others: Corpus) -> Corpus:
    """Each document becomes one entry among another corpus's, as a search of an encyclopaedia returns it."""
    records = []
    for document, other in zip(corpus.documents, others.documents, strict=False):
        if name := re.search(r"(?!The |A |In )[A-Z]\w+(?: [A-Z]\w+)*", document.sentences[0].text):
            own = paragraphs_of(document)[0] | {"title": name[0]}
            before = paragraphs_of(other)[: len(records) % 5]
            questions = list(asked(corpus, document, sum(len(p["sentences"]) for p in before)))
            records.append({"paragraphs": [*before, own, *paragraphs_of(other)[7:]], "questions": questions})
    return dpl.load(records, language=corpus.language)


def doubled(corpus: Corpus) -> Corpus:
    """Two questions become one, which needs the evidence of both."""
    records = []
    for one, other in zip(corpus.documents[::2], corpus.documents[1::2], strict=False):
        a, b = next(asked(corpus, one)), next(asked(corpus, other, len(one.sentences)))
        question = {
            "question": f"{a['question'].rstrip('? ')}, and {b['question'][:1].lower()}{b['question'][1:]}",
            "answer": a["answer"] + b["answer"] if len(records) % 2 else a["answer"],
            "evidence": a["evidence"] + b["evidence"],
        }
        records.append({"paragraphs": paragraphs_of(one) + paragraphs_of(other), "questions": [question]})
    return dpl.load(records, language=corpus.language)


def compared_chains(corpus: Corpus) -> Corpus:
    """Two questions that each lead from a named entry to another become a comparison of where they lead."""
    chains, records = [], []
    for document, question in corpus.questions():
        gold = corpus.gold[Key(document.id, question.id)]
        entries = [p for p in document.paragraphs if any(i in p.sentences for i in gold)]
        named = [p for p in entries if p.title.partition(" (")[0] in question.text]
        if len(entries) == 2 and len(named) == 1:
            start, end = (
                " ".join(document.sentences[i].text for i in p.sentences)
                for p in sorted(entries, key=named.count)[::-1]
            )
            roles = [
                word
                for word in re.findall(r"\b[a-z]{6,}\b", question.text)
                if word in end and word not in start
            ]
            chains += [(document, gold, named[0].title.partition(" (")[0], roles[0])] if roles else []
    for (one, gold, title, role), (other, other_gold, other_title, other_role) in pairwise(chains):
        roles = role if role == other_role else f"{role} or {other_role}"
        question, answer = [
            (f"Which has the earlier {roles}, {title} or {other_title}?", title),
            (f"Do {title} and {other_title} have the same {roles}?", "no"),
        ][len(records) % 2]
        evidence = [*gold, *(len(one.sentences) + i for i in other_gold)]
        asked = [{"question": question, "answer": answer, "evidence": evidence}]
        records.append({"paragraphs": paragraphs_of(one) + paragraphs_of(other), "questions": asked})
    return dpl.load(records, language=corpus.language)


def untitled(corpus: Corpus) -> Corpus:
    """Passages as a retriever returns them."""
    bare = [
        replace(d, paragraphs=tuple(replace(p, title="") for p in d.paragraphs)) for d in corpus.documents
    ]
    return replace(corpus, documents=tuple(bare))


def with_questions(corpus: Corpus, change: Callable[[Document, Question], Question | None]) -> Corpus:
    """Change each question, or drop it by returning None."""
    documents = [
        replace(d, questions=tuple(filter(None, (change(d, q) for q in d.questions))))
        for d in corpus.documents
    ]
    kept = {Key(d.id, q.id) for d in documents for q in d.questions}
    gold = {key: evidence for key, evidence in corpus.gold.items() if key in kept}
    return replace(corpus, documents=tuple(d for d in documents if d.questions), gold=gold, order=())


def verdicts(corpus: Corpus) -> Corpus:
    """Every answer becomes a bare yes, which leaves only the question to go by."""
    return with_questions(corpus, lambda _, q: replace(q, answers=("yes",), aliases=(), options=()))


def claims(corpus: Corpus) -> Corpus:
    """A question whose answer is true or false becomes the answer to an empty question."""
    return with_questions(corpus, lambda _, q: replace(q, text="", answers=(q.text,)))


def listed(corpus: Corpus) -> Corpus:
    """An answer of several sentences becomes a list of them."""

    def change(_: Document, question: Question) -> Question | None:
        parts = tuple(part for group in statements.split(question.answers or (), "en") for part in group)
        return replace(question, answers=parts) if len(parts) > 1 else None

    return with_questions(corpus, change)


def corrupted(corpus: Corpus, others: Sequence[Corpus] = ()) -> Corpus:
    """Every question gets another document's answer, or its question too, and so has no evidence."""
    generator = random.Random(0)
    pool = [(d, q) for source in others or [corpus] for d, q in source.questions() if q.answers]

    def spoil(document: Document, question: Question) -> Question | None:
        elsewhere, other = generator.choice(pool)
        # A verdict in place of another is not visibly wrong.
        is_verdict = (other.answers or ("",))[0].lower() in ("yes", "no", "true", "false")
        text = other.text if is_verdict or generator.random() < 0.4 else question.text
        if elsewhere.text == document.text or (text, other.answers) == (question.text, question.answers):
            return None
        return replace(question, text=text, answers=other.answers, aliases=(), options=other.options)

    changed = with_questions(corpus, spoil)
    return replace(changed, gold=dict.fromkeys(changed.gold, ()))
