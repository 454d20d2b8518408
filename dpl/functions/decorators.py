"""The decorators, and the objects that they make."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from numbers import Integral, Real
from typing import Any, Literal, overload

import numpy as np

from dpl.errors import DplError

DEFAULT_PRIOR = 0.5
CONCURRENCY = 8
VERIFIER_PRIOR = 5.0  # Enough to overrule the built-in verdict, however sure that is.


class Vote(Enum):
    """What a labeling function says of one sentence."""

    EVIDENCE = 1
    ABSTAIN = 0
    NOT_EVIDENCE = -1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Signal:
    """What labeling functions, factors and verifiers have in common: a name, a prior and a plain function."""

    function: Callable[..., Any]
    name: str
    weight: float
    languages: tuple[str, ...] | None = None
    budget: int | float | None = None
    concurrency: int = CONCURRENCY

    def __post_init__(self) -> None:
        if self.budget is not None and not _is_budget(self.budget):
            raise DplError(
                f"{self.name}: a budget is a whole number of questions, or a share such as 0.3, "
                f"not {self.budget!r}."
            )
        if not isinstance(self.concurrency, Integral) or self.concurrency < 1:
            raise DplError(f"{self.name}: concurrency is 1 or more calls at once, not {self.concurrency!r}.")
        if not callable(self.function):
            raise DplError(f"expected a function, got {self.function!r}. Options take names: (weight=1.0).")
        if not isinstance(self.weight, Real) or not math.isfinite(self.weight):
            raise DplError(f"{self.name}: weight must be a finite number, not {self.weight!r}.")

    @property
    def is_async(self) -> bool:
        return any(map(inspect.iscoroutinefunction, (self.function, type(self.function).__call__)))

    @property
    def is_bought(self) -> bool:
        """Whether each call is taken to cost money, so that it is retried and its answer is kept at once."""
        return self.budget is not None or self.is_async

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
    per_query: bool = False
    shortlist: int | None = None
    version: object = None
    cache: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kind not in ("vote", "score"):
            raise DplError(f'{self.name}: kind must be "vote" or "score", not {self.kind!r}.')
        if self.shortlist is not None and self.shortlist < 2:
            raise DplError(f"{self.name}: a shortlist needs at least 2 sentences to compare.")

    @property
    def is_costly(self) -> bool:
        """Whether it is asked only after the others have said where to look."""
        return self.shortlist is not None or self.budget is not None

    def __call__(self, x: Any) -> Any:
        if self.is_async:
            return self.function(x)
        if self.per_query:
            value = self.function(x.query)[x.sentence.index]
            return Vote(int(value)) if self.kind == "vote" else None if math.isnan(value) else float(value)
        return self.function([x])[0] if self.batch and not isinstance(x, Sequence) else self.function(x)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Factor(Signal):
    """Scores whole sets of sentences: of one question, or of two on the same document."""

    kind: Literal["plain", "factor", "pair"]

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.is_async:
            raise DplError(f"{self.name}: a factor cannot be async. Write it as a labeling function.")

    def score(self, instances: Sequence[Any], evidence: Sequence[int]) -> float:
        """Its value for one set, given by position among the instances. For testing a factor."""
        if self.kind == "pair":
            raise DplError(f"{self.name} takes two questions. Call it with the instances and sets of both.")
        if self.kind == "plain":
            return float(self.function([instances[i] for i in sorted(evidence)]))
        return float(self.function(list(instances), np.isin([range(len(instances))], evidence))[0])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Verifier(Signal):
    """Judges whether a statement's evidence supports it."""

    version: object = None
    cache: bool = True


@overload
def labeling_function(function: Callable[..., Any], /) -> LabelingFunction: ...
@overload
def labeling_function(
    *,
    weight: float = ...,
    kind: Literal["vote", "score"] = ...,
    name: str | None = ...,
    batch: bool = ...,
    per_query: bool = ...,
    shortlist: int | None = ...,
    budget: int | float | None = ...,
    concurrency: int = ...,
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
    per_query: bool = False,
    shortlist: int | None = None,
    budget: int | float | None = None,
    concurrency: int = CONCURRENCY,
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
        per_query: The function takes `x.query` and returns an array with a number for each sentence of
            the document: 1, 0 or -1 for votes, and NaN for a missing score. It is the quickest form.
        shortlist: Ask it only about each question's N most promising sentences. For slow functions.
        budget: Ask it about at most this many questions (a float is a share), those in most doubt, and
            only about their candidates. For functions that cost money or time.
        concurrency: If the function is `async`, the most calls that are under way at once.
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
            per_query=per_query,
            shortlist=shortlist,
            budget=budget,
            concurrency=concurrency,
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


@overload
def verifier(function: Callable[..., Any], /) -> Verifier: ...
@overload
def verifier(
    *,
    weight: float = ...,
    name: str | None = ...,
    budget: int | float | None = ...,
    concurrency: int = ...,
    languages: Sequence[str] | None = ...,
    version: object = ...,
    cache: bool = ...,
) -> Callable[[Callable[..., Any]], Verifier]: ...
def verifier(
    function: Callable[..., Any] | None = None,
    /,
    *,
    weight: float = VERIFIER_PRIOR,
    name: str | None = None,
    budget: int | float | None = None,
    concurrency: int = CONCURRENCY,
    languages: Sequence[str] | None = None,
    version: object = None,
    cache: bool = True,
) -> Any:
    """Turn a function of a statement and its evidence sentences into a vote on the verdict.

    It returns "supported", "unsupported", "contradicted", or None to abstain. `weight` is what its vote adds
    to the log-odds of that verdict. The other options are those of `labeling_function`.
    """

    def decorate(function: Callable[..., Any]) -> Verifier:
        return Verifier(
            function=function,
            name=name or _name_of(function),
            weight=weight,
            budget=budget,
            concurrency=concurrency,
            languages=_as_tuple(languages),
            version=version,
            cache=cache,
        )

    return decorate if function is None else decorate(function)


def failure(signal: Signal, place: str, error: BaseException) -> DplError:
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
    message = f"{signal.name}{line} failed on {place}: {type(error).__name__}: {cause}"
    return DplError(message.removesuffix(": "))


def _is_budget(value: object) -> bool:
    if isinstance(value, float):
        return 0 <= value <= 1
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 0


def _name_of(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)


def _as_tuple(languages: Sequence[str] | None) -> tuple[str, ...] | None:
    return None if languages is None else (languages,) if isinstance(languages, str) else tuple(languages)
