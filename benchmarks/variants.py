"""Other kinds of corpus, made from labelled ones: long, sectioned, untitled, mixed, or with wrong answers."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

import dpl
from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Key, Question


def joined(corpus: Corpus, count: int, sections: bool = False) -> Corpus:
    """Every `count` documents become one long one."""
    records = []
    for start in range(0, len(corpus.documents), count):
        parts, questions, offset = [], [], 0
        for document in corpus.documents[start : start + count]:
            parts.append([sentence.text for sentence in document.sentences])
            for q in document.questions:
                evidence = [offset + i for i in corpus.gold[Key(document.id, q.id)]]
                questions.append({"question": q.text, "answer": list(q.answers or ()), "evidence": evidence})
            offset += len(document.sentences)
        titled = [{"title": f"Section {n}", "sentences": part} for n, part in enumerate(parts, 1)]
        body = {"paragraphs": titled} if sections else {"sentences": [s for part in parts for s in part]}
        records.append({"id": f"joined-{start}", **body, "questions": questions})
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
    return with_questions(corpus, lambda _, q: replace(q, answers=("yes",), aliases=()))


def mixed(corpora: Sequence[Corpus]) -> Corpus:
    documents = [replace(d, id=f"{n}/{d.id}") for n, corpus in enumerate(corpora) for d in corpus.documents]
    gold = {Key(f"{n}/{d}", q): e for n, corpus in enumerate(corpora) for (d, q), e in corpus.gold.items()}
    return Corpus(tuple(documents), gold)


def corrupted(corpus: Corpus, share: float) -> Corpus:
    """Some questions get another document's answer, or its question too, and so have no evidence."""
    generator, asked = random.Random(0), [(d, q) for d, q in corpus.questions() if q.answers]
    spoiled = set()

    def spoil(document: Document, question: Question) -> Question:
        elsewhere, other = generator.choice(asked)
        if generator.random() >= share or elsewhere is document:
            return question
        swap_question = generator.random() < 0.5
        if not swap_question and (other.answers or ("",))[0] in ("yes", "no"):
            return question  # A verdict in place of another is not visibly wrong.
        spoiled.add(Key(document.id, question.id))
        return replace(
            question, text=other.text if swap_question else question.text, answers=other.answers, aliases=()
        )

    changed = with_questions(corpus, spoil)
    return replace(changed, gold={key: () if key in spoiled else e for key, e in changed.gold.items()})
