"""Inferring a slot's grammar from its values."""

from collections import Counter
from collections.abc import Sequence

from .amount_forms import is_identifier
from .amount_parser import parse_amount
from .times import TimeGrammar
from .units import MEASURE_WORDS

_MIN_PARSED_FRACTION = 0.7
_IDENTIFIER_FRACTION = 0.15


def infer_grammar(values: Sequence[str]) -> str | None:
    """Return the name of the grammar that most of `values` follow. `values` includes repeats."""
    counts = Counter(values)

    def is_majority(texts: set[str]) -> bool:
        return len(texts) >= 2 and count_occurrences(texts) / len(values) >= _MIN_PARSED_FRACTION

    def count_occurrences(texts: set[str]) -> int:
        return sum(counts[text] for text in texts)

    times = set(filter(TimeGrammar().can_parse, counts))
    units = {text: amount.unit for text in counts if (amount := parse_amount(text))}
    quantities = {text for text, unit in units.items() if unit}
    numbers = units.keys() - quantities
    identifier_count = sum(map(is_identifier, counts))
    if identifier_count >= _IDENTIFIER_FRACTION * len(counts) and (
        identifier_count > len(quantities) or _has_only_measure_words(units)
    ):
        numbers = set()
    # Beside 今年, 2023 is a year and not an amount.
    amounts = quantities | (numbers - times if times - units.keys() else numbers)
    if is_majority(times) and count_occurrences(times) >= max(map(count_occurrences, (numbers, amounts))):
        return "time"
    # A slot of counts stays a number when a few of them include the measure word: 3, 五, 10, 两个.
    if is_majority(numbers) and _has_only_measure_words(units):
        return "number"
    return "quantity" if quantities and is_majority(amounts) else None


def _has_only_measure_words(units: dict[str, str]) -> bool:
    return all(unit in MEASURE_WORDS for unit in units.values() if unit)
