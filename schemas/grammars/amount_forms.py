"""Generating numbers and quantities that resemble a slot's seed values."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from random import Random

from ..text import normalize_text
from .amount_parser import COLLOQUIAL_PRICE, FORMAL_PRICE, Amount, parse_amount
from .numerals import DIGIT, Script, detect_script, spell_number, to_full_width
from .sampling import WeightedGroup, iterate_permutation, sample_distinct
from .units import MAX_VALUES, SPELLINGS

_UNSEEN_STYLE_WEIGHT = 0.15  # Of other scripts and unit spellings, relative to the seeds' own.
_WEIGHT_BY_SIGNIFICANT_DIGITS = {1: 12.0, 2: 1.0, 3: 0.3, 4: 0.1}
_OUT_OF_RANGE_WEIGHT = 0.3  # Of values outside the range of the seeds.
_MAX_SERIES_SIZE = 12
_MAX_VALUE = 10**13


def is_identifier(text: str) -> bool:
    """Whether `text` is a code rather than an amount: 000800, 13811725158, 三零二."""
    return bool(re.fullmatch(f"0[0-9]+|[0-9]{{4,}}[1-9]0*|{DIGIT}{{3,}}", normalize_text(text)))


def is_series(amounts: Sequence[Amount]) -> bool:
    """Whether `amounts` repeat a few values, as standard sizes do."""
    sized = [amount[:2] for amount in amounts if amount.unit and amount.unit not in MAX_VALUES]
    max_distinct = min(_MAX_SERIES_SIZE, 0.7 * len(sized))
    return len(sized) >= max(3, 0.8 * len(amounts)) and len(set(sized)) <= max_distinct


def produce_amounts(rng: Random, count: int, seeds: Sequence[tuple[str, Amount]]) -> list[str]:
    """Sample `count` round amounts in the units, magnitudes and styles of `seeds`, or respell a series."""
    keeps_values = is_series([amount for _, amount in seeds])
    by_unit: dict[str, list[tuple[str, Amount]]] = {}
    for text, amount in seeds:
        if 0 <= amount.value < _MAX_VALUE and not is_identifier(text):
            by_unit.setdefault(amount.unit, []).append((text, amount))
    groups: list[WeightedGroup] = []
    for unit, unit_seeds in by_unit.items():
        values = sorted({amount.value for _, amount in unit_seeds})
        tiers = [(1.0, values)] if keeps_values else _build_round_value_tiers(values, unit)
        for (script, spelling), style_weight in _compute_style_weights(unit_seeds, unit).items():
            for tier_weight, tier in tiers:
                groups.append((style_weight * tier_weight, _format_amounts(rng, tier, script, spelling)))
    return sample_distinct(rng, count, groups)


def _build_round_value_tiers(seen: Sequence[Decimal], unit: str) -> list[tuple[float, list[Decimal]]]:
    """Return values near the sorted `seen` values, in tiers weighted by roundness."""
    positive = [value for value in seen if value] or [Decimal(1)]
    low, high = positive[0], positive[-1]
    # Many values close together show a narrow range; one or two show only a magnitude.
    margin = min(high / low, Decimal(3)) if len(positive) >= 3 else Decimal(5)
    low, high = low / margin, high * margin
    if seen[-1] <= MAX_VALUES.get(unit, -1):
        high = min(high, Decimal(MAX_VALUES[unit]))
    decimals = max(0, *(-int(value.normalize().as_tuple().exponent) for value in seen))
    digits = min(4, max(2, *(len(value.normalize().as_tuple().digits) for value in seen)))
    tiers: dict[float, list[Decimal]] = {}
    for magnitude in range(max(low.adjusted(), -decimals), high.adjusted() + 1):
        exponent = max(magnitude - digits + 1, -decimals)
        step = Decimal(1).scaleb(exponent)
        first = 10 ** (magnitude - exponent)
        for multiple in range(max(first, -int(-low // step)), min(10 * first, int(high // step) + 1)):
            significant = str(multiple).rstrip("0")
            weight = _WEIGHT_BY_SIGNIFICANT_DIGITS[len(significant)] * (3 if significant[1:] == "5" else 1)
            if not positive[0] <= multiple * step <= positive[-1]:
                weight *= _OUT_OF_RANGE_WEIGHT
            tiers.setdefault(weight, []).append(multiple * step)
    return list(tiers.items())


def _compute_style_weights(seeds: Sequence[tuple[str, Amount]], unit: str) -> dict[tuple[Script, str], float]:
    """Return the weight of each pair of a numeral script and a spelling of `unit`."""
    seen = Counter((detect_script(text) or Script.CHINESE, amount.spelling) for text, amount in seeds)
    spellings = [*SPELLINGS.get(unit, [unit]), *(["百分之"] if unit == "%" else [])]
    alternatives = [
        (script, spelling)
        for script in (Script.ARABIC, Script.CHINESE)
        for spelling in spellings
        # Symbols go with digits, and 百分之 and 成 with Chinese numerals.
        if (script is Script.ARABIC and spelling not in ("百分之", "成"))
        or (script is Script.CHINESE and all("一" <= char <= "鿿" for char in spelling))
    ]
    return dict.fromkeys(alternatives, _UNSEEN_STYLE_WEIGHT * len(seeds) / len(alternatives)) | seen


def _format_amounts(rng: Random, values: Sequence[Decimal], script: Script, unit: str) -> Iterator[str]:
    for index in iterate_permutation(rng, len(values)):
        value, scale = values[index], ""
        if unit in (FORMAL_PRICE, COLLOQUIAL_PRICE):
            yield _format_price(value, script, unit)
            continue
        if script is not Script.CHINESE and value >= 10**4 and value % 100 == 0:
            value, scale = (value / 10**8, "亿") if value >= 10**8 else (value / 10**4, "万")
        number = f"{value.normalize():f}"
        is_fraction = unit.endswith("分之")
        if script is Script.CHINESE:
            number = spell_number(number, counting=bool(unit) and not is_fraction)
        elif script is Script.FULL_WIDTH:
            number = to_full_width(number)
        text = unit + number + scale if is_fraction else number + scale + unit
        # Where 千 meets the unit, 两千 and 瓦 would be parsed as 两 and 千瓦.
        if "千" not in number or (
            (amount := parse_amount(text, any_unit=True)) and amount.value == values[index]
        ):
            yield text


def _format_price(value: Decimal, script: Script, style: str) -> str:
    """Write `value` as 三十六元八角 or 三十六块八. `style` holds the marks of the yuan and the jiao."""
    yuan, cents = divmod(int(value * 100), 100)
    jiao, fen = divmod(cents, 10)
    text = f"{yuan}{style[0]}" if yuan or not jiao else ""
    if jiao:
        text += f"{jiao}{style[1]}"
    if fen:
        text += f"{fen}分" if jiao else f"零{fen}分"
    if style == COLLOQUIAL_PRICE and (fen or (yuan and jiao)):
        text = text[:-1]
    if script is Script.CHINESE:
        return re.sub("[0-9]+(?=(.?))", lambda match: spell_number(match[0], match[1] in tuple(style)), text)
    return to_full_width(text) if script is Script.FULL_WIDTH else text
