"""What a labeling function sees: one sentence, with its question, answer and document. Never gold."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from dpl.data.documents import Document, Key, Paragraph, Question, Sentence
from dpl.data.settings import Settings
from dpl.functions.document_view import DocumentView, ParagraphView, SentenceView
from dpl.functions.texts import Context, Text, Unit
from dpl.models import Models
from dpl.text import statements
from dpl.text.hypotheses import hypothesis


class QuestionView(Text):
    def __init__(self, question: Question, document: DocumentView, context: Context) -> None:
        super().__init__(question.text, context, lambda x: [x.question])
        self.id, self.meta, self.document = question.id, question.meta, document
        self.key, self.source = Key(document.id, question.id), question
        self.answers = tuple(Text(a, context, lambda x: x.question.answers) for a in question.answers or ())
        self.aliases = tuple(Text(a, context, lambda x: x.question.aliases) for a in question.aliases)
        self.options = tuple(Text(o, context, lambda x: x.question.options) for o in question.options)
        self.answer = Text(" ".join(question.answers or ()), context, lambda x: [x.answer])
        self.stated = self.worth_seeking(self.answers)
        queries: list[Query] = []
        groups = [list(question.options) or [""]]  # With no answer, the options are what there is to go by.
        if question.answers is not None:
            groups = statements.split(question.answers, context.settings.language)
        for group in groups:
            queries.append(Query(self, group, queries[-1] if queries else None))
        self.queries = tuple(queries)
        self.statements = tuple(statement for query in queries for statement in query.statements)

    def worth_seeking(self, texts: Sequence[Text]) -> tuple[Text, ...]:
        """Those that have words to look for, which a bare yes or no has not."""
        return tuple(text for text in texts if text.words and text.words not in self._vocabulary.verdicts)

    @cached_property
    def subjects(self) -> tuple[ParagraphView, ...]:
        """The entries that the question names. "Paris Hilton" does not name the entry "Paris"."""
        if self.document.kind != "entries":
            return ()
        named = [p for p in self.document.paragraphs if p.subject in self]
        return tuple(
            p for p in named if not any(p.subject in o.subject and o.subject not in p.subject for o in named)
        )

    @property
    def instances(self) -> tuple["Instance", ...]:
        """One for each sentence of the document, with the first statement."""
        return self.queries[0].instances


class Query(Text):
    """The question followed by one statement of its answer, or by all parts of a short list.

    Each query is a row of the graph, and gets evidence of its own.
    """

    def __init__(self, question: QuestionView, texts: Sequence[str], earlier: "Query | None") -> None:
        context = question._context
        self.question, self.document, self.earlier = question, question.document, earlier
        self.statements = tuple(Text(text, context, lambda x: x._query.statements) for text in texts)
        self.stated = question.worth_seeking(self.statements)
        stated = [statement.text for statement in self.stated]
        self.answer = Text(" ".join(stated), context, lambda x: [x._query.answer])
        super().__init__(" ".join([question.text, *stated]).strip(), context, lambda x: [x._query])

    @cached_property
    def instances(self) -> tuple["Instance", ...]:
        """One for each sentence of the document."""
        return tuple(map(self.instance, range(len(self.document.sentences))))

    def instance(self, sentence: int) -> "Instance":
        return Instance(self.document.sentences[sentence], self, self.statements[0])

    @cached_property
    def focus(self) -> Text:
        """What the evidence has to account for. One statement of several need not cover the question too."""
        return self.answer if len(self.question.queries) > 1 and len(self.answer.terms) > 1 else self

    def as_sentence(self, statement: Text) -> str:
        """The question and one statement as an English sentence, such as inference models are trained on."""
        return hypothesis(self.question.text, statement.text)

    @cached_property
    def verbatim(self) -> np.ndarray:
        """For each sentence, whether it holds a statement, or an alias of the answer, word for word."""
        wanted = self.stated + self.question.aliases if self.stated else ()
        phrases = [text._phrase for text in wanted if text.words]
        return np.array([any(map(s._phrase.__contains__, phrases)) for s in self.document.sentences], bool)


class Instance:
    """One sentence, with its question and one statement of the answer."""

    __slots__ = ("_query", "_statement", "question", "sentence")

    def __init__(self, sentence: SentenceView, query: Query, statement: Text) -> None:
        self.sentence, self.question = sentence, query.question
        self._query, self._statement = query, statement

    def __repr__(self) -> str:
        return f"Instance({self.sentence.text!r}, question={self.question.text!r})"

    @classmethod
    def from_text(cls, sentence: str, question: str, answer: str = "", *, language: str = "en") -> "Instance":
        """An instance to test a function on, from a document of one sentence."""
        return cls.from_sentences([sentence], question, answer, language=language)[0]

    @classmethod
    def from_sentences(
        cls, sentences: Sequence[str], question: str, answer: str = "", *, language: str = "en"
    ) -> list["Instance"]:
        """An instance for each sentence of a document, to test a factor or a rule that reads neighbours."""
        starts = accumulate((len(text) + 1 for text in sentences), initial=0)
        placed = tuple(
            Sentence(t, start, start + len(t)) for t, start in zip(sentences, starts, strict=False)
        )
        asked = Question("q", question, (answer,) if answer else ())
        document = Document("d", " ".join(sentences), placed, (Paragraph(range(len(placed))),), (asked,))
        settings = Settings(language=language)
        context = Context(settings, Models(settings))
        return list(QuestionView(asked, DocumentView(document, context), context).instances)

    @property
    def document(self) -> DocumentView:
        return self.question.document

    @property
    def answer(self) -> Text:
        """All parts of the answer as one text."""
        return self.question.answer

    # A function that reads neither of the next two is asked once about a sentence, not once a statement.

    @property
    def statement(self) -> Text:
        """The sentence of a long answer, or the part of a list, that evidence is sought for."""
        self.question._context.read.add("statement")
        return self._statement

    @property
    def query(self) -> Query:
        self.question._context.read.add("query")
        return self._query

    @property
    def settings(self) -> Settings:
        self.question._context.read.add("settings")
        return self.question._context.settings

    @property
    def models(self) -> Models:
        return self.question._context.models

    @property
    def holds_answer(self) -> bool:
        """Whether the sentence holds a statement of its query, or an alias, word for word."""
        return bool(self.query.verbatim[self.sentence.index])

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
