"""Weigh the user's functions against the posterior, teach the classifier, and let gold correct both."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dpl.data.documents import Gold
from dpl.data.fitted import Model, Round
from dpl.data.settings import Settings
from dpl.functions.presets import CLASSIFIER, Lineup
from dpl.graph.heads import logit, sigmoid
from dpl.graph.rows import Row
from dpl.graph.weighing import Weighing
from dpl.learning import agreement, classifier, given_size, supervised
from dpl.learning.agreement import FEWEST_QUESTIONS, PRIOR_SPREAD, Estimate
from dpl.learning.classifier import Classifier
from dpl.learning.sample import Sample
from dpl.system.progress import track

TOLERANCE = 0.01  # In sentences: how much of an average question's evidence may still move in a round.
COPY = 0.95  # The correlation from which two functions count as one.
TEACHES = 1.5  # The weight from which a function has something to teach the classifier.
# How far gold may move the preset's weights, as a share of each, and the log-odds of sizes.
PRESET_SPREAD, SIZE_SPREAD = 0.3, 0.7


@dataclass
class Learned:
    model: Model
    estimates: dict[str, Estimate] = field(default_factory=dict)  # Only of the weights that were looked into.
    rounds: list[Round] = field(default_factory=list)
    converged: bool = True
    classifier: Classifier | None = None

    def change(self, **changes: object) -> None:
        weights = self.model.weights | {name: estimate.weight for name, estimate in self.estimates.items()}
        self.model = replace(self.model, weights=weights, **changes)  # type: ignore[arg-type]


def learn(
    learned: Learned, rows: Sequence[Row], lineup: Lineup, gold: Gold, settings: Settings, leeway: float
) -> None:
    """`leeway` is how far gold may move the preset's weights, as a share of each."""
    weights = {name: weight for name, weight in learned.model.weights.items() if name in lineup.built_in}
    model = replace(learned.model, weights=weights)
    preset = guide = Sample(rows, Weighing(lineup, model))
    if settings.evidence_size and preset.is_guided:
        shift = given_size.size_shift(preset, settings.evidence_size)
        guide = Sample(rows, Weighing(lineup, replace(model, size_shift=shift)), size_powers=(0,))
    before = weigh_functions(learned, guide, lineup, settings.rounds)
    strong = [
        k
        for k, f in enumerate(lineup.functions)
        if f.name in learned.estimates and abs(learned.model.weights[f.name]) >= TEACHES
    ]
    marked = [row for row in rows if gold.get(row.query.question.key)]
    if CLASSIFIER in lineup.priors and not lineup.preset.published:
        teach_classifier(learned, preset, lineup, gold, strong)
    if marked:
        objective = correct_by_gold(learned, marked, lineup, gold, leeway)
        after = Sample(rows, Weighing(lineup, learned.model)).chances
        learned.rounds.append(Round(objective, _moved(before, after, preset), learned.model.weights))


def weigh_functions(learned: Learned, preset: Sample, lineup: Lineup, rounds: int) -> np.ndarray:
    """Returns each sentence's probability, by the preset and the user's functions."""
    count, priors = len(lineup.functions), lineup.priors
    own = {
        name: k for k, name in enumerate(lineup.names) if name not in lineup.built_in and name != CLASSIFIER
    }
    spoken = {name: preset.of_function(k) for name, k in own.items() if k < count}
    tables = {
        name: spoken[name][0] if k < count else preset.of_factor(k - count - 1) for name, k in own.items()
    }
    learned.estimates |= {name: Estimate(priors[name], "rare", PRIOR_SPREAD) for name in own}
    tables = {name: items for name, items in tables.items() if not items.is_rare}
    columns = {name: own[name] for name in tables if name in spoken}
    is_guided = preset.is_guided
    likeness = _likeness(preset, columns, is_guided)
    odds, chances = logit(preset.chances), preset.chances
    alone = {name: priors[name] for name in tables}  # What each would weigh if it had no look-alikes.
    pivots = dict(learned.model.pivots)

    def lifts(weights: dict[str, float]) -> dict[str, np.ndarray]:
        return {
            n: weights[n] * (preset.features[:, k] - pivots.get(n, 0)) * preset.spoken[:, k]
            for n, k in columns.items()
        }

    for _ in track(range(1 if is_guided else rounds) if tables else (), "Learning", "rounds"):
        objective = 0.0
        for name, items in tables.items():
            if is_guided or name not in columns:
                estimate, fit, cavity = agreement.against_preset(items, priors[name])
            else:
                others = [
                    lift
                    for other, lift in lifts(_shared(alone, likeness)).items()
                    if likeness[name, other] < COPY
                ]
                cavity = sigmoid(sum(others, odds))[spoken[name][1]]
                estimate, fit, cavity = agreement.against_others(items, cavity, priors[name])
            learned.estimates[name], alone[name], objective = estimate, estimate.weight, objective + fit
            if name in columns and estimate.status != "prior":
                pivots[name] = agreement.pivot(items, cavity, estimate.weight)
        for name, weight in _shared(alone, likeness).items():
            twin = next(
                (other for other in columns if other < name and likeness.get((name, other), 0) >= COPY), None
            )
            status = "redundant" if twin else learned.estimates[name].status
            learned.estimates[name] = learned.estimates[name]._replace(
                weight=weight, status=status, copy_of=twin
            )
        learned.change(pivots=dict(pivots))
        before, chances = chances, sigmoid(sum(lifts(learned.model.weights).values(), odds))
        learned.rounds.append(
            Round(objective / len(preset.questions), _moved(before, chances, preset), learned.model.weights)
        )
        learned.converged = is_guided or learned.rounds[-1].change < TOLERANCE
        if learned.converged:
            break
    return chances


def teach_classifier(learned: Learned, preset: Sample, lineup: Lineup, gold: Gold, strong: list[int]) -> None:
    """It learns from gold, and from the posterior of the rows that a strong function spoke on."""
    lessons = [
        r
        for r, row in enumerate(preset.rows)
        if gold.get(row.query.question.key) or row.features[:, strong].any()
    ]
    rows = [preset.rows[r] for r in lessons]
    if len({row.query.question.key for row in rows}) < FEWEST_QUESTIONS:
        return
    targets = [finding.probabilities for finding in Sample(rows, Weighing(lineup, learned.model)).findings]
    for row, target in zip(rows, targets, strict=True):
        if alternatives := supervised.row_gold(row, gold):
            target[:] = np.mean([np.isin(range(len(target)), one) for one in alternatives], 0)
            target[list(getattr(gold[row.query.question.key], "unseen", ()))] = np.nan
    trained, weight = classifier.train(rows, [preset.findings[r].probabilities for r in lessons], targets)
    learned.estimates[CLASSIFIER] = Estimate(weight, "learned", 0.2)
    learned.classifier = trained if weight > 0 else None
    learned.change(classifier="linear" if learned.classifier else None)


def correct_by_gold(
    learned: Learned, rows: Sequence[Row], lineup: Lineup, gold: Gold, leeway: float
) -> float:
    """Move the weights and sizes to the mode of the gold's likelihood. Returns its log, per row."""
    sample = Sample(rows, weighing := Weighing(lineup, learned.model))
    right = supervised.gold_sets(rows, sample.graph, gold)
    if not (usable := np.flatnonzero(right.any(1))).size:
        return 0.0
    spread = np.where(weighing.built_in, leeway * (np.abs(weighing.weights) + 0.3), 0.0)
    for name, estimate in learned.estimates.items():
        spread[lineup.names.index(name)] = estimate.doubt * (
            name != CLASSIFIER or learned.classifier is not None
        )
    fitted = supervised.fit(
        sample.graph.only(usable), right[usable], weighing.weights, spread, weighing.size_shift, SIZE_SPREAD
    )
    for k, name in enumerate(lineup.names):
        if abs(fitted.weights[k] - weighing.weights[k]) > 1e-4:
            known = learned.estimates.get(name) or Estimate(0, "learned", 0)
            status = known.status if known.copy_of or known.status == "inverted" else "learned"
            learned.estimates[name] = known._replace(
                weight=float(fitted.weights[k]), status=status, doubt=float(fitted.errors[k])
            )
    learned.change(size_shift=fitted.size_shift.tolist())
    return fitted.objective / len(usable)


def _likeness(preset: Sample, columns: dict[str, int], is_guided: bool) -> dict[tuple[str, str], float]:
    """How alike each two functions are, beyond what the evidence makes them. Unguided, only copies show."""
    if not columns:
        return {}
    spoken, chances = preset.spoken[:, list(columns.values())], preset.chances[:, None]
    values = preset.features[:, list(columns.values())].astype(float)
    count = spoken.sum(0)
    values, centred = ((a - (a * spoken).sum(0) / count) * spoken for a in (values, chances))
    plain = values.T @ values
    scale = np.sqrt(np.diag(plain))
    likeness = np.abs(plain / scale / scale[:, None])
    likeness[likeness < COPY] = 0
    if is_guided:
        slope = (values * centred).sum(0) / ((centred**2).sum(0) + 1e-9)
        share = (chances * spoken).sum(0) / count
        by_evidence = spoken * slope * np.sqrt(share * (1 - share))
        beyond = plain - by_evidence.T @ by_evidence
        scale = np.sqrt(np.maximum(np.diag(beyond), 0.2 * np.diag(plain)))
        likeness = np.maximum(
            likeness, (beyond * np.sign(np.outer(slope, slope)) / scale / scale[:, None]).clip(0, 0.9)
        )
    return {(a, b): float(likeness[i, j]) for i, a in enumerate(columns) for j, b in enumerate(columns)}


def _shared(alone: dict[str, float], likeness: dict[tuple[str, str], float]) -> dict[str, float]:
    """Functions that err together share their weight. A weak one takes little from a strong one."""

    def company(name: str) -> float:
        own = abs(alone[name]) + 1e-9
        alike = (
            (likeness.get((name, other), 0), abs(weight)) for other, weight in alone.items() if other != name
        )
        return 1 + sum(share * min(weight / own, 1) for share, weight in alike if share > 0.2)

    return {name: weight / company(name) for name, weight in alone.items()}


def _moved(before: np.ndarray, after: np.ndarray, sample: Sample) -> float:
    return float(np.abs(after - before).sum() / len(sample.questions))
