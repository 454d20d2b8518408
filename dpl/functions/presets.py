"""Choose a run's functions and factors, with their priors: a preset, and the user's changes to it."""

import difflib
import functools
import importlib
import json
import pkgutil
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib import metadata, resources
from types import ModuleType
from typing import Any, Literal

import numpy as np

from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.functions.decorators import Factor, LabelingFunction, Signal
from dpl.functions.snorkel import from_snorkel, is_snorkel

CLASSIFIER = "classifier"


@dataclass(frozen=True)
class Preset:
    """`benchmarks/calibrate.py` fits the numbers in presets.json. A prior of None is the function's own."""

    priors: Mapping[str, float | None]
    # Candidates are picked before any factor can speak, so functions are weighed differently for that.
    screen: Mapping[str, float] = field(default_factory=dict)
    support: Mapping[str, float] = field(default_factory=dict)
    classifier: Literal["frozen", "fine-tuned"] | None = None
    needs_conceptnet: bool = False


@dataclass(frozen=True)
class Lineup:
    """Weights are ordered as `names`: functions, the classifier if any, factors, pair factors."""

    preset: Preset
    functions: tuple[LabelingFunction, ...]
    factors: tuple[Factor, ...]
    pair_factors: tuple[Factor, ...]
    priors: Mapping[str, float]
    # Those whose prior is still the one fitted together with the rest of the preset.
    calibrated: frozenset[str]
    built_in: frozenset[str]
    standing_aside: tuple[str, ...]

    @property
    def unary_names(self) -> list[str]:
        return [function.name for function in self.functions] + [CLASSIFIER] * (CLASSIFIER in self.priors)

    @property
    def names(self) -> list[str]:
        return self.unary_names + [factor.name for factor in self.factors + self.pair_factors]

    @property
    def signals(self) -> tuple[Signal, ...]:
        return *self.functions, *self.factors, *self.pair_factors

    def screen(self, weights: Mapping[str, float] | None = None) -> np.ndarray:
        """The weights that rank sentences as candidates. With none given, the preset's functions alone do."""
        if weights is None:
            own = [f.name for f in self.functions if f.name in self.built_in] or self.unary_names
            weights = {name: self._preset_prior(name) or self.priors[name] for name in own}
            weights |= {name: self._preset_prior(name) for name in own if name in self.preset.screen}
        return np.array(
            [
                weights.get(f.name, 0.0) + self.preset.screen[f.name] - self._preset_prior(f.name)
                if f.name in self.built_in and f.name in self.preset.screen
                else weights.get(f.name, 0.0)
                for f in self.functions
            ],
            np.float32,
        )

    def _preset_prior(self, name: str) -> float:
        return self.preset.priors.get(name) or 0.0


@functools.cache
def presets() -> dict[str, Preset]:
    stored = json.loads(resources.files(__package__).joinpath("presets.json").read_text(encoding="utf-8"))
    return {name: Preset(**values) for name, values in stored.items()}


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
    preset: Preset | None = None,
) -> Lineup:
    preset = preset or presets()[_known(settings.preset, presets(), "preset")]
    dropped = {_known(name, preset.priors, f"function or factor in `{settings.preset}`") for name in drop}
    kept = {name: prior for name, prior in preset.priors.items() if name not in dropped}
    signals = [catalogue()[name] for name in kept if name != CLASSIFIER] + [as_signal(item) for item in extra]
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
    aside = sorted(s.name for s in signals if s.languages and settings.language not in s.languages)
    # Sorted by name, so that the order in which functions were given changes nothing.
    active = sorted((s for s in signals if s.name not in aside), key=lambda s: s.name)
    return Lineup(
        preset=replace(preset, classifier=preset.classifier if CLASSIFIER in kept else None),
        functions=tuple(s for s in active if isinstance(s, LabelingFunction)),
        factors=tuple(s for s in active if isinstance(s, Factor) and s.kind != "pair"),
        pair_factors=tuple(s for s in active if isinstance(s, Factor) and s.kind == "pair"),
        priors={name: float(prior) for name, prior in beliefs.items() if name not in aside},
        calibrated=frozenset(name for name, prior in kept.items() if prior == beliefs[name]),
        built_in=frozenset(kept),
        standing_aside=tuple(aside),
    )


def as_signal(item: Any) -> Signal:
    if isinstance(item, Signal):
        return item
    if isinstance(item, str):
        return catalogue()[_known(item, catalogue(), "installed function or factor")]
    if is_snorkel(item):
        return from_snorkel(item)
    raise DplError(
        f"{getattr(item, '__name__', item)!s} is not a labeling function or a factor. "
        "Decorate it with @dpl.labeling_function or @dpl.factor."
    )


def _known(name: str, known: Iterable[str], what: str) -> str:
    names = sorted(known)
    if name in names:
        return name
    close = difflib.get_close_matches(name, names, 1)
    hint = f"Did you mean {close[0]!r}?" if close else f"There are: {', '.join(names)}."
    raise DplError(f"no {what} is named {name!r}. {hint}")
