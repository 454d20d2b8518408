"""A string as functions see it: with its words, and whatever a model makes of it."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from dpl.data.settings import Settings
from dpl.models import Entity, Models
from dpl.text import numbers, words

if TYPE_CHECKING:
    from spacy.tokens import Doc

Unit = Literal["terms", "stems", "bigrams", "fragments", "numbers"]


class Context:
    """Shared by a batch of instances: what one of them asks of a model is computed for all at once."""

    def __init__(self, settings: Settings, models: Models) -> None:
        self.settings = settings
        self.models = models
        self.instances: Sequence[Any] = ()
        self.read: set[str] = set()  # Which of "query", "statement" and "settings" a function looked at.
        self._results: dict[object, dict[Any, Any]] = defaultdict(dict)

    def lookup(
        self, kind: object, item: Any, peers: Callable[[], list[Any]], compute: Callable[[list[Any]], Any]
    ) -> Any:
        known = self._results[kind]
        if item not in known:
            missing = [peer for peer in dict.fromkeys([item, *peers()]) if peer not in known]
            known.update(zip(missing, compute(missing), strict=True))
        return known[item]


class Text:
    """A string, with analyses that are made when first asked for."""

    def __init__(self, text: str, context: Context, peers: Callable[[Any], Sequence["Text"]]) -> None:
        self.text = text
        self._context = context
        self._peers = peers
        self._vocabulary = words.vocabulary(context.settings.language)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.text!r})"

    def __contains__(self, phrase: "Text | str") -> bool:
        """Whether the phrase occurs here as whole words, whatever the case and punctuation."""
        wanted = phrase._phrase if isinstance(phrase, Text) else f" {' '.join(words.split(phrase))} "
        return not wanted.isspace() and wanted in self._phrase

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Lower-cased, in order, without punctuation."""
        return words.split(self.text)

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(self.stemmed)

    @cached_property
    def terms(self) -> frozenset[str]:
        """The stems of content words."""
        return frozenset(compress(self.stemmed, map(self._vocabulary.is_content, self.words)))

    @cached_property
    def bigrams(self) -> frozenset[str]:
        return frozenset(map(" ".join, zip(self.stemmed, self.stemmed[1:], strict=False)))

    @cached_property
    def fragments(self) -> frozenset[str]:
        """Runs of four letters in content words. They match through typos, derivations and compounds."""
        return frozenset().union(*map(_fragments, filter(self._vocabulary.is_content, self.words)))

    @cached_property
    def numbers(self) -> frozenset[str]:
        """In digits, however they were written: "1,200" is 1200, and "seven" is 7."""
        return numbers.found_in(self.text, self.words, self._context.settings.language)

    @property
    def spacy(self) -> "Doc":
        """From the run's `spacy_model`, or else a blank pipeline for its language."""
        return self._analysis("spacy", self._context.models.parse)

    @property
    def tokens(self) -> list[str]:
        return [token.text for token in self.spacy if not token.is_space]

    @property
    def entities(self) -> tuple[Entity, ...]:
        return self._analysis("entities", self._context.models.entities)

    @property
    def embedding(self) -> np.ndarray:
        """Of length 1, so that `a.embedding @ b.embedding` is a cosine."""
        return self._analysis("embedding", self._context.models.embed)

    def _analysis(self, kind: str, compute: Callable[[list[str]], Any]) -> Any:
        def peers() -> list[str]:
            return [peer.text for x in self._context.instances for peer in self._peers(x)]

        return self._context.lookup(kind, self.text, peers, compute)

    @cached_property
    def stemmed(self) -> tuple[str, ...]:
        """The stem of each of `words`."""
        return self._vocabulary.stem(self.words)

    @cached_property
    def _phrase(self) -> str:
        return f" {' '.join(self.words)} "


@functools.lru_cache(2**16)
def _fragments(word: str) -> frozenset[str]:
    padded = f" {word} "
    return frozenset(padded[i : i + 4] for i in range(max(1, len(padded) - 3)))
