"""The labeling functions of Wang et al. (2019) that count tokens, entities and triples."""

import re

import Stemmer

import dpl

_ASKS_TIME = re.compile(
    r"^\W*(?:(?:since|until|by|from) )?when\b(?! [^,]*, *(?:wh|how))|, when\b|\bwhen\W*$"
    r"|\b(?:what|which) (?:time|year|month|day|date|century|decade)\b",
    re.IGNORECASE,
)
_ASKS_PERSON = re.compile(
    r"^\W*(?:who|(?:\w+ )?whom|whose)\b|, who(?:m|se)?\b[^,]*$|\bwhom?\W*$", re.IGNORECASE
)
_TIME = re.compile(
    r"\b(?:(?:1\d|20)\d\d|\d+0'?s|\d{1,2}:\d\d|\d{1,2}/\d{1,2}/\d+|\d+ ?[ap]\.?m|\d+ ?(?:BCE?|AD|CE)"
    r"|AD ?\d+|January|February|March|April|May|June|July|August|September|October|November|December"
    r"|(?i:(?:mon|tues|wednes|thurs|fri|satur|sun|yester|to)day|tomorrow|tonight|noon|midnight|o'clock|ago"
    r"|(?:minute|hour|day|night|morning|afternoon|evening|week|weekend|month|year|decade)s?"
    r"|centur(?:y|ies)|spring|summer|autumn|winter))\b"
)
_ASKS_OF_WHOLE = re.compile(
    r"\b(?:main(?:ly)? (?:idea|point|topic|purpose|theme|about|talk|tell|discuss)"
    r"|(?:best|good) (?:title|summar)"
    r"|(?:passage|text|article|story|paragraph|conversation|dialogue)(?: \w+){0,2} about\W*$"
    r"|(?:purpose|title|topic|theme|moral|summary) (?:of|for) (?:the|this) "
    r"(?:passage|text|article|story|paragraph|conversation|dialogue)|(?:author|writer)'s purpose)",
    re.IGNORECASE,
)


@dpl.labeling_function(weight=0.5, languages=["en"])
def asked_for_type(x: dpl.Instance) -> dpl.Vote:
    """A when question needs a time in the sentence, and a who question a person."""
    if _ASKS_TIME.search(x.question.text):
        found = _TIME.search(x.sentence.text) or "TIME" in _entity_types(x)
    elif _ASKS_PERSON.search(x.question.text):
        found = "PERSON" in _entity_types(x)
    else:
        return dpl.ABSTAIN
    return dpl.ABSTAIN if found else dpl.NOT_EVIDENCE


@dpl.labeling_function(weight=0.2)
def length_ratio(x: dpl.Instance) -> dpl.Vote:
    """The sentence is from half to three times as long as the answer."""
    length = len(x.sentence.tokens)
    fits = any(0.5 * len(part.tokens) <= length <= 3 * len(part.tokens) for part in x.question.answers)
    return dpl.EVIDENCE if fits else dpl.ABSTAIN


@dpl.labeling_function(weight=0.3)
def moderate_length(x: dpl.Instance) -> dpl.Vote:
    """Very short sentences say little, and very long ones stray."""
    return dpl.ABSTAIN if 5 <= len(x.sentence.tokens) <= 40 else dpl.NOT_EVIDENCE


@dpl.labeling_function(weight=0.3, languages=["en"])
def shared_entity_type(x: dpl.Instance) -> dpl.Vote:
    """The question and the sentence name entities of one type."""
    shared = any(entity.label in _entity_types(x) for entity in x.question.entities)
    return dpl.EVIDENCE if shared else dpl.ABSTAIN


@dpl.labeling_function(weight=0.2, batch=True, languages=["en"])
def conceptnet_match(instances: list[dpl.Instance]) -> list[dpl.Vote]:
    """ConceptNet joins words of the question to more than a fifth as many words as the sentence has."""
    ratios = conceptnet_ratios(instances)
    return [dpl.ABSTAIN if ratio <= 0.2 else dpl.EVIDENCE for ratio in ratios]


def conceptnet_ratios(instances: list[dpl.Instance]) -> list[float]:
    """The content words of question and sentence that a triple joins across the two, per sentence token."""
    stem = Stemmer.Stemmer("en").stemWord
    content = {
        text: [word for word in text.words if stem(word) in text.terms]
        for text in dict.fromkeys(text for x in instances for text in (x.question, x.sentence))
    }
    # ConceptNet lists base forms, which the stem often is.
    forms = sorted({form for words in content.values() for word in words for form in (word, stem(word))})
    related: dict[str, set[str]] = {}
    for form, concepts in zip(forms, instances[0].models.related(forms), strict=True):
        related[form] = {stem(concept) for concept in concepts} - {stem(form)}

    def leads(word: str, other: str) -> bool:
        return stem(other) in related[word] or stem(other) in related[stem(word)]

    ratios = []
    for x in instances:
        asked, said = content[x.question], content[x.sentence]
        pairs = [
            (i, j) for i, a in enumerate(asked) for j, b in enumerate(said) if leads(a, b) or leads(b, a)
        ]
        matched = len({i for i, _ in pairs}) + len({j for _, j in pairs})
        ratios.append(matched / max(len(x.sentence.tokens), 1))
    return ratios


@dpl.labeling_function(weight=0.4, languages=["en"])
def position_in_document(x: dpl.Instance) -> dpl.Vote:
    """A question about the whole document prefers its first or last three sentences."""
    at_an_end = not 3 <= x.sentence.index < len(x.document.sentences) - 3
    return dpl.EVIDENCE if at_an_end and _ASKS_OF_WHOLE.search(x.question.text) else dpl.ABSTAIN


def _entity_types(x: dpl.Instance) -> set[str]:
    return {entity.label for entity in x.sentence.entities}
