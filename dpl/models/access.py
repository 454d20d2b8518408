"""Pretrained models behind a cache: each distinct input is computed once, in batches."""

import functools
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.models import conceptnet, device, hub, knowledge, vectors
from dpl.models.entities import Entity, Tagger, entity
from dpl.models.reader import Reader, Reading
from dpl.models.text_classifier import Classifier
from dpl.system import cache

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

BATCH_SIZE = 16
KEPT_TOGETHER = 512  # Inputs. A run that is cut short loses no more than these.
ENGLISH = {
    "encoder": "sentence-transformers/all-MiniLM-L6-v2",
    "reranker": "cross-encoder/ms-marco-MiniLM-L6-v2",
}
MULTILINGUAL = {
    "encoder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "reranker": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
}
TAGGER = "dslim/distilbert-NER"
READER = "deepset/tinyroberta-squad2"
CONCEPTNET = "conceptnet:"


class Models:
    """Reached as `x.models`. A model is a Hugging Face name or a folder."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        defaults = ENGLISH if settings.language == "en" else MULTILINGUAL
        self.encoder, self.reranker = defaults["encoder"], defaults["reranker"]
        self.revisions: dict[str, str] = {}

    def embed(
        self, texts: Sequence[str], model: str | None = None, role: Literal["query", "document"] | None = None
    ) -> np.ndarray:
        """[texts, width] sentence embeddings of length 1. A `role` adds the model's prompt for it."""
        name = hub.full_name(model or self.encoder, "sentence-transformers")
        method = f"encode_{role}" if role else "encode"
        return self._arrays(
            method, name, texts, lambda new: vectors.unit_length(self._encode(name, new, method))
        )

    def score(self, pairs: Sequence[tuple[str, str]], model: str | None = None) -> np.ndarray:
        """A cross-encoder's logits: [pairs], or [pairs, labels] if it has several."""
        name = hub.full_name(model or self.reranker, "cross-encoder")

        def compute(pairs: list[tuple[str, str]]) -> Any:
            import torch

            scorer = hub.shared(hub.cross_encoder, name).to(device.current())
            with device.mixed_precision():
                return scorer.predict(
                    pairs, batch_size=BATCH_SIZE, activation_fn=torch.nn.Identity(), show_progress_bar=False
                )

        logits = self._arrays("score", name, pairs, compute)
        return logits[:, 0] if logits.shape[1] == 1 else logits

    def align(self, pairs: Sequence[tuple[str, str]]) -> list[np.ndarray]:
        """For each token of the first text, how closely the second matches it. Equal texts sum to 1."""

        def compute(pairs: list[tuple[str, str]]) -> list[bytes]:
            texts = list(dict.fromkeys(text for pair in pairs for text in pair))
            encoded = self._encode(self.encoder, texts, output_value="token_embeddings")
            tokens = {
                text: rows[1:-1].float().cpu().numpy() for text, rows in zip(texts, encoded, strict=True)
            }
            return [vectors.alignment(tokens[first], tokens[second]).tobytes() for first, second in pairs]

        return [
            np.frombuffer(value, np.float32) for value in self._cached("align", self.encoder, pairs, compute)
        ]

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
        """From the run's `spacy_model`, or else an English tagger, which finds no TIME or NUMBER."""
        name, language = self._settings.spacy_model, self._settings.language
        if name is not None:
            parsed = self.parse(texts)
            if any(len(doc) and not doc.has_annotation("ENT_IOB") for doc in parsed):
                raise DplError(f"the spaCy model {name} finds no entities. Set spacy_model to one that does.")
            return [tuple(entity(span.text, span.label_) for span in doc.ents) for doc in parsed]
        if language != "en":
            raise DplError(f"entities in the language {language!r} need a spaCy model. Set spacy_model.")
        found = self._records("entities", TAGGER, texts, lambda new: Tagger.named(TAGGER).entities(new))
        return [tuple(map(Entity._make, entities)) for entities in found]

    def classify(
        self, inputs: Sequence[str] | Sequence[tuple[str, str]], model: str
    ) -> list[dict[str, float]]:
        """For each text, or pair of texts, the probability of each of the model's labels, lower-cased."""
        name = hub.full_name(model, "cross-encoder")
        return self._records("classify", name, inputs, lambda new: Classifier.named(name).classify(new))

    def read(self, pairs: Sequence[tuple[str, str]], model: str | None = None) -> list[Reading]:
        """An extractive reader's answers to each question from its passage; by default, an English one's."""
        name = model or READER

        def compute(pairs: list[tuple[str, str]]) -> list[bytes]:
            return [logits.astype(np.float32).tobytes() for logits in Reader.named(name).read(pairs)]

        return [
            Reading(passage, np.frombuffer(value, np.float32).reshape(-1, 2))
            for (_, passage), value in zip(pairs, self._cached("read", name, pairs, compute), strict=True)
        ]

    def word_vectors(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, width] means of static word vectors, of length 1 (0 where no word is known).

        They are the `spacy_model`'s if it has any, or else the input embeddings of the run's encoder.
        """
        name = self._settings.spacy_model
        if name is not None and (nlp := spacy_pipeline(name, self._settings.language)).vocab.vectors.size:
            means = self._arrays(
                "vectors", f"spacy:{name}", texts, lambda t: [nlp.make_doc(s).vector for s in t]
            )
            return vectors.unit_length(means)

        def compute(texts: list[str]) -> np.ndarray:
            return vectors.mean_input_embeddings(hub.shared(hub.encoder, self.encoder), texts)

        return vectors.unit_length(self._arrays("vectors", self.encoder, texts, compute))

    def related(self, words: Sequence[str], relation: str | None = None) -> list[frozenset[str]]:
        """The English concepts that ConceptNet joins to each word or phrase, by any relation or by one."""
        wanted = None if relation is None else knowledge.relation(relation)
        found = self._records("related", CONCEPTNET, words, knowledge.related)
        return [frozenset(other for name, other in edges if wanted in (None, name)) for edges in found]

    def revision(self, name: str) -> str:
        if name == CONCEPTNET:
            return conceptnet.revision()
        if name.startswith("spacy:"):
            name = name.removeprefix("spacy:")
            if not Path(name).is_dir():
                return spacy_pipeline(name, self._settings.language).meta["version"]
        return hub.revision(name)

    def _encode(self, name: str, texts: list[str], method: str = "encode", **options: Any) -> Any:
        encoder = hub.shared(hub.encoder, name).to(device.current())
        with device.mixed_precision():
            return getattr(encoder, method)(texts, batch_size=BATCH_SIZE, show_progress_bar=False, **options)

    def _arrays(
        self, task: str, name: str, inputs: Sequence[Any], compute: Callable[[list[Any]], Any]
    ) -> np.ndarray:
        stored = self._cached(
            task, name, inputs, lambda new: [np.asarray(row, np.float32).tobytes() for row in compute(new)]
        )
        return (
            np.stack([np.frombuffer(value, np.float32) for value in stored]) if stored else np.zeros((0, 1))
        )

    def _records(
        self, task: str, name: str, inputs: Sequence[Any], compute: Callable[[list[Any]], Any]
    ) -> list[Any]:
        stored = self._cached(task, name, inputs, lambda new: [json.dumps(r).encode() for r in compute(new)])
        return [json.loads(value) for value in stored]

    def _cached(
        self, task: str, name: str, inputs: Sequence[Any], compute: Callable[[list[Any]], list[bytes]]
    ) -> list[bytes]:
        if isinstance(inputs, str):
            raise DplError(f"a model takes a list of inputs, as in [{inputs!r:.40}], and not one text.")
        revision = self.revisions[name] = self.revision(name)
        keys = {item: cache.digest(task, name, revision, item) for item in inputs}
        found = {item: value for item, key in keys.items() if (value := cache.read(key)) is not None}
        missing = [item for item in keys if item not in found]
        for part in (
            missing[start : start + KEPT_TOGETHER] for start in range(0, len(missing), KEPT_TOGETHER)
        ):
            found.update(zip(part, compute(part), strict=True))
            cache.write((keys[item], found[item]) for item in part)
        return [found[item] for item in inputs]


def spacy_pipeline(name: str | None, language: str) -> "Language":
    return _spacy_pipeline(name, language, hub.revision(name) if name and Path(name).is_dir() else None)


@functools.lru_cache(maxsize=4)
def _spacy_pipeline(name: str | None, language: str, _revision: str | None) -> "Language":
    import spacy

    try:
        return spacy.load(name) if name else spacy.blank(language)
    except OSError:
        raise DplError(f"spaCy has no model {name}. Get it with `python -m spacy download {name}`.") from None
    except ImportError as error:  # Korean, Japanese, Thai and Vietnamese each need a tokenizer of their own.
        raise DplError(f"spaCy cannot tokenise {language!r}: {' '.join(str(error).split())}") from None
