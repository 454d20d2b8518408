"""What users would do without dpl. Each ranking is flattered: it gets the k that scores best on gold."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

import dpl
from benchmarks.statistics import f1_scores
from dpl.data.corpus import Corpus
from dpl.data.documents import Key
from dpl.data.settings import Settings
from dpl.functions.batches import Batch, answered, batches
from dpl.functions.instance import QuestionView
from dpl.functions.presets import catalogue, line_up
from dpl.functions.snorkel import label_matrix
from dpl.functions.votes import Votes, call
from dpl.models import Models


def word_overlap(corpus: Corpus) -> np.ndarray:
    return _best_k(
        corpus, {q.key: np.array([x.overlap(x.query) for x in q.instances]) for q in _questions(corpus)}
    )


def reranker(corpus: Corpus) -> np.ndarray:
    from sentence_transformers import CrossEncoder

    questions = list(_questions(corpus))
    pairs = [(x.query.text, x.sentence.text) for question in questions for x in question.instances]
    scores = CrossEncoder(Models(Settings(language=corpus.language)).reranker).predict(
        pairs, show_progress_bar=False
    )
    ends = np.cumsum([len(question.instances) for question in questions])
    return _best_k(corpus, dict(zip((q.key for q in questions), np.split(scores, ends[:-1]), strict=True)))


def majority_vote(corpus: Corpus) -> np.ndarray:
    return _from_votes(corpus, lambda matrix: (matrix == 1).sum(1) - (matrix == 0).sum(1))


def snorkel(corpus: Corpus) -> np.ndarray:
    from snorkel.labeling.model import LabelModel

    share = sum(map(len, corpus.gold.values())) / sum(len(d.sentences) for d, _ in corpus.questions())

    def label_model(matrix: np.ndarray) -> np.ndarray:
        model = LabelModel(verbose=False)
        model.fit(matrix, n_epochs=500, class_balance=[1 - share, share], seed=0, progress_bar=False)
        return model.predict_proba(matrix)[:, 1]

    return _from_votes(corpus, label_model)


def distant_labels(corpus: Corpus) -> dict[Key, list[int]]:
    function = catalogue()["distant_supervision"]
    return {q.key: np.flatnonzero(call(function, q.instances) > 0).tolist() for q in _questions(corpus)}


def distant_supervision(corpus: Corpus) -> np.ndarray:
    return f1_scores(corpus, distant_labels(corpus))


def _from_votes(corpus: Corpus, combine: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Combine the votes of `default`'s functions, with scores thresholded within each question."""
    from dpl.stages.voting import (
        survey,  # It imports torch, which the other baselines should not be charged for.
    )

    settings = Settings(language=corpus.language)
    found = survey(answered(corpus.documents), settings, line_up(settings))
    functions = found.lineup.functions
    matrix = label_matrix(
        Votes(tuple(f.name for f in functions), found.raw), [f.kind == "score" for f in functions]
    )
    scores = combine(matrix[:, (matrix >= 0).any(0)])
    ends = np.cumsum([len(votes) for votes in found.raw.values()])
    return _best_k(corpus, dict(zip(found.raw, np.split(scores, ends[:-1]), strict=True)))


def _best_k(corpus: Corpus, scores: Mapping[Key, np.ndarray]) -> np.ndarray:
    ranked = {key: np.argsort(-values, kind="stable").tolist() for key, values in scores.items()}
    return max(
        (f1_scores(corpus, {key: order[:k] for key, order in ranked.items()}) for k in range(1, 5)),
        key=np.mean,
    )


def _questions(corpus: Corpus) -> Iterator[QuestionView]:
    return questions_of(corpus.documents, corpus.language)


def questions_of(documents: Sequence[dpl.Document], language: str) -> Iterator[QuestionView]:
    settings = Settings(language=language)
    for group in batches(answered(documents)):
        yield from Batch(group, settings, Models(settings)).questions


BASELINES = {
    "word overlap": word_overlap,
    "reranker": reranker,
    "majority vote": majority_vote,
    "Snorkel": snorkel,
    "distant supervision": distant_supervision,
}
