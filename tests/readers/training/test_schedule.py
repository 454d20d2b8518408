from dataclasses import replace

import pytest
from dpl_readers.logic.links import Link
from dpl_readers.model.recipes import Recipe
from dpl_readers.training.lessons import Lesson, Lessons
from dpl_readers.training.schedule import Schedule

# Twenty originals; the first ten have an opposite, and two pairs of the others lead to a third.
LINKS = [
    *(Link("symmetric", "d", (n,), 20 + n) for n in range(10)),
    Link("transitive", "d", (10, 11), 30),
    Link("transitive", "d", (12, 13), 31),
]
LESSONS = Lessons({("d", n): Lesson(None, (), n < 20) for n in range(32)}, LINKS, {}, 0, 0)
RECIPE = Recipe(epochs=3, anneal_epochs=1, batch_size=8, symmetric_weight=0.1, transitive_weight=0.1)


def epochs(recipe):
    batches = list(Schedule(LESSONS, recipe))
    return batches[:-8], batches[-8:-4], batches[-4:]


def active(epoch):
    return sorted(link for batch in epoch for link in batch.links)


def members(epoch):
    return sorted(number for batch in epoch for _, number in batch.keys)


@pytest.mark.parametrize("seed", range(5))
def test_partners_share_a_batch_and_their_losses_wait(seed):
    first, *later = epochs(replace(RECIPE, seed=seed))
    assert active(first) == []
    for epoch in later:
        assert members(epoch) == list(range(32))
        assert active(epoch) == sorted(LINKS)
    assert later[0] != later[1]


def test_a_weight_of_zero_masks_a_relation():
    assert active(epochs(replace(RECIPE, transitive_weight=0))[-1]) == LINKS[:10]


def test_originals_can_go_first():
    first, second, _ = epochs(replace(RECIPE, originals_first=True))
    assert (members(first), members(second)) == (list(range(20)), list(range(32)))
