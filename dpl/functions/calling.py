"""Make many calls of one function: several at once if it is async, and again after a passing failure."""

import functools
import os
import random
import threading
import time
from collections.abc import Callable, Coroutine, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any

from dpl.errors import DplError

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0)  # Seconds before each further attempt, at most.
LONGEST_PAUSE = 60.0  # Whatever a server asks for.
_MISTAKES = DplError | NameError | TypeError | AttributeError | ImportError | ArithmeticError | AssertionError


class Failed(Exception):
    """The call with this number failed for good."""

    def __init__(self, number: int, error: BaseException, attempts: int) -> None:
        self.number, self.error, self.attempts = number, error, attempts
        self.tried = f", in each of {attempts} attempts" if attempts > 1 else ""  # For the error's message.


def one_by_one(
    function: Callable[[Any], Any], arguments: Iterable[Any], is_bought: bool
) -> Generator[tuple[int, Any], None, None]:
    """Each call's number and result."""
    for number, argument in enumerate(arguments):
        attempts = 0
        while True:
            try:
                result = function(argument)
                break
            except (Exception, SystemExit) as error:
                if (pause := _pause(error, attempts := attempts + 1, is_bought)) is None:
                    raise Failed(number, error, attempts) from error
                time.sleep(pause)
        yield number, result


def concurrently(
    function: Callable[[Any], Any], arguments: Iterable[Any], limit: int, stop: threading.Event | None = None
) -> Generator[tuple[int, Any], None, None]:
    """Each call's number and result, as it arrives.

    After a lasting failure, or once `stop` is set, no call begins. Those under way are paid for, so they end.
    """
    import asyncio

    stop = stop or threading.Event()

    async def persist(number: int, argument: Any) -> tuple[int, Any] | Failed | None:
        attempts = 0
        while not stop.is_set():
            try:
                return number, await function(argument)
            except (Exception, SystemExit) as error:
                if (pause := _pause(error, attempts := attempts + 1, True)) is None:
                    stop.set()
                    return Failed(number, error, attempts)
            until = time.monotonic() + pause
            while not stop.is_set() and (left := until - time.monotonic()) > 0:
                await asyncio.sleep(min(left, 0.1))
        return None

    waiting, failed, loop = enumerate(arguments), None, _loop(os.getpid())
    running: set[Future[Any]] = set()
    try:
        while True:
            for call in islice(waiting, 0 if stop.is_set() else limit - len(running)):
                running.add(asyncio.run_coroutine_threadsafe(persist(*call), loop))
            if not running:
                break
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for outcome in (future.result() for future in done):
                if isinstance(outcome, Failed):
                    failed = failed or outcome
                elif outcome is not None:
                    yield outcome
    finally:
        for future in running:
            future.cancel()
    if failed is not None:
        raise failed from failed.error


def finish(work: Coroutine[Any, Any, None]) -> None:
    """Run it on the loop that the calls ran on."""
    import asyncio

    asyncio.run_coroutine_threadsafe(work, _loop(os.getpid())).result()


def _pause(error: BaseException, attempts: int, is_bought: bool) -> float | None:
    """How long to wait before another attempt. None if there is to be none."""
    response = getattr(error, "response", None)
    status = getattr(error, "status_code", None) or getattr(response, "status_code", None)
    if isinstance(status, int):
        may_pass = status in (408, 409, 429) or status >= 500
    elif is_bought:  # Every client has errors of its own, so only evident mistakes in the code are final.
        may_pass = not isinstance(error, _MISTAKES | SystemExit)
    else:
        may_pass = isinstance(error, TimeoutError | ConnectionError)
    if not may_pass or attempts > len(PAUSES):
        return None
    pause = PAUSES[attempts - 1] * random.SystemRandom().uniform(
        0.5, 1
    )  # So that calls do not return as one.
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        pause = max(pause, min(float(response.headers["retry-after"]), LONGEST_PAUSE))  # type: ignore[union-attr]
    return pause


@functools.cache
def _loop(process: int) -> "AbstractEventLoop":
    """In a thread, since a notebook's own loop is busy. It lasts, since a client belongs to one loop."""
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="dpl async calls", daemon=True).start()
    return loop
