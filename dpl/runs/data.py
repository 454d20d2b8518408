"""What a run holds, and plain views of it. Whatever works on a run takes this, and not the `Run` facade."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Key, Question
from dpl.data.fitted import Model, Summary
from dpl.data.labels import Label
from dpl.data.questions import Questions
from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.functions.decorators import Signal

if TYPE_CHECKING:
    import pandas as pd

    from dpl.learning.classifier import Classifier
    from dpl.stages.extracting import ExtractorData

QuestionName = str | tuple[str, str]


@dataclass(eq=False, repr=False)
class RunData:
    corpus: Corpus
    settings: Settings
    labels: Sequence[Label]  # In input order.
    summary: Summary
    model: Model
    weight_records: dict[str, dict[str, Any]]
    raw_votes: Mapping[Key, np.ndarray]  # [sentences, functions] for each answered question, in input order.
    shares: Mapping[Key, np.ndarray]  # Ordered as `weight_records`.
    candidates: Mapping[Key, list[int]]
    reasons: Mapping[Key, np.ndarray]  # [the first few candidates, weights]
    partners: list[tuple[Key, Key]]  # Questions that a pair factor couples.
    signals: Mapping[str, Signal] = field(default_factory=dict)  # Code is never stored.
    # The networks are None until they are loaded or trained.
    classifier: Classifier | None = None
    extractor: ExtractorData | None = None
    folder: Path | None = None  # Where it was loaded from or last saved.
    stamp: str | None = None  # A checksum of that folder's run, to notice when another takes its place.
    gold_files: tuple[str, ...] | None = ()  # None for a stored run that does not list them.
    function_files: tuple[str, ...] = ()  # Those that the command was given.

    def __repr__(self) -> str:
        return (
            f"Run({len(self)} questions, preset {self.settings.preset}, {len(self.weight_records)} weights)"
        )

    def __getitem__(self, question: QuestionName) -> Label:
        """A question's label, by its id, or by (document id, question id) where ids repeat."""
        if isinstance(question, tuple):
            matches = [self.labels[self._rows[question]]] if question in self._rows else []
        else:
            matches = [self.labels[row] for key, row in self._rows.items() if key[1] == str(question)]
        if len(matches) > 1:
            raise DplError(
                f"{len(matches)} documents have a question {question!r}. "
                f"Give a pair such as {tuple(matches[0].key)}."
            )
        if not matches:
            raise DplError(f"the run has no question {question!r}. Its first is {tuple(self.labels[0].key)}.")
        return matches[0]

    def __iter__(self) -> Iterator[Label]:
        return iter(self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def _rows(self) -> dict[tuple[str, str], int]:
        return {label.key: row for row, label in enumerate(self.labels)}

    @cached_property
    def asked(self) -> Mapping[Key, tuple[Document, Question]]:
        """Each question with its document, in input order."""
        return Questions(self.corpus)

    @property
    def function_kinds(self) -> dict[str, str]:
        """For each column of the votes, whether it holds a "vote" or a "score"."""
        return {name: r["kind"] for name, r in self.weight_records.items() if r["kind"] in ("vote", "score")}

    @property
    def weights(self) -> pd.DataFrame:
        """A row for each function and factor, your own first."""
        import pandas as pd

        table = pd.DataFrame.from_dict(self.weight_records, orient="index").rename_axis("name")
        table = table.astype(
            dict.fromkeys(("low", "high", "coverage", "conflicts", "redundancy", "changed"), float)
        )
        return table.iloc[table.index.isin(self.summary.built_in).argsort(kind="stable")]

    @property
    def votes(self) -> pd.DataFrame:
        """A row for each question and sentence: 1, 0 or -1, or a score; NaN where none was asked for."""
        import pandas as pd

        rows = [(*key, sentence) for key, votes in self.raw_votes.items() for sentence in range(len(votes))]
        index = pd.MultiIndex.from_tuples(rows, names=[*Key._fields, "sentence"])
        return pd.DataFrame(np.concatenate(list(self.raw_votes.values())), index, list(self.function_kinds))

    @property
    def history(self) -> pd.DataFrame:
        """A row for each round of EM: the `objective`, the `change` in the labels, and every weight."""
        import pandas as pd

        rows = [
            [r.objective, r.change, *map(r.weights.get, self.weight_records)] for r in self.summary.rounds
        ]
        rounds = pd.RangeIndex(1, len(rows) + 1, name="round")
        return pd.DataFrame(rows, rounds, ["objective", "change", *self.weight_records], float)
