"""Length-bucketed batches, which minimize padding."""

from collections.abc import Iterator, Sequence

import numpy as np

BATCHES_PER_BUCKET = 16  # More would save padding, but fill a batch with variants of one template.


def batch_by_length(lengths: Sequence[int] | np.ndarray, size: int) -> list[list[int]]:
    """Return the indices of `lengths` in batches of `size`, shortest first."""
    order = np.argsort(lengths, kind="stable").tolist()
    return [order[start : start + size] for start in range(0, len(order), size)]


def iterate_batches(lengths: Sequence[int], size: int, rng: np.random.Generator) -> Iterator[list[int]]:
    """Yield the indices of `lengths` in batches of `size` indefinitely, shuffled by `rng` every epoch."""
    length_array = np.asarray(lengths)
    while True:
        order = rng.permutation(len(lengths))
        for start in range(0, len(order), size * BATCHES_PER_BUCKET):
            bucket = order[start : start + size * BATCHES_PER_BUCKET]
            batches = batch_by_length(length_array[bucket], size)
            for index in rng.permutation(len(batches)):
                yield bucket[batches[index]].tolist()
