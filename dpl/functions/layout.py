"""What a document's sentences are like and where they lie, as arrays with a row for each."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

PRONOUNS = frozenset({"he", "she", "it", "they", "his", "her", "its", "their", "this", "these"})
_LIST_MARK = re.compile(r"\s*(?:[-*•·–]|\(?\w{1,4}\)|\d+(?:\.\d+)*\.?\s)")
_LONGEST_LIST = 12


class Layout:
    def __init__(self, sentences: Sequence[Any]) -> None:
        self._sentences = sentences
        self.paragraph = np.array([s.paragraph.index for s in sentences])
        self.position = np.array([s.position for s in sentences])
        self.words = np.array([len(s.words) for s in sentences])
        self.terms = np.array([len(s.terms) for s in sentences])
        self.fragments = np.array([len(s.fragments) for s in sentences])
        self.ending = np.array([s.text.rstrip(" \n\"'”’)]")[-1:] for s in sentences])

    @cached_property
    def opens_with_pronoun(self) -> np.ndarray:
        return np.array([not PRONOUNS.isdisjoint(s.words[:4]) for s in self._sentences])

    @cached_property
    def lead_in(self) -> np.ndarray:
        """For an item of a list, the sentence that ends in a colon and introduces it; otherwise -1."""
        found = np.full(len(self._sentences), -1)
        for start in np.flatnonzero(np.isin(self.ending, (":", "："))).tolist():
            for index in range(start + 1, min(start + 1 + _LONGEST_LIST, len(found))):
                text = self._sentences[index].text
                goes_on = self.ending[index - 1] != "." or _LIST_MARK.match(text) or text[:1].islower()
                if not goes_on:
                    break
                found[index] = start
        return found

    def of_previous(self, values: np.ndarray) -> np.ndarray:
        """Each sentence gets the value of the one before it in its paragraph, or 0."""
        return np.concatenate(([0], values[:-1])) * (self.position > 0)

    def of_next(self, values: np.ndarray) -> np.ndarray:
        return np.concatenate((values[1:] * (self.position[1:] > 0), [0]))
