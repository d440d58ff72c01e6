"""The interval of each time span, from the mentions that it overlaps."""

from collections.abc import Callable
from datetime import date
from functools import lru_cache

from ...schemas.grammars.time_days import DAY
from ...schemas.grammars.time_fields import parse_time
from ...schemas.grammars.time_ranges import Interval, resolve_interval
from ...schemas.schema import Direction
from .mentions import TimeLayout
from .timeline import Timeline

CACHE_SIZE = 4096


def resolve_time_spans(
    layout: TimeLayout, get_direction: Callable[[str], Direction], now: date
) -> dict[int, Interval | None]:
    """Return the interval of each time span by its index. `get_direction` takes a slot name."""
    text, mentions = layout.text, layout.mentions
    names = [layout.get_slot_name(index) for index in range(len(mentions))]
    default_name = next(filter(None, names), None)
    if default_name is None:
        return {}
    directions = [get_direction(name or default_name) for name in names]
    if len(mentions) == 1 and len(mentions[0].span_indexes) == 1:
        start, end, expression, (span_index,), *_ = mentions[0]
        return {span_index: _resolve_text(text[start:end], now, directions[0]) if expression else None}
    try:
        timeline = Timeline(layout, directions, now)
    except ValueError, OverflowError:  # Date arithmetic left the calendar.
        return {}
    mention_indexes: dict[int, list[int]] = {}
    for index, mention in enumerate(mentions):
        for span_index in mention.span_indexes:
            mention_indexes.setdefault(span_index, []).append(index)
    return {
        span_index: _join_intervals(
            [_resolve_span(layout, timeline, names, span_index, index) for index in indexes]
        )
        for span_index, indexes in mention_indexes.items()
    }


@lru_cache(CACHE_SIZE)
def _resolve_text(text: str, now: date, direction: Direction) -> Interval | None:
    expression = parse_time(text)
    return resolve_interval(expression, now, direction) if expression else None


def _resolve_span(
    layout: TimeLayout, timeline: Timeline, names: list[str | None], span_index: int, index: int
) -> Interval | None:
    """Resolve a span as its whole expression, unless the finer part is another slot: date + time."""
    span, mention = layout.spans[span_index], layout.mentions[index]
    if any(other > span_index and layout.spans[other].name != span.name for other in mention.span_indexes):
        whole = mention.expression
        part = parse_time(layout.text[mention.start : span.end].removeprefix(whole.prefix if whole else ""))
        # The span boundary must fall between two fields, not within one: 11月2 + 5日.
        if (
            part
            and whole
            and not mention.is_range_end
            and part.start.items() <= whole.start.items()
            and part.end.items() <= whole.end.items()
        ):
            return timeline.resolve_part(index, part)
    for _ in layout.mentions:  # A chain of qualifiers is no longer than this.
        target = timeline.qualified.get(index)
        if target is None or names[target] not in (None, span.name):
            break
        index = target
    return timeline.intervals[index]


def _join_intervals(intervals: list[Interval | None]) -> Interval | None:
    """Return the one interval that a span's mentions cover. None if they leave a gap: 3月和7月."""
    joined, *others = dict.fromkeys(intervals)
    for interval in others:
        if not (joined and interval and joined.last.day and joined.granularity == interval.granularity):
            return None
        if interval.first.day != joined.last.day + DAY or interval.first.minute is not None:
            return None
        joined = joined._replace(last=interval.last)
    return joined
