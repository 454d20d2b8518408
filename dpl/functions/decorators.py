"""The two decorators, and the objects that they make."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from numbers import Real
from typing import Any, Literal, overload

from dpl.errors import DplError

DEFAULT_PRIOR = 0.5


class Vote(Enum):
    """What a labeling function says of one sentence."""

    EVIDENCE = 1
    ABSTAIN = 0
    NOT_EVIDENCE = -1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Signal:
    """What labeling functions and factors have in common: a name, a prior and a plain function."""

    function: Callable[..., Any]
    name: str
    weight: float
    languages: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise DplError(f"expected a function, got {self.function!r}. Options take names: (weight=1.0).")
        if not isinstance(self.weight, Real) or not math.isfinite(self.weight):
            raise DplError(f"{self.name}: weight must be a finite number, not {self.weight!r}.")

    @property
    def description(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}, prior {self.weight:g}>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LabelingFunction(Signal):
    """Judges one sentence at a time. Call it on an `Instance` to test it."""

    kind: Literal["vote", "score"] = "vote"
    batch: bool = False
    shortlist: int | None = None
    version: object = None
    cache: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kind not in ("vote", "score"):
            raise DplError(f'{self.name}: kind must be "vote" or "score", not {self.kind!r}.')
        if self.shortlist is not None and self.shortlist < 2:
            raise DplError(f"{self.name}: a shortlist needs at least 2 sentences to compare.")

    def __call__(self, x: Any) -> Any:
        return self.function([x])[0] if self.batch and not isinstance(x, Sequence) else self.function(x)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Factor(Signal):
    """Scores whole sets of sentences: of one question, or of two on the same document."""

    kind: Literal["plain", "factor", "pair"]


@overload
def labeling_function(function: Callable[..., Any], /) -> LabelingFunction: ...
@overload
def labeling_function(
    *,
    weight: float = ...,
    kind: Literal["vote", "score"] = ...,
    name: str | None = ...,
    batch: bool = ...,
    shortlist: int | None = ...,
    languages: Sequence[str] | None = ...,
    version: object = ...,
    cache: bool = ...,
) -> Callable[[Callable[..., Any]], LabelingFunction]: ...
def labeling_function(
    function: Callable[..., Any] | None = None,
    /,
    *,
    weight: float = DEFAULT_PRIOR,
    kind: Literal["vote", "score"] = "vote",
    name: str | None = None,
    batch: bool = False,
    shortlist: int | None = None,
    languages: Sequence[str] | None = None,
    version: object = None,
    cache: bool = True,
) -> Any:
    """Turn a function of one `Instance` into a labeling function.

    Args:
        weight: Your prior belief, in log-odds. Learning corrects it.
        kind: A "vote" returns EVIDENCE, NOT_EVIDENCE or ABSTAIN. A "score" returns a finite number,
            higher for evidence, or None for missing.
        name: Defaults to the function's own.
        batch: The function takes a list of instances (whole questions) and returns as many values.
        shortlist: Ask it only about each question's N most promising sentences. For slow functions.
        languages: It stands aside in any other language.
        version: Change it to discard cached votes, when the function reads outside state.
        cache: False never caches its votes.
    """

    def decorate(function: Callable[..., Any]) -> LabelingFunction:
        return LabelingFunction(
            function=function,
            name=name or _name_of(function),
            weight=weight,
            kind=kind,
            batch=batch,
            shortlist=shortlist,
            languages=_as_tuple(languages),
            version=version,
            cache=cache,
        )

    return decorate if function is None else decorate(function)


@overload
def factor(function: Callable[..., Any], /) -> Factor: ...
@overload
def factor(
    *, weight: float = ..., name: str | None = ..., languages: Sequence[str] | None = ...
) -> Callable[[Callable[..., Any]], Factor]: ...
def factor(
    function: Callable[..., Any] | None = None,
    /,
    *,
    weight: float = DEFAULT_PRIOR,
    name: str | None = None,
    languages: Sequence[str] | None = None,
) -> Any:
    """Turn a function that scores sets of sentences into a factor. Its arguments give its form.

    - `(candidates, sets)`: M instances and a boolean [S, M] array; returns S numbers.
    - `(candidates1, sets1, candidates2, sets2)`: two questions on one document; returns [S1, S2].
    - `(evidence)`: the instances of one set; returns a number. Slow: it is called for every set.
    """

    def decorate(function: Callable[..., Any]) -> Factor:
        forms: dict[int, Literal["plain", "factor", "pair"]] = {1: "plain", 2: "factor", 4: "pair"}
        parameters = inspect.signature(function).parameters.values() if callable(function) else ()
        kind = forms.get(sum(parameter.default is parameter.empty for parameter in parameters))
        if kind is None:
            raise DplError(
                f"{name or _name_of(function)}: a factor is a function of (candidates, sets), of two of "
                "each, or of one list of instances."
            )
        return Factor(
            function=function,
            name=name or _name_of(function),
            weight=weight,
            kind=kind,
            languages=_as_tuple(languages),
        )

    return decorate if function is None else decorate(function)


def failure(signal: Signal, place: str, error: Exception) -> DplError:
    """Word an exception from a user's function, with the line in their code that raised it."""
    if isinstance(error, DplError):
        return DplError(f"{signal.name}: {error}")
    code = getattr(signal.function, "__code__", None)
    line, trace = "", error.__traceback__
    while trace is not None:
        if code is not None and trace.tb_frame.f_code.co_filename == code.co_filename:
            line = f" ({code.co_filename}, line {trace.tb_lineno})"
        trace = trace.tb_next
    cause = " ".join(str(error).split())
    return DplError(f"{signal.name}{line} failed on {place}: {type(error).__name__}: {cause}")


def _name_of(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)


def _as_tuple(languages: Sequence[str] | None) -> tuple[str, ...] | None:
    return None if languages is None else (languages,) if isinstance(languages, str) else tuple(languages)
