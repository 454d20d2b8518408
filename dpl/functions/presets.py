"""Choose a run's functions and factors, with their priors: a preset, and the user's changes to it."""

import difflib
import functools
import importlib
import json
import pkgutil
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from importlib import metadata, resources
from types import ModuleType
from typing import Any

import numpy as np

from dpl.data.fitted import Model
from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.functions.decorators import Factor, LabelingFunction, Signal, Verifier
from dpl.functions.snorkel import from_snorkel, is_snorkel

CLASSIFIER = "classifier"


@dataclass(frozen=True)
class Preset:
    """`benchmarks.calibration` fits the numbers in presets.json. A prior of None is the function's own."""

    priors: Mapping[str, float | None]
    # Its costly functions see only queries whose confidence is below this. With None, they see all.
    doubt: float | None = None
    yielding: float = 1.0  # The share of their weights that the other functions keep on those queries.
    inference_doubt: float | None = None  # The inference model reads statements less surely supported.
    fine_tunes: bool = False  # Whether its extractor has a fine-tuned reranker.
    published: bool = False  # Whether it learns as the paper does.
    needs_conceptnet: bool = False

    @property
    def calibration(self) -> dict[str, Any]:
        shared = {} if self.published else {"scales": _stored("calibration")["scales"]}
        own = {"doubt": self.doubt, "yielding": self.yielding, "inference_doubt": self.inference_doubt}
        return _stored("calibration") | {"scales": {}} | shared | own


@dataclass(frozen=True)
class Lineup:
    """Weights are ordered as `names`: functions, the classifier, factors, pair factors."""

    preset: Preset
    functions: tuple[LabelingFunction, ...]
    factors: tuple[Factor, ...]
    pair_factors: tuple[Factor, ...]
    verifiers: tuple[Verifier, ...]
    priors: Mapping[str, float]
    built_in: frozenset[str]
    standing_aside: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        factors = [factor.name for factor in self.factors + self.pair_factors]
        return [*(function.name for function in self.functions), CLASSIFIER, *factors]

    @property
    def shown(self) -> list[str]:
        """The rows of the weights table. The classifier stays among `names` even if it is dropped."""
        return [name for name in self.names if name in self.priors] + [v.name for v in self.verifiers]

    @property
    def signals(self) -> tuple[Signal, ...]:
        return *self.functions, *self.factors, *self.pair_factors, *self.verifiers

    @property
    def own(self) -> list[Signal]:
        """The user's, which the preset's numbers know nothing of."""
        return [signal for signal in self.signals if signal.name not in self.built_in]

    def untaught(self) -> Model:
        """The model before anything is learned."""
        priors = {n: p for n, p in self.priors.items() if n in self.built_in and n != CLASSIFIER}
        # A standardised score is positive on most candidates, and would otherwise only add to the evidence.
        pivots = {s.name: 1.0 for s in self.own if getattr(s, "kind", None) == "score"}
        return Model({CLASSIFIER: 0.0, **self.priors}, priors, self.preset.calibration, pivots)


@functools.cache
def _stored(name: str) -> dict[str, Any]:
    return json.loads(resources.files("dpl.functions").joinpath(f"{name}.json").read_bytes())


@functools.cache
def presets() -> dict[str, Preset]:
    return {name: Preset(**values) for name, values in _stored("presets").items()}


@functools.cache
def catalogue() -> dict[str, Signal]:
    """Everything that installed packs offer, by name. A pack is a module or package with an entry point."""
    modules: list[ModuleType] = []
    for entry_point in metadata.entry_points(group="dpl.functions"):
        pack = entry_point.load()
        inside = pkgutil.iter_modules(getattr(pack, "__path__", []), f"{pack.__name__}.")
        modules += [pack, *(importlib.import_module(module.name) for module in inside)]
    # Ours come last and win, so that installing a pack never changes a preset.
    modules.sort(key=lambda module: module.__name__.startswith(("dpl_labeling_functions", "dpl_factors")))
    return {s.name: s for module in modules for s in vars(module).values() if isinstance(s, Signal)}


def line_up(
    settings: Settings,
    extra: Iterable[Any] = (),
    drop: Iterable[str] = (),
    priors: Mapping[str, float] | None = None,
    budgets: Mapping[str, int | float] | None = None,
    preset: Preset | None = None,
) -> Lineup:
    preset = preset or presets()[_known(settings.preset, presets(), "preset")]
    dropped = {_known(name, [*catalogue(), CLASSIFIER], "built-in function or factor") for name in drop}
    kept = {name: prior for name, prior in preset.priors.items() if name not in dropped}
    signals = [catalogue()[name] for name in kept if name != CLASSIFIER] + [as_signal(item) for item in extra]
    # A prior for an installed function is a wish to use it.
    named = {signal.name for signal in signals} | dropped
    signals += [catalogue()[name] for name in priors or {} if name in catalogue() and name not in named]
    for name, count in Counter([s.name for s in signals] + [CLASSIFIER]).items():
        if count > 1:
            raise DplError(
                f"two functions or factors are named {name!r}. "
                "Rename one with name=, or drop the built-in one."
            )
    beliefs = {s.name: s.weight for s in signals} | {n: p for n, p in kept.items() if p is not None}
    for name, prior in (priors or {}).items():
        if not np.isfinite(prior):
            raise DplError(f"the prior of {name} must be a finite number, not {prior}.")
        beliefs[_known(name, beliefs, "function or factor")] = float(prior)
    signals = _with_budgets(signals, budgets or {})
    aside = sorted(s.name for s in signals if s.languages and settings.language not in s.languages)
    # Sorted by name, so that the order in which functions were given changes nothing.
    active = sorted((s for s in signals if s.name not in aside), key=lambda s: s.name)
    return Lineup(
        preset=preset,
        functions=tuple(s for s in active if isinstance(s, LabelingFunction)),
        factors=tuple(s for s in active if isinstance(s, Factor) and s.kind != "pair"),
        pair_factors=tuple(s for s in active if isinstance(s, Factor) and s.kind == "pair"),
        verifiers=tuple(s for s in active if isinstance(s, Verifier)),
        priors={name: float(prior) for name, prior in beliefs.items() if name not in aside},
        built_in=frozenset(kept),
        standing_aside=tuple(aside),
    )


def _with_budgets(signals: list[Signal], budgets: Mapping[str, int | float]) -> list[Signal]:
    for name in budgets:
        _known(name, (s.name for s in signals if not isinstance(s, Factor)), "labeling function or verifier")
    return [replace(s, budget=budgets[s.name]) if s.name in budgets else s for s in signals]


def as_signal(item: Any) -> Signal:
    if isinstance(item, Signal):
        return item
    if isinstance(item, str):
        return catalogue()[_known(item, catalogue(), "installed function or factor")]
    if is_snorkel(item):
        return from_snorkel(item)
    raise DplError(
        f"{getattr(item, '__name__', item)!s} is not a labeling function, a factor or a verifier. "
        "Decorate it with @dpl.labeling_function, @dpl.factor or @dpl.verifier."
    )


def _known(name: str, known: Iterable[str], what: str) -> str:
    names = sorted(known)
    if name in names:
        return name
    close = difflib.get_close_matches(name, names, 1)
    hint = f"Did you mean {close[0]!r}?" if close else f"There are: {', '.join(names)}."
    raise DplError(f"no {what} is named {name!r}. {hint}")
