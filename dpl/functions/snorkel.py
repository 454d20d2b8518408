"""Run Snorkel's labeling functions, and give Snorkel our rows and votes. Snorkel itself is never imported."""

import copy
import functools
from collections.abc import Callable, ItemsView, Iterable, KeysView, Sequence
from numbers import Real
from types import CodeType, SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from dpl.data.corpus import Corpus
from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.functions.decorators import DEFAULT_PRIOR, LabelingFunction, Vote
from dpl.functions.instance import Context, DocumentView, Instance, QuestionView, describe
from dpl.functions.votes import standardise
from dpl.models import Models

if TYPE_CHECKING:
    import pandas as pd


_VOTES = {1: Vote.EVIDENCE, 0: Vote.NOT_EVIDENCE, -1: Vote.ABSTAIN}
_STRINGS = ("sentence", "question", "answer", "title", "document")
_PLAIN = "_plain_strings"


class String(str):
    """A string that also answers to `.text`, as the parts of an `Instance` do."""

    __slots__ = ()

    @property
    def text(self) -> str:
        return str(self)


class Row(SimpleNamespace):
    """Reads like a row of `to_frame`. Unlike a Series, it keeps what one preprocessor adds for the next."""

    def __getitem__(self, field: str) -> Any:
        return vars(self)[field]

    def __setitem__(self, field: str, value: Any) -> None:
        vars(self)[field] = value

    def __contains__(self, field: str) -> bool:
        return field in vars(self)

    def get(self, field: str, default: Any = None) -> Any:
        return vars(self).get(field, default)

    def keys(self) -> KeysView[str]:
        return vars(self).keys()

    def items(self) -> ItemsView[str, Any]:
        return vars(self).items()

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def is_snorkel(candidate: object) -> bool:
    """Whether it is a labeling function of Snorkel's, or of a subclass."""
    ancestors = type(candidate).__mro__
    return any(c.__name__ == "LabelingFunction" and c.__module__.startswith("snorkel.") for c in ancestors)


def from_snorkel(lf: Any, *, weight: float = DEFAULT_PRIOR) -> LabelingFunction:
    """Wrap a Snorkel labeling function, whose 1, 0 and -1 mean evidence, not evidence and abstain."""
    if not is_snorkel(lf):
        raise DplError(f"expected a Snorkel labeling function, got {lf!r:.60}.")
    return LabelingFunction(function=_Adapter(lf), name=lf.name, weight=weight)


class _Adapter:
    def __init__(self, lf: Any) -> None:
        self.lf = lf
        self.__doc__ = lf._f.__doc__

    @property
    def __code__(self) -> CodeType | None:
        """An error then points into the user's file."""
        return getattr(self.lf._f, "__code__", None)

    def __call__(self, x: Instance) -> Vote:
        lf = copy.copy(self.lf)
        lf._f, *lf._pre = (functools.partial(_step, step) for step in (lf._f, *lf._pre))
        label = lf(Row(**_fields(x)))
        if isinstance(label, Vote):
            return label
        if isinstance(label, Real | np.bool_) and label in _VOTES:
            return _VOTES[label]  # type: ignore[index]
        raise DplError(
            f"returned {label!r:.60} on {describe(x.question)}, sentence {x.sentence.index}. A Snorkel "
            'function returns 1, 0 or -1; for other numbers, use dpl.labeling_function(kind="score").'
        )


def _step(step: Callable[..., Any], row: Any, /, **resources: Any) -> Any:
    """Compiled code, spaCy's tokenizer for one, refuses a subclass of str: such a step gets plain ones."""
    try:
        return step(_with_strings(row, String), **resources)
    except TypeError as error:
        if String.__name__ not in str(error):
            raise
    row = _with_strings(row, str)
    if isinstance(row, Row):
        row[_PLAIN] = True  # Or a memoised step inside this one would return its copy of the first row.
    return step(row, **resources)


def _with_strings(row: Any, kind: type[str]) -> Any:
    if not isinstance(row, Row):
        return row
    fields = {name: value for name, value in vars(row).items() if name != _PLAIN}
    return Row(
        **fields | {name: kind(fields[name]) for name in _STRINGS if isinstance(fields.get(name), str)}
    )


def to_frame(corpus: Corpus, *, plain: bool = False) -> "pd.DataFrame":
    """A row for each sentence of each answered question, in input order, for Snorkel's `PandasLFApplier`.

    With `plain`, strings have no `.text`, and spaCy accepts all of them; otherwise it accepts only `text`.
    """
    import pandas as pd

    settings = Settings(language=corpus.language)
    context = Context(settings, Models(settings))
    views = {document.id: DocumentView(document, context) for document in corpus.documents}
    questions = (QuestionView(q, views[d.id], context) for d, q in corpus.questions() if q.answers)
    rows = [Row(**_fields(x)) for question in questions for x in question.instances]
    if plain:
        return pd.DataFrame(map(vars, rows))
    # pandas' own string type would turn each `String` into a plain one.
    frame = pd.DataFrame([vars(_with_strings(row, String)) for row in rows], dtype=object)
    return frame.assign(
        **{name: frame[name].infer_objects() for name in frame.columns if name not in _STRINGS}
    )


def label_matrix(votes: Iterable[np.ndarray], scored: Sequence[bool]) -> np.ndarray:
    """[sentences of every question, functions] in Snorkel's terms: 1 evidence, 0 not evidence, -1 abstain.

    Within a question, a score gives 1 if it is the best or about a standard deviation above the mean,
    0 if it is below the mean, and otherwise abstains.
    """
    blocks = [np.empty((0, len(scored)), int)]
    for raw in votes:
        standard = standardise(raw)
        high = (standard > 0) & (standard >= np.minimum(standard.max(0, initial=0), 1))
        signs = np.where(scored, np.select([high, standard < -1e-9], [1, -1]), raw)
        blocks.append(np.select([signs > 0, signs < 0], [1, 0], -1))
    return np.concatenate(blocks)


def _fields(x: Instance) -> dict[str, Any]:
    """Metadata of a sentence hides its paragraph's, then its question's, then its document's."""
    sentence, paragraph = x.sentence, x.sentence.paragraph
    own = {
        "document_id": x.document.id,
        "question_id": x.question.id,
        "sentence_index": sentence.index,
        "paragraph_index": paragraph.index,
        "text": sentence.text,
        "sentence": sentence.text,
        "question": x.question.text,
        "answer": x.answer.text,
        "answers": tuple(part.text for part in x.question.answers),
        "options": tuple(option.text for option in x.question.options),
        "title": paragraph.title.text,
        "document": x.document.text,
    }
    meta = {**x.document.meta, **x.question.meta, **paragraph.meta, **sentence.meta}
    return own | {str(name): value for name, value in meta.items() if name not in own}
