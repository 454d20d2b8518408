"""Put questions to a language model: say what that will cost, pay only once, and stop if it is of no use."""

import json
import sys
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from math import sqrt

from dpl.errors import DplError
from dpl.functions import calling
from dpl.functions.asking import RESUME
from dpl.functions.decorators import Vote
from dpl.functions.instance import Instance
from dpl.functions.judge import prompt
from dpl.functions.judge.prompt import Brief, Ruling, Unusable
from dpl.functions.judge.server import CUT_REPLY, Chat, Server
from dpl.system import cache
from dpl.system.progress import counting

TOKENS_PER_RULING = 30
FEWEST_REPLIES = 10  # Before that many, bad replies may all be the doing of a few documents.


@dataclass
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached: int = 0  # Replies that an earlier run paid for.
    abstentions: Counter[str] = field(default_factory=Counter)  # By cause.


@dataclass(frozen=True)
class Consultant:
    """A language model's choice of evidence."""

    model: str
    server: Server
    task: str
    version: object
    timeout: float
    max_tokens: int

    @property
    def identity(self) -> tuple[object, ...]:
        """All that its answers depend on, beside the question."""
        return self.model, self.server.url, self.task, self.version

    def __call__(self, instances: Sequence[Instance]) -> list[Vote]:
        """Its votes on these sentences, for any statement of their questions."""
        groups = [list(own) for _, own in groupby(instances, lambda x: x.question)]
        briefs = [prompt.brief(own[0].question, [[x.sentence.index for x in own]]) for own in groups]
        found, _ = self.consult(briefs, "judge", 1)
        votes = [brief.votes(rulings) for brief, rulings in zip(briefs, found, strict=True)]
        return [
            Vote(cast.get(x.sentence.index, 0)) for own, cast in zip(groups, votes, strict=True) for x in own
        ]

    def consult(
        self, briefs: Sequence[Brief], name: str, concurrency: int
    ) -> tuple[list[list[Ruling] | None], Usage]:
        """Each question's rulings, or None for an abstention."""
        keys = [cache.digest("judge", self.identity, brief.text) for brief in briefs]
        # In the order of the keys, so that the first replies are a fair sample.
        distinct = dict(sorted(zip(keys, briefs, strict=True)))
        found = {key: outcome for key in distinct if (outcome := self._recall(key)) is not None}
        usage = Usage(cached=len(found))
        if new := {key: brief for key, brief in distinct.items() if key not in found}:
            self._buy(new, found, usage, name, concurrency)
        usage.abstentions = _problems(found.values())
        if 2 * usage.abstentions.total() > len(found):
            # So that the next run tries again, with a server that has been mended.
            cache.write((key, b"null") for key, outcome in found.items() if isinstance(outcome, str))
            causes = "; ".join(f"{count} {cause}" for cause, count in usage.abstentions.most_common(3))
            raise DplError(
                f"{name}: most replies of {self.model} cannot be used. Of {len(found)}, {causes}. "
                "Mend that or choose another model, and run the same command again."
            )
        return [None if isinstance(own := found[key], str) else own for key in keys], usage

    def _buy(
        self,
        new: dict[str, Brief],
        found: dict[str, list[Ruling] | str],
        usage: Usage,
        name: str,
        concurrency: int,
    ) -> None:
        chat, stop = Chat(self.server, self.model, self.timeout, self.max_tokens), threading.Event()
        keys, briefs, bad = list(new), list(new.values()), _problems(found.values()).total()
        print(f"{name}: {self._estimate(briefs, usage.cached)}", file=sys.stderr, flush=True)
        replies = calling.concurrently(lambda brief: chat.ask(self.task, brief), briefs, concurrency, stop)
        try:
            with counting(len(new), name, "calls") as advance:
                for n, reply in replies:
                    try:
                        outcome = reply.problem or prompt.rulings(reply.text, briefs[n])
                    except Unusable as problem:
                        outcome = str(problem)
                    if reply.is_final:
                        cache.write([(keys[n], json.dumps([outcome, self.max_tokens]).encode())])
                        cache.protect([keys[n]])
                    found[keys[n]], bad = outcome, bad + isinstance(outcome, str)
                    usage.calls += 1
                    usage.input_tokens += reply.input_tokens
                    usage.output_tokens += reply.output_tokens
                    # Two standard deviations over a half.
                    if len(found) >= FEWEST_REPLIES and bad > len(found) / 2 + sqrt(len(found)):
                        stop.set()
                    advance(1)
        except calling.Failed as failed:
            kept = f" {RESUME}" if cache.is_usable() else ""
            raise DplError(
                f"{name}: the server {self.server.url} failed{failed.tried}: {failed.error}. "
                f"It has answered {len(found)} of {usage.cached + len(new)} questions.{kept}"
            ) from None
        finally:
            replies.close()
            calling.finish(chat.close())

    def _estimate(self, briefs: Sequence[Brief], cached: int) -> str:
        read = sum(prompt.tokens(self.task + brief.text) for brief in briefs)
        written = TOKENS_PER_RULING * sum(brief.statements for brief in briefs)
        return (
            f"expect {len(briefs):,} call{'s' * (len(briefs) != 1)} to {self.model} at {self.server.url}, "
            f"with about {read:,} input tokens and {written:,} output tokens "
            f"(at most {self.max_tokens * len(briefs):,}, if the model reasons first)."
        ) + f" The cache has {cached:,} more." * bool(cached)

    def _recall(self, key: str) -> list[Ruling] | str | None:
        outcome, limit = json.loads(cache.read(key) or b"null") or (None, 0)
        if outcome == CUT_REPLY and limit < self.max_tokens:
            return None
        return [Ruling(*ruling) for ruling in outcome] if isinstance(outcome, list) else outcome


def _problems(outcomes: Iterable[object]) -> Counter[str]:
    return Counter(outcome for outcome in outcomes if isinstance(outcome, str))
