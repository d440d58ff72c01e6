"""Classifying time expressions by grain, direction and category."""

from .time_fields import Expression, Point, has_year, is_clock_only
from .time_patterns import DAY_WORDS, SHIFTS, YEAR_WORDS

# The first field present determines the grain, so the finest come first.
_GRAINS = {
    "hour": "clock",
    "part": "day part",
    "window": "window",
    "distance": "distance",
    "present": "present",
    "vague": "present",
    "weekday": "weekday",
    "day": "day",
    "day_word": "day",
    "edge": "edge",
    "outer_day": "edge",
    "first_days": "edge",
    "third": "edge",
    "half_month": "edge",
    "festival": "festival",
    "week": "week",
    "month_week": "week",
    "month": "month",
    "quarter": "quarter",
    "first": "quarter",
    "half": "half",
    "same_period": "month",
    "previous_period": "month",
}
_ANCHORS = ("year", "year_word", "quarter", "month", "festival", "day", "weekday", "day_word", "part")
_SHIFTED_GRAINS = {"年": "year", "季": "quarter", "月": "month", "天": "day", "日": "day"}
_GRANULARITIES = ("day", "week", "month", "quarter", "half", "year")  # Finest first.


def get_grain(point: Point) -> str:
    """Return the finest grain that `point` specifies."""
    if "小时" in (step := point.get("step") or point.get("distance_step", "")) or "钟" in step:
        return "hours"
    for field, name in _GRAINS.items():
        if field in point:
            return name
    return _SHIFTED_GRAINS.get((point.get("shifted") or point.get("anaphor_unit", "年"))[0], "week")


def get_sort_category(point: Point) -> str:
    """Points of one category have the same fields, so their order does not depend on the date."""
    if "hour" in point and point.keys().isdisjoint(("part", "digital")) and is_clock_only(point):
        return "bare clock"
    fields = [field for field in _ANCHORS if field in point]
    steps = [
        point[field].lstrip("个")[0] for field in ("shifted", "distance_step", "edge_of") if field in point
    ]
    return " ".join(dict.fromkeys([*fields, *steps, get_grain(point)]))


def get_direction_sign(point: Point) -> int:
    """Return -1 if `point` is explicitly in the past, 1 if in the future, and otherwise 0."""
    if "window" in point:
        return -1 if point["window"][0] in "最近过这前" else 1
    if "side" in point:
        return -1 if point["side"] == "前" else 1
    word = point.get("day_word", "")
    offset = (
        YEAR_WORDS.get(point.get("year_word", ""))
        or SHIFTS.get(point.get("shift", ""))
        or DAY_WORDS.get(word, DAY_WORDS.get(word + "天", 0))
    )
    return (offset > 0) - (offset < 0)


def is_range(expression: Expression) -> bool:
    """Whether `expression` has two explicit ends, or an open end."""
    prefix, start, end, suffix, _ = expression
    return bool(prefix or end or suffix) or any(field.endswith("_from") for field in start)


def get_granularity(expression: Expression) -> str:
    """Return the finest calendar unit that a dated `expression` names."""
    return min(
        map(_get_point_granularity, filter(None, (expression.start, expression.end))),
        key=_GRANULARITIES.index,
    )


def _get_point_granularity(point: Point) -> str:
    if step := point.get("step") or point.get("distance_step"):
        name = _SHIFTED_GRAINS.get(step.lstrip("个")[0], "week")
        if "半" in (point.get("length"), point.get("distance")):
            return "day" if name != "year" else "half" if "window" in point else "month"
        return "day" if name == "week" and "distance" in point else name
    name = get_grain(point)
    if name == "quarter" and point.get("first_of") == "个月":
        return "month"
    return name if name in _GRANULARITIES else "day"


def get_missing_unit(point: Point) -> str | None:
    """Return the finest of 年, 季, 月, 周 and 天 that `point` needs from its context, if any."""
    if is_clock_only(point):
        return "天"
    if has_year(point):
        return None
    if point.keys() & {"month", "quarter", "half", "whole_year", "first", "week", "festival"}:
        return "年"
    if "edge" in point:
        return point.get("edge_of", "月")[0]
    if "weekday" in point:
        return "周"
    return "月" if point.keys() & {"day", "third", "half_month", "month_week"} else None
