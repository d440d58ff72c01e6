"""The pieces (plain texts and slot values) that examples consist of, by id, and samplers of the values."""

from collections import defaultdict
from collections.abc import Hashable
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..schemas.schema import FIXED_GROUP, Schema, Value
from .grammar_values import produce_grammar_values
from .ragged import Ints, Mask

_BucketKey = tuple[str | None, str | None, str | None]  # Domain, intent, group.

_MIN_TIER_WEIGHT = 4.0  # Keeps the value of a single seed example from filling half the examples.
_GRAMMAR_WEIGHT_RATIO = 0.5


class _Tier(IntEnum):
    """The source of a value. A tier never outweighs those before it, however many values it has."""

    WEIGHTED = 0
    SEEN = 1
    SCHEMA = 2
    TABLE = 3
    GRAMMAR = 4


def _get_tier_and_weight(value: Value) -> tuple[_Tier, float]:
    if value.weight is not None:
        return _Tier.WEIGHTED, value.weight
    if value.seen:
        return _Tier.SEEN, value.seen
    return (_Tier.TABLE if value.from_table else _Tier.SCHEMA), 1


class WeightedSampler:
    """Draws piece `ids` by `weights`. `is_listed` is false for those from a grammar."""

    def __init__(self, ids: Ints, weights: NDArray[np.float64], is_listed: Mask) -> None:
        self.ids, self._weights, self._is_listed = ids, weights, is_listed
        self._cumulative_weights = np.cumsum(weights)
        self._listed_ids = ids[is_listed]
        self._is_rare = is_listed & (weights <= 1.001 * weights[is_listed].sum() / (is_listed.sum() or 1))

    def select_subset(self, indices: Ints) -> WeightedSampler:
        return WeightedSampler(self.ids[indices], self._weights[indices], self._is_listed[indices])

    def draw_ids(self, rng: np.random.Generator, for_coverage: Mask, is_used: Mask) -> Ints:
        """Draw one id per element of `for_coverage`, and update `is_used` (piece count,).

        Where `for_coverage` is true, an unused listed value replaces a rare one, or a common one too if that
        completes the coverage.
        """
        # Searching for sorted points and shuffling the result is faster than searching in random order.
        points = np.sort(rng.random(len(for_coverage))) * self._cumulative_weights[-1]
        indices = rng.permutation(self._cumulative_weights[:-1].searchsorted(points, side="right"))
        drawn = self.ids[indices]
        unused = self._listed_ids[~is_used[self._listed_ids]]
        if not len(unused):
            return drawn
        positions = rng.permutation(np.flatnonzero(for_coverage))
        is_rare = self._is_rare[indices[positions]]
        positions = np.concatenate([positions[is_rare], positions[~is_rare]])
        count = len(unused) if len(unused) <= len(positions) else is_rare.sum()
        drawn[positions[:count]] = rng.choice(unused, count, replace=False)
        is_used[drawn[for_coverage]] = True
        return drawn


class PieceTable:
    """`values[id]` fills the slot `slots[id]`, or is plain text where that name is empty."""

    def __init__(self, schema: Schema, grammar_value_count: int, random_seed: int) -> None:
        self.schema, self._grammar_value_count, self._random_seed = schema, grammar_value_count, random_seed
        self.values: list[Value] = []
        self.slots: list[str] = []
        self.samplers: list[WeightedSampler] = []
        self.ids_by_slot: dict[str, list[int]] = {}
        self._ids: dict[tuple[str, str | None, str], int] = {}
        self._buckets: dict[str, dict[_BucketKey, list[tuple[int, _Tier, float]]]] = {}
        self._sampler_ids: dict[Hashable, int] = {}

    def intern_piece(self, text: str, slot: str = "", domain: str | None = None) -> int:
        """Return the id of `text`, as plain text or as a value of `slot` in `domain`. Add it if it is new."""
        if slot not in self._buckets:
            self._load_slot(slot)
        piece_id = self._ids.get((slot, domain, text))
        if piece_id is None and (piece_id := self._ids.get((slot, None, text))) is None:
            piece_id = self._ids[slot, None, text] = self._add_piece(slot, Value(text))
        return piece_id

    def get_sampler_id(self, slot: str, key: _BucketKey, fallback_id: int) -> int:
        """Return the sampler of the values of `slot` that match `key`, or of `fallback_id` if none does."""
        if (sampler_id := self._sampler_ids.get((slot, *key))) is None:
            sampler_id = self._sampler_ids[slot, *key] = self._merge_buckets(slot, *key)
        if sampler_id >= 0:
            return sampler_id
        if fallback_id not in self._sampler_ids:
            sampler = WeightedSampler(np.array([fallback_id]), np.ones(1), np.zeros(1, bool))
            self._sampler_ids[fallback_id] = self.add_sampler(sampler)
        return self._sampler_ids[fallback_id]

    def add_sampler(self, sampler: WeightedSampler) -> int:
        self.samplers.append(sampler)
        return len(self.samplers) - 1

    def _add_piece(self, slot: str, value: Value) -> int:
        self.ids_by_slot[slot].append(len(self.values))
        self.values.append(value)
        self.slots.append(slot)
        return len(self.values) - 1

    def _load_slot(self, slot: str) -> None:
        buckets = self._buckets[slot] = defaultdict(list)
        self.ids_by_slot[slot] = []
        if slot not in self.schema.slots:
            return
        entries = [(value, *_get_tier_and_weight(value)) for value in self.schema.slots[slot].values]
        generated = produce_grammar_values(self.schema, slot, self._grammar_value_count, self._random_seed)
        entries += ((value, _Tier.GRAMMAR, weight) for value, weight in generated)
        ids_by_identity: dict[Hashable, int] = {}
        for value, tier, weight in entries:
            identity = (value.text, value.canonical, value.parent, value.units)
            if identity not in ids_by_identity:
                ids_by_identity[identity] = self._add_piece(slot, value)
            piece_id = ids_by_identity[identity]
            self._ids.setdefault((slot, value.domain, value.text), piece_id)
            self._ids.setdefault((slot, None, value.text), piece_id)
            if weight > 0 and value.group != FIXED_GROUP:
                buckets[value.domain, value.intent, value.group].append((piece_id, tier, weight))

    def _merge_buckets(self, slot: str, domain: str | None, intent: str | None, group: str | None) -> int:
        """Return the id of a sampler over the matching buckets, or -1 if there are none."""
        buckets = self._buckets[slot]
        keys = tuple(
            key
            for key in buckets
            if (domain is None or key[0] in (None, domain))
            and (intent is None or key[1] in (None, intent))
            and group in (None, key[2])
        )
        if not keys:
            return -1
        if (slot, keys) not in self._sampler_ids:
            entries = np.array([entry for key in keys for entry in buckets[key]], np.float64)
            self._sampler_ids[slot, keys] = self.add_sampler(_build_sampler(entries))
        return self._sampler_ids[slot, keys]


def _build_sampler(entries: NDArray[np.float64]) -> WeightedSampler:
    """`entries` is (n, 3): id, tier, weight. A repeated id keeps its first tier, with its largest weight."""
    entries = entries[np.lexsort((-entries[:, 2], entries[:, 1]))]
    ids, first_indices = np.unique(entries[:, 0].astype(np.int64), return_index=True)
    tiers, weights = entries[first_indices, 1], entries[first_indices, 2]
    for tier in (_Tier.SCHEMA, _Tier.TABLE, _Tier.GRAMMAR):
        total, preceding = weights[tiers == tier].sum(), weights[tiers < tier].sum()
        if total and preceding:
            limit = max(preceding, _MIN_TIER_WEIGHT) * (_GRAMMAR_WEIGHT_RATIO if tier is _Tier.GRAMMAR else 1)
            weights[tiers == tier] *= min(1, limit / total)
    return WeightedSampler(ids, weights, tiers != _Tier.GRAMMAR)
