"""What a budget buys: F1 against the share of the questions that a judge is asked about.

`python -m benchmarks.budgets DATA MODEL URL` tries a real model instead of the simulated judges.
"""

import sys
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from matplotlib.figure import Figure

import dpl
from benchmarks.learning import zoo
from benchmarks.results import kept
from benchmarks.splits import REPORT_SETS, first, report_set
from benchmarks.statistics import difference, f1_scores, print_table
from dpl.data.corpus import Corpus
from dpl.stages import budgets

QUESTIONS = 100  # Of each corpus.
SHARES = (0.1, 0.3, 0.6)
HEADLINE = 0.3
REAL_SET, REAL_QUESTIONS, REAL_BUDGET = "multirc", 100, 20


def _by_question(seen: zoo.Seen) -> np.ndarray:
    """It is confused by one question in five, and then errs on a fifth of the sentences."""
    return zoo.swayed(0.2 if seen.random.random() < 0.2 else 0)(seen)


JUDGES = {"Errs at random": zoo.judge(0.96), "Errs by question, towards word overlap": _by_question}


def curve(corpus: Corpus, judge: str) -> dict:
    """Mean F1 at each of `SHARES`, with none and all of the questions asked at the two ends."""
    simulated = zoo.simulated(corpus, "judge", JUDGES[judge])

    def lots(doubts: np.ndarray) -> list[int]:
        return np.random.default_rng(0).permutation(len(doubts)).tolist()

    def run(share: float, at_random: bool = False) -> dpl.Run:
        with patch.object(budgets, "most_first", lots) if at_random else nullcontext():
            return dpl.denoise(corpus, preset="fast", extra=[simulated], budgets={"judge": share})

    def f1(found: dpl.Run) -> float:
        return float(f1_scores(corpus, found.labels).mean())

    everything, none = run(1.0), f1(dpl.denoise(corpus, preset="fast"))
    alone, accuracy = by_itself(everything, corpus)
    return {
        "doubt": [none, *(f1(run(share)) for share in SHARES), f1(everything)],
        "random": [none, *(f1(run(share, True)) for share in SHARES), f1(everything)],
        "alone": float(alone.mean()),
        "accuracy": accuracy,
    }


def by_itself(run: dpl.Run, corpus: Corpus) -> tuple[np.ndarray, float]:
    """Each question's F1 if the judge's votes were the label, and the share of its votes that are right."""
    column, chosen, right = list(run.function_kinds).index("judge"), {}, []
    for key, raw in run.raw_votes.items():
        votes = np.nan_to_num(raw[:, column])
        chosen[key] = np.flatnonzero(votes > 0).tolist()
        right += [(votes[i] > 0) == (i in zoo.one_gold(corpus, key)) for i in np.flatnonzero(votes)]
    return f1_scores(corpus, chosen), float(np.mean(right))


def main(data: Path, work: Path) -> None:
    corpora = {name: first(report_set(data, name), QUESTIONS) for name in REPORT_SETS}
    means, at = {}, 1 + SHARES.index(HEADLINE)
    for judge in JUDGES:
        curves = {
            name: kept(work / f"budgets, {name}, {judge}.json", partial(curve, corpus, judge))
            for name, corpus in corpora.items()
        }
        parts = ("doubt", "random", "alone", "accuracy")
        mean = means[judge] = {part: np.mean([own[part] for own in curves.values()], 0) for part in parts}
        rows = [
            [name, *(f"{f1:.1f}" for f1 in (*own["doubt"], own["random"][at], own["alone"]))]
            for name, own in (curves | {"Mean": mean}).items()
        ]
        shares = [f"{share:.0%}" for share in (0, *SHARES, 1)]
        title = f"{judge} ({mean['accuracy']:.1%} of its votes are right)"
        print_table(title, ["Corpus", *shares, f"A random {HEADLINE:.0%}", "The judge alone"], rows)
        for way in ("doubt", "random"):
            gains = (mean[way] - mean[way][0]) / (mean[way][-1] - mean[way][0])
            print(f"\nShare of the whole gain, by {way}:", *(f"{gain:.0%}" for gain in gains[1:-1]))
    plot(means).savefig(work / "judge.png", dpi=110)


def plot(means: Mapping[str, Mapping[str, np.ndarray]]) -> Figure:
    figure, shares = Figure((9, 3.6), layout="constrained"), [100 * share for share in (0, *SHARES, 1)]
    for axes, (judge, mean) in zip(figure.subplots(1, 2, sharey=True), means.items(), strict=True):
        axes.plot(shares, mean["doubt"], "o-", label="The questions in most doubt")
        axes.plot(shares, mean["random"], "s--", label="Questions at random")
        axes.axhline(
            float(mean["alone"]), color="grey", linestyle=":", label="The judge alone, asked about all"
        )
        axes.set(title=judge, xlabel="Questions asked (%)", xticks=shares)
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("Mean evidence F1")
    figure.axes[0].legend(frameon=False, loc="lower right")
    return figure


def real(data: Path, model: str, url: str) -> None:
    corpus = first(report_set(data, REAL_SET), REAL_QUESTIONS)
    judge = dpl.llm_judge(model, url, budget=REAL_BUDGET, concurrency=1)
    plain, judged = (dpl.denoise(corpus, preset="fast", extra=extra) for extra in ([], [judge]))
    without, with_it = (f1_scores(corpus, run.labels) for run in (plain, judged))
    seen = set(judged.votes["judge"].dropna().index.droplevel("sentence"))
    asked = np.array([label.key in seen for label in judged])
    row = [
        f"{judged.weights.weight['judge']:.2f}",
        *(f"{f1.mean():.1f}" for f1 in (without, with_it)),
        difference(corpus, with_it, without),
        f"{by_itself(judged, corpus)[0][asked].mean():.1f}, against {without[asked].mean():.1f}",
    ]
    header = ["Weight", "F1 without it", "With it", "Difference", "Alone, on its own questions"]
    print_table(f"{model}, asked about {asked.sum()} of {len(corpus)} questions of {REAL_SET}", header, [row])


if __name__ == "__main__":
    real(Path(sys.argv[1]), *sys.argv[2:])
