"""Parsing a whole text as a number, alone or with a unit."""

import re
import unicodedata
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from .normalization import remove_matches
from .number_parser import SIGN, normalize_numerals, parse_number
from .numerals import DIGIT_TRANSLATION
from .units import ALL_NAMES, AMBIGUOUS_SYMBOLS

MAX_AMOUNT_LENGTH = 100

# The 千 of 千瓦 belongs to the unit, except in 一万五千瓦.
SCALE = "(?:[十万亿]|百(?!分[之点比])|千(?!分之)(?:(?<=万.千)|(?![瓦伏克米卡焦帕赫乏]|欧(?!元))))"
CURRENCY_PREFIX = "(?:人民币|(?<![a-z])(?:rmb|cny))¥?|¥"
# Spaces are insignificant, except between two digits or two letters.
OPTIONAL_SPACE = "(?<![0-9a-z ]) ++|(?<=[0-9]) ++(?![0-9])|(?<=[a-z]) ++(?![a-z])"

ANY_DIGIT = "[0-9零〇一二两三四五六七八九]"
_NUMBER = f"(?:{ANY_DIGIT}|{SCALE}|[.,点](?={ANY_DIGIT})|(?:半个|个半?)(?=亿))+"
_DECIMALS = "[0-9]{1,2}|[零〇一二三四五六七八九]?[一二三四五六七八九]"
_FRACTIONS = {"百分之": "%", "千分之": "‰"}
_HALF = Decimal("0.5")
# The unit spellings of compound prices, as in 三十六元八角 and 三块五.
FORMAL_PRICE, COLLOQUIAL_PRICE = "元角", "块毛"


class Amount(NamedTuple):
    value: Decimal
    unit: str  # The canonical name. Empty for a bare number.
    spelling: str  # The unit as it appears in the text, with any leading space.


@cache
def _compile_amount_pattern() -> re.Pattern[str]:
    return re.compile(
        f"(?P<sign>{SIGN})?(?:(?P<fraction>[百千]分之)|(?P<currency>{CURRENCY_PREFIX}))?"
        f"(?P<number>(?:{SIGN})?{_NUMBER}|半)(?P<rest>.*)"
    )


@cache
def _compile_price_pattern() -> re.Pattern[str]:
    """The last digit's unit may be implied: 三块五, 八毛五, 三块零五, 3块25."""
    return re.compile(
        f"(?:(?P<yuan>{_NUMBER})(?P<mark>[元圆块]))?"
        f"(?:[零〇]?(?P<jiao>{ANY_DIGIT})(?P<jiao_mark>[角毛])(?:[零〇]?(?P<fen>{ANY_DIGIT})分?)?"
        f"|[零〇]?(?P<only_fen>{ANY_DIGIT})分|(?P<decimals>{_DECIMALS}))"
        "钱?[整正]?"
    )


@lru_cache(maxsize=4096)
def parse_amount(text: str, any_unit: bool = False) -> Amount | None:
    """Parse all of `text` as an amount. With `any_unit`, any short word after the number is a unit."""
    text = text.strip()
    if len(text) > MAX_AMOUNT_LENGTH:
        return None
    compact, offsets = remove_matches(OPTIONAL_SPACE, normalize_numerals(text))
    match = _compile_amount_pattern().fullmatch(compact)
    if match is None or (match["sign"] and re.match(SIGN, match["number"])):
        return None
    number, rest = match["number"], match["rest"]
    if fraction := match["fraction"]:
        value = Decimal(100) if number == "百" else parse_number(number)
        amount = None if value is None or rest else Amount(value, _FRACTIONS[fraction], fraction)
    elif match["currency"]:
        amount = _parse_price(number + rest) or _parse_quantity(number, rest or "元", "元")
        amount = amount if amount and amount.unit == "元" else None
    else:
        spelling = text[offsets[match.end("number") - 1] + 1 :]
        amount = _parse_quantity(number, rest, spelling) or _parse_price(number + rest)
        if amount is None and any_unit:
            amount = _parse_unlisted_unit(number, spelling)
    return amount._replace(value=-amount.value) if amount and match["sign"] else amount


def _parse_quantity(number: str, rest: str, spelling: str) -> Amount | None:
    """Parse `number` and the listed unit in `rest`. `spelling` is `rest` before normalization."""
    if number == "半":
        unit = ALL_NAMES.get("个月" if rest == "月" else rest)
        return Amount(_HALF, unit, "个月" if rest == "月" else spelling) if unit else None
    value = parse_number(number)
    if value is None:
        return None
    if not rest:
        return Amount(value, "", "")
    if rest in ALL_NAMES:
        symbol = unicodedata.normalize("NFKC", spelling).strip()
        return Amount(value, symbol if symbol in AMBIGUOUS_SYMBOLS else ALL_NAMES[rest], spelling)
    if value != int(value):
        return None
    # 一个半小时, 两个半月, 两年半. 三分半 is minutes or points, and 3.5 either way.
    if (half := re.fullmatch("个半(.+)|([一-鿿]+?)半钱?", rest)) and (
        half_unit := "个月" if half[1] == "月" else half[1] or half[2]
    ) in ALL_NAMES:
        return Amount(value + _HALF, ALL_NAMES[half_unit], half_unit)
    if decimals := re.fullmatch(f"([米度])({_DECIMALS})", rest):  # 一米七五, 36度5.
        return Amount(value + _parse_decimals(decimals[2]), decimals[1], decimals[1])
    return None


def _parse_price(text: str) -> Amount | None:
    """Parse a price in at least two of 元, 角 and 分."""
    match = _compile_price_pattern().fullmatch(text)
    if match is None or not (match["yuan"] or match["fen"]):
        return None
    yuan = parse_number(match["yuan"] or "0")
    if yuan is None or yuan != int(yuan):
        return None
    decimals = match["decimals"] or (match["jiao"] or "0") + (match["fen"] or match["only_fen"] or "")
    is_colloquial = match["mark"] == "块" or match["jiao_mark"] == "毛"
    return Amount(yuan + _parse_decimals(decimals), "元", COLLOQUIAL_PRICE if is_colloquial else FORMAL_PRICE)


def _parse_decimals(digits: str) -> Decimal:
    return Decimal("0." + digits.translate(DIGIT_TRANSLATION))


def _parse_unlisted_unit(number: str, spelling: str) -> Amount | None:
    if not spelling and number.endswith("两"):  # The tael, as in 二两.
        number, spelling = number[:-1], "两"
    value = parse_number(number)
    if value is None or not re.fullmatch(r" ?[^\d\s.,:-]{1,8}", spelling):
        return None
    return Amount(value, spelling.strip(), spelling)


def convert_to_standard_unit(amount: Amount) -> Amount:
    """Convert an `amount` in 成 (tenths) to percent. Other units are unchanged."""
    return amount._replace(value=amount.value * 10, unit="%") if amount.unit == "成" else amount
