"""A model's label inventory. A label's id is its index."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Self

import numpy as np
from msgspec import Struct, field

from ..schemas.example import Example

OUTSIDE = 0  # Slot id s has the tags 2s + 1 (begin) and 2s + 2 (inside).
BANNED = -1e4  # Not -inf, which gives NaN gradients.

_Pair = tuple[str | None, str | None]


class Labels(Struct, frozen=True):
    """Data without domains or intents has the single label None instead."""

    domains: tuple[str | None, ...]
    intents: tuple[str | None, ...]
    slots: tuple[str, ...]
    domain_intents: tuple[_Pair, ...]  # The pairs in the training data.
    domain_slots: tuple[_Pair, ...]
    # By slot: the fraction of its spans that are not its first in their example.
    repeat_fractions: dict[str, float] = field(default_factory=dict, name="repeat_shares")

    @classmethod
    def from_examples(cls, examples: Collection[Example]) -> Self:
        spans = Counter(slot.name for example in examples for slot in example.slots)
        first_spans = Counter(name for example in examples for name in {slot.name for slot in example.slots})
        domain_slots = {(example.domain, slot.name) for example in examples for slot in example.slots}
        return cls(
            domains=tuple(sorted({example.domain for example in examples if example.domain})) or (None,),
            intents=tuple(sorted({example.intent for example in examples if example.intent})) or (None,),
            slots=tuple(sorted(spans)),
            domain_intents=tuple(sorted({(example.domain, example.intent) for example in examples}, key=str)),
            domain_slots=tuple(sorted(domain_slots, key=str)),
            repeat_fractions={name: round(1 - first_spans[name] / spans[name], 3) for name in sorted(spans)},
        )

    @property
    def tag_count(self) -> int:
        return 2 * len(self.slots) + 1

    def compute_allowed_transitions(self) -> np.ndarray:
        """Return a (source tags, target tags) mask. An inside tag follows only a tag of its own slot."""
        source, target = np.ogrid[: self.tag_count, : self.tag_count]
        is_inside = (target != OUTSIDE) & (target % 2 == 0)
        return ~is_inside | (source == target) | (source == target - 1)

    def compute_unseen_intent_mask(self) -> np.ndarray:
        """Return a (domains, intents) mask of the pairs that are not in the training data."""
        return _compute_unseen_mask(self.domains, self.intents, self.domain_intents)

    def compute_unseen_tag_mask(self) -> np.ndarray:
        """Return a (domains, tags) mask of the tags whose slot never occurred in the domain."""
        slot_mask = _compute_unseen_mask(self.domains, self.slots, self.domain_slots)
        return np.pad(slot_mask.repeat(2, axis=1), ((0, 0), (1, 0)))


def _compute_unseen_mask(
    domains: Sequence[str | None], names: Sequence[str | None], pairs: Iterable[_Pair]
) -> np.ndarray:
    """Return a (domains, names) mask of the combinations absent from `pairs`, where None matches all."""
    seen = set(pairs)
    mask = [[seen.isdisjoint([(d, name), (None, name), (d, None)]) for name in names] for d in domains]
    return np.array(mask, dtype=bool)
