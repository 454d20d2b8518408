"""Read JSON a value at a time: the lines of JSON Lines, or the items of one long array."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any

from dpl.errors import DplError
from dpl.formats import limits
from dpl.formats.columns import find

CHUNK = 2**21  # Characters.
_BLANK = re.compile(r"[\s\ufeff]*")
_NEXT_RECORD = re.compile(r"[\r\n](?=[^\s\]}])")
_MEMBER = re.compile(r'\s*[{,]\s*("[^"\\]*")\s*:\s*')
# A value that the buffer's end cuts short fails within this many characters of it, unless in a string.
_LONGEST_TOKEN = 16
_decode = json.JSONDecoder().raw_decode
_WRAPPERS = ("data", "examples", "samples", "records", "rows", "items", "goldens", "test_cases")


def wrapper(root: Any) -> str | None:
    """The member that holds the records, in a file shaped like {"data": [...]}."""
    if (
        not isinstance(root, dict)
        or not find(root, {}).keys().isdisjoint(("question", "answer"))
        or "questions" in root
    ):
        return None
    return next((name for name in _WRAPPERS if isinstance(root.get(name), list)), None)


class Scanner:
    def __init__(self, name: str, text: IO[str]) -> None:
        self._name, self._text = name, text
        self._buffer, self._at, self._is_last = "", 0, False
        self.line, self._column = 1, 0  # Of `_at`, and of the buffer's start.

    def peek(self) -> str:
        """The next character that is not blank, or "" at the end."""
        while True:
            self._advance(_BLANK.match(self._buffer, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def is_one_array(self) -> bool:
        """Not so if it ends soon and more follows, as in JSON Lines of lists."""
        if self.peek() != "[":
            return False
        end = self._near_end()
        return end is None or _BLANK.fullmatch(self._buffer, end) is not None

    def enter_data(self) -> dict[str, Any] | None:
        """Move to the array of a long {"data": [...]}, and return the object with that array empty."""
        if self.peek() != "{" or self._is_last or self._near_end() is not None:
            return None
        members, at = dict[str, Any](), self._at
        with suppress(ValueError, RecursionError):
            while member := _MEMBER.match(self._buffer, at):
                name = json.loads(member[1])
                if wrapper(members | {name: []}) and self._buffer.startswith("[", member.end()):
                    self._advance(member.end())
                    return members | {name: []}
                members[name], at = _decode(self._buffer, member.end())
        return None

    def items(self, owner: dict[str, Any] | None = None) -> Iterator[tuple[str, Any]]:
        """`owner` is what `enter_data` returned. It receives the members that follow the array."""
        self._advance(self._at + 1)
        number = 0
        while self.peek() != "]":
            if number and self.peek() != ",":
                raise self._error(f"broken JSON: a comma or a ] must follow record {number}.")
            self._advance(self._at + bool(number))
            number += 1
            yield f"{self._name}, record {number}", self._value()
        self._advance(self._at + 1)
        if owner is not None:
            while self._take(",", "}") == ",":
                name = str(self._value())
                self._take(":")
                owner[name] = self._value()
        if self.peek():
            raise self._error("broken JSON: more follows the end of the array.")

    def values(self, reject: Callable[[DplError], None]) -> Iterator[tuple[str, Any]]:
        """After a broken value, reading goes on at the next line that is not indented."""
        while self.peek():
            place = f"{self._name}, line {self.line}"
            try:
                value = self._value()
            except DplError as error:
                reject(error)
                self._skip_record()
            else:
                yield place, value

    def _near_end(self) -> int | None:
        """Where the next value ends, if that is within the buffer."""
        try:
            return _decode(self._buffer, self._at)[1]
        except (ValueError, RecursionError):
            return None

    def _take(self, *marks: str) -> str:
        if (mark := self.peek()) not in marks:
            raise self._error(f"broken JSON: a {' or a '.join(marks)} is missing.")
        self._advance(self._at + 1)
        return mark

    def _value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _decode(self._buffer, self._at)
                if self._is_last or end < len(self._buffer) - _LONGEST_TOKEN:
                    self._advance(end)
                    return value
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos >= len(error.doc) - _LONGEST_TOKEN
                if self._is_last or not is_cut:
                    line = self.line + self._buffer.count("\n", self._at, error.pos)
                    column = error.colno + self._column * (error.lineno == 1)
                    cause = error.msg.removesuffix(" at")
                    raise self._error(f"broken JSON: {cause} at line {line}, column {column}.") from None
            except ValueError:
                raise self._error("broken JSON: a number has thousands of digits.") from None
            except RecursionError:
                raise self._error(limits.too_deep()) from None
            if len(self._buffer) - self._at > limits.RECORD_CHARACTERS:
                raise self._error(limits.too_long())
            self._read_more()

    def _skip_record(self) -> None:
        while not (found := _NEXT_RECORD.search(self._buffer, self._at)) and not self._is_last:
            self._advance(max(self._at, len(self._buffer) - 1))
            self._read_more()
        self._advance(found.end() if found else len(self._buffer))

    def _advance(self, end: int) -> None:
        self.line += self._buffer.count("\n", self._at, end)
        self._at = end

    def _read_more(self) -> bool:
        """The buffer grows by a factor, so that a long value is parsed only a few times."""
        line_end = self._buffer.rfind("\n", 0, self._at)
        self._column = self._column + self._at if line_end < 0 else self._at - line_end - 1
        kept = self._buffer[self._at :]
        wanted = max(CHUNK, min(3 * len(kept), limits.RECORD_CHARACTERS - len(kept)))
        more = "" if self._is_last else self._text.read(wanted)
        self._buffer, self._at, self._is_last = kept + more, 0, len(more) < wanted
        return bool(more)

    def _error(self, cause: object) -> DplError:
        return DplError(f"{self._name}, line {self.line}: {cause}")
