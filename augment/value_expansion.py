"""Additional values for a slot whose known values are mostly of one category, such as cities."""

from collections import Counter
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from ..schemas.grammars import find_all
from ..schemas.lexicon import Lexicon
from ..schemas.schema import FIXED_GROUP, Pool, Schema, Value
from .dictionary import read_thesaurus_lines

MIN_CATEGORY_FRACTION = 0.5

_Category = list[list[str]]  # Subgroups of interchangeable words.


def expand_values(schema: Schema) -> Schema:
    """Return `schema` with the thesaurus's values added. They count as rare, like those of a table."""
    lines = read_thesaurus_lines("categories.txt")
    categories = [[subgroup.split() for subgroup in line.partition(":")[2].split("|")] for line in lines]
    lexicon = Lexicon(schema.slots)

    def is_new(word: str, slot: str) -> bool:
        """Whether `word` is unknown, and contains no time, number or other slot's value, as 较上月 does."""
        lengths = [end - start for start, end, name, _ in lexicon.find_matches(word) if name != slot]
        lengths += [end - start for start, end, _ in find_all(word) if not schema.slots[slot].grammar]
        return not lexicon.find_values(slot, word) and all(length < min(2, len(word)) for length in lengths)

    pools = {}
    for name, pool in schema.slots.items():
        added = (value for value in _iterate_category_values(pool, categories) if is_new(value.text, name))
        pools[name] = replace(pool, values=(*pool.values, *added))
    return replace(schema, slots=pools)


def _iterate_category_values(pool: Pool, categories: list[_Category]) -> Iterator[Value]:
    # Values that determine the intent are skipped, since the intent of a new value would be unknown.
    values = [value for value in pool.values if value.group != FIXED_GROUP and value.intent is None]
    counts = Counter({value.text: value.seen or not value.from_table for value in values})
    category = max(categories, key=lambda subgroups: sum(counts[w] for words in subgroups for w in words))
    words = [word for subgroup in category for word in subgroup]
    if sum(counts[word] for word in words) <= MIN_CATEGORY_FRACTION * counts.total():
        return
    for subgroup in category:
        # A new word inherits from the known words of its subgroup, or else from one of its category.
        for domain, group in _find_scopes(pool, set(subgroup)) or _find_scopes(pool, set(words))[:1]:
            yield from (Value(word, domain, group=group, from_table=True) for word in subgroup)


def _find_scopes(pool: Pool, words: Collection[str]) -> list[tuple[str | None, str | None]]:
    return list(dict.fromkeys((value.domain, value.group) for value in pool.values if value.text in words))
