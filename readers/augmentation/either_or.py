"""Questions that pick one of two things: make them pick the other."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import dpl

from ..logic.compared import compared_spans, titles
from . import english as en
from .antonyms import polar_words
from .lexicon import Lexicon
from .negation import add_negation, is_negated, remove_negation
from .wording import CHOICE, NAME, Edit, Rewording, Token, hide_names, rewrite, tokens, verb_tags

_BLANK = re.compile(r"__+")
_WH = re.compile(
    r"(?:^|[,.;:?!]|\b(?:so|but|then)\b)\s*(?:(?:on|in|at|over|across|through|for|with|from) )?"
    r"(?P<wh>which|who|whose|what|where)\b",
    re.IGNORECASE,
)
_BOUNDARY = re.compile(
    r"[,;:?!]|\.(?!\d)|\b(?:so|therefore|thus|hence|but|because|since|although|though|whereas"
    r"|(?:mean|know|knew|conclud|reali[sz]|notic|infer|deduc|learn|figur|determin|show|tell|told|taught|suggest"
    r"|indicat|impl|assum|reason|decid|discover|surmis|guess|prov|understand|understood|observ)\w*"
    r"(?: (?:her|him|them|us|me|you|out))? that|means|knows|knew)\b",
    re.IGNORECASE,
)
_EXPLAINS = re.compile(
    r"\b(because|since|due to|thanks to|why|reason|as it|as there|as the)\b", re.IGNORECASE
)
_LISTING = re.compile(rf"[,:]?\s*(?:the )?[\"“]?{CHOICE}.*{CHOICE}[\"”]?,?", re.IGNORECASE)


def reversals(document: dpl.Document, question: dpl.Question, lexicon: Lexicon) -> Iterator[Rewording]:
    """Only the clause that asks is changed: the others state facts, which the document may repeat."""
    text = question.text
    choices = () if question.options else compared_spans(document, text) or ()
    hidden = hide_names(text, titles(document, text), choices)
    # "A or B" may stand anywhere in its clause, and its commas do not end that clause.
    if (listing := _LISTING.search(hidden)) and not _WH.match(hidden, listing.end() - 1):
        hidden = hidden[: listing.start()] + f" {CHOICE}".ljust(len(listing[0])) + hidden[listing.end() :]
    if asked := _asking_clause(hidden, bool(choices)):
        valued = any(_is_direction(option, lexicon) for option in question.options)
        if flip := _reverse(hidden, asked, lexicon, valued, question.options):
            yield Rewording(rewrite(text, [flip[1]]), flip[0])


def _asking_clause(hidden: str, names_choices: bool) -> list[Token]:
    blanks, questions = list(_BLANK.finditer(hidden)), list(_WH.finditer(hidden))
    if len(blanks) > 1:
        return []
    if blanks:
        anchor = blanks[0].start()
    elif questions and (hidden.rstrip().endswith("?") or questions[-1]["wh"].istitle() or names_choices):
        anchor = questions[-1 if not names_choices else 0].start("wh")
    elif names_choices:
        anchor = hidden.index(CHOICE)
    elif hidden.rstrip().endswith(("?", ".", "!")):
        return []
    else:
        anchor = len(hidden.rstrip(" :")) - 1
    boundaries = list(_BOUNDARY.finditer(hidden))
    opening = next((b for b in reversed(boundaries) if b.end() <= anchor), None)
    end = next((b.start() for b in boundaries if b.start() > anchor), len(hidden))
    # A reason given for the old claim would be none for the new one.
    if any(not opening or m.start() != opening.start() for m in _EXPLAINS.finditer(hidden)):
        return []
    return tokens(hidden, opening.end() if opening else 0, end)


def _reverse(
    hidden: str, asked: list[Token], lexicon: Lexicon, valued: bool, options: Sequence[str]
) -> tuple[str, Edit] | None:
    """With `valued` options, such as more and less, a polar word in the question is a fact and must stay."""
    said = [token.word for token in asked]
    polars = polar_words(asked, lexicon)
    comparing = [polar for polar in polars if polar.compares]
    explains = bool(_EXPLAINS.search(hidden))
    if ({"and", "or"} | en.OCCASIONS) & set(said) or any(_is_clause(option) for option in options):
        return None
    # If one of the two is "much taller than Cy", the other need not be much shorter.
    if "than" in said and any(word in en.AMOUNTS or word.isdigit() for word in said):
        return None
    if is_negated(asked):
        edit = None if explains else remove_negation(asked)
        return ("negation", edit) if edit else None
    if not valued and not (comparing and _is_record(said, comparing[0].first)):
        if len(comparing) == 1 and comparing[0].edit and not _in_condition(said, comparing[0].first):
            return "antonym", comparing[0].edit
        if not comparing and polars and polars[-1].edit and _is_predicate(said, polars[-1].last):
            return "antonym", polars[-1].edit
    asks = said[0] in ("which", "who") or (said[0] == "what" and not set(said[1:2]) & en.AUXILIARIES)
    if (
        comparing
        or explains
        or said[0] in en.AUXILIARIES | {"where", "whose"}
        or (not asks and "?" in hidden)
    ):
        return None
    if any(re.match(r"(much|even|a lot|far|very|slightly)\b", option, re.IGNORECASE) for option in options):
        return None
    edit = add_negation(asked, asks)
    return ("negation", edit) if edit else None


def _is_record(said: list[str], index: int) -> bool:
    """If one of two is "the largest hospital in Ohio", the other need not be the smallest."""
    superlative = said[index].endswith("est") or said[index] in ("most", "least", "worst")
    scopes = [b for a, b in pairwise(w for w in said[index:] if w != "the") if a in ("in", "of", "on")]
    return superlative and any(NAME in scope or scope in ("world", "country", "history") for scope in scopes)


def _in_condition(said: list[str], index: int) -> bool:
    """In "Which wins if it is colder?", the comparison is not what is asked."""
    openers = {"if", "when", "while", "after", "given", *(["that"] if said[0] == "what" else [])}
    return bool(openers & set(said[1:index])) and not any(
        _BLANK.match(word) for word in said[index - 3 : index]
    )


def _is_predicate(said: list[str], last: int) -> bool:
    """The word ends a short clause, and so is all that is asked: "Which road is rough?" """
    ends = not any(word != CHOICE for word in said[last + 1 :])
    return ends and len(said) <= 7 and (said[0] in ("which", "who") or any(map(_BLANK.match, said)))


def _is_direction(option: str, lexicon: Lexicon) -> bool:
    found = tokens(option)
    polars = polar_words(found, lexicon)
    return any(polar.compares or polar.last == len(found) - 1 for polar in polars)


def _is_clause(option: str) -> bool:
    """An option that is a statement of its own does not complete the question's."""
    said = [token.word for token in tokens(option)]
    if {"that", "which", "who", "when", "where"} & set(said):
        return False
    finite = set(said[1:]) & (en.BE | {"has", "had", "will"}) or any(
        verb_tags(w) == {"VBD"} for w in said[1:]
    )
    return bool(finite or set(said[:1]) & en.PRONOUNS)
