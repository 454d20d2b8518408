"""Read gold evidence for a corpus that is already loaded, and check that it belongs to that corpus."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Gold, Key, Marked, Question
from dpl.data.saving import plain
from dpl.errors import DplError
from dpl.formats import choices, gold_sources, label_records, label_studio, review_sheet, verdicts
from dpl.formats.assembly import locate
from dpl.formats.bare_questions import QuestionCollector
from dpl.formats.belonging import (
    check_question,
    difference,
    other_sentences,
    plain_text,
    sentences_checksum,
    sentences_of,
)
from dpl.formats.collector import Collector
from dpl.formats.columns import Columns, check
from dpl.formats.fields import as_id, as_list, at, need, show, squeezed
from dpl.formats.inherited_columns import columns_in
from dpl.formats.label_records import LabelRecord
from dpl.formats.parsing import File

_log = logging.getLogger(__name__)


def read_gold(source: Any, corpus: Corpus, columns: Columns | None = None) -> dict[Key, Marked]:
    """Gold for some of the corpus's questions, and for no others.

    `source` is anything that `load` takes, lines of `document_id`, `question_id` and `evidence`, a review
    sheet, a Label Studio export, or a mapping from a key or a unique question id to sentence indices.
    """
    return _Reader(corpus, is_partial=False).read(source, columns).gold


class WiderGold(NamedTuple):
    evidence: Gold
    verdicts: Mapping[Key, Mapping[str, Any]]
    absent: Sequence[Key] = ()  # The questions that only the gold has.
    sources: Mapping[Key, Collection[str]] = {}  # The ids of a collection's documents.


def read_given_gold(source: Any, corpus: Corpus) -> WiderGold:
    """Like `read_gold`, with the verdicts of the questions that have evidence."""
    reader = _Reader(corpus, is_partial=False).read(source, None)
    gold = {key: own for key, own in reader.gold.items() if not own.missed}
    if unused := len(reader.gold.keys() | reader.sources.keys()) - len(gold):
        _log.warning(
            f"The gold of {unused} of {unused + len(gold)} questions was not used: it names no sentences, "
            "or some that the search did not find."
        )
    return WiderGold(gold, {key: own for key, own in reader.verdicts.items() if key in gold})


def read_wider_gold(
    source: Any, corpus: Corpus, columns: Columns | None = None, language: str | None = None
) -> WiderGold:
    """Like `read_gold`, for scoring: with verdicts, and allowing questions that the corpus lacks."""
    reader = _Reader(corpus, is_partial=True, language=language).read(source, columns)
    return WiderGold(reader.gold, reader.verdicts, reader.absent, reader.sources)


def paths_in(source: Any) -> tuple[str, ...]:
    """The files and folders that a source of data or of gold names."""
    if isinstance(source, Corpus):
        return tuple(entry.path for entry in source.sources)
    names = source if isinstance(source, list | tuple) else [source]
    return tuple(
        str(Path(name).expanduser().absolute()) for name in names if isinstance(name, str | PathLike)
    )


def warn_of_choices(made: Iterable[str]) -> None:
    for choice in made:
        _log.warning(f"In the gold: {choice}")


def warn_of_unchecked(name: str, unchecked: int, others: int) -> None:
    remedy = "Where the suggested evidence is right, mark the question as `checked`."
    if unchecked and others:
        _log.warning(
            f"{name}: {unchecked} of {unchecked + others} questions were neither changed nor marked as "
            f"checked, so they are not gold. {remedy}"
        )
    elif unchecked:
        _log.warning(f"{name}: no question was changed or marked as checked, so it holds no gold. {remedy}")


class _Reader:
    def __init__(self, corpus: Corpus, is_partial: bool, language: str | None = None) -> None:
        self.gold: dict[Key, Marked] = {}
        self.verdicts: dict[Key, Mapping[str, Any]] = {}
        self.sources: dict[Key, set[str]] = {}
        self.absent: list[Key] = []
        self._corpus, self._is_partial, self._language = corpus, is_partial, language or corpus.language
        self._unchecked = 0
        self._pointers: dict[Key, list[Any] | None] = {}  # Gold that was given as quotes or spans.
        # A large corpus stays on disk: only the way to each question is kept.
        self._positions: dict[str, int] = {}
        self._document_at = lru_cache(64)(lambda position: corpus.documents[position])
        self._by_id: dict[str, list[str]] = defaultdict(list)
        for position, document in enumerate(corpus.documents):
            self._positions[document.id] = position
            for question in document.questions:
                self._by_id[question.id].append(document.id)

    def read(self, source: Any, columns: Columns | None) -> "_Reader":
        if isinstance(source, Corpus):
            self._add_corpus(source, {})
        elif (
            isinstance(source, Mapping) and not {"questions", "data", "evidence", "question"} & source.keys()
        ):
            for name, evidence in source.items():
                with at(f"Gold for {name!r}"):
                    self._add_entry(name, evidence)
        else:
            with choices.recording() as made:
                self._add_files(source, check(columns))
            warn_of_choices(choice for choice in made if choice not in self._corpus.choices)
        return self

    # Finding the question.

    def _asked(self, key: Key) -> tuple[Document, Question]:
        document = self._document_at(self._positions[key.document_id])
        return document, next(question for question in document.questions if question.id == key.question_id)

    def _key(self, document_id: Any, question_id: Any) -> Key | None:
        document_id, question_id = as_id(document_id), as_id(question_id) or ""
        owners = [owner for owner in self._by_id.get(question_id, ()) if document_id in (None, owner)]
        if len(owners) > 1:
            raise DplError(
                f"{len(owners)} documents have a question {question_id!r}. Give the document's id too."
            )
        if not owners:
            of = f" of document {document_id!r}" if document_id else ""
            self._lacks(Key(document_id or "", question_id), f"question {question_id!r}{of}")
        return Key(owners[0], question_id) if owners else None

    def _lacks(self, key: Key, description: str) -> None:
        if not self._is_partial:
            raise DplError(f"{description} is not in the corpus.")
        self.absent.append(key)

    @cached_property
    def _by_text(self) -> dict[int, list[int]]:
        """The documents' positions, by a hash of their text."""
        positions = defaultdict(list)
        for position, document in enumerate(self._corpus.documents):
            positions[hash(squeezed(document.text))].append(position)
        return positions

    def _namesake(self, document: Document, question: Question) -> tuple[Document, Question] | None:
        is_known = document.id in self._by_id.get(question.id, ())
        return self._asked(Key(document.id, question.id)) if is_known else None

    def _twin(self, document: Document, question: Question) -> Key | None:
        """The same question on the same text, under another id. Failing that, says what differs."""
        same_text = map(self._document_at, self._by_text.get(hash(squeezed(document.text)), ()))
        asked = [(d, q) for d in same_text for q in d.questions if not difference(q, question.text, None)]
        twins = [Key(d.id, q.id) for d, q in asked if not difference(q, None, _answers(question))]
        twins.sort(key=lambda key: key != (document.id, question.id))
        # A passage may be asked the same question twice.
        if key := next((key for key in twins if key not in self.gold), None) or next(iter(twins), None):
            if key not in self.gold or not self._is_partial:
                return key
        elif namesake := self._namesake(document, question) or (
            asked[0] if asked and not self._is_partial else None
        ):
            check_question(namesake[1], question.text, _answers(question))
            raise other_sentences(Key(document.id, question.id))
        self._lacks(Key(document.id, question.id), f"the question {show(question.text)} on this document")
        return None

    # Adding its gold.

    def _add(self, key: Key, evidence: Marked) -> None:
        earlier = self.gold.setdefault(key, evidence)
        if earlier != evidence:
            raise DplError(f"question {key.question_id!r} is given twice, with different evidence.")
        alternatives = dict.fromkeys([*earlier.alternatives, *evidence.alternatives])
        self.gold[key] = Marked(
            evidence,
            unseen=earlier.unseen & evidence.unseen,
            alternatives=alternatives,
            missed=evidence.missed,
        )

    def _add_entry(self, name: Any, evidence: Any) -> None:
        if isinstance(name, tuple) and len(name) != len(Key._fields):
            raise DplError("name a question by its id, or by a pair of the document's id and its own.")
        if evidence is not None and (key := self._key(*(name if isinstance(name, tuple) else (None, name)))):
            self._add(
                key, _marked(locate(as_list(plain(evidence), "evidence"), self._asked(key)[0]), evidence)
            )

    def _add_corpus(self, other: Corpus, places: Mapping[Key, str]) -> None:
        if self._corpus.collection and (other.collection or not other.documents[0].sentences):
            return self._add_questions(other, places)
        renamed = []
        for document, question in other.questions():
            key = Key(document.id, question.id)
            if key not in other.gold and not (self._is_partial and key in other.gold_verdicts):
                continue
            own = self._namesake(document, question)
            if (
                own
                and not difference(own[1], question.text, _answers(question))
                and (own[0].sentences == document.sentences or sentences_of(own[0]) == sentences_of(document))
            ):
                if key in other.gold_verdicts:
                    self.verdicts[key] = other.gold_verdicts[key]
                if key in other.gold:
                    with at(places.get(key, f"Gold for {question.id!r}")):
                        self._add(key, _marked(other.gold[key], other.gold[key]))
            else:
                renamed.append((key, document, question))
        for key, document, question in renamed:
            with at(places.get(key, f"Gold for {question.id!r}")):
                if (twin := self._twin(document, question)) and key in other.gold_verdicts:
                    self.verdicts[twin] = other.gold_verdicts[key]
                if twin and key in other.gold:
                    self._add(twin, self._recut(twin, document, other.gold[key], self._pointers.get(key)))

    @cached_property
    def _placer(self) -> gold_sources.Placer:
        assert self._corpus.collection
        return gold_sources.Placer(self._corpus.collection, self._corpus.language)

    @cached_property
    def _by_wording(self) -> dict[str, list[tuple[Key, Question]]]:
        asked = defaultdict(list)
        for document, question in self._corpus.questions():
            asked[plain_text(question.text)].append((Key(document.id, question.id), question))
        return asked

    def _add_questions(self, other: Corpus, places: Mapping[Key, str]) -> None:
        """Gold that points into the collection. Its question is known by its wording and its answer."""
        for document, question in other.questions():
            theirs = Key(document.id, question.id)
            if theirs not in other.gold_sources and theirs not in other.gold_verdicts:
                continue
            with at(places.get(theirs, f"Gold for {question.id!r}")):
                if (key := self._same_question(theirs, question)) and theirs in other.gold_verdicts:
                    self.verdicts[key] = other.gold_verdicts[theirs]
                if key and theirs in other.gold_sources:
                    self._add_sources(key, gold_sources.read(other.gold_sources[theirs]))

    def _same_question(self, key: Key, question: Question) -> Key | None:
        namesake = self._asked(key)[1] if key.document_id in self._by_id.get(key.question_id, ()) else None
        if namesake and not difference(namesake, question.text, _answers(question)):
            return key
        for own, asked in self._by_wording.get(plain_text(question.text), ()):
            if not difference(asked, None, _answers(question)):
                return own
        if namesake:
            check_question(namesake, question.text, _answers(question))
        self._lacks(key, f"the question {show(question.text)}")
        return None

    def _add_sources(self, key: Key, sources: list[gold_sources.GoldSource]) -> None:
        self.sources[key] = {source.id for source in sources}
        if (evidence := self._placer.marked(sources, self._asked(key)[0])) is not None:
            self._add(key, evidence)

    def _add_cited(self, key: Key, label: LabelRecord) -> bool:
        """Other passages may be found than a line was written for. Its quotes then say what it means."""
        document, question = self._asked(key)
        quotes, cited = label.listed("sentences"), label.listed("sources")
        is_stale = label.fields.get("sentences_checksum") not in (None, "", sentences_checksum(document))
        if not (self._corpus.collection and is_stale) or quotes is None or cited is None:
            return False
        if not len(quotes) == len(cited) == len(label.evidence or ()):
            return False
        label.check_question(question)
        named = [[need(source, "id"), quote] for source, quote in zip(cited, quotes, strict=True)]
        self._add_sources(key, gold_sources.read(named))
        if gold := self.gold[key]:  # There is no telling which of the other sentences were seen.
            gold.unseen = frozenset(range(len(document.sentences))).difference(gold)
        return True

    def _recut(
        self, key: Key, document: Document, gold: tuple[int, ...], pointers: list[Any] | None
    ) -> Marked:
        """Gold in the sentences of the corpus, which a run keeps however its text would now be cut."""
        own, marked = self._asked(key)[0], _marked(gold, gold)
        ours, theirs = sentences_of(own), sentences_of(document)
        if ours == theirs:
            return marked
        if not marked.unseen:
            if pointers and not marked.alternatives and own.text == document.text:
                return Marked(locate(pointers, own))
            if (
                ours[: (end := max(gold, default=-1) + 1)] == theirs[:end]
            ):  # The numbers mean the same in both.
                return marked
        raise other_sentences(key)

    def _add_files(self, source: Any, columns: Columns) -> None:
        # The corpus's own input is read as it was the first time.
        is_own = bool(paths := paths_in(source)) and _resolved(paths) <= _resolved(paths_in(self._corpus))
        skip_bad = is_own and bool(self._corpus.skipped)
        source, inherited = columns_in(source, self._corpus.columns)
        kind = QuestionCollector if self._corpus.collection else Collector
        inputs, names = kind(self._language, {**inherited, **columns}, skip_bad=skip_bad), []
        for file in inputs.open(source):
            names.append(str(file.source or file.name))
            first = file.first()
            if review_sheet.matches(first):
                self._add_sheet(file)
            elif label_studio.matches(first):
                self._add_tasks(file)
            elif label_records.matches(first) and (kind is Collector or gold_sources.field_in(first) is None):
                self._add_labels(file)
            else:
                for _, _, added in inputs.adding(file):
                    self._pointers.update(
                        (key, q.evidence) for key, _, q in added if _points_at_text(q.evidence)
                    )
        if inputs.places:
            self._add_corpus(inputs.corpus(), inputs.places)
        name = ", ".join(dict.fromkeys(names))
        warn_of_unchecked(name, self._unchecked, len(self.gold))
        if not (
            self.gold
            or self.sources
            or self.absent
            or self._unchecked
            or (self.verdicts and self._is_partial)
        ):
            raise DplError(f"{name}: no question has gold evidence.")

    @cached_property
    def _by_checksum(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position, document in enumerate(self._corpus.documents):
            positions[sentences_checksum(document)].append(position)
        return positions

    def _key_of(self, label: LabelRecord) -> Key | None:
        """By its content, where it has enough, since ids may have been handed out again."""
        checksum, text = label.fields.get("sentences_checksum"), label.fields.get("question")
        same_text = self._by_checksum.get(str(checksum), []) if checksum and text is not None else []
        twins = [
            Key(document.id, question.id)
            for document in map(self._document_at, same_text)
            for question in document.questions
            if not difference(question, text, label.fields.get("answer"))
        ]
        if len(twins) == 1:
            return twins[0]
        return self._key(label.document_id, label.question_id)

    def _add_labels(self, file: File) -> None:
        for place, record in file.records:
            with at(place):
                label = LabelRecord.read(record)
                if key := self._key_of(label):
                    evidence = None if self._add_cited(key, label) else label.resolve(*self._asked(key))
                    if judged := verdicts.fields_in(record):
                        self.verdicts[key] = judged
                    if label.is_unchecked:
                        self._unchecked += 1
                    elif evidence is not None:
                        self._add(key, evidence)

    def _add_sheet(self, file: File) -> None:
        for key, evidence in review_sheet.read(file.records, self._corpus):
            if evidence is None:
                self._unchecked += 1
            else:
                with at(file.name):
                    self._add(key, evidence)

    def _add_tasks(self, file: File) -> None:
        best: dict[Key, tuple[str, label_studio.Annotation]] = {}
        for place, task in file.records:
            with at(place):
                if not label_studio.matches(task):
                    raise DplError(f"expected a Label Studio task, not {show(task)}.")
                data = task.get("data", task)
                annotations = label_studio.annotations(task)
                if annotations and (key := self._key(need(data, "document_id"), need(data, "question_id"))):
                    document, question = self._asked(key)
                    check_question(question, data.get("question"), data.get("answer"))
                    if data.get("text") != document.text:
                        raise other_sentences(key)
                    for annotation in annotations:
                        if key not in best or annotation.precedence >= best[key][1].precedence:
                            best[key] = place, annotation
        for key, (place, annotation) in best.items():
            with at(place):
                self._add(key, Marked(sorted(set(label_studio.evidence(annotation, self._asked(key)[0])))))


def _points_at_text(evidence: list[Any] | None) -> bool:
    return bool(evidence) and not any(isinstance(item, int | float) for item in evidence or ())


def _answers(question: Question) -> list[str]:
    return list(question.answers or ())


def _marked(indices: Iterable[int], given: Any) -> Marked:
    return Marked(
        indices, unseen=getattr(given, "unseen", ()), alternatives=getattr(given, "alternatives", ())
    )


def _resolved(paths: Iterable[str]) -> set[Path]:
    return {Path(path).resolve() for path in paths}
