"""Decode linked questions together, so that their answers cannot contradict each other."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

import dpl

from ..logic.links import SYMMETRIC, Key, Link, by_key, families, links
from ..logic.opposites import Poles, poles
from ..logic.what_ifs import triples
from .beliefs import Answer, Beliefs, SingleAnswer
from .evidence import with_opposites
from .heads import Head

FLOOR = 1e-9  # No one question can veto an answer outright.


class Member(NamedTuple):
    """A question's part in its family. An outcome is an answer to the family's first question."""

    family: Key
    reverses: bool
    answers: list[Answer]  # What it says under each outcome: first label, second label, then any neutral one.
    probabilities: list[float]  # Of each of those, by its own beliefs.


def decode_jointly(
    head: Head, corpus: dpl.Corpus, sentences: Mapping[Key, Sequence[int]], beliefs: Mapping[Key, Beliefs]
) -> dict[Key, Answer]:
    """For the questions that have a link. An opposite that the corpus lacks is worded by the rules."""
    grown = with_opposites(corpus, keep=1)
    asked, symmetric = by_key(grown), links(grown, SYMMETRIC)
    family = families(asked, symmetric)
    chains = [link for document in corpus.documents for link in triples(document)]
    linked = {key for link in [*symmetric, *chains] for key in link.keys}
    new = [key for key in asked if key not in beliefs]
    examples = [head.example(*asked[key], sentences[family[key].keys[0]]) for key in new]
    beliefs = {**beliefs, **dict(zip(new, head.believe(examples), strict=True))}
    members = {}
    for key, link in family.items():
        labels = key in linked and (poles(*asked[key]) or poles(*asked[link.keys[0]]))
        if labels and isinstance(own := beliefs[key], SingleAnswer):
            members[key] = member(own, _in_order(labels, poles(*asked[link.keys[0]])), link)
    return agree({key: one for key, one in members.items() if any(one.probabilities)}, chains)


def member(beliefs: SingleAnswer, labels: Poles, link: Link) -> Member:
    """A label's probability is that of all the ways to say it: "Maul" stands for "Tobren Maul"."""
    wordings = {label: {label: float(beliefs.log_probability([label]).exp())} for label in labels.labels}
    for text, probability in beliefs.likeliest().items():
        if (label := labels.read(text)) and text.casefold() != label.casefold():
            wordings[label][text] = probability
    first, second, *neutral = wordings.values()
    outcomes = [second, first] if link.reverses else [first, second]
    outcomes += [{text: p for own in neutral for text, p in own.items()}] if neutral else []
    answers = [beliefs.give(max(own, key=own.__getitem__)) for own in outcomes]
    return Member(link.keys[0], link.reverses, answers, [sum(own.values()) for own in outcomes])


def agree(members: Mapping[Key, Member], chains: Iterable[Link] = ()) -> dict[Key, Answer]:
    """The likeliest answers that break no link.

    An answer's probability is the product of those of its family, normalised over the outcomes.
    """
    scores: dict[Key, np.ndarray] = defaultdict(lambda: np.zeros(3))
    for one in members.values():
        own = np.log(FLOOR + np.array(one.probabilities))
        scores[one.family] += np.pad(own, (0, 3 - len(own)), constant_values=-np.inf)
    outcomes = {family: int(own.argmax()) for family, own in scores.items()}
    by_document = defaultdict(list)
    for link in chains:
        if all(key in members for key in link.keys):
            by_document[link.document_id].append([members[key] for key in link.keys])
    for chained in by_document.values():
        outcomes |= _obey_chains(chained, scores)
    return {
        key: one.answers[outcomes[one.family]]._replace(
            probability=float(special.softmax(scores[one.family])[outcomes[one.family]])
        )
        for key, one in members.items()
    }


def _obey_chains(chains: Sequence[Sequence[Member]], scores: Mapping[Key, np.ndarray]) -> dict[Key, int]:
    """An integer program, with a variable for each outcome of each family. Exactly one of a family's is 1."""
    place = {family: n for n, family in enumerate(dict.fromkeys(m.family for chain in chains for m in chain))}

    def variable(one: Member, label: int) -> int:
        return 3 * place[one.family] + (1 - label if one.reverses and label < 2 else label)

    # If the first answer is "more", the third is the second: first[more] + second[x] − third[x] ≤ 1.
    columns = np.array(
        [(variable(a, 0), variable(b, x), variable(c, x)) for a, b, c in chains for x in range(3)]
    )
    cells = np.tile([1, 1, -1], len(columns)), (np.arange(len(columns)).repeat(3), columns.ravel())
    values = np.concatenate([scores[family] for family in place])
    result = optimize.milp(
        -np.nan_to_num(values, neginf=0),
        integrality=np.ones(len(values)),
        bounds=optimize.Bounds(0, np.isfinite(values)),
        constraints=[
            (sparse.coo_array(cells, shape=(len(columns), len(values))), -np.inf, 1),
            (sparse.kron(sparse.eye(len(place)), np.ones((1, 3))), 1, 1),
        ],
        options={"time_limit": 60},
    )
    return (
        {} if result.x is None else dict(zip(place, result.x.reshape(-1, 3).argmax(1).tolist(), strict=True))
    )


def _in_order(labels: Poles, first: Poles | None) -> Poles:
    """A question may give its two options or names in another order than its family's first does."""
    swapped = first and labels.read(first.first) == labels.second
    return labels._replace(first=labels.second, second=labels.first) if swapped else labels
