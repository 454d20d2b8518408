"""Rewrite an English question and its answer as a statement, which inference models are trained on."""

import re

_BLANK = re.compile(r"_+(?=\W|$)(?<![^\W_]_)|@placeholder|\[(?:MASK|BLANK)\]")
_ASKS = r"who|whom|whose|what|which|when|where|why|how(?: (?:many|much|long|old|far|often))?"
_BE = r"is|are|was|were"
_AUXILIARY = rf"{_BE}|do|does|did|has|have|had|can|could|will|would|should|may|might|must"
_INVERTED = re.compile(
    rf"(?P<lead>(?:.*, )?)(?:(?P<preposition>in|on|at|to|for|from|by|with|of|during) )?(?P<asks>{_ASKS})"
    rf"(?P<noun>(?: (?!that\b|who\b|which\b)[\w-]+){{0,3}}?) (?P<auxiliary>{_AUXILIARY}) (?P<rest>.+)",
    re.IGNORECASE,
)
_IN_PLACE = re.compile(rf"\b(?:{_ASKS})\b", re.IGNORECASE)
_POLAR = re.compile(rf"(?:{_AUXILIARY}) (.+)", re.IGNORECASE)
_LINKS = {"when": "in", "where": "in", "why": "because", "how": "by"}
_HAS_LINK = re.compile(
    r"(?:in|on|at|to|by|because|so|for|from|after|before|during|when|with)\b", re.IGNORECASE
)


_WHOLE_SENTENCE = 7  # Words, from which an answer is taken to say everything by itself.


def hypothesis(question: str, answer: str) -> str:
    """`("Where did Ada live?", "London")` gives "Ada live in London.": verbs are not inflected."""
    is_whole = len(answer.split()) >= _WHOLE_SENTENCE and answer.strip()[:1].isupper()
    if is_whole or not question.strip():
        return answer
    answer = answer.strip().rstrip(".")
    if _BLANK.search(question):
        return " ".join(_BLANK.sub(lambda _: f" {answer} ", question, count=1).split())
    asked = " ".join(question.split()).rstrip("?.: ")
    if polar := _POLAR.fullmatch(asked):
        # Evidence for "no" speaks of the same thing as evidence for "yes".
        parts = [polar[1], "" if answer.lower() in ("yes", "no") else answer]
    elif inverted := _INVERTED.fullmatch(asked):
        parts = _uninvert(inverted, answer)
    elif asks := list(_IN_PLACE.finditer(asked)):
        word = asks[0] if asks[0].start() == 0 else asks[-1]
        parts = [asked[: word.start()], answer, asked[word.end() :]]
    else:
        parts = [asked, answer]
    text = " ".join(" ".join(parts).split())
    return f"{text[:1].upper()}{text[1:]}."


def _uninvert(match: re.Match[str], answer: str) -> list[str]:
    lead, noun, auxiliary, rest = match.group("lead", "noun", "auxiliary", "rest")
    link = match["preposition"] or _LINKS.get(match["asks"].lower(), "")
    # "How many moons" needs its noun; "which city" is replaced whole.
    counted = noun if match["asks"].lower() in ("how many", "how much", "whose") else ""
    phrase = (
        f"{'' if _HAS_LINK.match(answer) else link.lower()} {answer} {'' if counted in answer else counted}"
    )
    if auxiliary.lower() in ("do", "does", "did"):
        return [lead, rest, phrase]
    return [lead, rest, auxiliary, phrase] if link else [lead, phrase, auxiliary, rest]
