"""Locating whole amount expressions in running text.

A span also covers what makes an amount unparsable, as in 100多万 and 三分之一, so that no part of it is
parsed alone. A span stops before characters that may belong to the next word.
Compile time is mostly proportional to the copies of the unit pattern, so alternatives share them.
"""

import re
from collections.abc import Iterator
from functools import cache

from .amount_parser import ANY_DIGIT, CURRENCY_PREFIX, OPTIONAL_SPACE, SCALE
from .normalization import remove_matches
from .number_parser import normalize_numerals, parse_number
from .units import ALL_NAMES, build_unit_pattern

_CHINESE_DIGIT = "[零〇一二两三四五六七八九]"
_ARABIC = "(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:[./][0-9]+)*"
_COEFFICIENT = "[0-9.,点一二两三四五六七八九十百千]{1,12}"
_CURRENCY = "(?:[元圆块]|[美欧日港]元|美金|英镑|港币|人民币)"
# The end of a phrase, or a word that commonly follows an amount.
_BOUNDARY = (
    "(?:(?![0-9一-鿿])|[的了吗呢吧啊呀么是有在和与或及且并到至多少内就都还也但比]"
    "|以[上下内]|之[间内上下]|左右|上下|哪)"
)
# Single-character units that seldom start a word. The others often do: 60万台区, 100万成本, 5万分别.
_UNAMBIGUOUS_UNITS = "元块吨亩斤磅瓦伏米岁户个次件张辆笔杯瓶箱碗颗艘栋篇倍秒"
# Units that continue a larger one, as in 1小时30分钟.
_SUBUNITS = {
    "小时": "分钟?|刻钟?",
    "分钟": "秒钟?",
    "分": "秒钟?",
    "天": "个?小时",
    "年": "个月",
    "岁": "个月",
}


def _build_numeral_pattern(unit: str) -> str:
    """`unit` is the pattern of any listed unit."""
    # In 3万一个月 and 三十五一斤, 一 means "per".
    per_unit = f"一(?!{ANY_DIGIT}|{SCALE}|点{ANY_DIGIT}|{_CURRENCY}|[千公]|{_BOUNDARY})"
    digits = f"(?:{_ARABIC}|{_CHINESE_DIGIT}(?:(?!(?<=十[^零])一{unit}){_CHINESE_DIGIT})*)"
    date = "(?:[0-9]{1,4}|[一二两三四五六七八九十]{1,3})(?:[年月日号天]|个?季度|个月)"
    # A second amount or a date may follow directly: 100万200万, 100万3月份.
    new_expression = (
        f"(?<=[万亿]){date}|(?<=万){_COEFFICIENT}万|(?<=亿){_COEFFICIENT}亿|(?<=[百千万亿]){per_unit}"
        f"|(?<=[百千万亿])两{unit}|零(?!{ANY_DIGIT}|十)"
    )
    scale = f"(?:[多余来几]?{SCALE}|个[半多]?亿(?![万级]|元级))"
    return (
        f"(?:{digits}|十|几(?={SCALE})|半(?=个亿))"
        f"(?:(?!{new_expression})(?:(?:(?<![0-9])(?<!{_CHINESE_DIGIT})|点){digits}|(?<=零){_ARABIC}"
        f"|(?<![0-9]{{2}})十|(?!十){scale}|(?<=十)几|分之(?={ANY_DIGIT}|十)))*+"
    )


def _build_suffix_pattern(unit: str, numeral: str) -> str:
    """Return the pattern of what may follow a numeral: a compound, or one unit."""
    ambiguous = "".join(
        name for name in ALL_NAMES if re.fullmatch("[一-鿿]", name) and name not in _UNAMBIGUOUS_UNITS
    )
    longer_unit = build_unit_pattern(name for name in ALL_NAMES if len(name) > 1)
    safe_unit = f"(?:{longer_unit}|(?![{ambiguous}](?!{_BOUNDARY}|{ANY_DIGIT}|[十半])){unit})"
    # Digits with an implied unit, unless they start another expression: 三块五, but not 两块三个 or 5块一斤.
    phrase_end = f"(?!{unit}|{SCALE}|[.:/月日号点季]|{ANY_DIGIT})"
    implied = (
        f"(?:[0-9]{{1,2}}|零?[二三四五六七八九]|零一|一(?={_BOUNDARY}|[二三四五六七八九]))"
        f"(?:(?=一{unit})|(?:(?<![0-9])(?:十?[二三四五六七八九]|十))?{phrase_end})"
    )
    fen = f"零?{ANY_DIGIT}分(?![钟之])钱?"
    jiao = f"[角毛](?:{fen}|{implied}|钱)?"
    larger_unit = "|".join(f"(?P<{name}>{name})" for name in _SUBUNITS)
    subunit = "|".join(f"(?({name})(?:{pattern})|(?!))" for name, pattern in _SUBUNITS.items())
    compounds = [
        f"[元圆块](?:零?{ANY_DIGIT}{jiao}|{fen}|{implied}钱?|[半几](?={_BOUNDARY}))(?:整(?={_BOUNDARY}))?",
        f"[角毛]{fen}|[角毛米度]{implied}",
        f"斤{ANY_DIGIT}两",
        "个半月",
        f"(?:年|天|岁|斤|米|分|倍|小时|公里)半(?={_BOUNDARY})",
        f"个?(?:{larger_unit})零?{numeral}(?:{subunit})",
    ]
    return f"(?:{'|'.join(compounds)}|(?:个半|[多余来])?{safe_unit}|k(?![a-z]))"


@cache
def _compile_span_pattern() -> re.Pattern[str]:
    unit = build_unit_pattern(ALL_NAMES)
    numeral = _build_numeral_pattern(unit)
    # A hyphen after an amount or a word is a range or a dash, and 正负 has no sign.
    sign = "(?:(?<![正胜])负|零下|(?<![0-9a-z%十百千万亿元块度-])-)"
    weekday = f"(?:(?<=周)|(?<=星期|礼拜))[一二三四五六]{_CHINESE_DIGIT}"
    return re.compile(
        f"{sign}?(?:[百千万]分之{sign}?(?:{numeral}|百)"
        f"|(?:(?:{CURRENCY_PREFIX}){sign}?)?(?!{weekday}|(?<=[统唯])一)"
        f"(?P<numeral>{numeral}|半(?=月|{unit}))(?:(?<=半)月|{_build_suffix_pattern(unit, numeral)})?)"
    )


@cache
def _build_space_pattern() -> str:
    """Match insignificant spaces, but not one between an amount and a short number: 5万 3个, 100元 5."""
    counted = f"(?<=[^ ][百千万亿]) {ANY_DIGIT}{{1,2}}(?!{SCALE}|{_CURRENCY}){build_unit_pattern(ALL_NAMES)}"
    after_unit = f"(?<=[^ ][元圆块米度]) {ANY_DIGIT}++(?! ?[角毛分])"
    return f"(?!{counted}|{after_unit})(?:{OPTIONAL_SPACE})"


def find_amount_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end offsets of each maximal amount expression in `text`, from the left."""
    compact, offsets = remove_matches(_build_space_pattern(), normalize_numerals(text))
    previous_end = -1
    for match in _compile_span_pattern().finditer(compact):
        start, end = match.span()
        if start == previous_end and compact[start] == "-":
            start += 1
        previous_end = end
        if _shares_next_scale(match):
            end += 1
        yield offsets[start], offsets[end - 1] + 1


def _shares_next_scale(match: re.Match[str]) -> bool:
    """Whether `match` is the 3 of 3到5万. Its span then includes the connector, and so has no value."""
    if match.end("numeral") != match.end() or re.search("[万亿]", match[0]):
        return False
    following = match.string[match.end() : match.end() + 30]
    upper = re.match(f"[到至~〜—–-]({_COEFFICIENT}(?=个?[万亿])|{ANY_DIGIT}(?!十)(?={SCALE}))", following)
    if upper is None:
        return False
    low, high = parse_number(match["numeral"]), parse_number(upper[1])
    return low is not None and high is not None and low < high
