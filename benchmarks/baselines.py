"""What users would do without dpl. Each ranking is flattered: it gets the k that scores best on gold."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

import dpl
from benchmarks.statistics import f1_scores
from dpl.data.corpus import Corpus
from dpl.data.documents import Key
from dpl.data.settings import Settings
from dpl.functions.batches import Batch, answered, batches
from dpl.functions.instance import QuestionView
from dpl.functions.presets import catalogue
from dpl.functions.snorkel import label_matrix
from dpl.functions.texts import Text
from dpl.functions.votes import call
from dpl.models import Models


def word_overlap(corpus: Corpus) -> np.ndarray:
    return _best_k(corpus, {q.key: q.document.matches(_whole(q)).overlap for q in _questions(corpus)})


def reranker(corpus: Corpus) -> np.ndarray:
    from sentence_transformers import CrossEncoder

    questions = list(_questions(corpus))
    pairs = [(_whole(q).text, sentence.text) for q in questions for sentence in q.document.sentences]
    scores = CrossEncoder(Models(Settings(language=corpus.language)).reranker).predict(
        pairs, show_progress_bar=False
    )
    ends = np.cumsum([len(question.instances) for question in questions])
    return _best_k(corpus, dict(zip((q.key for q in questions), np.split(scores, ends[:-1]), strict=True)))


def majority(matrix: np.ndarray) -> np.ndarray:
    return (matrix == 1).sum(1) - (matrix == 0).sum(1)


def label_model(corpus: Corpus, matrix: np.ndarray) -> np.ndarray:
    from snorkel.labeling.model import LabelModel

    share = sum(map(len, corpus.gold.values())) / sum(len(d.sentences) for d, _ in corpus.questions())
    model = LabelModel(verbose=False)
    model.fit(matrix, n_epochs=500, class_balance=[1 - share, share], seed=0, progress_bar=False)
    return model.predict_proba(matrix)[:, 1]


def majority_vote(corpus: Corpus) -> np.ndarray:
    return from_votes(corpus, *_default_votes(corpus), majority)


def snorkel(corpus: Corpus) -> np.ndarray:
    return from_votes(corpus, *_default_votes(corpus), partial(label_model, corpus))


def distant_labels(corpus: Corpus) -> dict[Key, list[int]]:
    function = catalogue()["distant_supervision"]
    return {q.key: np.flatnonzero(call(function, q.instances) > 0).tolist() for q in _questions(corpus)}


def distant_supervision(corpus: Corpus) -> np.ndarray:
    return f1_scores(corpus, distant_labels(corpus))


def from_votes(
    corpus: Corpus,
    votes: Mapping[Key, np.ndarray],
    scored: Sequence[bool],
    combine: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """Scores are thresholded within each question."""
    matrix = label_matrix(votes.values(), scored)
    scores = combine(matrix[:, (matrix >= 0).any(0)])
    ends = np.cumsum([len(own) for own in votes.values()])
    return _best_k(corpus, dict(zip(votes, np.split(scores, ends[:-1]), strict=True)))


def _default_votes(corpus: Corpus) -> tuple[Mapping[Key, np.ndarray], list[bool]]:
    run = dpl.denoise(corpus)
    return run.raw_votes, [kind == "score" for kind in run.function_kinds.values()]


def _best_k(corpus: Corpus, scores: Mapping[Key, np.ndarray]) -> np.ndarray:
    ranked = {key: np.argsort(-values, kind="stable").tolist() for key, values in scores.items()}
    return max(
        (f1_scores(corpus, {key: order[:k] for key, order in ranked.items()}) for k in range(1, 5)),
        key=np.mean,
    )


def _whole(question: QuestionView) -> Text:
    """The question followed by all of its answer."""
    return Text(" ".join([question.text, *(part.text for part in question.stated)]), question._context, list)


def _questions(corpus: Corpus) -> Iterator[QuestionView]:
    settings = Settings(language=corpus.language)
    for group in batches(answered(corpus.documents)):
        yield from Batch(group, settings, Models(settings)).questions


BASELINES = {
    "word overlap": word_overlap,
    "reranker": reranker,
    "majority vote": majority_vote,
    "Snorkel": snorkel,
    "distant supervision": distant_supervision,
}
