from dataclasses import replace

import pytest
from dpl_readers.model.losses import Tie
from dpl_readers.model.recipes import Recipe
from dpl_readers.model.schedule import Schedule

# Twenty originals; the first ten have an opposite, and two pairs of the others lead to a third.
IS_ORIGINAL = [True] * 20 + [False] * 12
TIES = [
    *(Tie("symmetric", (i,), 20 + i) for i in range(10)),
    Tie("transitive", (10, 11), 30),
    Tie("transitive", (12, 13), 31),
]
RECIPE = Recipe(epochs=3, anneal_epochs=1, batch_size=8)


def epochs(recipe):
    schedule = Schedule(IS_ORIGINAL, TIES, recipe)
    bounds = zip([0, *schedule.epoch_ends], schedule.epoch_ends, strict=False)
    return [[schedule[step] for step in range(*pair)] for pair in bounds]


def active(epoch):
    return sorted(
        Tie(tie.relation, tuple(batch.examples[p] for p in tie.premises), batch.examples[tie.conclusion])
        for batch in epoch
        for tie in batch.ties
    )


def members(epoch):
    return sorted(example for batch in epoch for example in batch.examples)


@pytest.mark.parametrize("seed", range(5))
def test_partners_share_a_batch_and_their_losses_wait(seed):
    first, *later = epochs(replace(RECIPE, seed=seed))
    assert active(first) == []
    for epoch in later:
        assert members(epoch) == list(range(32))
        assert active(epoch) == sorted(TIES)
    assert later[0] != later[1]


def test_a_weight_of_zero_masks_a_relation():
    assert active(epochs(replace(RECIPE, transitive_weight=0))[-1]) == TIES[:10]


def test_originals_can_go_first():
    first, second, _ = epochs(replace(RECIPE, originals_first=True))
    assert (members(first), members(second)) == (list(range(20)), list(range(32)))
