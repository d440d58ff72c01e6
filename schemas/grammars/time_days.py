"""Resolving a point to its first and last day. Raises ValueError if they are undefined."""

from calendar import THURSDAY, monthrange
from datetime import date, timedelta

from .time_fields import Point, has_year, parse_integer
from .time_patterns import ANAPHORIC_SHIFTS, DAY_WORDS, FIXED_FESTIVALS, SHIFTS, YEAR_WORDS

Days = tuple[date, date]

DAY = timedelta(1)
_MONTHS_PER_UNIT = {"年": 12, "季": 3, "月": 1}
_DAYS_PER_UNIT = {"天": 1, "日": 1, "周": 7, "星": 7, "礼": 7}


def resolve_days(point: Point, now: date, context: date) -> Days:
    """Narrow a range by each field of `point`. Missing coarser fields come from `context`.

    For an anaphoric point, such as 前一天, the caller passes the day that it counts from as `now`.
    """
    if point.keys() & {"vague", "same_period", "previous_period", "holiday"}:
        raise ValueError("the point has no fixed days")
    if "present" in point:
        return now, now
    if "window" in point:
        return _resolve_window(point, now)
    if "distance" in point:
        if point["distance_step"] == "日":
            raise ValueError("5日前 is five days ago, or before the fifth")
        count, unit = _parse_duration(point["distance"], point["distance_step"])
        day = shift_date(now, -count if point["side"] == "前" else count, unit)
        # 三个月前 and 半年前 name a month, and 两年前 a year.
        return get_period(day, unit) if unit in _MONTHS_PER_UNIT else (day, day)
    days = None
    if "year" in point:
        first, last = (_resolve_year(point.get(name, point["year"]), now) for name in ("year_from", "year"))
        if "year_list" in point and last != first + 1:
            raise ValueError("a list of years that are not consecutive")
        days = date(first, 1, 1), date(last, 12, 31)
    elif "year_word" in point:
        days = get_period(now, "年", YEAR_WORDS[point["year_word"]])
    elif "shift" in point:
        days = get_period(now, point["shifted"][0], SHIFTS[point["shift"]])
    elif "anaphor" in point:
        days = get_period(now, point["anaphor_unit"][0], ANAPHORIC_SHIFTS[point["anaphor"]])
    if narrowed := _resolve_within_year(point, days[0].year if days else context.year):
        if days and days != get_period(days[0], "年"):
            raise ValueError("a part of a year qualifies a period that is not a year")
        days = narrowed
    if narrowed := _resolve_within_month(point, days, now, context):
        if (
            days
            and point.keys().isdisjoint(("weekday", "month_week"))
            and not days[0] <= narrowed[0] <= days[1]
        ):
            raise ValueError("inconsistent fields")
        days = narrowed
    if days is None:
        raise ValueError("no fields")
    return days


def _resolve_year(text: str, now: date) -> int:
    year = parse_integer(text)
    if year >= 100:
        return year
    return year + (2000 if 2000 + year <= now.year + 20 else 1900)


def _get_month_range(year: int, first: int, last: int) -> Days:
    return date(year, first, 1), date(year, last, monthrange(year, last)[1])


def get_period(day: date, unit: str, shift: int = 0) -> Days:
    """Return the `unit` (年, 季, 月, 周 or 天) that contains `day`, moved by `shift` units."""
    if unit in "天日":
        return day + shift * DAY, day + shift * DAY
    if size := _MONTHS_PER_UNIT.get(unit):
        year, month = divmod(((day.year * 12 + day.month - 1) // size + shift) * size, 12)
        return _get_month_range(year, month + 1, month + size)
    monday = day + (7 * shift - day.weekday()) * DAY
    return monday, monday + 6 * DAY


def _parse_bounds(point: Point, name: str) -> tuple[int, int]:
    first, last = parse_integer(point.get(f"{name}_from", point[name])), parse_integer(point[name])
    if f"{name}_list" in point and last != first + 1:
        raise ValueError(f"a list whose {name} values are not consecutive")
    return first, last


def _resolve_within_year(point: Point, year: int) -> Days | None:
    if "month" in point:
        return _get_month_range(year, *_parse_bounds(point, "month"))
    if "quarter" in point:
        first, last = _parse_bounds(point, "quarter")
        return _get_month_range(year, 3 * first - 2, 3 * last)
    if "half" in point:
        return _get_month_range(year, 1, 6) if point["half"] == "上" else _get_month_range(year, 7, 12)
    if "whole_year" in point:
        return _get_month_range(year, 1, 12)
    if "first" in point:
        months = parse_integer(point["first"]) * (3 if "季" in point["first_of"] else 1)
        if not has_year(point) and (months, point["first_of"][-1]) != (9, "度"):
            raise ValueError("前两个月 is the first two, or the previous two")
        return _get_month_range(year, 1, months)
    if "week" in point:
        return get_period(date.fromisocalendar(year, parse_integer(point["week"]), 1), "周")
    if "festival" in point:
        if point["festival"] not in FIXED_FESTIVALS:
            raise ValueError("a lunar festival or a season")
        day = date(year, *FIXED_FESTIVALS[point["festival"]])
        return day, day
    return None


def _resolve_within_month(point: Point, days: Days | None, now: date, context: date) -> Days | None:
    if "day_word" in point:
        word = point["day_word"]
        day = now + DAY_WORDS[word if len(word) > 1 else word + "天"] * DAY
        if days and "year_word" in point:  # 去年的今天
            day = shift_date(day, YEAR_WORDS[point["year_word"]], "年")
        elif days and "shift" in point:
            day = shift_date(day, SHIFTS[point["shift"]], point["shifted"][0])
        return day, day
    if "edge" in point:
        unit = point.get("edge_of", "")[:1]
        days = days or get_period(context, unit or "月")
        if (unit and days != get_period(days[0], unit)) or any(field.endswith("_from") for field in point):
            raise ValueError("the edge of an ambiguous period, as in 去年月底 and 3到5月初")
        day = days[point["edge"] != "初"]
        return day, day
    if "outer_day" in point and days:
        day = days[point["outer_day"] != "第一"]
        return day, day
    if "weekday" in point:
        monday, sunday = days or get_period(context, "周")
        if sunday - monday != 6 * DAY:
            raise ValueError("a weekday requires a single week")
        if point["weekday"] == "末":
            return sunday - DAY, sunday
        day = sunday if point["weekday"] in "日天" else monday + (parse_integer(point["weekday"]) - 1) * DAY
        return day, day
    if not point.keys() & {"day", "third", "half_month", "month_week", "first_days"}:
        return None
    start, end = days or get_period(context, "月")
    if (start, end) != get_period(start, "月"):
        raise ValueError("a day requires a single month")
    if "month_week" in point:
        return _get_month_week(point["month_week"], start, end)
    if "day" in point:
        first, last = _parse_bounds(point, "day")
    elif "first_days" in point:
        first, last = 1, parse_integer(point["first_days"])
    elif "third" in point:
        first, last = {"上": (1, 10), "中": (11, 20), "下": (21, end.day)}[point["third"]]
    else:
        first, last = (1, 15) if point["half_month"] == "上" else (16, end.day)
    return start.replace(day=first), start.replace(day=last)


def _get_month_week(ordinal: str, start: date, end: date) -> Days:
    """As in ISO 8601, a week belongs to the month that contains its Thursday."""
    if ordinal == "最后一":
        return get_period(end - (end.weekday() - THURSDAY) % 7 * DAY, "周")
    thursday = start + ((THURSDAY - start.weekday()) % 7 + 7 * (parse_integer(ordinal[1:]) - 1)) * DAY
    if not start <= thursday <= end:
        raise ValueError(f"the month has no week {ordinal}")
    return get_period(thursday, "周")


def _resolve_window(point: Point, now: date) -> Days:
    """Resolve a window that ends or starts on `now`."""
    if point["window"] in ("这", "前"):
        raise ValueError("这两天 and 前两天 mean a few days")
    count, unit = _parse_duration(point["length"], point["step"])
    if point["window"].startswith(("最", "近", "过")):
        return shift_date(now, -count, unit) + DAY, now
    return now, shift_date(now, count, unit) - DAY


def _parse_duration(count: str, step: str) -> tuple[int, str]:
    """Return an integer count and its unit: days, weeks, months, quarters or years."""
    unit = step.lstrip("个")[0]
    if unit not in _DAYS_PER_UNIT | _MONTHS_PER_UNIT:
        raise ValueError(f"the step {step!r} requires the current time of day")
    if count == "半" and unit in "年月":
        return (6, "月") if unit == "年" else (15, "天")
    return parse_integer(count), unit


def shift_date(day: date, count: int, unit: str) -> date:
    if unit in _DAYS_PER_UNIT:
        return day + count * _DAYS_PER_UNIT[unit] * DAY
    first, last = get_period(day, "月", count * _MONTHS_PER_UNIT[unit])
    return first.replace(day=min(day.day, last.day))
