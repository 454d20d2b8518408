"""The common kinds of labeling function, in one line each."""

import copy
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from dpl.errors import DplError
from dpl.functions.decorators import DEFAULT_PRIOR, LabelingFunction, Vote, labeling_function
from dpl.functions.given_scores import read_scores
from dpl.functions.instance import Instance
from dpl.system.cache import digest
from dpl.text import words

Model = str | os.PathLike[str]
Pattern = Sequence[Mapping[str, Any]]

_LONGEST_NAME = 48
# Token attributes that a blank pipeline leaves empty, and the annotation that fills each.
_TRAINED = {name: name for name in ("POS", "TAG", "MORPH", "LEMMA", "DEP")}
_TRAINED |= dict.fromkeys(("ENT_TYPE", "ENT_IOB", "ENT_ID", "ENT_KB_ID"), "ENT_IOB")


def keywords(
    *phrases: str | Iterable[str],
    vote: Vote = Vote.EVIDENCE,
    name: str | None = None,
    weight: float = DEFAULT_PRIOR,
) -> LabelingFunction:
    """Votes on a sentence that holds any of the words or phrases, whatever their case and punctuation."""
    wanted = sorted({p for item in phrases for p in ([item] if isinstance(item, str) else item)}, key=str)
    if not wanted or not all(isinstance(phrase, str) and words.split(phrase) for phrase in wanted):
        raise DplError(f"keywords takes words or phrases, not {wanted!r:.80}. For symbols, use dpl.regex.")

    def function(x: Instance) -> Vote:
        return vote if any(phrase in x.sentence for phrase in wanted) else Vote.ABSTAIN

    function.__doc__ = f"The sentence holds {' or '.join(map(repr, wanted[:5]))}{'…' if wanted[5:] else '.'}"
    return labeling_function(name=name or _name(_kind("keywords", vote), *wanted), weight=weight)(function)


def regex(
    pattern: str | re.Pattern[str],
    *,
    flags: int = 0,
    vote: Vote = Vote.EVIDENCE,
    name: str | None = None,
    weight: float = DEFAULT_PRIOR,
) -> LabelingFunction:
    """Votes on a sentence in which the regular expression finds a match."""
    try:
        compiled = re.compile(pattern, flags)
    except (re.error, TypeError, ValueError) as error:
        raise DplError(f"{pattern!r} is not a regular expression: {error}.") from None

    def function(x: Instance) -> Vote:
        return vote if compiled.search(x.sentence.text) else Vote.ABSTAIN

    function.__doc__ = f"The sentence matches {compiled.pattern}"
    readable = re.sub(r"\\[a-zA-Z]", " ", compiled.pattern)
    default = _name(_kind("regex", vote), readable, detail=(compiled.pattern, compiled.flags))
    return labeling_function(name=name or default, weight=weight)(function)


def matcher(
    *patterns: Pattern | Sequence[Pattern],
    vote: Vote = Vote.EVIDENCE,
    name: str | None = None,
    weight: float = DEFAULT_PRIOR,
) -> LabelingFunction:
    """Votes on a sentence that any of the patterns of spaCy's `Matcher` matches."""
    rules = _token_patterns(patterns)
    needed = sorted({_TRAINED[k.upper()] for rule in rules for t in rule for k in t if k.upper() in _TRAINED})

    def function(instances: list[Instance]) -> list[Vote]:
        from spacy.matcher import Matcher

        parsed, model = [x.sentence.spacy for x in instances], instances[0].settings.spacy_model
        for annotation in needed:
            if not any(doc.has_annotation(annotation) for doc in parsed if len(doc)):
                raise DplError(
                    f"the pattern needs {annotation.removesuffix('_IOB')}, and {model or 'a blank pipeline'}"
                    " has none. Set spacy_model to a trained pipeline, such as en_core_web_sm."
                )
        match = Matcher(parsed[0].vocab)
        match.add("rule", copy.deepcopy(rules))
        return [vote if match(doc, allow_missing=True) else Vote.ABSTAIN for doc in parsed]

    function.__doc__ = f"The sentence matches {' or '.join(map(str, rules))}"
    hints = [value if isinstance(value, str) else key for token in rules[0] for key, value in token.items()]
    default = _name(_kind("matcher", vote), *hints, detail=rules)
    return labeling_function(name=name or default, weight=weight, batch=True)(function)


def similarity(model: Model, *, name: str | None = None, weight: float = DEFAULT_PRIOR) -> LabelingFunction:
    """Scores a sentence by its cosine with the question and answer, under a sentence-transformers model."""
    model = os.fspath(model)

    def function(instances: list[Instance]) -> np.ndarray:
        embed = instances[0].models.embed
        queries = embed([x.query.text for x in instances], model, "query")
        return (queries * embed([x.sentence.text for x in instances], model, "document")).sum(1)

    function.__doc__ = f"The cosine of the sentence with the question and answer, under {model}."
    default = _model_name("similarity", model)
    return labeling_function(name=name or default, weight=weight, kind="score", batch=True)(function)


def cross_encoder(
    model: Model,
    label: str | None = None,
    *,
    shortlist: int | None = 8,
    sentence_first: bool | None = None,
    name: str | None = None,
    weight: float = DEFAULT_PRIOR,
) -> LabelingFunction:
    """Scores a sentence by a cross-encoder that reads it beside the question and answer.

    Args:
        model: A Hugging Face name or a folder.
        label: For a model with several outputs, the one whose log-odds is the score, such as "entailment".
        shortlist: How many of each question's most promising sentences it reads. None reads all.
        sentence_first: By default the sentence comes first only for the label "entailment", "neutral" or
            "contradiction", since it is the premise.
    """
    model, label = os.fspath(model), None if label is None else str(label).lower()
    if sentence_first is None:
        sentence_first = label in ("entailment", "neutral", "contradiction")

    def function(instances: list[Instance]) -> Iterable[float]:
        models = instances[0].models
        pairs = [(x.query.text, x.sentence.text) for x in instances]
        pairs = [(second, first) for first, second in pairs] if sentence_first else pairs
        if label is None and (scores := models.score(pairs, model)).ndim == 1:
            return scores
        if label not in (known := models.classify(pairs[:1], model)[0]):
            raise DplError(f"{model} has the labels {', '.join(known)}. Pass one of them as label=.")
        chances = np.clip([p[str(label)] for p in models.classify(pairs, model)], 1e-12, 1 - 1e-12)
        return np.log(chances / (1 - chances))

    function.__doc__ = f"The {label or 'score'} that {model} gives the sentence, for the question and answer."
    default = _model_name(label or "cross_encoder", model)
    return labeling_function(
        name=name or default, weight=weight, kind="score", batch=True, shortlist=shortlist
    )(function)


def column(
    field: str, /, *, optional: bool = False, name: str | None = None, weight: float = DEFAULT_PRIOR
) -> LabelingFunction:
    """Scores that you computed elsewhere and put in the input, higher for evidence. None and NaN are missing.

    `field` is a number on a sentence or a paragraph, or a list on a question or a document, with a number
    for each sentence or for each paragraph. Pass `optional=True` if whole documents lack it.
    """

    def function(instances: list[Instance]) -> list[float | None]:
        return read_scores(instances, field, optional)

    function.__doc__ = f"The input's own scores, in the field {field!r}."
    default = field if field.isidentifier() else _name("column", field)
    return labeling_function(name=name or default, weight=weight, kind="score", batch=True)(function)


def _token_patterns(given: Sequence[Any]) -> list[list[dict[str, Any]]]:
    """Each argument is a pattern or, as `Matcher.add` takes them, a list of patterns."""
    from spacy.schemas import validate_token_pattern

    nested = [isinstance(item, list | tuple) and item and isinstance(item[0], list | tuple) for item in given]
    rules = [rule for item, many in zip(given, nested, strict=True) for rule in (item if many else [item])]
    for rule in rules or [None]:
        if not isinstance(rule, list | tuple) or not rule:
            raise DplError(
                f'a pattern lists its tokens, as in [{{"LOWER": "because"}}], and {rule!r} does not.'
            )
        if problems := validate_token_pattern(list(rule)):
            raise DplError(f"{rule!r} is not a spaCy pattern: {problems[0]}.")
    return [copy.deepcopy(list(rule)) for rule in rules]


def _kind(factory: str, vote: Vote) -> str:
    if vote is not Vote.EVIDENCE and vote is not Vote.NOT_EVIDENCE:
        raise DplError(f"{factory}: vote must be dpl.EVIDENCE or dpl.NOT_EVIDENCE, not {vote!r}.")
    return factory if vote is Vote.EVIDENCE else f"not_{factory}"


def _model_name(kind: str, model: str) -> str:
    owner, _, base = model.rstrip("/").rpartition("/")
    is_usual = owner in ("sentence-transformers", "cross-encoder")
    return _name(kind, *words.split(base), detail=None if is_usual else model)


def _name(kind: str, *parts: str, detail: object = None) -> str:
    """Typeable on a command line. A short digest stands for whatever the name leaves out."""
    pieces = [piece for part in parts for piece in words.split(part)]
    name = "_".join([kind, *pieces])
    if detail is None and pieces == list(parts) and len(name) <= _LONGEST_NAME:
        return name
    return f"{name[: _LONGEST_NAME - 5].rstrip('_')}_{digest(parts, detail)[:4]}"
