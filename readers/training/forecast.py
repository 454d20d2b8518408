"""How long a training will take, from a trial on this machine."""

import time
from collections.abc import Callable, Iterable
from itertools import accumulate, islice

from ..logic.links import Key
from ..model.heads import Head
from .lessons import Lessons
from .schedule import Batch, Schedule

TRIAL_CHARACTERS = 10_000


def forecast(
    head: Head, lessons: Lessons, schedule: Schedule, done: int, trial: Callable[[Batch], None]
) -> str:
    """`trial` does the work of a step, and changes no weight. `done` counts the steps already taken."""

    def sizes(keys: Iterable[Key]) -> list[int]:
        return [head.size(lessons.held_out.get(key) or lessons.training[key].example) for key in keys]

    keys = [key for batch in islice(schedule, 2) for key in batch.keys]
    keys = keys[: 1 + sum(total < TRIAL_CHARACTERS for total in accumulate(sizes(keys)))]
    started = time.monotonic()
    trial(Batch(keys, [], None))
    pace = (time.monotonic() - started) / sum(sizes(keys))
    # Reading a question takes about half as long as training on it.
    work = sum(sum(sizes(members)) + sum(sizes(lessons.held_out)) / 2 for members in schedule.epochs)
    minutes = max(1, round(pace * work * (1 - done / len(schedule)) / 60))
    taken = f"{minutes / 60:.0f} hours" if minutes > 150 else f"{minutes} minute{'s' * (minutes > 1)}"
    subject = "Going on from the checkpoint. The rest" if done else "Training"
    may_stop = bool(lessons.held_out) and len(schedule.epochs) > head.recipe.patience + 1
    advice = " `--encoder small` is quicker." * (minutes > 30 and "base" in head.recipe.encoder)
    return f"{subject} will take about {taken} on this machine{', unless it stops early' * may_stop}.{advice}"
