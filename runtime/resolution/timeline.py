"""Resolving the times of one question together: each inherits what it lacks from the others.

An anchor is a mention that counts from no other. A cycle is the year, month or week that a date lacks.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from datetime import date

from ...schemas.grammars.time_categories import get_missing_unit
from ...schemas.grammars.time_days import DAY, get_period
from ...schemas.grammars.time_fields import Expression, Point, has_year
from ...schemas.grammars.time_ranges import Interval, resolve_interval
from ...schemas.schema import Direction
from .clock_times import inherit_day
from .comparisons import fits_unit, resolve_relative
from .mentions import MASK, TimeLayout
from .references import BASELINE_HEAD, find_references, needs_reference

# Between two times, these make them partners (compared or listed). Otherwise the coarser qualifies the finer.
_CONNECTOR = re.compile("[和与跟及或比较到至占中里是还,。?;、]|同$|vs|^对$")
_LIST_GAP = re.compile("[和与跟及、]|以及|还有")
_RELATIVE_CLAUSE = re.compile(f"[^{MASK}]{{2,4}}的.")  # 2015年开业的门店7月: the year is not July's.
_END_SLOT = re.compile("end|return|out|until|结束|截止|返|退|离", re.IGNORECASE)
_MAX_QUALIFIER_GAP = 6  # Untagged characters.
_MAX_LOOKBACK = 12  # In mentions. Keeps the cost linear.
_MAX_WRAP_DAYS = {"年": 92, "月": 7}  # 2023年12月和1月 continues into the next year.
_TIE_DAYS = {"年": 5}  # Months differ in length.

_SHIFTED_UNITS = {"年": "年", "季": "季", "月": "月", "周": "周", "星": "周", "礼": "周"}
_EXPLICIT_FIELDS = {
    "年": {"year", "year_word", "month", "quarter", "half", "week", "first", "festival", "whole_year"},
    "季": {"quarter"},
    "月": {"month", "day", "third", "half_month", "month_week"},
    "周": {"week", "month_week", "weekday"},
}


class Timeline:
    """The interval of each mention in a `TimeLayout`."""

    def __init__(self, layout: TimeLayout, directions: Sequence[Direction], now: date) -> None:
        """`directions` has one entry for each mention."""
        self._layout, self._mentions, self._directions, self._now = layout, layout.mentions, directions, now
        self.intervals: list[Interval | None] = [None] * len(self._mentions)
        self.qualified: dict[int, int] = {}  # From a qualifier's index to that of the mention it qualifies.
        references = find_references(layout)
        self._anchors = [
            index
            for index, mention in enumerate(self._mentions)
            if index not in references and not needs_reference(mention.point)
        ]
        for index in self._anchors:
            self.intervals[index] = self._resolve_anchor(index)
        # Relative times come last, since they may count from a later mention.
        for index, reference in references.items():
            self.intervals[index] = self._resolve_from_reference(index, reference)

    def resolve_part(self, index: int, part: Expression) -> Interval | None:
        """Resolve `part`, a leading piece of the mention at `index`, consistently with the whole."""
        whole = self.intervals[index]
        if whole and whole.first.day and get_missing_unit(part.start) not in (None, "天"):
            return resolve_interval(part, self._now, self._directions[index], whole.first.day)
        if index not in self._anchors:
            return whole
        return self._resolve_in_context(index, part)

    def _list_earlier_anchors(self, index: int) -> list[int]:
        """Return the anchors before `index`, nearest first."""
        position = bisect_left(self._anchors, index)
        return self._anchors[max(0, position - _MAX_LOOKBACK) : position][::-1]

    def _is_connected(self, index: int, other: int) -> bool:
        return bool(_CONNECTOR.search(self._layout.get_gap(index, other)))

    def _resolve_from_reference(self, index: int, source: int) -> Interval | None:
        expression, reference = self._mentions[index].expression, self.intervals[source]
        if expression is None or reference is None:
            return None
        point = expression.start
        if not needs_reference(point) and not fits_unit(reference, point["shifted"][0]):
            return resolve_interval(expression, self._now)  # 今年比上月: a year has no one previous month.
        if source < index:
            if source - 1 in self._anchors and _LIST_GAP.fullmatch(self._layout.get_gap(source - 1, source)):
                return None  # 7月和8月比去年同期 names two baselines.
            gap = self._layout.get_gap(source, index)
            if gap == "的" or (not gap and point.get("anaphor") in ("前一", "后一")):
                self.qualified[source] = index  # 3月5日的前一天
        return resolve_relative(expression, reference, self._now)

    def _resolve_anchor(self, index: int) -> Interval | None:
        mention = self._mentions[index]
        if mention.expression is None:
            return None
        if mention.enclosing_range and (
            whole := self._resolve_in_context(index - mention.is_range_end, mention.enclosing_range)
        ):
            moment = whole.last if mention.is_range_end else whole.first
            if moment.minute is not None:
                return whole._replace(first=moment, last=moment)
            return resolve_interval(mention.expression, self._now, context=moment.day)
        return self._resolve_in_context(index, mention.expression)

    def _resolve_in_context(self, index: int, expression: Expression) -> Interval | None:
        unit = get_missing_unit(expression.start)
        standalone = resolve_interval(expression, self._now, self._directions[index])
        earlier = self._list_earlier_anchors(index)
        if unit is None:
            # In 2024年比去年, asked in 2025, 去年 can only mean the year before 2024.
            word = expression.start.get("year_word") or expression.start.get("shift")
            is_repeated = (
                earlier and word in ("去年", "上", "上一") and self.intervals[earlier[0]] == standalone
            )
            if is_repeated and standalone and BASELINE_HEAD.search(self._layout.get_gap(earlier[0], index)):
                return resolve_interval(expression, standalone.first.day or self._now)
            return standalone
        for source in earlier:
            if "week" in expression.start and self._is_month_of_week(source, index):
                point = dict(expression.start)
                point["month_week"] = "第" + point.pop("week")
                expression, unit = expression._replace(start=point), "月"
            if self._has_explicit_unit(source, unit, index):
                return self._inherit_cycle(index, expression, unit, source, standalone)
        source = index + 1
        if source in self._anchors and not self._is_connected(index, source):  # 7月保定2023年
            qualifier = self._mentions[source].expression
            if qualifier and get_missing_unit(qualifier.start) != unit and self._is_one_unit(source, unit):
                self.intervals[source] = resolve_interval(qualifier, self._now, self._directions[source])
                return self._inherit_cycle(index, expression, unit, source, standalone)
        return standalone

    def _is_month_of_week(self, source: int, index: int) -> bool:
        """Whether the 第二周 at `index` is a week of the month at `source`, and not of the year."""
        is_qualifier = self._is_one_unit(source, "月") and not self._is_connected(source, index)
        return is_qualifier or "month_week" in self._mentions[source].point

    def _has_explicit_unit(self, source: int, unit: str, index: int) -> bool:
        """Whether the mention at `source` names a `unit` that the one at `index` can inherit."""
        point, interval = self._mentions[source].point, self.intervals[source]
        if unit == "天":
            is_day = interval and interval.granularity == "day" and interval.first.day and interval.last.day
            return "hour" in point or bool(is_day and point.keys().isdisjoint(("present", "window")))
        if unit == "周" and point.keys() & {"day", "day_word"}:  # 3月5日周二
            return not self._layout.get_gap(source, index).strip("(,")
        if "shift" in point and (_SHIFTED_UNITS[point["shifted"][0]] == unit or unit == "年"):
            return _SHIFTED_UNITS[point["shifted"][0]] == unit
        return not point.keys().isdisjoint(_EXPLICIT_FIELDS[unit])

    def _is_one_unit(self, index: int, unit: str) -> bool:
        """Whether the mention at `index` is exactly one `unit`, with nothing finer."""
        expression = self._mentions[index].expression
        interval = resolve_interval(expression, self._now) if expression else None
        if interval is None or interval.first.day is None or interval.first.minute is not None:
            return False
        return (interval.first.day, interval.last.day) == get_period(interval.first.day, unit)

    def _inherit_cycle(
        self, index: int, expression: Expression, unit: str, source: int, standalone: Interval | None
    ) -> Interval | None:
        """Resolve `expression` in the `unit` of the mention at `source`. `standalone` ignores context."""
        gap, point = self._layout.get_gap(source, index), self._mentions[source].point
        anchor, is_connected = self.intervals[source], self._is_connected(source, index)
        is_weekday_of_date = (
            unit == "周" and "weekday" not in point and bool(point.keys() & {"day", "day_word"})
        )
        is_coarser = "hour" not in point if unit == "天" else self._is_one_unit(source, unit)
        is_qualifier = is_weekday_of_date or (is_coarser and not is_connected)
        if is_qualifier and unit != "天" and _RELATIVE_CLAUSE.match(gap):
            return None
        if is_qualifier and len(gap.replace(MASK, "")) <= _MAX_QUALIFIER_GAP:
            self.qualified.setdefault(source, index)
        if unit == "天":
            return inherit_day(expression, point, anchor, self._now)
        if anchor is None:
            if unit == "年" and has_year(point):  # 2023年春节 still names its year.
                return _resolve_in_year(expression, point, self._now)
            return standalone if get_missing_unit(point) == unit else None
        if not is_connected and not fits_unit(anchor, unit) and anchor.granularity == "year":
            return None  # 2021到2023年保定7月 names three months.
        inherited = self._resolve_in_cycle(index, expression, unit, source, 0)
        if is_weekday_of_date:
            return inherited if inherited and inherited.first.day == anchor.first.day else None
        if is_qualifier or inherited is None:
            return inherited if is_qualifier or get_missing_unit(point) != unit else standalone
        return self._choose_cycle(index, expression, unit, source, inherited, standalone)

    def _resolve_in_cycle(
        self, index: int, expression: Expression, unit: str, source: int, shift: int
    ) -> Interval | None:
        """Resolve `expression` in the cycle that is `shift` after the one where `source` ends."""
        anchor = self.intervals[source]
        day = (anchor.last.day or anchor.first.day) if anchor else None
        if day and "month_week" in self._mentions[source].point and unit != "周":
            day -= 3 * DAY  # The week's Thursday is always in its month.
        return resolve_interval(
            expression, self._now, self._directions[index], day and get_period(day, unit, shift)[0]
        )

    def _choose_cycle(
        self,
        index: int,
        expression: Expression,
        unit: str,
        source: int,
        inherited: Interval,
        standalone: Interval | None,
    ) -> Interval | None:
        """Choose among the partner's cycle (`inherited`), the next cycle, and no context (`standalone`)."""
        direction, anchor_day = self._directions[index], _get_day(self.intervals[source], self._now)
        inherited_day, standalone_day = _get_day(inherited, self._now), _get_day(standalone, self._now)
        if inherited_day < anchor_day and not re.search("[比较]", self._layout.get_gap(source, index)):
            following = self._resolve_in_cycle(index, expression, unit, source, 1)
            day = _get_day(following, date.max)
            is_wrapped = (day - anchor_day).days <= _MAX_WRAP_DAYS.get(unit, 0)
            if self._is_later_slot(index, source) or (
                is_wrapped and (direction != "past" or day <= self._now)
            ):
                return following
        if direction == "current" or standalone is None or inherited == standalone:
            return inherited
        is_misdirected = (inherited_day > standalone_day) == (direction == "past")
        is_standalone_nearer = (
            abs(standalone_day - anchor_day) < abs(inherited_day - anchor_day) - _TIE_DAYS.get(unit, 0) * DAY
        )
        group = self._list_earlier_anchors(index)
        sources = (other for other in group if self._has_explicit_unit(other, unit, index))
        if any(get_missing_unit(self._mentions[other].point) != unit for other in sources):
            # The cycle is stated. 今年1月比12月, asked in January, still means the December that has passed.
            return standalone if is_misdirected and is_standalone_nearer else inherited
        if is_standalone_nearer:
            return standalone  # 12月和1月
        if not is_misdirected:
            return inherited
        for other in group:  # 6月和7月, asked in June, are both last year's.
            partner = self._mentions[other].expression
            if partner and get_missing_unit(partner.start) == unit:
                self.intervals[other] = resolve_interval(partner, self._now, direction, standalone_day)
        return standalone

    def _is_later_slot(self, index: int, source: int) -> bool:
        """Whether the mention at `index` ends what the one at `source` starts: 周五入住,周一退房."""
        name, source_name = self._layout.get_slot_name(index), self._layout.get_slot_name(source)
        is_future = self._directions[index] == "future"
        if name and source_name and name != source_name:
            return not _END_SLOT.search(source_name) and bool(is_future or _END_SLOT.search(name))
        return is_future and not re.search("[和与跟或还改、]", self._layout.get_gap(source, index))


def _get_day(interval: Interval | None, default: date) -> date:
    return (interval.first.day or interval.last.day or default) if interval else default


def _resolve_in_year(expression: Expression, source: Point, now: date) -> Interval | None:
    point = {name: source[name] for name in source.keys() & {"year", "year_word", "shift", "shifted"}}
    year = resolve_interval(Expression("", point, {}, ""), now)
    return resolve_interval(expression, now, context=year.first.day) if year else None
