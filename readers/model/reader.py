"""A trained reader."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import dpl

from ..logic.links import by_key
from . import storage
from .evidence import Evidence, choose_sentences, extractor_of, opened, unanswered
from .heads import HEADS, Head
from .joint import decode_jointly
from .reward import reward_function


@dataclass(eq=False, repr=False)
class Reader:
    """What `train_reader` and `load_reader` return."""

    head: Head
    language: str = "en"
    summary: dict[str, Any] = field(default_factory=dict)  # How training went.
    reads_evidence: bool = False
    extractor: dpl.Extractor | None = None  # Of the run whose evidence it trained on.
    run: Path | None = None  # Where a reader of format version 1 finds its extractor.

    def __repr__(self) -> str:
        return f"Reader({self.head.name} head, on {'evidence' if self.reads_evidence else 'whole documents'})"

    def answer(
        self,
        document: Any,
        question: str | None = None,
        *,
        options: Sequence[str] = (),
        evidence: Evidence = None,
        joint: bool = True,
    ) -> Any:
        """Answer a question on a text, or each question of a corpus. Returns a record, or a list of them.

        `evidence` replaces the reader's own extractor. With `joint`, a question is decoded together with
        its opposites, and with the questions that it forms a chain with.
        """
        if question is not None:
            body = {"text": document} if isinstance(document, str) else {"sentences": list(document)}
            asked = {"question": question, "options": list(options)}
            return self.answer([{**body, "questions": [asked]}], evidence=evidence, joint=joint)[0]
        given = document if isinstance(document, dpl.Corpus) else dpl.load(document, language=self.language)
        with dpl.plugins.using_device(str(self.head.network.encoder.device)):
            return list(self._records(unanswered(given), evidence, joint))

    def reward(self, *, weight: float = 0.5, name: str = "trained_reader_reward") -> dpl.LabelingFunction:
        """A labeling function for the next `denoise`: this reader's probability of the correct answer."""
        return reward_function(self.head, weight, name)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write JSON and safetensors, whole or not at all. The extractor goes with it."""
        extractor, head = self._own_extractor() if self.run else self.extractor, self.head
        header = storage.Header(
            head.recipe, head.labels, self.language, self.summary, self.reads_evidence, bool(extractor)
        )
        storage.write(header, head.networks(), extractor, folder, overwrite)

    def _records(self, corpus: dpl.Corpus, evidence: Evidence, joint: bool) -> Iterator[dict[str, Any]]:
        asked = by_key(corpus)
        for pair in asked.values():
            self.head.check(*pair)
        source = self._own_extractor() if evidence is None else opened(evidence)
        sentences = choose_sentences(corpus, source, self.head.recipe.min_sentences)
        sentences = {key: self.head.sentences(*pair, sentences[key]) for key, pair in asked.items()}
        examples = [self.head.example(*pair, sentences[key]) for key, pair in asked.items()]
        beliefs = dict(zip(asked, self.head.believe(examples), strict=True))
        agreed = decode_jointly(self.head, corpus, sentences, beliefs) if joint else {}
        for key, (document, question) in asked.items():
            alone = beliefs[key].best()
            answer, read = agreed.get(key, alone), [document.sentences[index] for index in sentences[key]]
            yield {
                "document_id": document.id,
                "question_id": question.id,
                "question": question.text,
                "answer": answer.value,
                "probability": answer.probability,
                "evidence": list(sentences[key]),
                "sentences": [sentence.text for sentence in read],
                "spans": [[sentence.start, sentence.end] for sentence in read],
                **answer.details,
                **({"joint": key in agreed, "answer_alone": alone.value} if joint else {}),
            }

    def _own_extractor(self) -> dpl.Extractor | None:
        if self.reads_evidence and not self.extractor:
            if self.run is None or not self.run.is_dir():
                lost = f"the run {self.run}, which is gone" if self.run else "evidence that was not saved"
                raise dpl.DplError(f"this reader was trained on {lost}. Name a run with --evidence.")
            self.extractor = extractor_of(dpl.load_run(self.run))
        return self.extractor


def load_reader(folder: str | PathLike[str], *, device: str | None = None) -> Reader:
    """Open a reader that `dpl train-reader` or `reader.save` wrote. Nothing in it is executed."""
    header = storage.read_header(folder)
    head = HEADS[str(header.recipe.head)](header.labels, header.recipe)
    with dpl.plugins.using_device(device):
        head.load(Path(folder).expanduser())
    extractor = dpl.load_extractor(Path(folder, storage.EXTRACTOR)) if header.has_extractor else None
    return Reader(head, header.language, header.summary, header.reads_evidence, extractor, header.run)
