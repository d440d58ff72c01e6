"""Ragged arrays: rows of unequal length, concatenated in one flat array."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


def compute_offsets(lengths: Ints) -> Ints:
    """The exclusive prefix sum of `lengths`: [2, 3] -> [0, 2]"""
    return np.cumsum(lengths) - lengths


def concatenate_ranges(starts: Ints | int, lengths: Ints) -> Ints:
    """`starts` [10, 20], `lengths` [2, 3] -> [10, 11, 20, 21, 22]"""
    return np.arange(lengths.sum()) + np.repeat(starts - compute_offsets(lengths), lengths)


def compute_row_offsets(values: Ints, lengths: Ints) -> Ints:
    """The exclusive prefix sum of `values` within each row. Every one of `lengths` must be positive."""
    offsets = compute_offsets(values)
    return offsets - np.repeat(offsets[compute_offsets(lengths)], lengths)


def group_indices(keys: Ints) -> list[tuple[int, Ints]]:
    """Pair each of the non-negative `keys` with its indices: [7, 3, 7] -> [(3, [1]), (7, [0, 2])]"""
    if not len(keys):
        return []
    # numpy sorts 16-bit keys in linear time.
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
    boundaries = [0, *(np.flatnonzero(np.diff(keys[order])) + 1).tolist(), len(keys)]
    return [(int(keys[order[start]]), order[start:end]) for start, end in pairwise(boundaries)]
