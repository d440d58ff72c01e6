"""A metric's value with its signature, and deterministic sampling."""

import random
from collections.abc import Sequence

from msgspec import Struct

# Scores that depend on the corpus size use a sample of this size, so that corpora are comparable.
SAMPLE_SIZE = 1000


class Score(Struct, frozen=True, omit_defaults=True):
    value: float | None  # None: withheld.
    signature: str  # The settings. Compare two scores only if these agree.
    withheld: str | None = None  # Why there is no value.
    spread: tuple[float, float] | None = None  # The lowest and the highest over random seeds.


def draw_sample[T](items: Sequence[T], size: int = SAMPLE_SIZE) -> list[T]:
    """Return a deterministic sample of at most `size` of `items`."""
    return list(items) if len(items) <= size else random.Random(0).sample(items, size)
