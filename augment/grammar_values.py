"""Additional values from a slot's grammar, with the labels and groups of similar listed values."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from ..schemas.grammars import GRAMMARS, Grammar
from ..schemas.schema import FIXED_GROUP, Schema, Value

_MAX_EXEMPLARS = 2000  # More listed values than this show a grammar nothing new.
_HALF_WEIGHT_RANK = 30  # A grammar produces its common forms first.
_MIN_GROUP_FRACTION = 2 / 3


def produce_grammar_values(
    schema: Schema, slot: str, count: int, random_seed: int
) -> Iterator[tuple[Value, float]]:
    """Yield up to `count` values of `slot` per domain and intent, in that label's style, with weights."""
    pool = schema.slots[slot]
    if pool.grammar is None:
        return
    grammar, rng = GRAMMARS[pool.grammar], Random(f"{random_seed} {slot}")
    exemplars: dict[tuple[str | None, str | None], list[Value]] = defaultdict(list)
    for value in pool.values:
        if value.group != FIXED_GROUP and value.weight != 0:
            exemplars[value.domain, value.intent].append(value)
    listed = {value.text for value in pool.values}
    for (domain, intent), values in (exemplars or {(None, None): []}).items():
        texts = [value.text for value in values[:_MAX_EXEMPLARS] for _ in range(min(value.seen, 5) or 1)]
        groups = _find_majority_groups(grammar, values[:_MAX_EXEMPLARS])
        for rank, text in enumerate(grammar.produce(rng, count, texts)):
            if text not in listed:
                key = grammar.get_sort_key(text) if groups else None
                value = Value(text, domain, group=groups.get(key[0]) if key else None, intent=intent)
                yield value, _HALF_WEIGHT_RANK / (_HALF_WEIGHT_RANK + rank)


def _find_majority_groups(grammar: Grammar, values: Sequence[Value]) -> dict[str, str]:
    """Map each value type, such as month or percentage, to the group that has most of its `values`."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for value in values:
        if value.group and (key := grammar.get_sort_key(value.text)):
            counts[key[0]][value.group] += 1
    return {
        value_type: group
        for value_type, groups in counts.items()
        for group, count in groups.items()
        if count >= _MIN_GROUP_FRACTION * groups.total()
    }
