"""Pretrained models behind a cache: each distinct input is computed once, in batches."""

import functools
import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dpl import cache
from dpl.errors import DplError
from dpl.models import hub
from dpl.settings import Settings

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

BATCH_SIZE = 16
ENGLISH = {
    "encoder": "sentence-transformers/all-MiniLM-L6-v2",
    "reranker": "cross-encoder/ms-marco-MiniLM-L6-v2",
}
MULTILINGUAL = {
    "encoder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "reranker": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
}


class Entity(NamedTuple):
    text: str
    label: str


class Models:
    """Reached as `x.models`. A model is a Hugging Face name or a folder."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        defaults = ENGLISH if settings.language == "en" else MULTILINGUAL
        self.encoder, self.reranker = defaults["encoder"], defaults["reranker"]
        self.revisions: dict[str, str] = {}

    def embed(self, texts: Sequence[str], model: str | None = None) -> np.ndarray:
        """[texts, width] sentence embeddings of length 1."""
        name = model or self.encoder

        def compute(texts: list[str]) -> Any:
            from sentence_transformers import SentenceTransformer

            return hub.shared(SentenceTransformer, name).encode(
                texts, batch_size=BATCH_SIZE, normalize_embeddings=True, show_progress_bar=False
            )

        return self._arrays("embed", name, texts, compute)

    def score(self, pairs: Sequence[tuple[str, str]], model: str | None = None) -> np.ndarray:
        """A cross-encoder's logits: [pairs], or [pairs, labels] if it has several."""
        name = model or self.reranker

        def compute(pairs: list[tuple[str, str]]) -> Any:
            import torch
            from sentence_transformers import CrossEncoder

            return hub.shared(CrossEncoder, name).predict(
                pairs, batch_size=BATCH_SIZE, activation_fn=torch.nn.Identity(), show_progress_bar=False
            )

        logits = self._arrays("score", name, pairs, compute)
        return logits[:, 0] if logits.shape[1] == 1 else logits

    def parse(self, texts: Sequence[str]) -> list["Doc"]:
        """spaCy documents, from the run's `spacy_model` or a blank pipeline."""
        from spacy.tokens import Doc

        name = self._settings.spacy_model
        nlp = spacy_pipeline(name, self._settings.language)
        if name is None:
            return list(nlp.pipe(texts))  # Tokenising is quicker than the cache.
        stored = self._cached("parse", f"spacy:{name}", texts, lambda t: [d.to_bytes() for d in nlp.pipe(t)])
        return [Doc(nlp.vocab).from_bytes(value) for value in stored]

    def entities(self, texts: Sequence[str]) -> list[tuple[Entity, ...]]:
        raise NotImplementedError

    def revision(self, name: str) -> str:
        if name.startswith("spacy:"):
            return spacy_pipeline(name.removeprefix("spacy:"), self._settings.language).meta["version"]
        return hub.revision(name)

    def _arrays(
        self, task: str, name: str, inputs: Sequence[Any], compute: Callable[[list[Any]], Any]
    ) -> np.ndarray:
        stored = self._cached(
            task, name, inputs, lambda new: [np.asarray(row, np.float32).tobytes() for row in compute(new)]
        )
        return np.stack([np.frombuffer(value, np.float32) for value in stored]) if stored else np.zeros((0, 1))

    def _records(
        self, task: str, name: str, inputs: Sequence[Any], compute: Callable[[list[Any]], Any]
    ) -> list[Any]:
        stored = self._cached(task, name, inputs, lambda new: [json.dumps(r).encode() for r in compute(new)])
        return [json.loads(value) for value in stored]

    def _cached(
        self, task: str, name: str, inputs: Sequence[Any], compute: Callable[[list[Any]], list[bytes]]
    ) -> list[bytes]:
        revision = self.revisions[name] = self.revision(name)
        keys = {item: cache.digest(task, name, revision, item) for item in inputs}
        found = {item: value for item, key in keys.items() if (value := cache.read(key)) is not None}
        if missing := [item for item in keys if item not in found]:
            found.update(zip(missing, compute(missing), strict=True))
            cache.write((keys[item], found[item]) for item in missing)
        return [found[item] for item in inputs]


@functools.cache
def spacy_pipeline(name: str | None, language: str) -> "Language":
    import spacy

    try:
        return spacy.load(name) if name else spacy.blank(language)
    except OSError:
        raise DplError(f"spaCy has no model {name}. Get it with `python -m spacy download {name}`.") from None
