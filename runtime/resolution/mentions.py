"""Locating a question's whole time expressions, regardless of the predicted span boundaries."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ...schemas.grammars.amount_spans import find_amount_spans
from ...schemas.grammars.finding import find_time_spans
from ...schemas.grammars.numerals import NUMERAL_STARTS
from ...schemas.grammars.time_categories import get_missing_unit
from ...schemas.grammars.time_fields import (
    Expression,
    Point,
    compact_text,
    is_clock_only,
    parse_time,
    split_range,
)
from ...schemas.grammars.time_patterns import LIST_MARKS

MASK = "□"  # Replaces each character of a slot that is not a time.
Extent = tuple[int, int]  # Start and end offsets.

_NUMERAL = f"[{NUMERAL_STARTS}]"
_RANGE_GAP = re.compile(f"[年月份日号点]*[到至~〜—–{LIST_MARKS}-]+")
# Text that changes the meaning of the adjacent time, and that the grammar does not parse.
_UNPARSED_HEAD = re.compile("(?:[农阴旧]历|[正腊冬]月|闰)$")
_RECURRING_HEAD = re.compile("每个?(?:[年月周]|季度)?$")
_NUMERAL_HEAD = re.compile(f"{_NUMERAL}[、~-]$")
_UNPARSED_TAIL = re.compile(
    f"财年|学年|的?(?:最后|倒数第|[前头后第]){_NUMERAL}{{1,3}}个?(?:天|日|周|星期|礼拜|月|季|工作日)"
    "|[上中][中下]旬|(?<=[年月天])半(?![年个月夜天价成导])"
    "|(?<=[月份])初[一二三四五六七八九十](?![一-鿿])|(?<=月初)[一二三四五六七八九十](?:$|的)"
)
_FILLER_CHARACTERS = "在于从自由的了呢吗啊是比较和与跟内里,。?!、 "
_MAX_HEAD_LENGTH = 4
_BEFORE_SHORT_YEAR = re.compile(f"(?:^|[{MASK},。?;问查询看下])$")


class Span(NamedTuple):
    """A predicted slot."""

    name: str
    start: int
    end: int
    grammar: str | None
    is_listed: bool  # The value is in the pool of a slot that has no grammar.

    def select_overlapping(self, extents: Sequence[Extent]) -> list[Extent]:
        return [(start, end) for start, end in extents if start < self.end and self.start < end]

    def mask_text(self, text: str) -> str:
        return text[: self.start] + MASK * (self.end - self.start) + text[self.end :]


class Mention(NamedTuple):
    """One time expression, tagged or not."""

    start: int
    end: int
    expression: Expression | None  # None: tagged as a time, but not parsed.
    span_indexes: tuple[int, ...] = ()
    enclosing_range: Expression | None = None  # For an end of a range whose ends are tagged separately.
    is_range_end: bool = False

    @property
    def point(self) -> Point:
        """The fields of the expression's first point."""
        return self.expression.start if self.expression else {}


class TimeLayout(NamedTuple):
    """All offsets refer to `text`, which is compacted and masked."""

    text: str
    spans: Sequence[Span]
    mentions: list[Mention]
    absorbed_indexes: set[int]  # Of spans that are tagged as something else, but are part of a date.

    def get_gap(self, index: int, other: int) -> str:
        """Return the text between two mentions."""
        return self.text[self.mentions[min(index, other)].end : self.mentions[max(index, other)].start]

    def get_slot_name(self, index: int) -> str | None:
        """Return the name of the first slot on a mention, or None if it is untagged."""
        span_indexes = self.mentions[index].span_indexes
        return self.spans[span_indexes[0]].name if span_indexes else None


def find_mentions(text: str, spans: Sequence[Span], accepts_ranges: Callable[[str], bool]) -> TimeLayout:
    """Align `spans` with the times in `text`. `accepts_ranges` tells whether a slot has range values."""
    compact, offsets = compact_text(text)
    if len(compact) < len(text):
        spans = [
            span._replace(start=bisect_left(offsets, span.start), end=bisect_left(offsets, span.end))
            for span in spans
        ]
    extents = find_time_spans(compact)
    masked, absorbed_indexes, needs_rescan = compact, set(), False
    for index, span in enumerate(spans):
        if span.grammar == "time":
            continue
        overlapping = span.select_overlapping(extents)
        if overlapping and _is_part_of_time(compact, span, *overlapping[0]):
            expression = parse_time(compact[slice(*overlapping[0])])
            # The 三天 of 三天后 is also a valid duration.
            if expression and expression.start.keys().isdisjoint(("window", "distance", "first")):
                absorbed_indexes.add(index)
        else:
            masked = span.mask_text(masked)
            needs_rescan |= bool(overlapping)
    if needs_rescan:
        extents = find_time_spans(masked)
    time_indexes = [index for index, span in enumerate(spans) if span.grammar == "time"]
    extents = _cover_spans(masked, extents, [spans[index] for index in time_indexes])
    mentions: list[Mention] = []
    for (start, end), following in zip(extents, [*extents[1:], None], strict=False):
        indexes = tuple(
            index for index in time_indexes if spans[index].start < end and start < spans[index].end
        )
        mention = Mention(start, end, _parse_complete_time(masked, start, end, following), indexes)
        if indexes or not _is_duration(masked, mention):
            mentions += _split_range_ends(masked, mention, spans, accepts_ranges) or [mention]
    return TimeLayout(masked, spans, mentions, absorbed_indexes)


def merge_extents(extents: Sequence[Extent]) -> Extent:
    starts, ends = zip(*extents, strict=True)
    return min(starts), max(ends)


@lru_cache(16)  # Called repeatedly for one text.
def _list_amount_spans(text: str) -> list[Extent]:
    return list(find_amount_spans(text))


def _is_part_of_time(text: str, span: Span, start: int, end: int) -> bool:
    """Whether `span` is a fragment of the time at `start:end`: the 9 of 11月9, but not the 三 of 上周三个."""
    if span.is_listed or span.start < start or span.end > end or (span.start, span.end) == (start, end):
        return False
    amounts = span.select_overlapping(_list_amount_spans(text))
    return all(amount[1] <= end and amount != (start, end) for amount in amounts)


def _cover_spans(text: str, extents: list[Extent], spans: Sequence[Span]) -> list[Extent]:
    """Extend `extents` to cover all of `spans`, merging those that then overlap."""
    for span in spans:
        overlapping = span.select_overlapping(extents)
        if len(overlapping) == 1 and overlapping[0][0] <= span.start and span.end <= overlapping[0][1]:
            continue
        start, end = merge_extents([(span.start, span.end), *overlapping])
        if parse_time(text[start:end]) is None:
            margins = text[start : overlapping[0][0]] + text[overlapping[-1][1] : end] if overlapping else ""
            if overlapping and not margins.strip(_FILLER_CHARACTERS):
                continue
            # Unparsed text may continue the tagged time that it touches: 去年 + 赛季期间.
            adjacent = [
                extent
                for extent in extents
                if (extent[1] == start and any(other.end == start for other in spans))
                or (extent[0] == end and any(other.start == end for other in spans))
            ]
            overlapping += adjacent
            start, end = merge_extents([(start, end), *adjacent])
        extents = sorted([*(extent for extent in extents if extent not in overlapping), (start, end)])
    return extents


def _parse_complete_time(text: str, start: int, end: int, following: Extent | None) -> Expression | None:
    """Parse `text[start:end]`. Return None if the surrounding text shows that it is a fragment."""
    expression = parse_time(text[start:end])
    if expression is None or is_clock_only(expression.start):
        return expression
    head = text[max(0, start - _MAX_HEAD_LENGTH) : start]
    if _UNPARSED_HEAD.search(head) or (_NUMERAL_HEAD.search(head) and re.match(_NUMERAL, text[start])):
        return None
    if _RECURRING_HEAD.search(head) and get_missing_unit(expression.start):
        return None
    if text[end - 1 : end + 1].isdecimal() and end < len(text):
        return None
    is_followed = following and text[end : following[0]] in ("", "的")  # By a time that this one qualifies.
    if _UNPARSED_TAIL.match(text, end) and not is_followed:
        return None
    if "weekday" in expression.start and re.match(f"{_NUMERAL}个(?!人)", text[end - 1 :]):  # 上周三个门店
        return None
    if "day" in (expression.end or expression.start) and re.match(_NUMERAL, text[end - 1]):
        # A tagged day with no 日 or 号 may have been cut from the next word: 5月10千伏, 5月一共.
        cuts_amount = any(first < end < last for first, last in _list_amount_spans(text))
        return None if cuts_amount or re.match("月一[一-鿿]", text[end - 2 :]) else expression
    return expression


def _is_duration(text: str, mention: Mention) -> bool:
    """Whether an untagged two-digit year is more likely a length of time, as in 运行15年."""
    is_short_year = mention.point.keys() == {"year"} and len(mention.point["year"]) == 2
    return is_short_year and not _BEFORE_SHORT_YEAR.search(text[: mention.start][-1:])


def _split_range_ends(
    text: str, mention: Mention, spans: Sequence[Span], accepts_ranges: Callable[[str], bool]
) -> list[Mention]:
    """Return the two ends of a range if the model tagged them as two values. Otherwise return []."""
    expression = mention.expression
    if len(mention.span_indexes) < 2 or expression is None or expression.closing_clock:
        return []
    points = split_range(expression)
    if points is None or any(
        field.endswith("_from") for point in (points[1], expression.end and points[0]) for field in point
    ):
        return []
    for position, left, right in _list_range_gaps(text, mention, spans):
        is_list = text[right.start - 1] in LIST_MARKS
        has_range_prefix = text[: mention.start].endswith(("从", "由", "自"))
        is_split_value = (
            left.name == right.name
            and not is_list
            and (not expression.end or (accepts_ranges(left.name) and not has_range_prefix))
        )
        if not is_split_value and not expression.suffix.endswith(("前", "后", "来", "今")):
            first, last = (Expression("", point, {}, "") for point in points)
            if "part" in first.start and is_clock_only(last.start):
                last = last._replace(start={"part": first.start["part"]} | last.start)
            first = first._replace(
                start={key: value for key, value in first.start.items() if not key.endswith("_from")}
            )
            whole = None if is_list else expression
            return [
                Mention(mention.start, left.end, first, mention.span_indexes[:position], whole),
                Mention(right.start, mention.end, last, mention.span_indexes[position:], whole, True),
            ]
    return []


def _list_range_gaps(text: str, mention: Mention, spans: Sequence[Span]) -> Iterator[tuple[int, Span, Span]]:
    """Yield each pair of spans that only 到 or the like separates, with the position of the second."""
    for position, (left, right) in enumerate(pairwise(spans[index] for index in mention.span_indexes), 1):
        gap = text[left.end : right.start]
        is_inside_date = (
            gap == "-"
            and re.search("[0-9]{4}(?:-[0-9]{1,2})?$", text[: left.end])
            and not re.match("[0-9]{4}", text[right.start :])
        )
        if _RANGE_GAP.fullmatch(gap) and not is_inside_date:
            yield position, left, right
