"""The zoo's table: what each function gains as learned, beside what the best fixed weight gains.

`python -m benchmarks.learning.worth DATA WORK CORPUS...` runs it on some of the corpora.
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import dpl
from benchmarks import baselines, splits
from benchmarks.learning import zoo
from benchmarks.learning.contract_rules import CONTRACT_RULES
from benchmarks.learning.trial import Trial
from benchmarks.results import kept
from benchmarks.statistics import print_table
from dpl.data.corpus import Corpus
from dpl.functions.decorators import Signal

QUESTIONS = 300
CORPORA = (*splits.DOMAINS, "multirc", "hotpotqa-a")
Maker = Callable[[Corpus], Sequence[Signal]]


def animal(name: str, corpus: Corpus, copies: int = 1) -> list[Signal]:
    simulate, options = zoo.ZOO[name].simulate, zoo.ZOO[name].options
    function = zoo.simulated(corpus, name, simulate, **options)
    return [
        function,
        *(
            dpl.labeling_function(name=f"copy {n}", cache=False, **options)(function.function)
            for n in range(1, copies)
        ),
    ]


def judges(accuracies: Sequence[float], corpus: Corpus) -> list[Signal]:
    return [zoo.simulated(corpus, f"judge {n}", zoo.judge(accuracy)) for n, accuracy in enumerate(accuracies)]


ADDED: dict[str, Maker] = {name: partial(animal, name) for name in zoo.ZOO} | {
    "five copies of judge 75%": partial(animal, "judge 75.0%", copies=5),
    "five judges, 55% to 90%": partial(judges, (0.55, 0.6, 0.7, 0.8, 0.9)),
    "factor 2": lambda corpus: [zoo.gold_factor(corpus, "factor", 2)],
    "random factor": lambda corpus: [zoo.gold_factor(corpus, "factor", 0)],
    "real: embeddings": lambda _: [
        dpl.labeling_function(kind="score", shortlist=8, name="embeddings")(
            lambda x: x.sentence.embedding @ x.query.embedding
        )
    ],
    "real: reranker": lambda _: [dpl.cross_encoder("cross-encoder/ms-marco-MiniLM-L6-v2", shortlist=4)],
}
ALONE: dict[str, Maker] = {
    "85%": partial(judges, (0.85,)),
    "95%, 60%, 60%": partial(judges, (0.95, 0.6, 0.6)),
    "five, 55% to 90%": partial(judges, (0.55, 0.6, 0.7, 0.8, 0.9)),
    "85%, and three rewordings": lambda corpus: [
        *judges((0.85,), corpus),
        *(
            s
            for name in ("overlap, noisy", "overlap, very noisy", "letters, top three")
            for s in animal(name, corpus)
        ),
    ],
}


def added(corpus: Corpus, make: Maker) -> dict:
    trial = Trial(corpus, make(corpus))
    without = trial.fixed(0)
    return {
        "weight": sum(trial.weights),
        "learned": trial.f1() - without,
        "best": max(trial.best_fixed() - without, 0),
    }


def alone(corpus: Corpus, make: Maker) -> dict:
    trial = Trial(corpus, make(corpus), built_in=False)
    votes = {key: np.fmax.reduce([row.raw for row in rows]) for key, rows in trial.labeller.known.items()}
    scored = [False] * len(trial.names)
    found = {"learned": trial.f1(), "priors": trial.fixed(0.5)}
    found["majority"] = baselines.from_votes(corpus, votes, scored, baselines.majority).mean()
    if len(scored) > 2:
        found["snorkel"] = baselines.from_votes(
            corpus, votes, scored, partial(baselines.label_model, corpus)
        ).mean()
    return found


def main(data: Path, work: Path, names: Sequence[str] = CORPORA) -> None:
    corpora = {name: splits.first(splits.report_set(data, name), QUESTIONS) for name in CORPORA}

    def results(
        kind: str, name: str, measure: Callable, make: Maker, on: Sequence[str] = names
    ) -> list[dict]:
        return [
            kept(
                work / "zoo" / f"{kind} {name} on {c}.json".replace(":", ""),
                partial(measure, corpora[c], make),
            )
            for c in on
        ]

    found = {name: results("added", name, added, make) for name, make in ADDED.items()}
    found["ten keyword rules"] = results("added", "rules", added, lambda _: CONTRACT_RULES, ["contractnli"])
    rows = [
        [
            name,
            f"{np.median([r['weight'] for r in own]):.1f}",
            *(f"{np.mean([r[n] for r in own]):+.1f}" for n in ("learned", "best")),
            f"{min(r['learned'] for r in own):+.1f}",
        ]
        for name, own in found.items()
    ]
    print_table(
        "Added to `fast`", ["Function", "Median weight", "Gain", "Best fixed weight's", "Least gain"], rows
    )
    every = [result for own in found.values() for result in own]
    shares = np.array([r["learned"] / r["best"] for r in every if r["best"] > 3])
    print(
        f"\nIn {len(shares)} cases the best weight gains over 3. "
        f"Learning gets {shares.clip(max=1).mean():.0%} of that on average, "
        f"and under half in {(shares < 0.5).sum()}. "
        f"Of all {len(every)}, {sum(r['learned'] < -1 for r in every)} cost more than 1."
    )
    methods = ("learned", "priors", "majority", "snorkel")
    rows = []
    for name, make in ALONE.items():
        own = results("alone", name, alone, make)
        rows.append([name, *(f"{np.mean([r[m] for r in own]):.1f}" if m in own[0] else "" for m in methods)])
    print_table(
        "With no built-in function",
        ["Functions", "Learned", "Equal priors", "Majority vote", "Snorkel"],
        rows,
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or CORPORA)
