"""Resolving a time to the days and clock times that it covers."""

from datetime import date, timedelta
from typing import NamedTuple

from ..schema import Direction
from .time_categories import get_granularity, get_missing_unit
from .time_days import DAY, get_period, resolve_days
from .time_fields import CLOCK_FIELDS, Expression, Point, has_year, is_clock_only, parse_integer, split_range
from .time_patterns import DAY_PARTS, SHORT_PARTS

_MINUTES = {"半": 30, "一刻": 15, "三刻": 45}
_NOON, _MIDNIGHT = 12 * 60, 24 * 60
_MAX_CYCLES = 9  # February 29 can be eight years away.
_MAX_WRAPPED_DAYS = 15  # 28号到3号 crosses a month's end, but 8号到5号 is reversed.


class Moment(NamedTuple):
    """One end of a range. Either field may be unspecified."""

    day: date | None = None
    minute: int | None = None  # With no day, it may run past midnight.


class Interval(NamedTuple):
    """The first and last moment, inclusive."""

    first: Moment
    last: Moment
    granularity: str | None  # None for a clock time on no day.

    def to_canonical(self) -> dict[str, str | None]:
        result: dict[str, str | None] = {}
        if self.first.day or self.last.day:
            result |= {"start": _format_day(self.first), "end": _format_day(self.last)}
        if self.first.minute is not None or self.last.minute is not None:
            result |= {"start_time": _format_clock(self.first), "end_time": _format_clock(self.last)}
        return result


def resolve_interval(
    expression: Expression, now: date, direction: Direction = "current", context: date | None = None
) -> Interval | None:
    """Resolve `expression` relative to `now`. Return None if it is vague, impossible or reversed.

    A missing year, month or week is that of `context`. With no `context`, `direction` chooses it.
    """
    if "anaphor" in expression.start and context is None:
        return None
    try:
        context = context or _choose_context(expression, now, direction)
        first, last = _resolve_ends(expression, now, context, may_wrap=direction != "current")
    except ValueError, OverflowError:  # Raised below, and by `date` for a day that does not exist.
        return None
    return Interval(first, last, get_granularity(expression) if first.day or last.day else None)


def _choose_context(expression: Expression, now: date, direction: Direction) -> date:
    """Return a day in the last cycle whose end has begun, or in the first whose start has not passed."""
    unit = get_missing_unit(expression.start)
    if unit is None or unit == "天":
        return now
    start, end = split_range(expression) or (expression.start, {})
    limit = now
    if end and get_missing_unit(end) is None and "anaphor" not in end:  # 11月到今年2月
        limit, direction, end = resolve_days(end, now, now)[1], "past", {}
    if direction == "current":
        return now
    for cycle in range(_MAX_CYCLES):
        context = get_period(limit, unit, -cycle if direction == "past" else cycle)[0]
        try:
            first, last = resolve_days(start, now, context)
            if direction == "past" and end and not is_clock_only(end):
                first = _locate_end(start, end, Moment(first), now, may_wrap=True)[0].day or first
        except ValueError:
            continue
        if first <= limit if direction == "past" else last >= limit:
            return context
    raise ValueError(f"no such date in the {direction}")


def _resolve_ends(expression: Expression, now: date, context: date, may_wrap: bool) -> tuple[Moment, Moment]:
    prefix, start, end, suffix, _ = expression
    if daily := _split_daily_hours(expression):
        days, hours = (_resolve_ends(part, now, context, may_wrap) for part in daily)
        if not (days[0].day and days[1].day):
            raise ValueError("daily hours require days")
        first, last = (locate_minute(days[side].day, hours[side].minute or 0) for side in (0, 1))
        return first, last
    if not end and _is_wrapping(start) and (points := split_range(expression)):
        start, end = points
    first, last = _resolve_point(start, now, context)
    if end:
        last = _resolve_range_end(start, end, first, now, context, may_wrap)
    _validate_order(first, last)
    is_until = prefix.startswith(("截", "到"))
    if (is_until and suffix.endswith(("后", "来"))) or (end and suffix.endswith(("前", "后"))):
        raise ValueError(f"the suffix {suffix!r} contradicts the prefix or the range")
    if is_until or suffix == "为止":
        return (first if end else Moment()), last
    if suffix == "起":
        return first, Moment()
    if suffix in ("以来", "至今", "迄今"):
        last = Moment(now)
        _validate_order(first, last)
    elif suffix.endswith(("前", "后")) and "part" in start and "hour" not in start:
        raise ValueError("a part of the day has no fixed edge")
    elif suffix.endswith("前"):
        return Moment(), _exclude_day(first, -DAY)
    elif suffix.endswith("后"):
        return _exclude_day(last, DAY), Moment()
    return first, last


def _is_wrapping(point: Point) -> bool:
    """Whether a range with a shared unit crosses the end of a year or month, as 11到2月 does."""
    return any(
        f"{name}_from" in point
        and f"{name}_list" not in point
        and parse_integer(point[f"{name}_from"]) > parse_integer(point[name])
        for name in ("month", "day")
    )


def _split_daily_hours(expression: Expression) -> tuple[Expression, Expression] | None:
    """Split 2日到4日下午两点到四点 into its days and its hours. None for any other range."""
    prefix, start, end, suffix, closing_clock = expression
    if closing_clock or ("hour_from" in end and "hour" not in start):
        timed, last_day = end, _drop_clock(end)
    elif "day_from" in start and "hour" in start and ("hour_from" in start or (end and is_clock_only(end))):
        timed, last_day, closing_clock = start, {}, end
    else:
        return None
    if (
        prefix
        or suffix.endswith(("前", "后", "来", "今"))
        or "hour" not in timed
        or (timed is end and "hour" in start)
    ):
        raise ValueError("a range with more than two ends")
    clock = {name: timed[name] for name in timed.keys() & CLOCK_FIELDS}
    return Expression("", _drop_clock(start), last_day, ""), Expression("", clock, closing_clock or {}, "")


def _drop_clock(point: Point) -> Point:
    return {name: value for name, value in point.items() if name not in CLOCK_FIELDS}


def _resolve_range_end(
    start: Point, end: Point, first: Moment, now: date, context: date, may_wrap: bool
) -> Moment:
    """`end` inherits its missing fields from `start`, such as the year in 2023年1月至3月."""
    if not is_clock_only(end):
        return _locate_end(start, end, first, now, may_wrap)[1]
    if "hour" in end and "part" in start:
        end = {"part": start["part"]} | end
    minute = _resolve_point(end, now, now)[1].minute or 0
    day, last_day = resolve_days(start, now, context) if first.day else (None, None)
    if day != last_day:
        raise ValueError("a clock time on several days")
    if minute < _NOON <= (first.minute or 0):  # 晚上11点到凌晨2点
        minute += _MIDNIGHT
    # Hours past midnight count from the day that is named: 昨晚1点到2点 starts and ends today.
    return locate_minute(day if minute >= _MIDNIGHT else first.day, minute)


def _locate_end(start: Point, end: Point, first: Moment, now: date, may_wrap: bool) -> tuple[Moment, Moment]:
    """Resolve a dated `end`, in the next year, month or week if it would otherwise precede `first`."""
    if first.day is None:
        raise ValueError("the range starts at a clock time without a day")
    unit = get_missing_unit(end)
    moments = _resolve_point(end, now, first.day)
    if (
        unit is None
        or (moments[1].day or first.day) >= first.day
        or not (may_wrap or has_year(start) or unit != "年")
    ):
        return moments
    wrapped = _resolve_point(end, now, get_period(first.day, unit, 1)[0])
    is_too_far = unit == "月" and ((wrapped[0].day or first.day) - first.day).days > _MAX_WRAPPED_DAYS
    return moments if is_too_far else wrapped


def _validate_order(first: Moment, last: Moment) -> None:
    if last.day and not first.day:
        raise ValueError("the range starts at a clock time without a day")
    if first.day and last.day and first.day != last.day:
        is_reversed = first.day > last.day
    else:
        is_reversed = first.minute is not None and last.minute is not None and first.minute > last.minute
    if is_reversed:
        raise ValueError("the range is reversed")


def _exclude_day(moment: Moment, step: timedelta) -> Moment:
    return Moment(moment.day + step) if moment.day and moment.minute is None else moment


def _resolve_point(point: Point, now: date, context: date) -> tuple[Moment, Moment]:
    origin = context if "anaphor" in point else now
    first, last = (None, None) if is_clock_only(point) else resolve_days(point, origin, context)
    if "hour" not in point:
        if first is None or ("part" in point and first != last):
            raise ValueError("a part of the day requires a single day")
        return Moment(first), Moment(last)
    if first != last:
        raise ValueError("a clock time on several days")
    minute = point.get("digital") or point.get("minute", "0")
    end = 60 * _resolve_hour(point["hour"], point) + (
        _MINUTES.get(minute) or parse_integer(minute.rstrip("分"))
    )
    start = 60 * _resolve_hour(point["hour_from"], point) if "hour_from" in point else end
    return locate_minute(first, start), locate_minute(first, end)


def locate_minute(day: date | None, minutes: int) -> Moment:
    """Return the moment `minutes` after the start of `day`."""
    if day is None:
        return Moment(None, minutes)
    overflow, minute = divmod(minutes, _MIDNIGHT)
    return Moment(day + overflow * DAY, minute)


def _resolve_hour(text: str, point: Point) -> int:
    hour = parse_integer(text)
    if part := point.get("part"):
        candidates = (hour, hour + 12, hour + 24, hour - 12) if 1 <= hour <= 12 else (hour, hour + 24)
        for candidate in candidates:
            if candidate in DAY_PARTS[SHORT_PARTS.get(part, part)]:
                return candidate
    elif point.keys() & {"digital", "formal"} or text.startswith("0") or not 1 <= hour <= 12:
        return hour
    raise ValueError(f"the hour {text!r} is ambiguous between morning and evening")


def _format_day(moment: Moment) -> str | None:
    return moment.day.isoformat() if moment.day else None


def _format_clock(moment: Moment) -> str | None:
    return None if moment.minute is None else "{:02}:{:02}".format(*divmod(moment.minute % _MIDNIGHT, 60))
