"""Fit the presets' priors on the tuning files, and write them to dpl/presets.json.

python -m benchmarks.calibrate DATA [PRESET ...]
"""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch

import dpl
from benchmarks import variants
from benchmarks.splits import subset, tune_sets
from dpl.data.corpus import Corpus
from dpl.data.settings import Settings
from dpl.functions.batches import answered
from dpl.functions.presets import CLASSIFIER, Preset, catalogue, line_up, presets
from dpl.graph import support
from dpl.graph.build import Builder
from dpl.graph.decode import best_sets
from dpl.graph.inference import infer
from dpl.graph.size import size_distribution
from dpl.learning.supervised import gold_targets, log_likelihood, maximise
from dpl.runs.evaluation import set_scores
from dpl.stages.voting import Survey, survey

PRESETS_FILE = Path(dpl.__file__).parent / "functions" / "presets.json"
# Strong enough that a factor which one data set happens to obey always does not become a law for all.
RIDGE = 4e-3
VARIANT_WEIGHT = 0.3
WRONG_ANSWERS = (
    0.06  # Enough to fit on. The bias is then moved to the rate that real corpora are assumed to have.
)
ASSUMED_WRONG = 0.02

Weighted = dict[str, tuple[Corpus, float]]


def first(corpus: Corpus, documents: int) -> Corpus:
    return subset(corpus, corpus.documents[:documents])


def corpora(data: Path) -> Weighted:
    tune = tune_sets(data)
    multirc, hotpotqa, xquad = tune["multirc"], tune["hotpotqa"], tune["xquad-en"]
    made = {
        # Only where sizes vary within one corpus can the size factors be learned.
        "mixed": variants.mixed([first(multirc, 15), first(hotpotqa, 100), first(xquad, 55)]),
        "untitled": variants.untitled(first(hotpotqa, 150)),
        "sections": variants.joined(first(multirc, 20), 10, sections=True),
        "long": variants.joined(first(xquad, 40), 20),
        "verdicts": variants.verdicts(first(multirc, 25)),
    }
    real: Weighted = {"multirc": (multirc, 1), "hotpotqa": (hotpotqa, 1), "xquad-en": (xquad, 1)}
    return real | {name: (corpus, VARIANT_WEIGHT) for name, corpus in made.items()}


def surveyed(corpus: Corpus, preset: Preset) -> Survey:
    settings = Settings(language=corpus.language)
    return survey(answered(corpus.documents), settings, line_up(settings, preset=preset))


def fit_screen(sets: Weighted, preset: Preset) -> dict[str, float]:
    """Weights under which gold sentences rank highest, from the functions that see every sentence."""
    cheap = [n for n in preset.priors if getattr(catalogue().get(n), "shortlist", True) is None]
    tables = []
    for corpus, share in sets.values():
        found = surveyed(corpus, Preset(dict.fromkeys(cheap, 0.0)))
        features = [torch.from_numpy(values) for values in found.features.values()]
        gold = [
            torch.tensor([i in corpus.gold[key] for i in range(len(v))]) for key, v in found.features.items()
        ]
        pad = torch.nn.utils.rnn.pad_sequence
        present = pad([torch.ones(len(g), dtype=torch.bool) for g in gold], batch_first=True)
        tables.append((pad(features, batch_first=True), pad(gold, batch_first=True), present, share))

    def objective(weights: torch.Tensor) -> torch.Tensor:
        total = -RIDGE * weights @ weights
        for features, gold, present, share in tables:
            scores = features @ weights
            rivals = scores.masked_fill(gold | ~present, -1e4).logsumexp(1, keepdim=True)
            total = total + share * torch.nn.functional.logsigmoid(scores - rivals)[gold].mean()
        return total

    weights = maximise(objective, torch.zeros(len(cheap)), [0.0] * len(cheap))
    return dict.fromkeys(
        (n for n in preset.priors if isinstance(catalogue().get(n), dpl.LabelingFunction)), 0.0
    ) | (rounded(sorted(cheap), weights))


def fit_priors(sets: Weighted, preset: Preset) -> dict[str, float]:
    """One set of weights for all corpora, each with size multipliers of its own."""
    problems = []
    for corpus, share in sets.values():
        found = surveyed(corpus, preset)
        graph = found.graph(Builder(found.lineup, size_distribution(2.3).tolist(), found.lineup.screen()))
        problems.append((graph, gold_targets(graph, corpus.gold), share))
    names, count = found.lineup.names, len(found.lineup.names)

    def objective(point: torch.Tensor) -> torch.Tensor:
        weights, multipliers = point[:count], 3 * point[count:].view(len(problems), -1)
        fits = [
            s * log_likelihood(g, weights, m, t) / len(t)
            for (g, t, s), m in zip(problems, multipliers, strict=True)
        ]
        return sum(fits) - RIDGE * weights.square().sum() - 1e-5 * multipliers.square().sum()

    extra = 4 * len(problems)
    point = maximise(objective, torch.zeros(count + extra), [0.0] * count + [None] * extra)
    for name, (graph, _, _), multipliers in zip(sets, problems, 3 * point[count:].view(-1, 4), strict=True):
        chosen, _ = best_sets(infer(graph, point[:count], multipliers).sets, graph.subsets, graph.present)
        rows = zip(graph.keys, graph.candidates, chosen, strict=True)
        f1 = [
            set_scores(candidates[mask].tolist(), sets[name][0].gold[key])[2]
            for key, candidates, mask in rows
        ]
        print(f"  {name}: F1 {100 * np.mean(f1):.1f} with its sizes known", flush=True)
    return {name: w for name, w in rounded(names, point[:count]).items() if name != CLASSIFIER}


def fit_support(sets: Weighted, preset: Preset) -> dict[str, float]:
    """Logistic regression on corpora where some answers were made wrong on purpose."""
    rows, wrong = [], []
    clean = [sets[name][0] for name in ("multirc", "hotpotqa", "xquad-en", "verdicts")]
    for corpus in clean + [variants.corrupted(corpus, WRONG_ANSWERS) for corpus in clean]:
        found = surveyed(corpus, preset)
        measured = {key: found.support_measures(key) for key in found.raw}
        usual = support.usual(list(measured.values()))
        rows += [support.warning_signs(question, usual) for question in measured.values()]
        wrong += [not corpus.gold[key] for key in measured]
    signs, side = torch.tensor([list(row.values()) for row in rows]), 2 * torch.tensor(wrong).float() - 1
    weights = maximise(
        lambda w: torch.nn.functional.logsigmoid(side * (signs @ w)).sum() - 0.02 * w[1:] @ w[1:],
        torch.zeros(signs.shape[1]),
        [None] + [0.0] * (signs.shape[1] - 1),
    )
    weights[0] += np.log(ASSUMED_WRONG / np.mean(wrong))
    return rounded(list(rows[0]), weights)


def rounded(names: list[str], weights: torch.Tensor) -> dict[str, float]:
    return {name: round(weight, 2) for name, weight in zip(names, weights.tolist(), strict=True)}


def calibrate(sets: Weighted, preset: Preset) -> Preset:
    preset = replace(preset, screen=fit_screen(sets, preset))
    preset = replace(preset, priors={**preset.priors, **fit_priors(sets, preset)})
    return replace(preset, support=fit_support(sets, preset))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("presets", nargs="*", default=["fast", "default", "best"])
    arguments = parser.parse_args()
    sets = corpora(arguments.data)
    for name in arguments.presets:
        print(name, flush=True)
        preset = calibrate(sets, presets()[name])
        stored = json.loads(PRESETS_FILE.read_text()) | {name: asdict(preset)}
        PRESETS_FILE.write_text(json.dumps(stored, indent=2) + "\n")
        presets.cache_clear()


if __name__ == "__main__":
    main()
