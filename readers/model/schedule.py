"""Which examples each step trains on. It depends on the seed alone, so training can resume at any step."""

import heapq
import math
import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from .losses import Tie
from .recipes import Recipe


class Batch(NamedTuple):
    examples: list[int]
    ties: list[Tie]  # By position in `examples`. None while the losses are off.


class Schedule:
    def __init__(self, is_original: Sequence[bool], ties: Sequence[Tie], recipe: Recipe) -> None:
        self._recipe, self._ties = recipe, ties
        self._by_conclusion = defaultdict(list)
        for tie in ties:
            if recipe.weights[tie.relation]:
                self._by_conclusion[tie.conclusion].append(tie)
        everything = list(range(len(is_original)))
        originals = [index for index in everything if is_original[index]]
        staged = recipe.originals_first and 0 < len(originals) < len(everything)
        # The epochs before the losses, or the new examples, join in.
        self.early_epochs = recipe.anneal_epochs if self._by_conclusion or staged else 0
        self._members = [
            originals if staged and e < self.early_epochs else everything for e in range(recipe.epochs)
        ]
        self.epoch_ends = list(accumulate(math.ceil(len(m) / recipe.batch_size) for m in self._members))
        self._epoch = lru_cache(maxsize=1)(self._draw_epoch)

    def __len__(self) -> int:
        return self.epoch_ends[-1]

    def __getitem__(self, step: int) -> Batch:
        epoch = bisect_right(self.epoch_ends, step)
        examples = self._epoch(epoch)[step - self.epoch_ends[epoch]]
        position = {example: i for i, example in enumerate(examples)}
        ties = [
            Tie(tie.relation, tuple(position[p] for p in tie.premises), position[example])
            for example in (examples if epoch >= self.early_epochs else ())
            for tie in self._by_conclusion.get(example, ())
            if all(premise in position for premise in tie.premises)
        ]
        return Batch(examples, ties)

    def _draw_epoch(self, epoch: int) -> list[list[int]]:
        """Each example once. Partners share a batch; a larger web of links is cut anew each epoch."""
        generator = random.Random(f"{self._recipe.seed} {epoch}")
        members, size = self._members[epoch], self._recipe.batch_size
        group_of: dict[int, tuple[int, ...]] = {example: (example,) for example in members}
        for tie in generator.sample(self._ties, len(self._ties)):
            if all(member in group_of for member in tie.members):
                joined = tuple(sorted({other for member in tie.members for other in group_of[member]}))
                if len(joined) <= max(3, size // 2):
                    group_of.update(dict.fromkeys(joined, joined))
        groups = list(dict.fromkeys(group_of.values()))
        generator.shuffle(groups)
        batches: list[list[int]] = [[] for _ in range(math.ceil(len(members) / size))]
        emptiest = [(0, number) for number in range(len(batches))]
        for group in sorted(groups, key=len, reverse=True):
            filled, number = emptiest[0]
            batches[number] += group
            heapq.heapreplace(emptiest, (filled + len(group), number))
        # With batches smaller than a group, some stay empty. They repeat another.
        batches = [batch or list(generator.choice(groups)) for batch in batches]
        generator.shuffle(batches)
        return batches
