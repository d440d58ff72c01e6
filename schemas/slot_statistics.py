"""Statistics of a slot in the seeds: how its values are associated with labels, and how they group."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from enum import Enum
from math import prod
from typing import NamedTuple

from .affix_index import AffixIndex
from .example import Example, Slot

_MIN_REPEATS = 4
_STRONG_KAPPA, _INDEPENDENT_KAPPA = 0.75, 0.2  # Bounds on Cohen's kappa.
_SIGNIFICANCE_LEVEL = 0.002  # For a partition of the values by their adjacent slot.
_MIN_PARTITION_FRACTION = 0.15
_MAX_FUNCTION_WORDS = 40
_MAX_MEAN_FUNCTION_WORD_LENGTH = 2.6


class SlotOccurrence(NamedTuple):
    """One occurrence of a slot in a seed."""

    example: Example
    slot_index: int

    @property
    def slot(self) -> Slot:
        return self.example.slots[self.slot_index]

    @property
    def text(self) -> str:
        return self.example.slots[self.slot_index].value

    def get_adjacent_slot(self, side: int) -> str | None:
        """Return the name of the slot directly to the left (`side` -1) or to the right (`side` 1)."""
        slots, other = self.example.slots, self.slot_index + side
        if not 0 <= other < len(slots):
            return None
        left, right = sorted((self.slot_index, other))
        return None if self.example.text[slots[left].end : slots[right].start].strip() else slots[other].name


class Association(Enum):
    STRONG = "a value determines the label"
    PARTIAL = "some values determine the label, and some do not"
    NONE = "values are shared between labels"
    UNKNOWN = "too few values repeat"


def measure_association(
    occurrences: Sequence[SlotOccurrence], field: str, within_domain: bool = False
) -> Association:
    """Measure whether a repeated value keeps its `field` ("domain" or "intent"), or does `within_domain`."""
    observations = [
        (example.domain if within_domain else None, example.slots[index].value, getattr(example, field))
        for example, index in occurrences
    ]
    kappa, repeat_count = _compute_kappa(observations)
    if repeat_count >= _MIN_REPEATS:
        if kappa >= _STRONG_KAPPA:
            return Association.STRONG
        return Association.NONE if kappa <= _INDEPENDENT_KAPPA else Association.PARTIAL
    # Names seldom repeat, but their suffixes do: 分公司 in several domains shows that branches are shared.
    kappa, repeat_count = _compute_kappa((scope, text[-2:], label) for scope, text, label in observations)
    return Association.NONE if repeat_count and kappa <= _INDEPENDENT_KAPPA else Association.UNKNOWN


def _compute_kappa(observations: Iterable[tuple[Hashable, str, Hashable]]) -> tuple[float, int]:
    """Return kappa between the labels of equal texts in one scope, and the count of repeats behind it."""
    by_scope: dict[Hashable, Counter[Hashable]] = {}
    by_text: dict[tuple[Hashable, str], Counter[Hashable]] = {}
    for scope, text, label in observations:
        by_scope.setdefault(scope, Counter())[label] += 1
        by_text.setdefault((scope, text), Counter())[label] += 1
    expected = {
        scope: sum((n / labels.total()) ** 2 for n in labels.values()) for scope, labels in by_scope.items()
    }
    numerator = denominator = 0.0
    repeat_count = 0
    for (scope, _), labels in by_text.items():
        count = labels.total()
        if count > 1 and len(by_scope[scope]) > 1:
            weight = min(count - 1, 3)  # Capped, so that one frequent value does not dominate.
            observed = sum(n * (n - 1) for n in labels.values()) / (count * (count - 1))
            numerator += weight * (observed - expected[scope])
            denominator += weight * (1 - expected[scope])
            repeat_count += weight
    return (numerator / denominator if repeat_count else 0), repeat_count


def infer_groups(occurrences: Sequence[SlotOccurrence], numeric_slots: Collection[str]) -> dict[str, str]:
    """Map each value of a slot of function words to a group, named after a member. Empty for other slots.

    In such a slot, some values are always adjacent to a certain other slot and the rest never are:
    前 in 前10, but not 最高. Values are then grouped by that, by the next character, and by spelling.
    """
    counts = Counter(occurrence.text for occurrence in occurrences)
    if not 2 <= len(counts) <= _MAX_FUNCTION_WORDS:
        return {}
    is_short = sum(map(len, counts.elements())) <= _MAX_MEAN_FUNCTION_WORD_LENGTH * len(occurrences)
    counts_by_neighbour: dict[tuple[int, str], Counter[str]] = {}
    for occurrence in occurrences:
        for side in (-1, 1):
            if name := occurrence.get_adjacent_slot(side):
                counts_by_neighbour.setdefault((side, name), Counter())[occurrence.text] += 1
    partitions = []
    for (_, name), adjacent in counts_by_neighbour.items():
        if len(adjacent) < len(counts) and all(counts[text] == count for text, count in adjacent.items()):
            fraction = adjacent.total() / len(occurrences)
            p_value = prod((fraction if t in adjacent else 1 - fraction) ** (counts[t] - 1) for t in counts)
            # A short word next to a number needs no significance test.
            is_significant = (is_short and name in numeric_slots) or p_value < _SIGNIFICANCE_LEVEL
            if fraction >= _MIN_PARTITION_FRACTION and is_significant:
                partitions.append(adjacent)
    if not partitions:
        return {}

    groups = {text: text for text in counts}
    first_by_feature: dict[Hashable, str] = {}
    for occurrence in occurrences:
        text, end = occurrence.text, occurrence.slot.end
        memberships = tuple(text in partition for partition in partitions)
        following = occurrence.get_adjacent_slot(1) or occurrence.example.text[end : end + 1]
        for feature in ["any"] if any(memberships) else [("next", following), ("first", text[0], len(text))]:
            old, new = groups[text], groups[first_by_feature.setdefault((memberships, feature), text)]
            groups = {member: new if group == old else group for member, group in groups.items()}
    return groups


def match_groups(texts: Iterable[str], groups: dict[str, str]) -> dict[str, str]:
    """Map `texts` to the group of the most similar key of `groups`; else of one as long; else the largest."""
    index = AffixIndex(groups)
    sizes = Counter(groups.values())
    ordered = sorted(groups, key=lambda text: sizes[groups[text]])
    by_length = {len(text): text for text in ordered}
    return {text: groups[index.find_nearest(text) or by_length.get(len(text), ordered[-1])] for text in texts}
