"""Numerals in Arabic, full-width and Chinese script. Patterns match normalized text."""

import re
from decimal import Decimal
from enum import Enum
from functools import cache

_SPELLED = "零一二三四五六七八九"
DIGIT_TRANSLATION = str.maketrans(_SPELLED + "〇两", "012345678902")
_TO_SPELLED = str.maketrans("0123456789", _SPELLED)
_TO_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}

ONES = "[一二三四五六七八九]"
DIGIT = "[零〇一二三四五六七八九]"
NUMERAL_STARTS = "0-9零〇一二两三四五六七八九十"

# The 千 of 千瓦 belongs to the unit, except in 一万五千瓦. Repeats are bounded, so that a scan stays linear.
_THOUSAND = "千(?:(?<=万.千)|(?![瓦伏克米卡焦帕赫乏欧]))"
_SCALE = f"(?:[十百]|{_THOUSAND})?万?亿?(?<=[十百千万亿])"
_ARABIC = r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,7}|[0-9]{1,24})(?:\.[0-9]{1,12})?(?![0-9])"
_COUNT = "[一二两三四五六七八九]"
_INTEGER = (
    f"(?:零?(?:{_COUNT}|(?=十))(?=[十百千万亿])(?:{_SCALE})){{1,12}}(?:零?{_COUNT}[万亿]?)?|{_COUNT}|零(?!售)"
)
NUMBER = (
    "(?:负|零下|(?<![0-9a-z])-)?"
    f"(?>(?<![0-9]){_ARABIC}(?:{_SCALE}(?:[0-9]{{1,4}}(?![0-9.])(?:{_SCALE})?){{0,2}})?"
    f"|{DIGIT}{{3,24}}(?![十百千万亿])|(?:{_INTEGER})(?:点{DIGIT}{{1,12}}(?!十)(?:{_SCALE})?)?)"
)


class Script(Enum):
    ARABIC = "arabic"
    FULL_WIDTH = "full width"
    CHINESE = "chinese"


def detect_script(text: str) -> Script | None:
    """Return the script of the numerals in `text`, or None if there are none."""
    for script, digits in zip(Script, ("[0-9]", "[０-９]", f"[{NUMERAL_STARTS}]"), strict=True):
        if re.search(digits, text):
            return script
    return None


def to_full_width(text: str) -> str:
    return text.translate(_TO_FULL_WIDTH)


def to_json_number(value: Decimal) -> int | float:
    return int(value) if value == int(value) else float(value)


def spell_digits(digits: str) -> str:
    """Spell `digits` one by one, as in a year: 二零二三."""
    return digits.translate(_TO_SPELLED)


@cache
def spell_number(number: str, counting: bool = False) -> str:
    """Spell the unsigned decimal `number` in Chinese. Two is 两 when `counting` things, and in 两百."""
    whole, point, fraction = number.partition(".")
    text = re.sub("^二(?=[百千万亿])", "两", re.sub("^一十", "十", _spell_integer(int(whole))))
    if point:
        return f"{text}点{spell_digits(fraction)}"
    return "两" if counting and text == "二" else text


def _spell_integer(number: int) -> str:
    for mark, scale in reversed(SCALES.items()):
        if number >= scale:
            head, rest = divmod(number, scale)
            gap = "零" if rest < scale // 10 else ""
            return _spell_integer(head) + mark + (gap + _spell_integer(rest) if rest else "")
    return _SPELLED[number]
