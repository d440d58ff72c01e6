"""Parsing a time expression into its fields."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from .normalization import normalize_expression, remove_matches
from .number_parser import parse_number
from .time_patterns import YEAR, compile_point_pattern, compile_time_pattern

Point = dict[str, str]  # The fields that are present, by their names in the pattern.

CLOCK_FIELDS = frozenset(("part", "hour_from", "hour", "digital", "formal", "minute"))
_DIGITS = str.maketrans("零〇一二三四五六七八九", "00123456789")
# Spaces matter only between two numerals (2024-06-01 08:05), and between a week and a count (上周 三个).
_NUMERAL = "[0-9a-z零〇一二两三四五六七八九十]"
_SPACES = f"(?!(?:(?<={_NUMERAL})|(?<=[上下本这个][周])|(?<=星期|礼拜)) (?= *{_NUMERAL}))\\s"
_YEAR_FIELDS = ("year", "year_word", "shift", "anaphor")  # Each determines the year.
_RANGE_FIELDS = ("year", "quarter", "month", "day", "hour")  # Coarsest first.


class Expression(NamedTuple):
    prefix: str
    start: Point
    end: Point  # Empty unless this is a range of two points.
    suffix: str
    closing_clock: Point | None = None  # The 四点 of 2日到4日下午两点到四点.


def compact_text(text: str) -> tuple[str, Sequence[int]]:
    """Return `text` normalized and without redundant spaces, and each character's offset in `text`."""
    return remove_matches(_SPACES, normalize_expression(text).replace("○", "〇"))


@lru_cache(maxsize=4096)
def parse_time(text: str) -> Expression | None:
    """Parse all of `text` as a time expression, or return None."""
    text = re.sub("^[从自](.+)(?:起|开始)$", r"\1起", compact_text(text)[0])
    if re.search("[^起]起$", text):
        expression = parse_time(text[:-1])
        is_point = expression and not (expression.prefix or expression.end or expression.suffix)
        return expression._replace(suffix="起") if expression and is_point else None
    text = text.removeprefix("从")
    if re.fullmatch(YEAR, text):
        return Expression("", {"year": text}, {}, "")
    match = compile_time_pattern(is_extended=True).match(text)
    if match is None or not match["start"] or match.end() < len(text):
        return None
    start, end, clock = (
        _extract_fields(text, *match.span(name)) for name in ("start", "end", "closing_clock")
    )
    return (
        Expression(match["prefix"] or "", start, end, match["suffix"] or "", clock or None) if start else None
    )


def _extract_fields(text: str, start: int, end: int) -> Point:
    match = compile_point_pattern().match(text, start) if start >= 0 else None
    if match is None or match.end() != end:
        return {}
    fields = {name: value for name, value in match.groupdict().items() if value}
    if numeric := fields.pop("numeric", None):
        compact = filter(None, (numeric[:4], numeric[4:6], numeric[6:]))
        parts = compact if numeric.isdigit() else re.split("[-/.]", numeric)
        fields.update(zip(("year", "month", "day"), parts, strict=False))
    if "q" in fields:
        fields["quarter"] = fields.pop("q")
    if "h" in fields:
        fields["half"] = "上" if fields.pop("h") == "1" else "下"
    if "week" in fields and fields.get("shifted", "").startswith("月"):
        fields["month_week"] = "第" + fields.pop("week")
    return fields


def split_range(expression: Expression) -> tuple[Point, Point] | None:
    """Return the two points of a range, with a shared unit written out: 1到6月 gives 1月 and 6月."""
    point = expression.start
    if expression.end:
        return point, expression.end
    field = next((name for name in _RANGE_FIELDS if f"{name}_from" in point), None)
    if field is None:
        return None
    shared = {name: value for name, value in point.items() if name not in (f"{field}_from", f"{field}_list")}
    if field == "hour":
        start = {name: value for name, value in shared.items() if name != "minute"}
        clock = {name: shared[name] for name in shared.keys() & CLOCK_FIELDS}
        return start | {field: point["hour_from"]}, clock
    coarser = {*_YEAR_FIELDS, "shifted", "anaphor_unit", *_RANGE_FIELDS[: _RANGE_FIELDS.index(field)]}
    end = {name: value for name, value in shared.items() if name == field or name not in coarser}
    return shared | {field: point[f"{field}_from"]}, end


def has_year(point: Point) -> bool:
    return not point.keys().isdisjoint(_YEAR_FIELDS)


def is_clock_only(point: Point) -> bool:
    return point.keys() <= CLOCK_FIELDS


def parse_integer(text: str) -> int:
    if (digits := text.translate(_DIGITS)).isdecimal():
        return int(digits)
    value = parse_number(text.replace("零零", "零"))  # A year may double the zero: 两千零零五.
    if value is None:
        raise ValueError(f"{text!r} is not an integer")
    return int(value)
