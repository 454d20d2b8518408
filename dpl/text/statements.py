"""Cut an answer into statements, and group those that are weighed together."""

from collections.abc import Sequence

from dpl.text import sentences, words

# The parts of a short list usually rest on the same few sentences. Those of a long one need their own.
MOST_PARTS_TOGETHER, MOST_WORDS_TOGETHER = 6, 70
_SHORT_ANSWER = 5  # Words. "St. Louis. Missouri" is a name, whatever its full stops.


def split(answers: Sequence[str], language: str) -> list[list[str]]:
    """The statements of an answer, in groups. An empty answer has one statement, with no text."""
    if len(answers) == 1:
        return [[statement] for statement in _sentences(answers[0], language)]
    size = sum(len(words.split(part)) for part in answers)
    if len(answers) <= MOST_PARTS_TOGETHER and size <= MOST_WORDS_TOGETHER:
        return [list(answers) or [""]]
    return [[part] for part in answers]


def _sentences(answer: str, language: str) -> list[str]:
    if len(words.split(answer)) <= _SHORT_ANSWER:
        return [answer]
    spans: list[tuple[int, int]] = []
    for start, end in sentences.split(answer, language):
        # A stray "1." or "Yes." states nothing alone, and goes with what follows it.
        if spans and len(words.split(answer[slice(*spans[-1])])) < 2:
            start = spans.pop()[0]
        spans.append((start, end))
    if len(spans) > 1 and not any(map(str.isalpha, answer[slice(*spans[-1])])):
        spans[-2:] = [(spans[-2][0], spans[-1][1])]
    return [answer[start:end] for start, end in spans] or [answer]
