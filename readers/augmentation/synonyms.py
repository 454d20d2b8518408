"""The baseline: replace verbs and adjectives by synonyms, and keep the answer."""

from collections.abc import Iterator

import dpl

from ..logic.compared import titles
from ..logic.what_ifs import WIQA
from . import english as en
from .lexicon import Lexicon
from .wording import Edit, Rewording, hide_names, rewrite, tokens


def paraphrases(document: dpl.Document, question: dpl.Question, lexicon: Lexicon) -> Iterator[Rewording]:
    """One new question for each word that has a synonym."""
    text = question.text
    found = tokens(hide_names(text, titles(document, text)))
    template = WIQA.fullmatch(text)
    for first, last, forms in lexicon.find(found):
        start, previous = found[first].start, found[first - 1].word if first else ""
        if template and template.end("cause") <= start < template.start("effect"):
            continue
        if previous in en.DETERMINERS and all(tag.startswith("VB") for tag in forms):
            continue  # "the drop"
        new = forms["VBN"] if previous in en.AUXILIARIES and "VBN" in forms else next(iter(forms.values()))
        edit = Edit(start, found[last].end, new)
        yield Rewording(rewrite(text, [edit]), "synonym", reverses=False)
