"""Times that count from the time they are compared with: 上月, 前一天, 去年同期."""

from datetime import date

from ...schemas.grammars.time_days import DAY, get_period, resolve_days, shift_date
from ...schemas.grammars.time_fields import Expression, Point
from ...schemas.grammars.time_patterns import ANAPHORIC_SHIFTS, SHIFTS, YEAR_WORDS
from ...schemas.grammars.time_ranges import Interval, Moment, resolve_interval

_SAME_PERIOD_UNITS = {"月": "month", "季": "quarter"}


def fits_unit(reference: Interval, unit: str) -> bool:
    """Whether `reference` lies within one year, quarter, month, week or day."""
    days = [moment.day for moment in (reference.first, reference.last) if moment.day]
    return bool(days) and days[-1] <= get_period(days[0], unit)[1]


def resolve_relative(expression: Expression, reference: Interval, now: date) -> Interval | None:
    """Resolve `expression`, counting from `reference`. Return None if that is ambiguous."""
    point = expression.start
    day = reference.first.day or reference.last.day
    if day is None:
        return None
    if "previous_period" in point:
        return _get_previous_period(reference)
    if "same_period" in point:
        is_plain = not (expression.prefix or expression.end or expression.suffix)
        return _get_same_period(point, reference, day, now) if is_plain else None
    unit = point.get("anaphor_unit") or point["shifted"]
    return resolve_interval(expression, day, context=day) if fits_unit(reference, unit[0]) else None


def _get_same_period(point: Point, reference: Interval, day: date, now: date) -> Interval | None:
    if point.keys() - {"same_period", "year", "year_word", "shift", "shifted", "anaphor", "anaphor_unit"}:
        return None
    unit = (point.get("shifted") or point.get("anaphor_unit") or "年")[0]
    last_day = reference.last.day or day
    if "shift" in point or "anaphor" in point:
        count = SHIFTS[point["shift"]] if "shift" in point else ANAPHORIC_SHIFTS[point["anaphor"]]
    elif point.get("year_word") == "去年":
        count = -1
    else:
        year_point = {name: point[name] for name in point.keys() & {"year", "year_word"}}
        count = resolve_days(year_point, now, now)[0].year - last_day.year
        count = count or YEAR_WORDS.get(point.get("year_word", ""), 0)  # A time is not compared with itself.
    if unit != "年" and not fits_unit(reference, unit):
        return None
    for named_unit, granularity in _SAME_PERIOD_UNITS.items():
        if named_unit in point["same_period"] and fits_unit(reference, named_unit):  # 去年同月
            first, last = get_period(day, named_unit)
            reference = Interval(Moment(first), Moment(last), granularity)
    return _shift_interval(reference, count, unit)


def _get_previous_period(reference: Interval) -> Interval | None:
    first, last = reference.first.day, reference.last.day
    if not (first and last):
        return None
    if first.day == 1 and (last + DAY).day == 1:
        return _shift_interval(reference, (first.year - last.year) * 12 + first.month - last.month - 1, "月")
    return _shift_interval(reference, (first - last).days - 1, "天")


def _shift_interval(interval: Interval, count: int, unit: str) -> Interval:
    """Move both ends. The last day of a month-long or longer interval stays a month's last day."""
    first, last = interval.first, interval.last
    if last.day:
        is_single_day = first.day == last.day
        keeps_month_end = unit in "年季月" and not is_single_day and (last.day + DAY).day == 1
        day = shift_date(last.day, count, unit)
        last = last._replace(day=get_period(day, "月")[1] if keeps_month_end else day)
    if first.day:
        first = first._replace(day=shift_date(first.day, count, unit))
    return Interval(first, last, interval.granularity)
