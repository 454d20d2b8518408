"""Fit the weights by which a search ranks its candidates, and try them on a corpus that was left out."""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

import dpl
from benchmarks.collection_sets import POOLED, PUBLIC, tuning
from dpl.data.settings import Settings
from dpl.models import Models
from dpl.search.index import Index
from dpl.search.ranking import Candidate, Fit, Search
from dpl.search.retrieval import queries

Lists = list[tuple[np.ndarray, np.ndarray]]  # For each question, [candidates, signs] and which are gold.


def candidates(data: Path, name: str, by_meaning: bool) -> Lists:
    task = tuning(data, name)
    corpus = dpl.load(task.questions, collection=task.documents, language="en")
    assert corpus.collection
    index, found = Index(corpus.collection.passages, "en", Models(Settings()) if by_meaning else None), []
    for (_, question), row in zip(corpus.questions(), task.questions, strict=True):
        text = queries(question, "en")[0]
        search, gold = Search(index, text, index.by_meaning(text)), {id for id, _ in row["gold"]}
        own = [Candidate(index, place) for place in dict.fromkeys(search.rows or [0])]
        found.append(
            (np.array(list(map(search.fit, own))), np.array([c.passage.source in gold for c in own]))
        )
    return found


def fit(corpora: list[Lists]) -> np.ndarray:
    """Each corpus counts the same."""
    rows = [(signs, gold, 1 / len(lists)) for lists in corpora for signs, gold in lists if gold.any()]
    signs = np.zeros((len(rows), max(len(gold) for _, gold, _ in rows), len(Fit._fields)))
    listed, right = np.zeros((2, *signs.shape[:2]))
    for number, (own, gold, _) in enumerate(rows):
        signs[number, : len(gold)], listed[number, : len(gold)], right[number, : len(gold)] = own, 1, gold
    shares = np.array([share for _, _, share in rows])

    def loss(weights: np.ndarray) -> float:
        scores = signs @ weights
        return float(
            shares @ (logsumexp(scores, 1, listed) - logsumexp(scores, 1, right)) + 2e-3 * weights @ weights
        )

    return np.asarray(minimize(loss, np.zeros(len(Fit._fields))).x)


def first_is_right(lists: Lists, weights: np.ndarray) -> float:
    return 100 * float(np.mean([gold[(signs @ weights).argmax()] for signs, gold in lists]))


def main(data: Path) -> None:
    # Embedding HotpotQA's five thousand paragraphs would take most of the time.
    for by_meaning, names in ((False, (*PUBLIC, *POOLED)), (True, (*PUBLIC, "qed", "xquad-en"))):
        corpora = {name: candidates(data, name, by_meaning) for name in names}
        print(Fit(*fit(list(corpora.values())).round(1).tolist()))
        print("| Left out | BM25's first is right | The ranking's first is right |\n|---|---|---|")
        for name, lists in corpora.items():
            weights = fit([other for other in corpora.values() if other is not lists])
            by_words = first_is_right(lists, np.eye(len(weights))[0])
            print(f"| {name} | {by_words:.1f} | {first_is_right(lists, weights):.1f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
