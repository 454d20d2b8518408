"""What a labeling function sees: one sentence, with its question, answer and document. Never gold."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from dpl.data.documents import Document, Key, Paragraph, Question, Sentence
from dpl.data.settings import Settings
from dpl.models import Entity, Models
from dpl.text import words

if TYPE_CHECKING:
    from spacy.tokens import Doc

Unit = Literal["terms", "stems", "bigrams", "fragments"]


class Context:
    """Shared by a batch of instances: what one of them asks of a model is computed for all at once."""

    def __init__(self, settings: Settings, models: Models) -> None:
        self.settings = settings
        self.models = models
        self.instances: Sequence[Instance] = ()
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

    def __init__(self, text: str, context: Context, peers: Callable[["Instance"], Sequence["Text"]]) -> None:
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
        return frozenset(self._stemmed)

    @cached_property
    def terms(self) -> frozenset[str]:
        """The stems of content words."""
        is_content = self._vocabulary.is_content
        return frozenset(s for w, s in zip(self.words, self._stemmed, strict=True) if is_content(w))

    @cached_property
    def bigrams(self) -> frozenset[str]:
        return frozenset(map(" ".join, zip(self._stemmed, self._stemmed[1:], strict=False)))

    @cached_property
    def fragments(self) -> frozenset[str]:
        """Runs of four letters in content words. They match through typos, derivations and compounds."""
        padded = [f" {word} " for word in self.words if self._vocabulary.is_content(word)]
        return frozenset([word[i : i + 4] for word in padded for i in range(max(1, len(word) - 3))])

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
    def _stemmed(self) -> tuple[str, ...]:
        return self._vocabulary.stem(self.words)

    @cached_property
    def _phrase(self) -> str:
        return f" {' '.join(self.words)} "


class SentenceView(Text):
    def __init__(self, sentence: Sentence, index: int, paragraph: "ParagraphView", context: Context) -> None:
        super().__init__(sentence.text, context, lambda x: [x.sentence])
        self.index = index
        self.position = index - paragraph.start
        self.paragraph = paragraph
        self.start, self.end, self.meta = sentence.start, sentence.end, sentence.meta

    @property
    def titled(self) -> str:
        """The text after its paragraph's title, which often says who "she" or "it" is."""
        title = self.paragraph.title.text
        return f"{title}: {self.text}" if title else self.text


class ParagraphView:
    def __init__(self, document: Document, index: int, context: Context) -> None:
        paragraph = document.paragraphs[index]
        self.index, self.start = index, paragraph.sentences.start
        self.id, self.meta = paragraph.id, paragraph.meta
        self.title = Text(paragraph.title, context, lambda x: [x.sentence.paragraph.title])
        # "Mercury (planet)" is mentioned as "Mercury".
        subject = re.sub(r"\([^()]*\)$", "", paragraph.title.strip())
        self.subject = Text(subject, context, lambda x: [x.sentence.paragraph.subject])
        self.sentences = tuple(
            SentenceView(document.sentences[i], i, self, context) for i in paragraph.sentences
        )

    @cached_property
    def terms(self) -> frozenset[str]:
        return self.title.terms.union(*(sentence.terms for sentence in self.sentences))


class DocumentView:
    def __init__(self, document: Document, context: Context) -> None:
        self.id, self.text, self.meta = document.id, document.text, document.meta
        self.paragraphs = tuple(ParagraphView(document, i, context) for i in range(len(document.paragraphs)))
        self.sentences = tuple(sentence for p in self.paragraphs for sentence in p.sentences)
        self._idf: dict[Unit, Mapping[str, float]] = {}

    @cached_property
    def kind(self) -> Literal["text", "entries", "sections", "passages"]:
        """One text; entries that each describe their title; titled sections; or untitled passages."""
        paragraphs = [p for p in self.paragraphs if p.sentences]
        if len(paragraphs) == 1:
            return "text"
        titled = [p for p in paragraphs if p.subject.words]
        if 2 * len(titled) < len(paragraphs):
            return "passages"
        described = [
            p for p in titled if 2 * len(p.subject.stems & p.sentences[0].stems) > len(p.subject.stems)
        ]
        return "entries" if 2 * len(described) >= len(paragraphs) else "sections"

    def idf(self, unit: Unit = "terms") -> Mapping[str, float]:
        """How rare each unit is among this document's sentences. Any string can be looked up."""
        if unit not in self._idf:
            counts = Counter(item for sentence in self.sentences for item in getattr(sentence, unit))
            total = len(self.sentences) + 1
            rarity = {item: math.log(total / (count + 0.5)) for item, count in counts.items()}
            self._idf[unit] = defaultdict(lambda: math.log(total / 0.5), rarity)
        return self._idf[unit]


class QuestionView(Text):
    def __init__(self, question: Question, document: DocumentView, context: Context) -> None:
        super().__init__(question.text, context, lambda x: [x.question])
        self.id, self.meta, self.document = question.id, question.meta, document
        self.answers = tuple(Text(a, context, lambda x: x.question.answers) for a in question.answers or ())
        self.aliases = tuple(Text(a, context, lambda x: x.question.aliases) for a in question.aliases)
        self.options = tuple(Text(o, context, lambda x: x.question.options) for o in question.options)
        self.answer = Text(" ".join(question.answers or ()), context, lambda x: [x.answer])
        # The parts of the answer that are worth looking for: not a bare yes or no.
        self.stated = tuple(a for a in self.answers if a.words and a.words not in self._vocabulary.verdicts)
        self.query = Text(" ".join([self.text, *(a.text for a in self.stated)]), context, lambda x: [x.query])

    @property
    def key(self) -> Key:
        return Key(self.document.id, self.id)

    @cached_property
    def subjects(self) -> tuple[ParagraphView, ...]:
        """The entries that the question names. "Paris Hilton" does not name the entry "Paris"."""
        if self.document.kind != "entries":
            return ()
        named = [p for p in self.document.paragraphs if p.subject in self]
        return tuple(
            p for p in named if not any(p.subject in o.subject and o.subject not in p.subject for o in named)
        )

    @cached_property
    def instances(self) -> tuple["Instance", ...]:
        """One for each sentence of the document."""
        return tuple(Instance(sentence, self) for sentence in self.document.sentences)


@dataclass(frozen=True, eq=False, slots=True)
class Instance:
    """One sentence, with its question and answer."""

    sentence: SentenceView
    question: QuestionView

    @classmethod
    def from_text(cls, sentence: str, question: str, answer: str = "", *, language: str = "en") -> "Instance":
        """An instance to test a function on, from a document of one sentence."""
        sentences = (Sentence(sentence, 0, len(sentence)),)
        asked = Question("q", question, (answer,) if answer else ())
        document = Document("d", sentence, sentences, (Paragraph(range(1)),), (asked,))
        settings = Settings(language=language)
        context = Context(settings, Models(settings))
        return QuestionView(asked, DocumentView(document, context), context).instances[0]

    @property
    def document(self) -> DocumentView:
        return self.question.document

    @property
    def answer(self) -> Text:
        """All parts of the answer as one text."""
        return self.question.answer

    @property
    def query(self) -> Text:
        """The question followed by its answer, unless that is a bare yes or no."""
        return self.question.query

    @property
    def settings(self) -> Settings:
        return self.question._context.settings

    @property
    def models(self) -> Models:
        return self.question._context.models

    @property
    def holds_answer(self) -> bool:
        """Whether the sentence holds a part of the answer, or an alias, word for word."""
        question = self.question
        return bool(question.stated) and any(a in self.sentence for a in question.stated + question.aliases)

    def overlap(self, text: Text, unit: Unit = "terms") -> float:
        """The summed rarity of what the sentence shares with a text."""
        shared = getattr(self.sentence, unit) & getattr(text, unit)
        # fsum is exact, so the order of a set, which differs between processes, cannot change a label.
        return math.fsum(map(self.question.document.idf(unit).__getitem__, shared)) if shared else 0.0

    def relevance(self, model: str | None = None) -> float:
        """A cross-encoder's score for the query and the sentence; by default, a reranker's."""
        context = self.question._context
        return context.lookup(
            ("relevance", model),
            (self.query.text, self.sentence.text),
            lambda: [(x.query.text, x.sentence.text) for x in context.instances],
            lambda pairs: context.models.score(pairs, model).tolist(),
        )

    @property
    def alignment(self) -> np.ndarray:
        """For each token of the query, how closely the sentence and its title match it in meaning."""
        context = self.question._context

        def pair(x: Instance) -> tuple[str, str]:
            return x.query.text, x.sentence.titled

        peers = context.instances
        return context.lookup("alignment", pair(self), lambda: [*map(pair, peers)], context.models.align)


def describe(question: QuestionView) -> str:
    """Names a question in an error message."""
    return f"document {question.document.id!r}, question {question.id!r}"
