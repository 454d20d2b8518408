"""What every layout is read into, before sentences are split and gold is placed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from dpl.data.documents import Document
from dpl.errors import DplError
from dpl.formats import limits


@dataclass
class Passage:
    """A paragraph to be: `text` to split, `sentences` to keep, or both if the sentences are in the text."""

    text: str | None = None
    sentences: list[str] | None = None
    title: str = ""
    id: str | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    sentence_meta: list[dict[str, Any]] = field(default_factory=list)
    html: str | None = None  # What `text` is the visible part of.

    @property
    def content(self) -> str:
        return " ".join(self.sentences or ()) if self.text is None else self.text

    @property
    def as_given(self) -> str:
        """What the input's offsets count in."""
        return self.html or self.content


@dataclass
class QuestionDraft:
    """`evidence` holds sentence indices, quotes or spans. `record` is the user's own object."""

    text: str
    answers: tuple[str, ...] | None
    record: dict[str, Any]
    id: str | None = None
    aliases: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    meta: dict[str, Any] = field(default_factory=dict)
    evidence: list[Any] | None = None
    alternatives: list[list[Any]] = field(
        default_factory=list
    )  # Each is like `evidence`, and so is `unseen`.
    unseen: list[Any] = field(default_factory=list)
    evidence_text: Any = None  # How the sentences read that `evidence` numbers.
    # Test sets hide their gold by leaving it empty, so an empty one counts only in a file that has others.
    may_be_hidden: bool = False
    is_one_option: bool = False  # Other records add their options, and answers, to the same question.
    evidence_field: str = "evidence"
    # Turns sentence indices into the value of `evidence_field`, where that is not a list of indices.
    encode: Callable[[Document, tuple[int, ...]], Any] | None = None
    # Where `record` serves several questions, this one's position in its lists.
    position: int | None = None

    def __post_init__(self) -> None:
        self.text = self.text if self.text.strip() else ""
        longest = max(map(len, (self.text, *(self.answers or ()), *self.aliases, *self.options)))
        limits.check(
            longest, limits.SENTENCE_CHARACTERS, "characters", "the question or an answer", "Shorten it."
        )
        if self.answers is not None:
            self.answers = tuple(answer for answer in self.answers if answer.strip())
        if not self.text and not self.answers:
            raise DplError("the question is empty, and there is no answer to take as a claim.")
        self.aliases = tuple(
            alias
            for alias in dict.fromkeys(self.aliases)
            if alias.strip() and alias not in (self.answers or ())
        )


@dataclass
class Draft:
    """A document to be. Drafts that are `shared` and have the same passages become one document."""

    passages: list[Passage]
    questions: list[QuestionDraft]
    id: str | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    shared: bool = False

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise DplError("the document is empty.")

    @property
    def text(self) -> str:
        return "\n\n".join(passage.content for passage in self.passages)
