"""The sentences that a reader is given for each question. They are chosen with no answer in sight."""

from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dpl

from ..augmentation.growing import NoRuleError, augment
from ..logic.links import SYMMETRIC, Key, by_key, families, links, links_to
from .passages import place

# A run, its folder, or each question's sentence indices. None stands for whole documents.
Evidence = dpl.Run | str | PathLike[str] | Mapping[Key, Sequence[int]] | None


def opened(evidence: Evidence) -> dpl.Run | Mapping[Key, Sequence[int]] | None:
    return dpl.load_run(evidence) if isinstance(evidence, str | PathLike) else evidence


def extractor_of(run: dpl.Run) -> dpl.Extractor:
    """A copy, which nothing that later happens to the run can change."""
    with TemporaryDirectory(prefix="dpl-", ignore_cleanup_errors=True) as folder:
        run.save_extractor(Path(folder, "extractor"))
        return dpl.load_extractor(Path(folder, "extractor"))


def choose_sentences(
    corpus: dpl.Corpus, source: Any, at_least: int, **options: Any
) -> dict[Key, tuple[int, ...]]:
    """A question and its opposites share the sentences of the first of them.

    `source` is None, sentence indices by question, or a run or an extractor, whose `extract` takes `options`.
    """
    asked = by_key(corpus)
    if source is None:
        return {key: tuple(range(len(document.sentences))) for key, (document, _) in asked.items()}
    blind = unanswered(corpus)
    family = families(asked, links(with_opposites(blind, keep=0), SYMMETRIC))
    firsts = {link.keys[0] for link in family.values()}
    if isinstance(source, Mapping):
        chosen = {key: _given(source.get(key), *pair) for key, pair in asked.items() if key in firsts}
    else:
        records = source.extract(only(blind, firsts), device=dpl.plugins.current_device(), **options)
        chosen = {(r["document_id"], r["question_id"]): _topped_up(r, at_least) for r in records}
    return {key: chosen[family[key].keys[0]] for key in asked}


def only(corpus: dpl.Corpus, keys: Container[Key]) -> dpl.Corpus:
    cut = (
        replace(d, questions=tuple(q for q in d.questions if (d.id, q.id) in keys)) for d in corpus.documents
    )
    order = tuple(key for key in corpus.order if key in keys)
    return replace(corpus, documents=tuple(d for d in cut if d.questions), gold={}, order=order)


def unanswered(corpus: dpl.Corpus) -> dpl.Corpus:
    """With no answers, no gold, and no metadata but symmetric links. A transitive one tells of an answer."""

    def bare(document: dpl.Document, question: dpl.Question) -> dpl.Question:
        kept = [link.meta for link in links_to(document, question) if link.relation == SYMMETRIC]
        own = kept.pop(0) if kept and question.meta.get("relation") == SYMMETRIC else {}
        return dpl.Question(question.id, question.text, None, (), question.options, {**own, "links": kept})

    documents = tuple(replace(d, questions=tuple(bare(d, q) for q in d.questions)) for d in corpus.documents)
    return dpl.Corpus(documents, language=corpus.language, order=corpus.order)


def with_opposites(corpus: dpl.Corpus, keep: float) -> dpl.Corpus:
    """With `keep` at 0, this only links the opposites that are there."""
    with suppress(NoRuleError):
        return augment(corpus, keep=keep)
    return corpus


def _topped_up(record: dict[str, Any], at_least: int) -> tuple[int, ...]:
    """A missing sentence costs a reader more than a needless one does."""
    chosen, probabilities = set(record["evidence"]), record["probabilities"]
    others = sorted(set(range(len(probabilities))) - chosen, key=lambda i: (-probabilities[i], i))
    return tuple(sorted(chosen.union(others[: max(0, at_least - len(chosen))])))


def _given(indices: Sequence[int] | None, document: dpl.Document, question: dpl.Question) -> tuple[int, ...]:
    count = len(document.sentences)
    if indices is None or not set(indices) <= set(range(count)):
        raise dpl.DplError(
            f"the evidence for {place(document, question)} must be a list of sentence indices "
            f"below {count}, not {indices!r:.60}."
        )
    return tuple(sorted(set(map(int, indices))))
