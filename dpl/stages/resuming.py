"""A pass over a corpus, batch by batch, here or on workers. Finished batches are cached, to resume from."""

import functools
import gc
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from dpl.data.documents import Document, Key
from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.functions.batches import Batch, Batches, count_questions, question_keys
from dpl.functions.fingerprint import engine_digest
from dpl.functions.votes import content_digest
from dpl.models import Models, cached_work
from dpl.stages.cluster import Cluster
from dpl.system import cache, distribution
from dpl.system.progress import counting

# Word analyses take kilobytes a sentence. Those of a small corpus are kept for the later passes.
KEPT_TEXTS = 30_000

Work = Callable[..., bytes]  # Of a batch, and any arrays that go with it.
Outcome = tuple[dict[str, str], bytes]  # The revisions of the models that were used, and the result.


class Passes:
    def __init__(
        self, batches: Batches, settings: Settings, models: Models, cluster: Cluster | None = None
    ) -> None:
        self.batches, self._settings, self._models, self._cluster = batches, settings, models, cluster
        self._kept: dict[tuple[Key, ...], Batch] = {}

    def batch(self, documents: Sequence[Document], keep: bool = False) -> Batch:
        keys = tuple(question_keys(documents))
        batch = self._kept.get(keys) or Batch(documents, self._settings, self._models)
        if keep and self.batches.texts <= KEPT_TEXTS:
            self._kept[keys] = batch
        return batch

    def map(
        self,
        description: str,
        work: Work,
        identity: str | None,
        given: Callable[[Sequence[Document]], Sequence[np.ndarray]] = lambda documents: (),
    ) -> Iterator[tuple[Sequence[Document], bytes]]:
        """Each batch in order, with `work(batch, *given(documents))`.

        `identity` stands for all else that the result depends on. With None, nothing is cached.
        """
        submit = self._submitter(work)
        waiting: deque[tuple[Sequence[Document], Callable[[], bytes]]] = deque()
        with counting(sum(self.batches.questions), description, "questions") as advance, seldom_collecting():
            for number in range(len(self.batches)):
                documents = self.batches[number]
                arrays = given(documents)
                content = identity and content_digest(documents, self._settings)
                key = content and cache.digest(
                    identity, engine_digest(), content, [a.tobytes() for a in arrays]
                )
                waiting.append((documents, self._begin(key, functools.partial(submit, documents, *arrays))))
                ahead = self._cluster.room() if self._cluster and number + 1 < len(self.batches) else 0
                while len(waiting) > ahead:
                    documents, wait = waiting.popleft()
                    yield documents, wait()
                    advance(count_questions(documents))
                    gc.collect(1)

    def _submitter(self, work: Work) -> Callable[..., Callable[[], Outcome]]:
        """A function that starts on one batch, and returns a function that waits for the outcome."""
        if self._cluster is not None:
            return self._cluster.submitter(_Elsewhere(work, self._settings, distribution.version()))
        return lambda documents, *arrays: (
            lambda: (self._models.revisions, work(self.batch(documents, keep=True), *arrays))
        )

    def _begin(self, key: str | None, submit: Callable[[], Callable[[], Outcome]]) -> Callable[[], bytes]:
        if (stored := cached_work.recall(key, self._models)) is not None:
            return lambda: stored
        wait = submit()

        def finish() -> bytes:
            used, result = wait()
            self._models.revisions.update(used)
            cached_work.keep(key, self._models, result)
            return result

        return finish


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """A batch is a web of small objects that die together. Searching it for garbage costs a fifth more."""
    before = gc.get_threshold()
    gc.set_threshold(500_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)


@dataclass(frozen=True)
class _Elsewhere:
    """What a worker does with a batch's documents."""

    work: Work
    settings: Settings
    version: str

    @seldom_collecting()
    def __call__(self, documents: Sequence[Document], *arrays: Any) -> Outcome:
        if (version := distribution.version()) != self.version:
            raise DplError(f"a Ray worker has dpl {version}. Install {self.version} on every node.")
        gc.collect(1)
        models = Models(self.settings)
        return models.revisions, self.work(Batch(documents, self.settings, models), *arrays)
