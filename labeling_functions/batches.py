"""For functions that take a batch of instances."""

from itertools import groupby

import dpl


def by_question(instances: list[dpl.Instance]) -> list[list[dpl.Instance]]:
    return [list(group) for _, group in groupby(instances, lambda x: x.question)]
