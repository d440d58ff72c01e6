"""Finding the time that a relative one counts from: the 2023年 of 2023年比上年."""

import re
from bisect import bisect_left

from ...schemas.grammars.time_fields import Point, is_clock_only
from .mentions import TimeLayout

BASELINE_HEAD = re.compile("(?:(?<!对)比|(?<!比)较|相比|相较|相对|比起)于?$")
_PARTNER_HEAD = re.compile("(?:[和与跟同及、是占于过]|vs)$")
_COMPARISON = re.compile("[比较差增减涨降跌倍]|变化|不同|哪个|超过|[高低大小多少](?:了|于|多少)|vs")
_DEICTIC_FIELDS = ("shift", "day_word", "present", "window", "vague")


def needs_reference(point: Point) -> bool:
    """Whether `point` has no meaning without another time."""
    return not point.keys().isdisjoint(("anaphor", "same_period", "previous_period"))


def find_references(layout: TimeLayout) -> dict[int, int]:
    """Map the index of each relative mention to that of the mention it counts from."""
    points = [mention.point for mention in layout.mentions]
    dated = [
        index
        for index, point in enumerate(points)
        if not needs_reference(point) and not (point and is_clock_only(point))
    ]
    # A time that counts from today does not move another such time: 上个月比上上个月.
    absolute = [index for index in dated if points[index].keys().isdisjoint(_DEICTIC_FIELDS)]
    references = {}
    for index in dated:
        if absolute and points[index].get("shift") not in (None, "本", "这", "这一"):
            reference = _get_nearest(absolute, index)
            if _is_compared(layout, index, reference):
                references[index] = reference
    if independent := [index for index in dated if index not in references]:
        for index, point in enumerate(points):
            if needs_reference(point):
                references[index] = _get_nearest(independent, index)
    return references


def _get_nearest(candidates: list[int], index: int) -> int:
    """Return the last of `candidates` before `index`, or else the first."""
    return candidates[max(0, bisect_left(candidates, index) - 1)]


def _is_compared(layout: TimeLayout, index: int, reference: int) -> bool:
    """Whether the 上月 or the like at `index` counts from the mention at `reference`, not from today."""
    text, mention = layout.text, layout.mentions[index]
    head = text[max(0, mention.start - 3) : mention.start]
    if reference > index:  # 与上年相比,2022年…
        is_fronted = head.endswith(tuple("和与跟同")) and re.match("[相对]?比", text[mention.end :])
        return bool(BASELINE_HEAD.search(head) or is_fronted)
    gap = layout.get_gap(reference, index)
    if re.search("(?:[比较]|比起|相对)于?$", head) or mention.point["shift"] == "当" or gap == "的":
        return True
    # 上个月 and 上周 are colloquial for last month and last week. 上月 is also "the month before".
    is_colloquial = text[mention.start + 1] == "个" or mention.point["shifted"][0] not in "年季月"
    is_partner = not gap or _PARTNER_HEAD.search(head)
    return bool(is_partner and (not is_colloquial or _COMPARISON.search(text)))
