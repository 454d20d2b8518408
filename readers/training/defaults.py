"""The settings that a recipe leaves open, chosen to suit the questions."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import dpl

from ..logic.answers import words
from ..logic.compared import compared
from ..logic.links import Asked, is_original
from ..logic.what_ifs import WIQA
from ..model.heads import HEADS, Head, is_stated, is_unstated
from ..model.recipes import ENCODERS, Recipe

logger = logging.getLogger("dpl.readers")

MOST_LABELS = 20  # With no options, more distinct answers than this are taken for spans.
SEVERAL_ANSWERS = 0.1  # If more of the questions have several right options, any may.
QUESTIONS_SEEN, MOST_EPOCHS = 1000, 4  # A small corpus is read again, until this many questions were seen.


def new_head(corpus: dpl.Corpus, recipe: Recipe) -> Head:
    """With its recipe settled, and no network yet. Refuses a corpus that the head cannot learn."""
    asked = [pair for pair in corpus.questions() if pair[1].answers is not None]
    answered = [pair for pair in asked if pair[1].answers]
    if not answered:
        raise dpl.DplError(
            "no question has an answer, which training needs. Name their column with --column answer=NAME."
        )
    name = recipe.head or _likely_head(answered)
    originals = sum(is_original(question) for _, question in answered)
    epochs = recipe.epochs or max(1, min(MOST_EPOCHS, round(QUESTIONS_SEEN / max(1, originals))))
    recipe = replace(recipe, head=name, epochs=epochs)
    if recipe.encoder in ENCODERS:
        if not corpus.language.startswith("en"):
            logger.warning(
                f"the {recipe.encoder} encoder is for English. Name one for your language with --encoder."
            )
        inference, spans = ENCODERS[recipe.encoder]
        compares = (
            name == "span" and recipe.comparison_encoder is None and any(compared(*p) for p in answered)
        )
        comparer = inference if compares else recipe.comparison_encoder
        recipe = replace(recipe, encoder=spans if name == "span" else inference, comparison_encoder=comparer)
    head = HEADS[name](HEADS[name].labels_of(asked if name == "span" else answered), recipe)
    for pair in answered:
        head.check(*pair)
    if 2 * sum(head.correct(*pair) is None for pair in answered) > len(answered):
        raise dpl.DplError(
            f"the {name} head gives one answer, and cannot give most of these. "
            "For several correct options, use --head multi-choice."
        )
    return head


def _likely_head(asked: Sequence[Asked]) -> str:
    """It goes by most of the questions, so that one odd record cannot change it."""
    questions = [question for _, question in asked]
    single = sum(len(set(q.answers or ())) > 1 for q in questions) <= SEVERAL_ANSWERS * len(questions)
    if 2 * sum(bool(question.options) for question in questions) > len(questions):
        if not single:
            return "multi-choice"
        offered = {frozenset(tuple(words(option)) for option in q.options) for q in questions if q.options}
        return "classification" if len(offered) == 1 else "choice"
    distinct = {tuple(words(" ".join(question.answers or ()))) for question in questions}
    if not single or not 2 <= len(distinct) <= min(MOST_LABELS, len(questions) / 2):
        return "span"
    # However few they are, answers that the text states are spans, or no other could ever be given.
    worded = [pair for pair in asked if not is_unstated(pair[1]) and not WIQA.fullmatch(pair[1].text)]
    return "span" if 2 * sum(is_stated(*pair) for pair in worded) > len(worded) else "classification"
