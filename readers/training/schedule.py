"""Which questions each step trains on. It depends on the seed alone, so training can resume at any step."""

import heapq
import math
import random
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..logic.links import SYMMETRIC, Key, Link
from ..model.recipes import Recipe
from .lessons import Lessons


class Batch(NamedTuple):
    keys: list[Key]
    links: list[Link]  # Those within the batch. There are none while the losses are off.
    ends_epoch: int | None  # The epoch's number, from 1, if it is the last of an epoch that may be kept.


class Schedule:
    def __init__(self, lessons: Lessons, recipe: Recipe) -> None:
        self._recipe, self._links = recipe, lessons.links
        self._by_target = defaultdict(list)
        for link in lessons.links:
            if recipe.weights[link.relation] or (link.relation == SYMMETRIC and recipe.agreement_weight):
                self._by_target[link.keys[-1]].append(link)
        everything = list(lessons.training)
        originals = [key for key, lesson in lessons.training.items() if lesson.is_original]
        staged = recipe.originals_first and 0 < len(originals) < len(everything)
        # The epochs before the losses, or the new questions, join in.
        self.early_epochs = recipe.anneal_epochs if self._by_target or staged else 0
        self.epochs = [
            originals if staged and e < self.early_epochs else everything for e in range(recipe.epochs or 1)
        ]

    def __len__(self) -> int:
        return sum(math.ceil(len(members) / self._recipe.batch_size) for members in self.epochs)

    def __iter__(self) -> Iterator[Batch]:
        for epoch in range(len(self.epochs)):
            batches, late = self._draw(epoch), epoch >= self.early_epochs
            for keys in batches:
                links = [link for key in keys for link in self._by_target[key] if set(link.keys) <= set(keys)]
                yield Batch(keys, links * late, epoch + 1 if late and keys is batches[-1] else None)

    def learning_rate(self, step: int) -> float:
        """It rises to the recipe's, and then falls to nothing."""
        steps, warm_up = len(self), min(self._recipe.warmup_steps, len(self) // 2)
        share = (step + 1) / warm_up if step < warm_up else (steps - step) / (steps - warm_up)
        return share * self._recipe.learning_rate

    def _draw(self, epoch: int) -> list[list[Key]]:
        """Each question once. Partners share a batch; a larger web of links is cut anew each epoch."""
        generator = random.Random(f"{self._recipe.seed} {epoch}")
        members, size = self.epochs[epoch], self._recipe.batch_size
        group_of: dict[Key, tuple[Key, ...]] = {key: (key,) for key in members}
        for link in generator.sample(self._links, len(self._links)):
            if all(key in group_of for key in link.keys):
                joined = tuple(sorted({other for key in link.keys for other in group_of[key]}))
                if len(joined) <= max(3, size // 2):
                    group_of.update(dict.fromkeys(joined, joined))
        groups = list(dict.fromkeys(group_of.values()))
        generator.shuffle(groups)
        batches: list[list[Key]] = [[] for _ in range(math.ceil(len(members) / size))]
        emptiest = [(0, number) for number in range(len(batches))]
        for group in sorted(groups, key=len, reverse=True):
            filled, number = emptiest[0]
            batches[number] += group
            heapq.heapreplace(emptiest, (filled + len(group), number))
        # With batches smaller than a group, some stay empty. They repeat another.
        batches = [batch or list(generator.choice(groups)) for batch in batches]
        generator.shuffle(batches)
        return batches
