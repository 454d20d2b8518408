"""A pass over a corpus, batch by batch, here or on workers. Finished batches are cached, to resume from."""

import functools
import gc
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from dpl.data.documents import Document
from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.functions.batches import batches, count_questions, pieces
from dpl.functions.fingerprint import engine_digest
from dpl.functions.vote_cache import content_digest
from dpl.models import Models, cached_work
from dpl.stages.cluster import Cluster
from dpl.system import cache, distribution
from dpl.system.progress import counting

Work = Callable[[Sequence[Document], Models], bytes]
Outcome = tuple[dict[str, str], bytes]  # The revisions of the models that were used, and the result.


class Passes:
    def __init__(
        self, documents: Sequence[Document], settings: Settings, cluster: Cluster | None = None
    ) -> None:
        self.documents, self.settings, self.models = pieces(documents), settings, Models(settings)
        self._batches, self._cluster = batches(self.documents), cluster

    def map(
        self, description: str, work: Work, identity: str | None
    ) -> Iterator[tuple[Sequence[Document], bytes]]:
        """Each batch in order, with its result.

        `identity` stands for all else that the result depends on. With None, nothing is cached.
        """
        submit = self._submitter(work)
        waiting: deque[tuple[Sequence[Document], Callable[[], bytes]]] = deque()
        with counting(sum(self._batches.questions), description, "questions") as advance, seldom_collecting():
            for number in range(len(self._batches)):
                documents = self._batches[number]
                content = identity and content_digest(list(documents))
                key = content and cache.digest(identity, engine_digest(), self.settings, content)
                waiting.append((documents, self._begin(key, functools.partial(submit, documents))))
                ahead = self._cluster.room() if self._cluster and number + 1 < len(self._batches) else 0
                while len(waiting) > ahead:
                    documents, wait = waiting.popleft()
                    yield documents, wait()
                    advance(count_questions(documents))
                    gc.collect(1)

    def _submitter(self, work: Work) -> Callable[..., Callable[[], Outcome]]:
        """A function that starts on one batch, and returns a function that waits for the outcome."""
        if self._cluster is not None:
            return self._cluster.submitter(_Elsewhere(work, self.settings, distribution.version()))
        return lambda documents: lambda: (self.models.revisions, work(documents, self.models))

    def _begin(self, key: str | None, submit: Callable[[], Callable[[], Outcome]]) -> Callable[[], bytes]:
        if (stored := cached_work.recall(key, self.models)) is not None:
            return lambda: stored
        wait = submit()

        def finish() -> bytes:
            used, result = wait()
            self.models.revisions.update(used)
            cached_work.keep_many([(key, result)] if key else [], self.models)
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
    def __call__(self, documents: Sequence[Document]) -> Outcome:
        if (version := distribution.version()) != self.version:
            raise DplError(f"a Ray worker has dpl {version}. Install {self.version} on every node.")
        gc.collect(1)
        models = Models(self.settings)
        return models.revisions, self.work(documents, models)
