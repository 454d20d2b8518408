"""The sentences that a reader is given for each question. They are chosen with no answer in sight."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import dpl

from .partners import Key, families, key_of, only, unanswered, with_opposites
from .tasks import place

# A run, its folder, or each question's sentence indices. None stands for whole documents.
Evidence = dpl.Run | str | PathLike[str] | Mapping[Key, Sequence[int]] | None


def opened(evidence: Evidence) -> dpl.Run | Mapping[Key, Sequence[int]] | None:
    return dpl.load_run(evidence) if isinstance(evidence, str | PathLike) else evidence


def check_run_folder(evidence: Evidence, denoise: str | None, reader: str | PathLike[str] | None) -> None:
    if not isinstance(evidence, str | PathLike):
        if denoise:
            raise dpl.DplError("denoising needs a folder to keep its run in. Name one with --evidence RUN.")
    elif reader and Path(evidence).expanduser().resolve().is_relative_to(Path(reader).expanduser().resolve()):
        raise dpl.DplError(f"the reader and the run need separate folders, not {reader} and {evidence}.")


def choose_sentences(
    corpus: dpl.Corpus,
    evidence: Evidence,
    at_least: int,
    *,
    held_out: bool = False,
    device: str | None = None,
) -> dict[Key, tuple[int, ...]]:
    """A question and its opposites share the sentences of the first of them."""
    asked = {key_of(*pair): pair for pair in corpus.questions()}
    if (source := opened(evidence)) is None:
        return {key: tuple(range(len(document.sentences))) for key, (document, _) in asked.items()}
    blind = unanswered(corpus)
    kin = families(with_opposites(blind, keep=0))
    roots = {root: asked[root] for root, _ in kin.values()}
    if isinstance(source, dpl.Run):
        records = source.extract(only(blind, roots), held_out=held_out, device=device)
        chosen = {(r["document_id"], r["question_id"]): _topped_up(r, at_least) for r in records}
    else:
        chosen = {key: _given(source.get(key), *pair) for key, pair in roots.items()}
    return {key: chosen[kin[key].root] for key in asked}


def denoised(corpus: dpl.Corpus, preset: str, folder: str | PathLike[str], seed: int, device: str) -> dpl.Run:
    """A run on this corpus, kept in `folder`. One that an interrupted command left there is used again."""
    path = Path(folder).expanduser()
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        run = dpl.load_run(path)
        if run.settings.preset != preset or _content(run.corpus) != _content(corpus):
            raise dpl.DplError(
                f"{folder} holds a run of other questions or another preset. "
                "Name a new folder, or leave out --denoise to use this run."
            )
        return run
    run = dpl.denoise(corpus, preset=preset, seed=seed, device=device)
    run.save(path)
    return run


def _content(corpus: dpl.Corpus) -> set[Any]:
    return {(d.text, q.text, q.answers) for d, q in corpus.questions()}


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
