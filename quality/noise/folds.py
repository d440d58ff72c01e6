"""Grouped, stratified cross-validation folds. A group is the examples that share a seed or a text."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from ...schemas.example import Example
from ...schemas.split import group_related_examples

MIN_SUPPORT = 2  # Groups in the training folds that must have a label for it to be checked.


class Folds(NamedTuple):
    fold_ids: np.ndarray  # (items,). An item is an example, a slot or a word.
    group_ids: np.ndarray  # (items,)

    @property
    def sample_weights(self) -> np.ndarray:
        """(items,): 1 / group size, so that all variants of one seed count as one observation."""
        return 1 / np.bincount(self.group_ids)[self.group_ids]

    @property
    def can_validate(self) -> bool:
        return len(np.unique(self.fold_ids)) > 1

    def select_items(self, indices: np.ndarray) -> Folds:
        return Folds(self.fold_ids[indices], self.group_ids[indices])

    def iterate_test_masks(self) -> Iterator[np.ndarray]:
        return (self.fold_ids == fold_id for fold_id in np.unique(self.fold_ids))

    def has_support(self, labels: np.ndarray) -> np.ndarray:
        """Return (items,): whether MIN_SUPPORT groups of other folds have each of `labels` (items,)."""
        supported = np.zeros(len(labels), bool)
        for test in self.iterate_test_masks():
            observed = np.unique([labels[~test], self.group_ids[~test]], axis=1)[0]
            supported[test] = np.bincount(observed, minlength=labels.max() + 1)[labels[test]] >= MIN_SUPPORT
        return supported


def assign_folds(examples: Sequence[Example], fold_count: int, random_seed: int) -> Folds:
    """Assign the groups of `examples` round-robin in label order, which spreads a rare label over folds."""
    groups = group_related_examples(examples, "seed")
    Random(random_seed).shuffle(groups)
    groups.sort(key=lambda group: (examples[group[0]].intent or "", examples[group[0]].domain or ""))
    group_ids = np.empty(len(examples), np.int64)
    for group_id, group in enumerate(groups):
        group_ids[group] = group_id
    return Folds(group_ids % fold_count, group_ids)
