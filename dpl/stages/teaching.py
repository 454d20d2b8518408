"""Choose the questions to learn on, and learn from them whatever there is to learn."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from dpl.data.documents import Document, Gold, Key
from dpl.functions.batches import Pieces, batches, count_questions, question_keys
from dpl.functions.decorators import Verifier
from dpl.functions.presets import Lineup
from dpl.graph.weighing import Weighing
from dpl.learning import em, given_size, published
from dpl.learning.em import Learned
from dpl.learning.sample import Sample
from dpl.stages import budgets
from dpl.stages.labelling import Labeller, by_question
from dpl.stages.resuming import Passes, seldom_collecting
from dpl.system.progress import track

LEARNING_QUESTIONS = 1200  # A few dozen weights need no more.


@seldom_collecting()
def teach(
    passes: Passes, lineup: Lineup, gold: Gold, leeway: float = em.PRESET_SPREAD
) -> tuple[Labeller, Learned]:
    """`leeway` is how far gold may move the preset's weights, as a share of each."""
    settings = passes.settings
    labeller = Labeller(settings, lineup, lineup.untaught(), gold=gold)
    labeller.bought = budgets.spend(labeller.voter, labeller.verdicts, passes)
    learned = Learned(labeller.model)
    has_own = any(not isinstance(signal, Verifier) for signal in lineup.own)
    is_learning = settings.rounds and (has_own or any(gold.values()) or lineup.preset.published)
    if not (is_learning or settings.evidence_size):
        return labeller, learned
    taught = {*gold, *(key for own in labeller.bought.values() for key in own)}
    groups = track(
        batches(learning_sample(passes.documents, settings.seed, taught)),
        "Voting",
        "questions",
        count_questions,
    )
    rows = [row for documents in groups for row in labeller.rows(documents, passes.models)]
    if is_learning:
        if lineup.preset.published:
            learned = published.learn(rows, lineup, learned.model, settings.rounds, settings.seed)
            if learned.classifier is not None:
                learned.classifier.score(rows)
        if has_own or any(gold.values()):
            em.learn(learned, rows, lineup, gold, settings, leeway)
    if learned.classifier is not None:
        learned.classifier.score(rows)
    if settings.evidence_size:
        learned.change(
            size_shift=given_size.size_shift(
                Sample(rows, Weighing(lineup, learned.model)), settings.evidence_size
            )
        )
    return replace(
        labeller, model=learned.model, classifier=learned.classifier, known=by_question(rows)
    ), learned


def learning_sample(
    documents: Pieces, seed: int, taught: Collection[Key] = (), most: int = LEARNING_QUESTIONS
) -> Sequence[Document]:
    """Whole documents or pieces: first those with gold or bought votes, then others by the seed."""
    order = np.random.default_rng(seed).permutation(len(documents))
    if taught:
        untaught = np.array([not any(key in taught for key in question_keys([d])) for d in documents])
        order = order[np.argsort(untaught[order], kind="stable")]
    taken = np.asarray(documents.questions)[order].cumsum().searchsorted(most + min(len(taught), most)) + 1
    return [documents[d] for d in sorted(order[:taken].tolist())]
