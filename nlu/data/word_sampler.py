"""Weighted sampling of words, with replacement."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from random import Random
from typing import Self

from ...augment.dictionary import Word


class WordSampler:
    def __init__(self, words: Sequence[str], weights: Iterable[float]) -> None:
        self._words, self._cumulative_weights = words, list(accumulate(weights))

    @classmethod
    def from_dictionary(cls, words: Sequence[Word]) -> Self:
        """Weight `words` by frequency ** 0.75, as word2vec's negative sampling does."""
        return cls([word.text for word in words], (word.frequency**0.75 for word in words))

    def sample_words(self, count: int, rng: Random) -> list[str]:
        return rng.choices(self._words, cum_weights=self._cumulative_weights, k=count)
