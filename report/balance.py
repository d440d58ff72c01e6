"""Label balance, and coverage of the schema's slot values."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import log

from msgspec import Struct

from ..schemas.example import Example
from ..schemas.schema import Schema
from ..schemas.text import normalize_text
from .scores import Score


class Coverage(Struct, frozen=True):
    distinct: int  # The slot's values in the corpus.
    listed: int  # Its values in the schema.
    used: int  # Those in both.


def count_labels(examples: Sequence[Example], schema: Schema | None) -> dict[str, dict[str, int]]:
    """Count the domains, intents and slots in `examples`. Unused labels of `schema` have count 0."""
    counts = {
        "domain": Counter(example.domain for example in examples if example.domain is not None),
        "intent": Counter(example.intent for example in examples if example.intent is not None),
        "slot": Counter(slot.name for example in examples for slot in example.slots),
    }
    if schema:
        for kind, labels in zip(counts, (schema.domains, schema.intents, schema.slots), strict=True):
            counts[kind].update(dict.fromkeys(labels, 0))
    return {kind: dict(count.most_common()) for kind, count in counts.items() if count.total()}


def compute_balance(counts: Mapping[str, int]) -> Score:
    """Return the normalised entropy of `counts`: 1 for a uniform distribution."""
    signature = f"normalised entropy|labels:{len(counts)}"
    if len(counts) < 2:
        return Score(None, signature, "there is only one label")
    total = sum(counts.values())
    entropy = sum(count / total * log(total / count) for count in counts.values() if count)
    return Score(entropy / log(len(counts)), signature)


def compute_slot_coverage(examples: Sequence[Example], schema: Schema | None) -> dict[str, Coverage]:
    """Count each slot's values in `examples`, in `schema`, and in both."""
    pools = schema.slots if schema else {}
    listed = {name: {normalize_text(value.text) for value in pool.values} for name, pool in pools.items()}
    observed: dict[str, set[str]] = {name: set() for name in listed}
    for name, value in {(slot.name, slot.value) for example in examples for slot in example.slots}:
        observed.setdefault(name, set()).add(normalize_text(value))
    return {
        name: Coverage(len(values), len(listed.get(name, ())), len(values.intersection(listed.get(name, ()))))
        for name, values in sorted(observed.items())
    }


def compute_value_coverage(by_slot: Mapping[str, Coverage]) -> Score:
    """Return the percentage of the listed values in `by_slot` that occur in the corpus."""
    listed = sum(slot.listed for slot in by_slot.values())
    signature = f"case and width folded|listed values:{listed}"
    if not listed:
        return Score(None, signature, "there is no schema that lists values for this corpus")
    return Score(100 * sum(slot.used for slot in by_slot.values()) / listed, signature)
