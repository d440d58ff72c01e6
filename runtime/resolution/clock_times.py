"""Resolving a time of day on the day that another mention names: 明天北京下午三点."""

from datetime import date

from ...schemas.grammars.time_days import DAY
from ...schemas.grammars.time_fields import Expression, Point, is_clock_only
from ...schemas.grammars.time_ranges import Interval, locate_minute, resolve_interval

_HOUR = 60
_NIGHT_PARTS = tuple("晚夜深半")


def inherit_day(expression: Expression, source: Point, anchor: Interval | None, now: date) -> Interval | None:
    """Resolve the clock-only `expression` on the day of `source`, whose interval is `anchor`."""
    if "hour" not in expression.start:  # 下午 has no fixed hours, so it stands for its day.
        return None if "hour" in source else anchor
    if "part" in source:
        expression = expression._replace(start={"part": source["part"]} | expression.start)
    hours = resolve_interval(expression, now)
    if hours is None or (anchor is None and not is_clock_only(source)):
        return None
    if not (anchor and anchor.first.day and anchor.last.day):
        return hours
    first_day, last_day, offset = anchor.first.day, anchor.last.day, 0
    if anchor.first.minute is not None:
        # 昨晚1点 is dated today, but its partner's hours still count from yesterday.
        is_past_midnight = (
            source.get("part", "").startswith(_NIGHT_PARTS) and anchor.first.minute < 12 * _HOUR
        )
        first_day = last_day = first_day - is_past_midnight * DAY
        is_night = is_past_midnight or anchor.first.minute >= 18 * _HOUR
        if is_night and (hours.first.minute or 0) < 7 * _HOUR:  # 今晚11点出发,凌晨2点到
            offset = 24 * _HOUR
    first, last = (
        moment if moment.minute is None else locate_minute(day, moment.minute + offset)
        for moment, day in ((hours.first, first_day), (hours.last, last_day))
    )
    return Interval(first, last, "day")
