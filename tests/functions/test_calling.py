import asyncio
from types import SimpleNamespace

import pytest

import dpl
from dpl.functions import calling


class Refused(Exception):
    def __init__(self, status, **headers):
        self.response = SimpleNamespace(status_code=status, headers=headers)


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr(calling.time, "sleep", (found := []).append)
    return found


def failing(*errors):
    left = list(errors)

    def function(argument):
        if left:
            raise left.pop(0)
        return argument

    return function


@pytest.mark.parametrize(
    ("error", "if_bought", "if_free"),
    [
        (TimeoutError(), True, True),
        (ConnectionResetError(), True, True),
        (Refused(429), True, True),
        (Refused(503), True, True),
        (RuntimeError("overloaded"), True, False),
        (Refused(401), False, False),
        (NameError("clinet"), False, False),
        (SystemExit(), False, False),
    ],
)
def test_which_failures_may_pass(error, if_bought, if_free, pauses):
    def is_retried(is_bought):
        try:
            return list(calling.one_by_one(failing(error), "a", is_bought)) == [(0, "a")]
        except calling.Failed as failed:
            assert (failed.error, failed.attempts) == (error, 1)
            return False

    assert (is_retried(True), is_retried(False)) == (if_bought, if_free)


def test_pauses_grow_and_follow_the_server_within_reason(pauses):
    asked = [Refused(429, **{"retry-after": seconds}) for seconds in ("20", "9999", "soon")]
    list(calling.one_by_one(failing(TimeoutError(), *asked), "a", True))
    assert 0.25 <= pauses[0] <= 0.5 and pauses[1:3] == [20, 60] and 2 <= pauses[3] <= 4


def test_after_a_lasting_failure_the_calls_under_way_end_and_no_other_begins():
    begun, arrived = [], []

    async def function(number):
        begun.append(number)
        while len(begun) < 3:
            await asyncio.sleep(0.001)
        if number == 1:
            raise Refused(401)
        await asyncio.sleep(0.02)

    with pytest.raises(calling.Failed) as caught:
        arrived.extend(number for number, _ in calling.concurrently(function, range(9), 3))
    assert (caught.value.number, sorted(begun), sorted(arrived)) == (1, [0, 1, 2], [0, 2])


def test_what_cannot_be_async_is_refused():
    async def function(evidence): ...

    with pytest.raises(dpl.DplError, match="a factor cannot be async"):
        dpl.factor(function)
    with pytest.raises(dpl.DplError, match="concurrency is 1 or more"):
        dpl.labeling_function(concurrency=0)(function)
