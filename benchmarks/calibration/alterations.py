"""Answers that are plainly true of a document, and the same made false by one change to either."""

import random
import re
from dataclasses import replace

import dpl
from benchmarks.variants import with_questions
from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Key, Question
from dpl.text import statements

_AUXILIARY = re.compile(r"\b(?:is|are|was|were|can|will|shall|may|has|have|had)\b(?! not)")
_NEGATION = re.compile(r" (?:(?:do|does|did) )?(?:not|never)\b(?! only)")
_DIRECTIONS = {"increased": "decreased", "more": "less", "higher": "lower", "before": "after", "won": "lost"}
_DIRECTIONS |= {other: one for one, other in _DIRECTIONS.items()}


def quoted(corpus: Corpus, most: int = 1) -> Corpus:
    """Each answer becomes up to `most` statements: clauses of its evidence and of other sentences."""
    generator, gold = random.Random(0), {}

    def quote(document: Document, question: Question) -> Question | None:
        key = Key(document.id, question.id)
        first, count = generator.choice(corpus.gold[key]), generator.randint(min(2, most), most)
        others = generator.sample(range(len(document.sentences)), min(count - 1, len(document.sentences)))
        clauses = {
            i: clause for i in (first, *others) if (clause := _clause(document.sentences[i].text, generator))
        }
        gold[key], parts = tuple(sorted(clauses)), [clauses[i] for i in sorted(clauses)]
        if len(parts) > 2 and generator.random() < 0.4:
            parts[:2] = [f"{parts[0]} and {parts[1]}"]
        answer = " ".join(f"{part[0].upper()}{part[1:]}." for part in parts)
        asked = question.text * (generator.random() < 0.8)
        return (
            replace(question, text=asked, answers=(answer,), aliases=(), options=())
            if first in clauses
            else None
        )

    changed = with_questions(corpus, quote)
    return replace(changed, gold={key: gold[key] for key in changed.gold})


def without_evidence(corpus: Corpus) -> Corpus:
    """What is left of the document is on the same subject, as when a search just misses."""
    generator, records = random.Random(0), []
    for document, question in corpus.questions():
        gold, answer = corpus.gold[Key(document.id, question.id)], " ".join(question.answers or ())
        left = [s.text for i, s in enumerate(document.sentences) if i not in gold]
        left = left[generator.randrange(len(left) or 1) :][: generator.choice([2, 5, 50])]
        if left and answer.lower().rstrip(".") not in " ".join(left).lower():
            records.append(
                {
                    "sentences": left,
                    "questions": [{"question": question.text, "answer": answer, "evidence": []}],
                }
            )
    return dpl.load(records, language=corpus.language)


def altered(corpus: Corpus) -> Corpus:
    generator = random.Random(0)

    def alter(_: Document, question: Question) -> Question | None:
        text = generator.choice(
            [s for group in statements.split(question.answers or (), "en") for s in group]
        )
        changes = [
            re.sub(r"\b\d+\b", lambda found: str(int(found[0]) + generator.randint(2, 30)), text, count=1),
            _NEGATION.sub("", text, 1),
            re.sub(rf"\b(?:{'|'.join(_DIRECTIONS)})\b", lambda found: _DIRECTIONS[found[0]], text, count=1),
        ]
        # Nearly any sentence can be denied, which would crowd the other changes out.
        changes += [_AUXILIARY.sub(r"\g<0> not", text, 1)] * (generator.random() < 0.4)
        changes = [change for change in changes if change != text]
        return replace(question, answers=(generator.choice(changes),), aliases=()) if changes else None

    return with_questions(corpus, alter)


def _clause(sentence: str, generator: random.Random) -> str:
    """With a word left out, or changed for one that is not there. Empty if the sentence has none to take."""
    clauses = [
        clause.split() for clause in re.split(r"[,;:!?]|\. ", sentence) if 4 <= len(clause.split()) <= 25
    ]
    if not clauses:
        return ""
    words = generator.choice(clauses)
    place = generator.randrange(len(words))
    if words[place].isalpha() and words[place] not in ("not", "no", "never"):
        words[place] = generator.choice(["", words[place], "generally", "particular"])
    return " ".join(filter(None, words)).rstrip(".")
