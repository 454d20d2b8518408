"""A trained reader."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import dpl

from . import storage
from .evidence import Evidence, choose_sentences
from .heads import believe
from .joint import decode_jointly
from .lessons import example
from .network import Network, choose_device, load_network
from .partners import key_of, unanswered
from .recipes import Recipe
from .reward import reward_function
from .tasks import Task


@dataclass(eq=False, repr=False)
class Reader:
    """What `train_reader` and `load_reader` return."""

    network: Network
    task: Task
    recipe: Recipe
    language: str = "en"
    summary: dict[str, Any] = field(default_factory=dict)  # How training went.
    reads_evidence: bool = False
    run: dpl.Run | Path | None = None  # Whose extractor chose the sentences that it trained on.

    def __repr__(self) -> str:
        return f"Reader({self.task.head} head, on {'evidence' if self.reads_evidence else 'whole documents'})"

    def answer(
        self,
        document: Any,
        question: str | None = None,
        *,
        options: Sequence[str] = (),
        evidence: Evidence = None,
        joint: bool = False,
    ) -> Any:
        """Answer a question on a text, or each question of a corpus. Returns a record, or a list of them.

        `evidence` replaces the run that the reader was trained with. With `joint`, a question is decoded
        together with its opposite.
        """
        if question is not None:
            body = {"text": document} if isinstance(document, str) else {"sentences": list(document)}
            asked = {"question": question, "options": list(options)}
            return self.answer([{**body, "questions": [asked]}], evidence=evidence, joint=joint)[0]
        given = document if isinstance(document, dpl.Corpus) else dpl.load(document, language=self.language)
        return list(self._records(unanswered(given), evidence, joint))

    def reward(self, *, weight: float = 0.5, name: str = "trained_reader_reward") -> dpl.LabelingFunction:
        """A labeling function for the next `denoise`: this reader's probability of the correct answer."""
        return reward_function(self.network, self.task, weight, name)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write JSON and safetensors, whole or not at all. The run is referred to, not copied."""
        run = self.run.folder if isinstance(self.run, dpl.Run) else self.run
        header = storage.Header(self.task, self.recipe, self.language, self.summary, self.reads_evidence, run)
        storage.write(header, self.network, folder, overwrite)

    def _records(self, corpus: dpl.Corpus, evidence: Evidence, joint: bool) -> Iterator[dict[str, Any]]:
        asked = {key_of(*pair): pair for pair in corpus.questions()}
        for pair in asked.values():
            self.task.check_question(*pair)
        if joint and self.task.head == "multi-choice":
            raise dpl.DplError("a set of options has no opposite, so this reader cannot decode jointly.")
        source = self._own_run() if evidence is None else evidence
        device = self.network.encoder.device.type
        sentences = choose_sentences(corpus, source, self.recipe.min_sentences, device=device)
        examples = [example(self.task, *pair, sentences[key]) for key, pair in asked.items()]
        beliefs = dict(zip(asked, believe(self.network, self.task, examples), strict=True))
        agreed = decode_jointly(self.network, self.task, corpus, sentences, beliefs) if joint else {}
        for key, (document, question) in asked.items():
            answer = agreed.get(key) or beliefs[key].best()
            read = [document.sentences[index] for index in sentences[key]]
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
                **({"joint": key in agreed} if joint else {}),
            }

    def _own_run(self) -> Evidence:
        if self.reads_evidence and not isinstance(self.run, dpl.Run):
            if self.run is None or not self.run.is_dir():
                lost = f"the run {self.run}, which is gone" if self.run else "evidence that was not saved"
                raise dpl.DplError(f"this reader was trained on {lost}. Name a run with --evidence.")
            self.run = dpl.load_run(self.run)
        return self.run


def load_reader(folder: str | PathLike[str], *, device: str | None = None) -> Reader:
    """Open a reader that `dpl train-reader` or `reader.save` wrote. Nothing in it is executed."""
    header = storage.read_header(folder)
    network = load_network(str(Path(folder).expanduser()), header.task, header.recipe, trained=True)
    return Reader(network.to(choose_device(device)), *header)
