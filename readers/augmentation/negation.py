"""Add "not" to a simple clause, or take it away."""

import re
from collections.abc import Sequence
from itertools import takewhile

from . import english as en
from .wording import NAME, Edit, Token, heads_plural, inflect, is_mass, lemmas, verb_tags

_SUPPORT = {"VBZ": "does", "VBD": "did", "VB": "do"}


def is_negated(tokens: Sequence[Token]) -> bool:
    return any(token.word in en.NEGATIVES or token.word in en.CONTRACTED for token in tokens)


def remove_negation(tokens: Sequence[Token]) -> Edit | None:
    words = [token.word for token in tokens]
    marks = [index for index, token in enumerate(tokens) if is_negated([token])]
    if len(marks) != 1 or set(words) & en.SCOPED - {"very", "and", "or"}:
        return None
    index = marks[0]
    word, following = words[index], "".join(words[index + 1 : index + 2])
    if word == "no":
        opens = index == 0 or words[index - 1] in en.BE | en.HAVE | {"be"}
        # "There is no frog" would need an article.
        noun = [*takewhile(lambda w: w not in en.FUNCTION_WORDS, words[index + 1 :])]
        plural = heads_plural(noun) and words[index - 1] not in ("is", "was")
        mass = noun and (is_mass(noun[-1]) or (is_mass(noun[0]) and "VBZ" in verb_tags(noun[-1])))
        plain = (plural or mass) and following not in ("longer", "more", "less")
        return Edit(tokens[index].start, tokens[index].end, "") if opens and plain else None
    if word in en.CONTRACTED:
        first, verb = index, en.CONTRACTED[word]
    elif word == "not" and index and words[index - 1] in en.AUXILIARIES:
        first, verb = index - 1, words[index - 1]
    else:
        return Edit(tokens[0].start, tokens[0].end, "") if words[:2] == ["not", "enough"] else None
    if set(words[1:first]) & en.CLAUSE_WORDS:
        return None
    if verb not in en.DO:
        return Edit(tokens[first].start, tokens[index].end, verb)
    if "VB" not in verb_tags(following):
        return None
    tag = next(tag for tag, support in _SUPPORT.items() if support == verb)
    return Edit(tokens[first].start, tokens[index + 1].end, inflect(following, tag)[0])


def add_negation(tokens: Sequence[Token], asks: bool = False) -> Edit | None:
    """`asks` says that the clause begins with which or who, which must then be its subject."""
    words = [token.word for token in tokens]
    if is_negated(tokens) or set(words) & en.SCOPED or set(words[1:]) & en.CLAUSE_WORDS:
        return None
    verbs = [index for index, word in enumerate(words) if word in en.AUXILIARIES]
    verbs = [index for index in verbs if not index or words[index - 1] not in en.AUXILIARIES | {"to"}]
    if not verbs:
        return _negate_main_verb(tokens) if asks else None
    index = verbs[0]
    if len(verbs) > 1 or not index or any(verb_tags(word) == {"VBD"} for word in words[:index]):
        return None
    if (
        asks
        and "VBD" in verb_tags(words[1])
        and "NOUN" not in lemmas(words[1])
        and words[0] == "who"
        and index > 1
    ):
        return None  # "Who said the road is closed?"
    (verb, start, end), rest = tokens[index], words[index + 1 :]
    following = rest[0] if rest else ""
    if verb in en.DO or following in en.PRONOUNS | en.MODALS or (asks and _is_inverted(verb, rest)):
        return None
    if (verb in en.MODALS and following in en.DETERMINERS) or {"lot", "lots", "many", "most", "enough"} & set(
        words[:index]
    ):
        return None
    if rest == [following] and following in en.PREPOSITIONS and index > 3:
        return None  # "ice covers the water that tadpoles are in", with no "that"
    if verb in en.HAVE and not _is_participle(following):
        if following == "to" or not (rest or verb != "had"):
            return None
        return Edit(start, end, {"has": "does", "have": "do", "had": "did"}[verb] + " not have")
    if words[index - 1] == "there" and verb in en.BE and following not in en.DETERMINERS | {"enough", "many"}:
        return Edit(start, end, f"{verb} no") if following != "lots" and not following.isdigit() else None
    return Edit(start, end, "cannot" if verb == "can" else f"{verb} not")


def _is_inverted(verb: str, rest: list[str]) -> bool:
    """As in "Which surface is the ball rolling on?", where "not" cannot follow the verb."""
    if not rest or rest[0] in en.PRONOUNS:
        return True
    if verb in en.MODALS:
        return "VB" not in verb_tags(rest[0]) or rest[1:2] == ["be"]
    if verb in en.BE and rest[0].endswith("'s"):
        return True
    if rest[0] in (en.DETERMINERS | en.POSSESSIVES) - {"a", "an"} or NAME in rest[0]:
        stranded = [word for word in rest if word[0].isalpha()][-1:]
        return any(verb_tags(word) & {"VBN", "VBG"} for word in rest) or bool(set(stranded) & en.PREPOSITIONS)
    return False


def _is_participle(word: str) -> bool:
    return word == "been" or "VBN" in verb_tags(word)


def _negate_main_verb(tokens: Sequence[Token]) -> Edit | None:
    """In "Who wrote …" or "Which singer played …", the verb is the first word that can be nothing else."""
    for index, (word, start, end) in enumerate(tokens[1:5], 1):
        if word in en.FUNCTION_WORDS:
            return None
        tags = verb_tags(word) & {"VBZ", "VBD"}
        following = "".join(token.word for token in tokens[index + 1 : index + 2])
        takes_object = following in en.DETERMINERS | en.POSSESSIVES | en.PREPOSITIONS or re.match(
            rf"[{NAME}\d]", following
        )
        later = any(verb_tags(token.word) & {"VBD"} for token in tokens[index + 1 :])
        if len(tags) == 1 and "NOUN" not in lemmas(word) and takes_object and not later:
            return Edit(start, end, f"{_SUPPORT[tags.pop()]} not {lemmas(word)['VERB'][0]}")
    return None
