"""Whether learning can be trusted: synthetic functions made from gold, priors, gold, and calibration."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import dpl
from benchmarks import variants
from benchmarks.splits import REPORT_SETS, report_set
from benchmarks.statistics import difference, f1_scores, level, print_table
from dpl.data.corpus import Corpus
from dpl.functions.presets import catalogue, presets
from dpl.inspection.review_order import most_instructive


def chance(*seed: object) -> float:
    return np.random.default_rng(zlib.crc32(repr(seed).encode())).random()


def synthetic(
    corpus: Corpus,
    name: str,
    on_evidence: float,
    on_rest: float,
    *,
    seed: object = None,
    vote: dpl.Vote = dpl.EVIDENCE,
) -> dpl.LabelingFunction:
    @dpl.labeling_function(name=name, cache=False)
    def fires(x: dpl.Instance) -> dpl.Vote:
        rate = on_evidence if x.sentence.index in corpus.gold[x.question.key] else on_rest
        return vote if chance(seed or name, *x.question.key, x.sentence.index) < rate else dpl.ABSTAIN

    return fires


def synthetic_factor(corpus: Corpus, name: str, signal: float) -> dpl.Factor:
    """Noise on every set, with the gold set raised by `signal` standard deviations."""

    @dpl.factor(name=name)
    def scores(candidates: list[dpl.Instance], sets: np.ndarray) -> np.ndarray:
        key = candidates[0].question.key
        gold = [x.sentence.index in corpus.gold[key] for x in candidates]
        noise = np.random.default_rng(zlib.crc32(repr((name, *key)).encode())).normal(size=len(sets))
        return noise + signal * (sets == gold).all(1)

    return scores


def added_functions(corpus: Corpus) -> dict[str, list[Any]]:
    def score(name: str, function: Callable[[dpl.Instance], float]) -> dpl.LabelingFunction:
        return dpl.labeling_function(kind="score", name=name, cache=False)(function)

    def noisy_score(x: dpl.Instance) -> float:
        noise = np.random.default_rng(zlib.crc32(repr((*x.question.key, x.sentence.index)).encode())).normal()
        return noise + (x.sentence.index in corpus.gold[x.question.key])

    overlap = catalogue()["word_overlap"]
    return {
        "Fires on 70% of evidence, 10% of the rest": [synthetic(corpus, "good", 0.7, 0.1)],
        "The same, inverted": [synthetic(corpus, "good", 0.7, 0.1, vote=dpl.NOT_EVIDENCE)],
        "A score, one standard deviation higher on evidence": [score("noisy", noisy_score)],
        "A factor, two standard deviations higher on the gold set": [synthetic_factor(corpus, "telling", 2)],
        "A random factor": [synthetic_factor(corpus, "noise", 0)],
        "Five random functions": [synthetic(corpus, f"random{n}", 0.3, 0.3) for n in range(5)],
        "A copy of `word_overlap`": [score("copy", lambda x: overlap(x))],
        "A weak function (50%, 25%)": [synthetic(corpus, "weak", 0.5, 0.25)],
        "Five copies of it": [synthetic(corpus, f"weak{n}", 0.5, 0.25, seed="weak") for n in range(5)],
        "Overlap with the answer, which the factors already read": [
            score("answer", lambda x: x.overlap(x.answer))
        ],
        "Among the first three sentences": [
            dpl.labeling_function(name="early")(lambda x: x.sentence.index < 3 or None)
        ],
    }


def report_functions(corpus: Corpus, preset: str, base: np.ndarray) -> None:
    rows, added = [], added_functions(corpus)
    for description, extra in added.items():
        run = dpl.denoise(corpus, preset=preset, extra=extra)
        learned = run.weight_records[extra[0].name]
        rows.append(
            [
                description,
                difference(corpus, f1_scores(corpus, run.labels), base),
                f"{learned['weight']:.2f}",
                learned["status"],
            ]
        )
    many = [synthetic(corpus, f"many{n}", 0.2 + 0.1 * (n % 10 == 0), 0.2) for n in range(200)]
    run = dpl.denoise(corpus, preset=preset, extra=many)
    finite = f"{np.isfinite(run.weights.weight).sum()} of {len(run.weights)} finite"
    rows.append(
        [
            "200 functions, 20 of them very weak and the rest random",
            difference(corpus, f1_scores(corpus, run.labels), base),
            finite,
            "",
        ]
    )
    print_table(
        f"Added to `{preset}`, which scores {base.mean():.1f}",
        ["Added", "F1 change", "Weight", "Status"],
        rows,
    )
    several = [*added["Five random functions"], *added["The same, inverted"], *added["A random factor"]]
    forward, backward = (
        dpl.denoise(corpus, preset=preset, extra=order).labels for order in (several, several[::-1])
    )
    differing = sum(a != b for a, b in zip(forward, backward, strict=True))
    print(f"\nLabels that differ when seven additions are reversed: {differing}")


def report_priors(corpora: dict[str, Corpus], preset: str) -> None:
    rows, ones = [], dict.fromkeys(presets()[preset].priors, 1.0)
    for name, corpus in corpora.items():
        f1 = [
            f1_scores(corpus, dpl.denoise(corpus, preset=preset, **options).labels)
            for options in ({"rounds": 0}, {}, {"rounds": 0, "priors": ones}, {"priors": ones})
        ]
        rows.append(
            [name, f"{f1[0].mean():.2f}", f"{f1[1].mean():.2f}", f"{f1[2].mean():.1f}", f"{f1[3].mean():.1f}"]
        )
    print_table("EM", ["Set", "Priors alone", "After EM", "Priors all 1", "After EM"], rows)


def report_gold(corpus: Corpus, run: dpl.Run, base: np.ndarray) -> None:
    keys, preset = [label.key for label in run.labels], run.settings.preset
    draws = {
        f"At random, draw {n + 1}": [keys[i] for i in np.random.default_rng(n).choice(len(keys), 50, False)]
        for n in range(3)
    }
    draws["Chosen by `dpl review`"] = [label.key for label in most_instructive(run, 50)]
    too_small = f1_scores(corpus, dpl.denoise(corpus, preset=preset, evidence_size=1).labels)
    rows = []
    for description, chosen in draws.items():
        gold, others = (
            {key: corpus.gold[key] for key in chosen},
            np.array([key not in chosen for key in keys]),
        )
        gains = [
            (
                f1_scores(corpus, dpl.denoise(corpus, preset=preset, gold=gold, evidence_size=size).labels)
                - before
            )[others].mean()
            for size, before in ((None, base), (1, too_small))
        ]
        rows.append([description, *(f"{gain:+.2f}" for gain in gains)])
    print_table(
        "Fifty gold questions",
        ["Questions", "F1 change on the others", "The same, from an evidence size of 1"],
        rows,
    )


def calibration_error(corpus: Corpus, run: dpl.Run) -> float:
    """Expected calibration error over the candidates, in ten bins."""
    pairs = [
        (run[key].probabilities[i], i in corpus.gold[key])
        for key, chosen in run.candidates.items()
        for i in chosen
    ]
    probability, is_gold = np.array(pairs).T
    return float(
        np.abs(np.bincount(np.minimum(probability * 10, 9).astype(int), probability - is_gold)).sum()
        / len(pairs)
    )


def report_confidence(corpora: dict[str, Corpus], preset: str) -> None:
    rows = []
    for name, corpus in corpora.items():
        run = dpl.denoise(corpus, preset=preset)
        f1, confidence = f1_scores(corpus, run.labels), np.array([label.confidence for label in run.labels])
        surest = f1[np.argsort(-confidence, kind="stable")[: len(f1) // 2]]
        flagged = sum(label.flag == "unsupported" for label in run.labels)
        rows.append(
            [
                name,
                run.summary.evidence_size,
                f"{calibration_error(corpus, run):.3f}",
                f"{100 * confidence.mean():.1f}",
                level(corpus, f1),
                f"{surest.mean():.1f}",
                flagged,
            ]
        )
    header = [
        "Set",
        "Estimated size",
        "Calibration error",
        "Mean confidence",
        "F1",
        "F1 of the surest half",
        "Flagged unsupported",
    ]
    print_table("Confidence", header, rows)


def report_wrong_answers(corpora: dict[str, Corpus], preset: str) -> None:
    rows = []
    for name, clean in corpora.items():
        corpus = variants.corrupted(clean, 0.1)
        labels = dpl.denoise(corpus, preset=preset).labels
        wrong, flagged = np.array(
            [(not corpus.gold[label.key], label.flag == "unsupported") for label in labels]
        ).T
        rows.append([name, wrong.sum(), (wrong & flagged).sum(), (~wrong & flagged).sum()])
    print_table(
        "A tenth of the answers made wrong", ["Set", "Wrong", "Of those, flagged", "Right but flagged"], rows
    )


def main(data: Path, work: Path, preset: str = "default") -> None:
    corpora = {name: report_set(data, name) for name in REPORT_SETS}
    run = dpl.denoise(corpora["multirc"], preset=preset)
    base = f1_scores(corpora["multirc"], run.labels)
    report_confidence(corpora, preset)
    report_functions(corpora["multirc"], preset, base)
    report_priors(corpora, preset)
    report_gold(corpora["multirc"], run, base)
    report_wrong_answers({name: corpora[name] for name in ("multirc", "hotpotqa-a", "xquad-en")}, preset)
