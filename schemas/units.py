"""Inferring the units that occur with each value: 合格率 with %, and 销售额 with 元."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from .example import Example
from .grammars.amount_forms import is_series
from .grammars.amount_parser import convert_to_standard_unit, parse_amount

_MIN_COOCCURRENCE = 0.6  # The fraction of quantities that must occur with the slot that they measure.


def extract_unit(text: str) -> str | None:
    """Return the standard unit of the quantity `text`. An unknown unit is returned as written."""
    amount = parse_amount(text, any_unit=True)
    return convert_to_standard_unit(amount).unit if amount else None


@cache
def normalize_unit(unit: str) -> str:
    """Return the standard form of `unit`: kWh and 万千瓦时 are both 千瓦时."""
    return extract_unit(f"1{unit}") or unit


def infer_units(seeds: list[Example], quantity_slot: str) -> tuple[str, dict[str, tuple[str, ...]]] | None:
    """Return the slot that `quantity_slot` measures in `seeds`, if any, and the units of its values."""
    quantities = [(seed, slot) for seed in seeds for slot in seed.slots if slot.name == quantity_slot]
    amounts = [amount for _, slot in quantities if (amount := parse_amount(slot.value))]
    # A bare number omits its unit, so 60元 and 1200 are no evidence of two units.
    if is_series(amounts) or len({convert_to_standard_unit(amount).unit for amount in amounts} - {""}) < 2:
        return None
    pairs: dict[str, list[tuple[str, str]]] = {}  # By slot: (value, unit).
    for seed, quantity in quantities:
        others = [slot for slot in seed.slots if slot.name != quantity_slot]
        before = [slot for slot in others if slot.start < quantity.start]
        after = others[len(before) :]
        # Of each other slot, the last value before the quantity, or else the first after it.
        nearest = {slot.name: slot.value for slot in (*reversed(after), *before)}
        for name, value in nearest.items():
            pairs.setdefault(name, []).append((value, extract_unit(quantity.value) or ""))
    candidates = [name for name in pairs if len(pairs[name]) >= _MIN_COOCCURRENCE * len(quantities)]
    if not candidates:
        return None
    measured_slot = max(candidates, key=lambda name: _score_unit_agreement(pairs[name]))
    units: dict[str, tuple[str, ...]] = {}
    for value, unit in dict.fromkeys(pairs[measured_slot]):
        units[value] = (*units.get(value, ()), unit)
    return measured_slot, units


def _score_unit_agreement(pairs: Sequence[tuple[str, str]]) -> int:
    """Score how well the values in `pairs` predict the units: agreements add, and conflicts subtract."""
    score = len(pairs)
    # The last character counts too, since few whole values repeat in a small set of seeds.
    for suffix in (slice(None), slice(-1, None)):
        units: dict[str, Counter[str]] = {}
        for value, unit in pairs:
            units.setdefault(value[suffix], Counter())[unit] += 1
        score += sum(2 * max(counts.values()) - counts.total() - 1 for counts in units.values())
    return score
