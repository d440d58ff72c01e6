"""Narrowing slot groups, so that a value is replaced only by a similar one.

A schema inferred from a few seeds does not know that a rate is never 最长, or that a station has no cities.
A Chinese name ends in its category (医院, 公司, 率), so values are grouped by their last character.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from msgspec.structs import replace

from ..augment.dictionary import load_dictionary
from ..schemas.schema import FIXED_GROUP, Pool, Schema, Template

MIN_CATEGORY_SIZE = 3
MAX_SEEDS_PER_NAME = 1.5  # A slot whose values recur more on average holds terms, not interchangeable names.
MIN_SEEDS_PER_TERM = 4  # A value this frequent is a term even among names, as 全省 among place names.


def narrow_value_groups(schema: Schema, templates: Iterable[Template]) -> Schema:
    """Return `schema` with `templates`, and with each declared group subdivided by value category."""
    categories = {
        name: _categorize_values(pool)
        for name, pool in schema.slots.items()
        if any(value.seen for value in pool.values) and pool.grammar not in ("number", "quantity")
    }

    def narrow_group(slot: str, text: str, group: str | None) -> str | None:
        if slot not in categories or group == FIXED_GROUP:
            return group
        return f"{group}/{categories[slot][text]}" if text in categories[slot] else FIXED_GROUP

    def narrow_pool(name: str, pool: Pool) -> Pool:
        values = (
            replace(value, group=narrow_group(name, value.text, group))
            for value in pool.values
            for group in dict.fromkeys((None, value.group))
        )
        return replace(pool, values=tuple(values)) if name in categories else pool

    def narrow_template(template: Template) -> Template:
        slot_groups = zip(template.example.slots, template.groups, strict=True)
        pairs = [(slot.name, narrow_group(slot.name, slot.value, group)) for slot, group in slot_groups]
        # One slot's values from different categories are usually a part and its whole, so they stay fixed.
        group_counts = Counter(name for name, _ in set(pairs) if name in categories)
        groups = tuple(FIXED_GROUP if group_counts[name] > 1 else group for name, group in pairs)
        return Template(template.example, groups)

    pools = {name: narrow_pool(name, pool) for name, pool in schema.slots.items()}
    return replace(schema, slots=pools, wordings=tuple(map(narrow_template, templates)))


def _categorize_values(pool: Pool) -> dict[str, str]:
    """Return the category of each value that is interchangeable with others."""
    counts = {value.text: value.seen for value in pool.values}
    suffix_counts = Counter(text[-1] for text in counts)
    categories = {text: text[-1] for text in counts if suffix_counts[text[-1]] >= MIN_CATEGORY_SIZE}
    if sum(counts.values()) <= MAX_SEEDS_PER_NAME * sum(map(bool, counts.values())) and not pool.grammar:
        # A bare name has no category suffix, but a province is a far more frequent word than a county.
        names = [text for text, count in counts.items() if count < MIN_SEEDS_PER_TERM]
        return {text: f"frequency {_load_frequency_buckets().get(text)}" for text in names} | categories
    return categories


@cache
def _load_frequency_buckets() -> dict[str, int]:
    """Return the number of digits in each dictionary word's frequency."""
    return {word.text: len(str(word.frequency)) for word in load_dictionary(1)}
