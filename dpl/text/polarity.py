"""Negations, opposite directions and refusals: the small words that turn a statement round."""

import re

from dpl.text import words

_NEGATIONS = {
    "en": r"\b(?:not(?! only| just)|no(?!\.)|never|cannot|without|neither|nor|none|nobody|nothing"
    r"|fail(?:s|ed)? to)\b|n ?['’]t\b",
    "de": r"\b(?:nicht(?! nur)|kein\w*|nie|niemals|ohne|weder)\b",
    "es": r"\b(?:no|nunca|sin|ningún|ningun[oa]|ni)\b",
    "fr": r"\b(?:ne|jamais|sans|aucune?|ni)\b|\bn['’]",
    "it": r"\b(?:non|mai|senza|nessun[oa]?)\b",
    "nl": r"\b(?:niet|geen|nooit|zonder)\b",
    "pt": r"\b(?:não|nunca|sem|nenhuma?)\b",
    "ru": r"\b(?:не|нет|никогда|без)\b",
    "zh": r"[不没未无]",
}
_PATTERNS = {language: re.compile(pattern, re.IGNORECASE) for language, pattern in _NEGATIONS.items()}
_CLAUSE_END = re.compile(r"[,;:()，。；]|\. |\b(?:but|and|because|while|whereas|although)\b")

# English stems, as Snowball cuts them.
_DIRECTIONS = (
    (
        "increas rais rose rise higher more greater larger enhanc promot improv elev "
        "upregul acceler stimul gain",
        "decreas reduc reduct lower less fewer smaller fell declin inhibit suppress impair "
        "downregul diminish loss",
    ),
    ("befor earlier", "after later"),
    ("allow permit", "forbid forbidden prohibit ban"),
    ("includ", "exclud"),
    ("posit", "negat"),
    ("won win", "lost lose"),
    ("better best", "wors worst"),
    ("enabl", "disabl"),
    ("maximum", "minimum"),
)
OPPOSITES = tuple((frozenset(one.split()), frozenset(other.split())) for one, other in _DIRECTIONS)

_SOURCE = (
    r"(?:context|passage|document|text|source|article|excerpt|material|information|data|paragraph|result)s?"
)
_TELL = (
    r"(?:provid|mention|say|said|stat|contain|specif|includ|giv|answer|address"
    r"|discuss|cover|indicat|tell|offer|describ|f[io]u?nd|avail|present|explain)"
)
_NOT = r"(?:\b(?:not|no|cannot|never|unable to|nothing)\b|n['’]t\b)"
_REFUSAL = re.compile(
    rf"""(?xi)
    \b(?:I|we)\b (?:\W+\w+){{0,2}}? \W* {_NOT} (?:\W+\w+){{0,3}}? \W+
        (?:know|sure|certain|idea|answer|find|say|tell|determine|help|information|access|see|provide|able)\b
    | \b(?:the|this|these|that|provided|given|available)\ {_SOURCE}\b (?:\W+\w+){{0,3}}? \W*
        (?:{_NOT} (?:\W+\w+){{0,2}}? \W+ {_TELL} | (?:is|are)\ (?:silent|insufficient)
        | (?:lacks?|has\ no|contains?\ no|says?\ nothing)\b)
    | {_NOT} (?:\W+\w+){{0,3}}? \W+ {_TELL}\w* (?:\W+\w+){{0,3}}? \W+
        (?:in|from|by)\ (?:the|this|these)\ (?:\w+\ )?{_SOURCE}\b
    | \b(?:no|not\ enough|insufficient)\ (?:\w+\ )?(?:information|mention|answer|context)\b
    | \b(?:cannot|can['’]t|unable\ to|impossible\ to)\ (?:be\ )?(?:answer|determin)
    | ^\W* (?:unknown|unanswerable|n/a|no\ idea
        |not\ (?:sure|known|stated|mentioned|specified|provided|found|given)|sorry) \W*$
    """
)


def denied(text: str, language: str) -> list[tuple[str, ...]]:
    """For each negation, the stems of the content words from there to the end of its clause."""
    if language not in _PATTERNS:
        return []
    vocabulary = words.vocabulary(language)
    clauses = (_CLAUSE_END.split(text[found.end() :], 1)[0] for found in _PATTERNS[language].finditer(text))
    return [vocabulary.stem(list(filter(vocabulary.is_content, words.split(clause)))) for clause in clauses]


def refuses(text: str) -> bool:
    """Whether an English text declines to answer. In other languages, such a text is merely not found."""
    return _REFUSAL.search(text) is not None
