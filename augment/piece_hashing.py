"""Hashes and boundary checks of a text, computed from its piece ids without building the text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .ragged import Ints, Mask, compute_offsets, compute_row_offsets, concatenate_ranges

Hashes = NDArray[np.uint64]

_BASE = 0x9E3779B97F4A7C15
_MAX_OVERLAP = 3
_HANZI_RANGE = (0x3400, 0xA000)
_ANY_DIGIT = 0x110000  # Above every code point.


class PieceHasher:
    """The length, hash, prefixes and suffixes of non-empty `texts`, indexed by piece id."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)
        first = compute_offsets(self.lengths)
        last = first + self.lengths - 1
        character_hashes = codes.astype(np.uint64) + np.uint64(1)
        self._hashes = _combine_hashes(character_hashes, concatenate_ranges(0, self.lengths), first)

        ends_in_hanzi = (codes[last] >= _HANZI_RANGE[0]) & (codes[last] < _HANZI_RANGE[1])
        self._affixes: list[tuple[Ints, Ints]] = []  # The first and last 1, 2, 3 characters, 21 bits each.
        prefix = suffix = np.zeros_like(first)
        for step in range(_MAX_OVERLAP):
            prefix = prefix << 21 | codes[np.minimum(first + step, last)]
            suffix = suffix | codes[np.maximum(last - step, first)] << 21 * step
            fits = self.lengths > step
            self._affixes.append((np.where(fits, prefix, -1), np.where(fits & ends_in_hanzi, suffix, -2)))
        is_digit = (codes >= ord("0")) & (codes <= ord("9"))
        self._affixes[0][0][is_digit[first]] = _ANY_DIGIT
        self._affixes[0][1][is_digit[first] & is_digit[last]] = _ANY_DIGIT

    def find_overlaps(self, pieces: Ints) -> Mask:
        """Mark the `pieces` whose suffix starts the next one (杭州市+市, 各+各月), or whose digits merge."""
        overlaps = np.zeros(len(pieces), bool)
        for prefixes, suffixes in self._affixes:
            overlaps[:-1] |= suffixes.take(pieces[:-1]) == prefixes.take(pieces[1:])
        return overlaps

    def hash_texts(self, pieces: Ints, counts: Ints) -> Hashes:
        """Hash each text of `counts` consecutive `pieces`. The hash is independent of the segmentation."""
        offsets = compute_row_offsets(self.lengths[pieces], counts)
        return _combine_hashes(self._hashes[pieces], offsets, compute_offsets(counts))


def _combine_hashes(hashes: Hashes, offsets: Ints, starts: Ints) -> Hashes:
    """The polynomial hash of each row: the sum of hash * BASE^offset, modulo 2^64."""
    powers = np.cumprod(np.full(offsets.max() + 1, _BASE, np.uint64))
    return np.add.reduceat(hashes * powers[offsets], starts)


class HashSet:
    """A set of hashes at 8 bytes each: a few sorted runs, merged as they grow."""

    def __init__(self) -> None:
        self._runs: list[Hashes] = []

    def find_new_indices(self, hashes: Hashes) -> Ints:
        """Return, in ascending order, the first index of each of `hashes` that is not in the set."""
        distinct, indices = np.unique(hashes, return_index=True)
        for run in self._runs:
            is_new = run.take(np.searchsorted(run, distinct), mode="clip") != distinct
            distinct, indices = distinct[is_new], indices[is_new]
        return np.sort(indices)

    def add_hashes(self, hashes: Hashes) -> None:
        """Add `hashes`, which must not be empty."""
        run = np.sort(hashes)
        while self._runs and len(self._runs[-1]) <= 2 * len(run):
            run = np.concatenate([self._runs.pop(), run])
            run.sort(kind="stable")  # Linear on two sorted halves.
        self._runs.append(run)
