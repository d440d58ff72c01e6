"""Sampling distinct values from weighted groups, without replacement."""

from collections.abc import Iterable, Iterator
from random import Random

WeightedGroup = tuple[float, Iterator[str]]


def iterate_permutation(rng: Random, size: int) -> Iterator[int]:
    """Yield `range(size)` in random order, by a lazy Fisher-Yates shuffle."""
    swapped: dict[int, int] = {}
    for last in range(size - 1, -1, -1):
        index = int(rng.random() * (last + 1))
        yield swapped.get(index, index)
        swapped[index] = swapped.get(last, last)


def sample_distinct(rng: Random, count: int, groups: Iterable[WeightedGroup]) -> list[str]:
    """Take the next value of a group chosen by weight, until there are `count` or `groups` run out."""
    weights = {values: weight for weight, values in groups if weight > 0}
    samples: dict[str, None] = {}
    while weights and len(samples) < count:
        # Short rounds, so that few choices fall on a group that is exhausted mid-round.
        round_size = min(count - len(samples), 100)
        for values in rng.choices(list(weights), list(weights.values()), k=round_size):
            if value := next(values, None):
                samples[value] = None
            else:
                weights.pop(values, None)
    return list(samples)
