"""The grammars of numbers and of quantities."""

from collections.abc import Sequence
from datetime import date
from random import Random

from .amount_forms import is_identifier, produce_amounts
from .amount_parser import Amount, convert_to_standard_unit, parse_amount
from .numerals import Script, detect_script, to_json_number
from .units import AMBIGUOUS_SYMBOLS, SPELLINGS


class NumberGrammar:
    _DEFAULT_SEEDS = ("3", "五", "10", "二十", "100")

    def produce(self, rng: Random, count: int, like: Sequence[str] = ()) -> list[str]:
        seeds = [
            (text, amount) for text in like or self._DEFAULT_SEEDS if (amount := self._parse_value(text))
        ]
        return produce_amounts(rng, count, seeds)

    def can_parse(self, text: str) -> bool:
        return self._parse_value(text) is not None

    def canonical(self, text: str, now: date) -> int | float | None:
        amount = self._parse_value(text)
        if amount is None or _has_leading_zero(text):
            return None
        return to_json_number(amount.value)

    def get_sort_key(self, text: str) -> tuple[str, float] | None:
        amount = self._parse_value(text)
        return ("number", float(amount.value)) if amount else None

    def _parse_value(self, text: str) -> Amount | None:
        amount = parse_amount(text)
        return amount if amount and not amount.unit else None


class QuantityGrammar:
    _DEFAULT_SEEDS = ("10%", "80%", "100元", "5000元", "3个", "二十个", "5公里", "十分钟")

    def produce(self, rng: Random, count: int, like: Sequence[str] = ()) -> list[str]:
        parsed = [(text, parse_amount(text, any_unit=True)) for text in like or self._DEFAULT_SEEDS]
        seeds = [(text, amount) for text, amount in parsed if amount]
        # 三明治 is not a quantity: an unlisted unit must follow digits, or two distinct numbers.
        first_values = {amount.unit: amount.value for _, amount in seeds}
        units = {
            amount.unit
            for text, amount in seeds
            if not amount.unit
            or amount.unit in SPELLINGS
            or detect_script(text) in (Script.ARABIC, Script.FULL_WIDTH)
            or amount.value != first_values[amount.unit]
        }
        return produce_amounts(rng, count, [seed for seed in seeds if seed[1].unit in units])

    def can_parse(self, text: str) -> bool:
        return self._parse_value(text) is not None

    def canonical(self, text: str, now: date) -> dict[str, int | float | str | None] | None:
        amount = self._parse_value(text)
        if amount is None or amount.unit in AMBIGUOUS_SYMBOLS or _has_leading_zero(text):
            return None
        return {"value": to_json_number(amount.value), "unit": amount.unit or None}

    def get_sort_key(self, text: str) -> tuple[str, float] | None:
        amount = self._parse_value(text)
        return (amount.unit, float(amount.value)) if amount else None

    def _parse_value(self, text: str) -> Amount | None:
        amount = parse_amount(text)
        return convert_to_standard_unit(amount) if amount else None


def _has_leading_zero(text: str) -> bool:
    """As a number, 007 would lose its zeros."""
    text = text.strip()
    return is_identifier(text) and text[0] in "0０零〇"
