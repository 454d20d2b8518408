"""What a function changes as it works, such as a count of its calls, a log or a memo. That is not an edit."""

import copy
import dis
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from types import FunctionType
from typing import Any

_CONTAINERS = list | dict | set | deque
_ADDS = {"append", "appendleft", "extend", "add", "update", "setdefault"}
# By id. Each container is held too, so that its id is not reused.
_first_seen: dict[int, tuple[object, object]] = {}


class WorkingState:
    def __init__(self) -> None:
        self._counters: set[tuple[int, object]] = set()  # The id of what holds each, and its name there.
        self._holders: set[int] = set()
        self._filled: set[int] = set()

    def __len__(self) -> int:
        return len(self._counters) + len(self._filled)

    def is_in(self, value: object) -> bool:
        return id(value) in self._holders or id(value) in self._filled

    def before_work(self, value: object) -> object:
        """A container that the code fills stands as it was when first seen, so its author's part counts."""
        return _first_seen[id(value)][1] if id(value) in self._filled else value

    def without_counters(self, holder: object, members: Mapping[Any, Any]) -> dict[Any, Any]:
        return {name: value for name, value in members.items() if (id(holder), name) not in self._counters}

    def find(self, function: FunctionType, steps: Sequence[dis.Instruction], instance: object = None) -> None:
        """`instance` is the first argument, if the function is its method."""
        code = function.__code__
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        added_to = {b.argval for a, b in pairwise(steps) if a.argrepr in ("+=", "+") and "STORE" in b.opname}
        added_to &= {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
        changes = {_start(step) for step in steps if _is_change(step)} - {(None, None)}
        holder: object
        for number, step in enumerate(steps):
            name, holder, value = step.argval, None, instance
            if step.opname == "LOAD_GLOBAL" and name in function.__globals__:
                holder, value = function.__globals__, function.__globals__[name]
            elif step.opname == "LOAD_DEREF" and name in cells:
                holder, value = cells[name], cells[name].cell_contents
            elif not (step.opname.startswith("LOAD_FAST") and (name,) == code.co_varnames[:1]):
                continue
            if _start(step) in changes:
                self._note(*[(holder, name, value), *_reached(value, steps[number + 1 :])][-1])
            elif holder is not None and name in added_to:
                self._note(holder, name, value)

    def _note(self, holder: object, name: object, value: object) -> None:
        if type(value) in (int, float):
            self._counters.add((id(holder), name))
            self._holders.add(id(holder))
        elif isinstance(value, _CONTAINERS):
            self._filled.add(id(value))
            if id(value) not in _first_seen:
                _first_seen[id(value)] = value, copy.copy(value)


def _is_change(step: dis.Instruction) -> bool:
    is_method = step.opname in ("LOAD_METHOD", "LOAD_ATTR") and step.argval in _ADDS
    return is_method or step.opname in ("STORE_SUBSCR", "STORE_ATTR")


def _start(step: dis.Instruction) -> tuple[int | None, int | None]:
    """In `usage["calls"] += 1`, the store starts at the same place in the source as the load of `usage`."""
    return (step.positions.lineno, step.positions.col_offset) if step.positions else (None, None)


def _reached(value: Any, steps: Sequence[dis.Instruction]) -> Iterator[tuple[object, object, object]]:
    """Follow literal attributes and keys, running no code. Yields each one's holder, name and value."""
    for step, after in pairwise(step for step in steps if step.opname not in ("COPY", "BINARY_SUBSCR")):
        if step.opname == "LOAD_ATTR":
            members = getattr(value, "__dict__", {})
        elif step.opname == "LOAD_CONST" and type(value) is dict and after.opname != "STORE_SUBSCR":
            members = value
        else:
            return
        if type(step.argval) is not str or step.argval not in members:
            return
        yield value, step.argval, (value := members[step.argval])
