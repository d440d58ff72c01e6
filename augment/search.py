"""Rejection sampling of distinct examples, until each template meets its quota or is exhausted."""

import numpy as np

from .example_builder import Batch
from .piece_hashing import HashSet
from .ragged import Ints, compute_offsets, concatenate_ranges
from .template_table import MAX_COMBINATIONS, TemplateTable

_BATCH_CELLS = 2**17  # Small enough for a batch's arrays to stay in the CPU cache.
_MAX_FAILURES = 200  # Consecutive ones, plus four per example generated, before a template is exhausted.


class ExampleSearch:
    """Finds new examples of all templates, a batch at a time. Every state array is (templates,).

    A template is sampled at random until the rejected draws cost as much as enumerating its combinations.
    Then they are enumerated, so that its last examples are found too.
    """

    def __init__(self, table: TemplateTable, rng: np.random.Generator) -> None:
        self._table, self._sizes, self._rng, self._seen = table, table.combination_counts, rng, HashSet()
        count = len(self._sizes)
        self.generated, self._rejected, self._failures, self._cursors = np.zeros((4, count), np.int64)
        self._draws_per_example = np.ones(count)
        # A satisfiable template has given a valid example, if only a duplicate of another template's.
        self.is_exhausted, self.is_satisfiable, self._is_enumerating = np.zeros((3, count), bool)

    @property
    def capacities(self) -> Ints:
        return np.where(self.is_exhausted, self.generated, self._sizes)

    def draw_batch(self, quotas: Ints) -> Batch | None:
        """Return new examples within `quotas`, or None if this attempt found none."""
        table, missing = self._table, quotas - self.generated
        self._is_enumerating |= (self._rejected + quotas >= self._sizes) & (self._sizes < MAX_COMBINATIONS)
        draws = self._count_draws(missing)
        template_ids, ranks = np.repeat(np.arange(len(draws)), draws), concatenate_ranges(0, draws)
        if not len(template_ids):
            return None
        cursors = np.where(self._is_enumerating[template_ids], self._cursors[template_ids] + ranks, -1)
        # Oversampled draws ignore coverage, so that a value that is valid nowhere blocks nothing.
        for_coverage = ranks < (draws / self._draws_per_example)[template_ids]
        _, lengths, pieces = candidates = table.fill_slots(template_ids, cursors, for_coverage, self._rng)
        hashes = table.hasher.hash_texts(pieces, lengths)
        valid = np.flatnonzero(table.is_valid(candidates))
        self.is_satisfiable[template_ids[valid]] = True
        new = valid[self._seen.find_new_indices(hashes[valid])]
        found = np.bincount(template_ids[new], minlength=len(draws))
        is_within_quota = concatenate_ranges(0, found) < missing[template_ids[new]]
        kept, surplus = new[is_within_quota], new[~is_within_quota]
        consumed = draws.copy()
        np.minimum.at(consumed, template_ids[surplus], ranks[surplus])
        self.generated += np.minimum(found, missing)
        self._record_draws(draws, consumed, found)
        if not len(kept):
            return None
        self._seen.add_hashes(hashes[kept])
        kept = self._rng.permutation(kept)
        pieces = pieces[concatenate_ranges(compute_offsets(lengths)[kept], lengths[kept])]
        table.is_used[pieces] = True
        return Batch(template_ids[kept], lengths[kept], pieces)

    def _count_draws(self, missing: Ints) -> Ints:
        """Return the draws that `missing` examples need, scaled down to fit in one batch."""
        draws = np.ceil(missing * self._draws_per_example)
        draws = np.where(self._is_enumerating, np.minimum(draws, self._sizes - self._cursors), draws)
        scale = min(1.0, _BATCH_CELLS / max((draws * self._table.lengths).sum(), 1))
        return (draws * scale + self._rng.random(len(draws))).astype(np.int64)

    def _record_draws(self, draws: Ints, consumed: Ints, found: Ints) -> None:
        self._rejected += draws - found
        self._cursors += np.where(self._is_enumerating, consumed, 0)
        self._failures = np.where(found > 0, 0, self._failures + draws)
        estimate = np.where(found < draws, 1.2, 1) * (draws + self._failures) / np.maximum(found, 0.5)
        self._draws_per_example = np.where(draws > 0, estimate, self._draws_per_example)
        is_stalled = ~self._is_enumerating & (self._failures > _MAX_FAILURES + 4 * self.generated)
        self._is_enumerating |= is_stalled & (self._sizes < 20 * self._failures)
        self.is_exhausted |= (self._cursors >= self._sizes) | (is_stalled & ~self._is_enumerating)
