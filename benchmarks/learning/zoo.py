"""A zoo of labeling functions whose worth is known, to judge learning by. Most are simulated from gold."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import dpl
from dpl.data.corpus import Corpus
from dpl.functions.decorators import Signal


class Seen(NamedTuple):
    """One question, as a simulated function knows it."""

    gold: np.ndarray  # [sentences], boolean
    overlap: np.ndarray  # Word overlap, standardised.
    random: np.random.Generator
    question: dpl.Query

    def flips(self, chance: float | np.ndarray) -> np.ndarray:
        return self.random.random(len(self.gold)) < chance

    def noise(self, size: float = 1.0) -> np.ndarray:
        return size * self.random.standard_normal(len(self.gold))

    def letters(self) -> np.ndarray:
        """The similarity of each sentence's triples of letters to the query's."""

        def triples(text: str) -> set[str]:
            return {text[i : i + 3] for i in range(len(text) - 2)}

        wanted = triples(self.question.text.lower())
        own = (triples(sentence.text.lower()) for sentence in self.question.document.sentences)
        return np.array([len(found & wanted) / (len(found | wanted) + 1) for found in own])


Simulate = Callable[[Seen], np.ndarray]


def _sign(marked: np.ndarray) -> np.ndarray:
    return 2.0 * marked - 1


def _top(values: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(np.argsort(-values)) < count


def judge(accuracy: float) -> Simulate:
    return lambda s: _sign(s.gold ^ s.flips(1 - accuracy))


def rule(recall: float, false: float) -> Simulate:
    return lambda s: s.flips(np.where(s.gold, recall, false))


def swayed(error: float) -> Simulate:
    """Its errors follow word overlap."""

    def vote(s: Seen) -> np.ndarray:
        pull = np.exp(-_sign(s.gold) * s.overlap.clip(-2, 2))
        return _sign(
            s.gold ^ s.flips(np.minimum(error * pull / pull[~s.gold].mean() if not s.gold.all() else 0, 0.5))
        )

    return vote


def moody(share: float) -> Simulate:
    """On a share of the questions it takes the sentences that overlap most, give or take."""
    return lambda s: _sign(
        _top(s.overlap + s.noise(0.7), s.gold.sum()) if s.random.random() < share else s.gold
    )


def _sentences(test: Callable[[str], object]) -> Simulate:
    return lambda s: np.array([bool(test(sentence.text)) for sentence in s.question.document.sentences])


class Animal(NamedTuple):
    family: str
    simulate: Simulate
    options: dict = {}  # noqa: RUF012


_SCORE = {"kind": "score"}
ZOO = {
    **{f"judge {a:.1%}": Animal("judges", judge(a)) for a in (0.6, 0.75, 0.85, 0.96, 0.995, 1.0)},
    "inverted judge 90%": Animal("judges", judge(0.1)),
    "rule 70%, 10%": Animal("rules", rule(0.7, 0.1)),
    "rule 50%, 25%": Animal("rules", rule(0.5, 0.25)),
    "rule 30%, never wrong": Animal("rules", rule(0.3, 0)),
    "rule 50%, 1%": Animal("rules", rule(0.5, 0.01)),
    "rule on a fifth of the questions": Animal(
        "rules", lambda s: rule(0.8, 0.01)(s) * (s.random.random() < 0.2)
    ),
    "veto": Animal("rules", lambda s: -1.0 * rule(0.02, 0.5)(s)),
    "swayed judge 96%": Animal("swayed", swayed(0.04)),
    "swayed judge 88%": Animal("swayed", swayed(0.12)),
    "precise rule that needs overlap": Animal(
        "swayed", lambda s: rule(0.8, 0.1)(s) * (s.overlap + s.noise(0.5) > 0.7)
    ),
    "moody judge, a fifth": Animal("moody", moody(0.2)),
    "moody judge, a half": Animal("moody", moody(0.5)),
    "perfect judge of six": Animal("partial", judge(1), {"shortlist": 6}),
    "judge 90% of six": Animal("partial", judge(0.9), {"shortlist": 6}),
    "judge 95%, half missing": Animal("partial", lambda s: judge(0.95)(s) * s.flips(0.5)),
    **{f"score {d}": Animal("scores", lambda s, d=d: d * s.gold + s.noise(), _SCORE) for d in (0.5, 1, 2, 4)},
    "score 2, with overlap": Animal("scores", lambda s: 2 * s.gold + s.overlap + s.noise(), _SCORE),
    "overlap, top two": Animal("rewordings", lambda s: _sign(_top(s.overlap, 2))),
    "overlap, noisy": Animal("rewordings", lambda s: s.overlap + s.noise(0.4) > 1),
    "overlap, very noisy": Animal("rewordings", lambda s: _sign(s.overlap + s.noise() > 1)),
    "overlap, noisy best": Animal("rewordings", lambda s: _top(s.overlap + s.noise(0.7), 1)),
    "overlap, as a score": Animal("rewordings", lambda s: s.overlap + s.noise(0.5), _SCORE),
    "letters": Animal("other words", Seen.letters, _SCORE),
    "letters, best": Animal("other words", lambda s: _top(s.letters(), 1)),
    "letters, top three": Animal("other words", lambda s: _sign(_top(s.letters(), 3))),
    "letters, of six": Animal("other words", lambda s: _sign(_top(s.letters(), 2)), {"shortlist": 6}),
    "first three": Animal("junk", lambda s: np.arange(len(s.gold)) < 3),
    "has a digit": Animal("junk", _sentences(lambda text: any(map(str.isdigit, text)))),
    "long": Animal("junk", _sentences(lambda text: len(text) > 150)),
    "random": Animal("junk", judge(0.5)),
    "random, rare": Animal("junk", rule(0.03, 0.03)),
    "random score": Animal("junk", Seen.noise, _SCORE),
}


def simulated(corpus: Corpus, name: str, simulate: Simulate, **options: object) -> Signal:
    """Its errors are fixed by its name and the question, so that it is a function like any other."""
    values: dict[dpl.Key, np.ndarray] = {}

    def function(x: dpl.Instance) -> object:
        if (key := x.question.key) not in values:
            query = x.question.queries[0]
            overlap = sum(x.document.matches(own).overlap for own in x.question.queries)
            random = np.random.default_rng(zlib.crc32(f"{name} {key}".encode()))
            gold = np.isin(range(len(overlap)), one_gold(corpus, key))
            values[key] = simulate(
                Seen(gold, (overlap - overlap.mean()) / (overlap.std() + 1e-9), random, query)
            )
        value = float(values[key][x.sentence.index])
        return value if options.get("kind") == "score" else dpl.Vote(int(value))

    return dpl.labeling_function(name=name, cache=False, **options)(function)


def gold_factor(corpus: Corpus, name: str, lift: float) -> Signal:
    """Noise, which is `lift` standard deviations higher on the gold set."""

    def factor(candidates: list[dpl.Instance], sets: np.ndarray) -> np.ndarray:
        key, indices = candidates[0].question.key, np.array([x.sentence.index for x in candidates])
        gold = one_gold(corpus, key)
        is_gold = (sets == np.isin(indices, gold)).all(1) & (sets.sum(1) == len(gold))
        # A set's noise depends on its members alone, whatever the other candidates are.
        seeds = np.sin(
            sets @ np.sin(indices * 12.9898 + zlib.crc32(f"{name} {key}".encode()) % 1000) * 43758.5453
        )
        return lift * is_gold + seeds * 2**0.5

    return dpl.factor(name=name)(factor)


def one_gold(corpus: Corpus, key: dpl.Key) -> tuple[int, ...]:
    """Of sets that each suffice, the first."""
    return (getattr(corpus.gold[key], "alternatives", ()) or [corpus.gold[key]])[0]
