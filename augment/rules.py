"""Vectorised rules on two slot values of one example. `first` and `second` are arrays of piece ids."""

from collections.abc import Hashable, Mapping

import numpy as np

from .piece_table import PieceTable
from .ragged import Ints, Mask, group_indices


def _encode_keys(table: PieceTable, keys: Mapping[int, Hashable]) -> tuple[Ints, dict[Hashable, int]]:
    """Return the code of each piece's key (-1 if `keys` lacks the piece), and the codes by key."""
    codes: dict[Hashable, int] = {}
    encoded = np.full(len(table.values), -1)
    encoded[list(keys)] = [codes.setdefault(key, len(codes)) for key in keys.values()]
    return encoded, codes


class DistinctRule:
    """The two values have different `keys`."""

    def __init__(self, table: PieceTable, keys: Mapping[int, Hashable]) -> None:
        self._keys, _ = _encode_keys(table, keys)

    def is_satisfied(self, first: Ints, second: Ints) -> Mask:
        return self._keys[first] != self._keys[second]


class AscendingRule:
    """Both values have `sort_keys`, and the second's is greater."""

    def __init__(self, table: PieceTable, sort_keys: Mapping[int, float]) -> None:
        self._sort_keys = np.full(len(table.values), np.nan)
        self._sort_keys[list(sort_keys)] = list(sort_keys.values())

    def is_satisfied(self, first: Ints, second: Ints) -> Mask:
        return self._sort_keys[first] < self._sort_keys[second]


class MembershipRule:
    """`keys[second] in allowed[first]`. A first value that `allowed` lacks accepts any second value.

    Few pairs may match, as with parents and children, so the second is drawn from what the first allows.
    """

    def __init__(
        self, table: PieceTable, allowed: Mapping[int, tuple[Hashable, ...]], keys: Mapping[int, Hashable]
    ) -> None:
        self._table = table
        self._keys, key_codes = _encode_keys(table, keys)
        self._set_ids, set_codes = _encode_keys(table, allowed)
        self._key_sets = {
            set_codes[key_set]: sorted({key_codes[key] for key in key_set if key in key_codes})
            for key_set in dict.fromkeys(allowed.values())
        }
        self._stride = len(key_codes) + 1
        pairs = [set_id * self._stride + key for set_id, key_set in self._key_sets.items() for key in key_set]
        self._pairs = np.array(pairs, np.int64)
        self._indices_by_key: dict[int, dict[int, Ints]] = {}  # For each sampler id.
        self._restricted_ids: dict[tuple[int, int], int] = {}

    def is_satisfied(self, first: Ints, second: Ints) -> Mask:
        set_ids = self._set_ids[first]
        return (set_ids < 0) | np.isin(set_ids * self._stride + self._keys[second], self._pairs)

    def restrict_samplers(self, first: Ints, sampler_ids: Ints) -> Ints:
        """Replace each of `sampler_ids` by the id of its subset that the `first` value allows."""
        count = len(self._key_sets) + 1
        pairs, inverse = np.unique(sampler_ids * count + self._set_ids[first] + 1, return_inverse=True)
        return np.array([self._get_subset_id(p // count, p % count - 1) for p in pairs.tolist()])[inverse]

    def _get_subset_id(self, sampler_id: int, set_id: int) -> int:
        if set_id >= 0 and (sampler_id, set_id) not in self._restricted_ids:
            sampler = self._table.samplers[sampler_id]
            if sampler_id not in self._indices_by_key:
                self._indices_by_key[sampler_id] = dict(group_indices(self._keys[sampler.ids] + 1))
            groups = self._indices_by_key[sampler_id]
            if indices := [groups[key + 1] for key in self._key_sets[set_id] if key + 1 in groups]:
                subset = sampler.select_subset(np.concatenate(indices))
                self._restricted_ids[sampler_id, set_id] = self._table.add_sampler(subset)
        # With an empty subset any draw will do, since `is_satisfied` rejects the example.
        return self._restricted_ids.get((sampler_id, set_id), sampler_id)


Rule = DistinctRule | AscendingRule | MembershipRule
