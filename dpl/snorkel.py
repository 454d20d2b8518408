"""Run Snorkel's labeling functions, and give Snorkel our rows and votes. Snorkel itself is never imported."""

from collections.abc import ItemsView, KeysView, Sequence
from numbers import Real
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from dpl.corpus import Corpus
from dpl.errors import DplError
from dpl.functions import DEFAULT_PRIOR, LabelingFunction, Vote
from dpl.instance import Context, DocumentView, Instance, QuestionView, describe
from dpl.models import Models
from dpl.settings import Settings
from dpl.votes import Votes, standardise

if TYPE_CHECKING:
    import pandas as pd

_VOTES = {1: Vote.EVIDENCE, 0: Vote.NOT_EVIDENCE, -1: Vote.ABSTAIN}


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

    def function(x: Instance) -> Vote:
        label = lf(Row(**_fields(x)))
        if isinstance(label, Vote):
            return label
        if isinstance(label, Real | np.bool_) and label in _VOTES:
            return _VOTES[label]  # type: ignore[index]
        raise DplError(
            f"returned {label!r:.60} on {describe(x.question)}, sentence {x.sentence.index}. A Snorkel function "
            'returns 1, 0 or -1; for other numbers, use dpl.labeling_function(kind="score").'
        )

    function.__doc__ = getattr(getattr(lf, "_f", None), "__doc__", None)
    return LabelingFunction(function=function, name=lf.name, weight=weight)


def to_frame(corpus: Corpus) -> "pd.DataFrame":
    """A row for each sentence of each answered question, in input order, for Snorkel's `PandasLFApplier`."""
    import pandas as pd

    settings = Settings(language=corpus.language)
    context = Context(settings, Models(settings))
    views = {document.id: DocumentView(document, context) for document in corpus.documents}
    questions = (QuestionView(q, views[d.id], context) for d, q in corpus.questions() if q.answers)
    # pandas' own string type would turn each `String` into a plain one.
    frame = pd.DataFrame([_fields(x) for question in questions for x in question.instances], dtype=object)
    return frame.astype({name: int for name in frame if name in ("sentence_index", "paragraph_index")})


def label_matrix(votes: Votes, scored: Sequence[bool]) -> np.ndarray:
    """[sentences of every question, functions] in Snorkel's terms: 1 evidence, 0 not evidence, -1 abstain.

    Within a question, a score gives 1 if it is the best or about a standard deviation above the mean,
    0 if it is below the mean, and otherwise abstains.
    """
    blocks = [np.empty((0, len(votes.names)), int)]
    for raw in votes.raw.values():
        standard = standardise(raw)
        high = (standard > 0) & (standard >= np.minimum(standard.max(0, initial=0), 1))
        signs = np.where(scored, np.select([high, standard < -1e-9], [1, -1]), raw)
        blocks.append(np.select([signs > 0, signs < 0], [1, 0], -1))
    return np.concatenate(blocks)


def _fields(x: Instance) -> dict[str, Any]:
    """Of metadata with one name, the sentence's wins, then the paragraph's, the question's, the document's."""
    sentence, paragraph = x.sentence, x.sentence.paragraph
    own = {
        "document_id": x.document.id,
        "question_id": x.question.id,
        "sentence_index": sentence.index,
        "paragraph_index": paragraph.index,
        "text": String(sentence.text),
        "sentence": String(sentence.text),
        "question": String(x.question.text),
        "answer": String(x.answer.text),
        "answers": tuple(String(part.text) for part in x.question.answers),
        "options": tuple(String(option.text) for option in x.question.options),
        "title": String(paragraph.title.text),
        "document": String(x.document.text),
    }
    meta = {**x.document.meta, **x.question.meta, **paragraph.meta, **sentence.meta}
    return own | {str(name): value for name, value in meta.items() if name not in own}
