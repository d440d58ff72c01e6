"""Slots are given as markup, so that every way of tagging a question can be tested."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from augnlu.runtime.resolution.resolver import SlotResolver
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.lexicon import Lexicon
from augnlu.schemas.schema import DirectionRule, Pool, Value

JUNE, JANUARY = date(2024, 6, 15), date(2025, 1, 8)  # A Saturday and a Wednesday.
RULES = tuple(DirectionRule(direction, direction) for direction in ("past", "future", "current"))
POOLS = {
    **{name: Pool(grammar="time", directions=RULES) for name in ("date", "clock", "start", "end")},
    "t": Pool((Value("1到6月"),), "time", directions=RULES),
    "n": Pool(grammar="number"),
    "q": Pool(grammar="quantity"),
    "org": Pool((Value("保定"), Value("大同"), Value("3号店"))),
}
RESOLVER = SlotResolver(Lexicon(POOLS), POOLS)


def resolve_markup(markup, now=JUNE, direction="past"):
    example = parse_markup(markup)
    slots = [(slot.name, slot.start, slot.end) for slot in example.slots]
    resolutions = RESOLVER.resolve_slots(example.text, slots, direction, None, now)
    return [resolution for slot, resolution in zip(slots, resolutions, strict=True) if slot[0] != "org"]


def format_time(canonical):
    """Abbreviate a canonical time: 2023, 2023-07, 2023-07-05T14:00, or two ends joined by `..`."""
    if canonical is None:
        return "none"
    start, end = (
        (canonical.get(side) or "") + (f"T{clock}" if (clock := canonical.get(f"{side}_time")) else "")
        for side in ("start", "end")
    )
    if start == end:
        return start
    if (
        len(start) == len(end) == 10
        and start.endswith("-01")
        and date.fromordinal(date.fromisoformat(end).toordinal() + 1).day == 1
    ):
        if (start[4:], end[4:]) == ("-01-01", "-12-31") and start[:4] == end[:4]:
            return start[:4]
        return "..".join(dict.fromkeys((start[:7], end[:7])))
    return f"{start}..{end}"


def parse_cases(table):
    """Each line is `markup => expected values`."""
    return [tuple(line.split(" => ")) for line in table.strip().splitlines()]


def assert_times(markup, expected, now=JUNE, direction="past"):
    actual = [format_time(resolution.canonical) for resolution in resolve_markup(markup, now, direction)]
    assert actual == expected.split()


QUALIFIERS = """
[2023年](t)[保定](org)[5月](t)销量 => 2023-05 2023-05
2022年[保定](org)[7月](t)销量 => 2022-07
[2022年](t)保定7月销量 => 2022-07
[2022年保定7月](t)销量 => 2022-07
[2022年](date)[大同](org)[7月](t)销量 => 2022 2022-07
[5月](t)[保定](org)[2022年](t)的销量 => 2022-05 2022-05
[前年](t)[保定](org)[一季度](t) => 2022-01..2022-03 2022-01..2022-03
22年保定[5月](t) => 2022-05
开业15年的店[5月](t)销量 => 2024-05
2015年开业的门店[5月](t)销量 => none
[2022年](t)[保定](org)[3月](t)和[5月](t) => 2022-03 2022-03 2022-05
[2022年](t)销量是多少，[5月](t)呢 => 2022 2022-05
[上个月](t)[保定](org)[5号](t) => 2024-05-05 2024-05-05
[上周](t)[保定](org)[周三](t) => 2024-06-05 2024-06-05
[2023年9月](t)[保定](org)[第二周](t) => 2023-09-11..2023-09-17 2023-09-11..2023-09-17
[昨天](date)[保定](org)[下午三点](clock) => 2024-06-14 2024-06-14T15:00
[3月5日周二](t) => 2024-03-05
[3月5日周三](t) => none
[3月5日](t)的[前一天](t) => 2024-03-04 2024-03-04
[2021到2023年](t)[保定](org)[7月](t) => 2021-01..2023-12 none
"""

PARTNERS = """
[去年7月](t)比[6月](t)高多少 => 2024-07 2024-06
[前年3月5日](t)和[6日](t) => 2023-03-05 2023-03-06
[前年3月5日和6日](t) => 2023-03-05..2023-03-06
[前年3月和7月](t) => none
[3月5日](t)、[6日](t)和[9日](t) => 2024-03-05 2024-03-06 2024-03-09
[2022](t)和[2024年](t) => 2022 2024
[前年3月5](t)、[8日](t) => 2023-03-05 2023-03-08
[12月](t)和[1月](t)对比 => 2024-12 2025-01
[12月](t) [1月](t) 对比 => 2024-12 2025-01
[2023年3月](t) [4月](t) 对比 => 2023-03 2023-04
[1月](t)比[12月](t) => 2025-01 2024-12
[1月](t)和[2月](t) => 2024-01 2024-02
[今年1月](t)比[12月](t) => 2025-01 2024-12
[这个月](t)比[12月](t) => 2025-01 2024-12
[去年12月](t)和[1月](t) => 2024-12 2025-01
[1月](t)比[去年1月](t) => 2025-01 2024-01
[2022年春节](t)和[7月](t) => none 2022-07
[2023年7月](t)占[全年](t)多少 => 2023-07 2023
[昨天下午3点](t)和[5点](t) => 2025-01-07T15:00 2025-01-07T17:00
从[1月](t)到[11月](t) => 2024-01 2024-11
[2022年11月](start)到[2月](end) => 2022-11 2023-02
[1](start)到[11月](end) => 2024-01 2024-11
从[本月](t)到[上月](t) => 2025-01 2024-12
"""

COMPARISONS = """
[2023年](t)销量比[上年](t)增长多少 => 2023 2022
[去年](t)比[上一年](t) => 2024 2023
[2024年](t)比[去年](t) => 2024 2023
[2022年](t)比[去年](t) => 2022 2024
[2023年7月](t)比[上月](t) => 2023-07 2023-06
2023年7月比[上个月](t) => 2023-06
[2023年7月](t)和[上个月](t)相比 => 2023-07 2023-06
与[上年](t)相比，[2022年](t)怎么样 => 2021 2022
[2023年一季度](t)较[上季度](t) => 2023-01..2023-03 2022-10..2022-12
[2023年7月](t)比[上年末](t) => 2023-07 2022-12-31
[3月1日](t)比[前一天](t) => 2024-03-01 2024-02-29
[昨天](t)比[前一天](t) => 2025-01-07 2025-01-06
[2024年7月](t)比[去年同期](t) => 2024-07 2023-07
[2023年7月](t)比[上月](t)和[上年同期](t) => 2023-07 2023-06 2022-07
跟[去年同期](t)比，[上个月](t)怎么样 => 2023-12 2024-12
[2025年2月](t)比[去年同期](t) => 2025-02 2024-02
[2024年7月](t)比[2021年同期](t) => 2024-07 2021-07
[2024年7月5日](t)比[去年同月](t) => 2024-07-05 2023-07
[本月以来](t)比[上月同期](t) => 2025-01-01..2025-01-08 2024-12-01..2024-12-08
[去年三季度](t)比[上期](t) => 2024-07..2024-09 2024-04..2024-06
[2023年](t)销量是[上年](t)的几倍 => 2023 2022
[2023年7月](t)销量对比[上月](t) => 2023-07 2023-06
[2023年7月](t) [去年同期](t) 对比 => 2023-07 2022-07
[上个月](t)比[上一个月](t) => 2024-12 2024-11
[3月](t)下单的用户[上月](t)消费 => 2024-03 2024-12
[上个月](t)销量 => 2024-12
[这个月](t)比[上个月](t) => 2025-01 2024-12
[上个月](t)比[上上个月](t) => 2024-12 2024-11
[上个月](t)比[3月](t) => 2024-12 2024-03
[3月](t)和[上个月](t)的销量 => 2024-03 2024-12
[今年](t)[上个月](t) => 2025 2024-12
比[去年同期](t)高多少 => none
[前一天](t)的销量 => none
[春节](t)比[上月](t) => none none
"""

PAST = """
[12月](t) => 2024-12
[1月](t) => 2025-01
[1到11月](t) => 2024-01..2024-11
[11月到2月](t) => 2023-11..2024-02
[11到1月](t) => 2024-11..2025-01
[12月以来](t) => 2024-12-01..2025-01-08
[11月到现在](t) => 2024-11-01..2025-01-08
[四季度](t) => 2024-10..2024-12
[20号](t) => 2024-12-20
[周五](t) => 2025-01-03
[圣诞节](t) => 2024-12-25
[2月29日](t) => 2024-02-29
"""

FUTURE = """
[3月5日](date) => 2025-03-05
[6月15日](date) => 2024-06-15
[31号](date) => 2024-07-31
[周一](date) => 2024-06-17
[元旦](date) => 2025-01-01
[12月30日](start)入住[2日](end)退房 => 2024-12-30 2025-01-02
[下周五](start)去，[周一](end)回 => 2024-06-21 2024-06-24
[28号](start)到[3号](end) => 2024-06-28 2024-07-03
[14号](date)或者[16号](date) => 2024-07-14 2024-07-16
[明天](date)[下午三点](clock) => 2024-06-16 2024-06-16T15:00
[明天](date)[八点](clock) => 2024-06-16 none
[周一](date)[下午3点](start)到[5点](end) => 2024-06-17 2024-06-17T15:00 2024-06-17T17:00
[今晚11点](start)出发[凌晨2点](end)到 => 2024-06-15T23:00 2024-06-16T02:00
[下午三点](clock) => T15:00
"""

NUMBERS_IN_QUANTITIES = """
三十六元[八](n)角 => None
[三十六](n)元八角 => None
三块[五](n) => None
一米[八](n) => None
[两](n)个半小时 => None
三[名](n) => None
[百](n)分之三 => None
[三](n)成 => 3
前[三](n)名 => 3
前[三名](n) => 3
[三](n)千克 => 3
[5](n)万元 => 50000
[3.5](n) % => 3.5
百分之[三](n) => 3
¥[30](n) => 30
[半](n)小时 => 0.5
"""

FRAGMENTS = """
[2023年9月](t)[第二周](t)的销量 => 2023-09-11..2023-09-17 2023-09-11..2023-09-17
[去年11月](t)9的销量 => 2023-11-09
[去年11月](t)[9](n)的销量 => 2023-11-09 none
[3月2日到4日下午两点](t)到四点 => 2024-03-02T14:00..2024-03-04T16:00
[3月2日到4日](date)[下午两点到四点](clock) => 2024-03-02..2024-03-04 2024-03-02T14:00..2024-03-04T16:00
[去年三月份](t)以後销量 => 2023-04-01..
[2023](q) 年 [5 月](t) => none 2023-05
[昨晚11点](t)到[凌晨2点](t) => 2024-06-14T23:00..2024-06-15T02:00 2024-06-14T23:00..2024-06-15T02:00
[2023年3月4日](t)8时 => 2023-03-04T08:00
1[1月](t)销量 => 2023-11
截至[5月底](t) => ..2024-05-31
[5月](t)[3号店](org) => 2024-05
[5月](t)10公里 => 2024-05
[5月](t)一共多少 => 2024-05
[5月10](t)公里 => none
[去年](t)[赛季期间](t) => none none
[去年赛季期间](t) => none
[去年](t)最后一个季度 => none
农历[八月十五](t) => none
每[周一](t) => none
[5月](t)上中旬 => none
[近一年](t)半 => none
[上周三](t)个门店 => none
[去年](t)的今天 => 2023-06-15
[5月](t)前三天 => 2024-05-01..2024-05-03
"""


@pytest.mark.parametrize(("markup", "expected"), parse_cases(QUALIFIERS))
def test_part_inherits_from_qualifier(markup, expected):
    assert_times(markup, expected)


@pytest.mark.parametrize(("markup", "expected"), parse_cases(PARTNERS))
def test_part_inherits_from_partner(markup, expected):
    assert_times(markup, expected, JANUARY)


@pytest.mark.parametrize(("markup", "expected"), parse_cases(COMPARISONS))
def test_baseline_counts_from_compared_time(markup, expected):
    assert_times(markup, expected, JANUARY)


@pytest.mark.parametrize(("markup", "expected"), parse_cases(PAST))
def test_incomplete_date_resolves_to_past(markup, expected):
    assert_times(markup, expected, JANUARY)


@pytest.mark.parametrize(("markup", "expected"), parse_cases(FUTURE))
def test_incomplete_date_resolves_to_future(markup, expected):
    assert_times(markup, expected, direction="future")


@pytest.mark.parametrize(("markup", "expected"), parse_cases(FRAGMENTS))
def test_time_fragment_gets_whole_value_or_none(markup, expected):
    assert_times(markup, expected)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("超过五亿[2000万千瓦时](q)", [{"value": 520_000_000, "unit": "千瓦时"}]),
        ("[三十六元](q)[八角](q)", [{"value": 36.8, "unit": "元"}] * 2),
        ("超过[100](q)万元", [{"value": 1_000_000, "unit": "元"}]),
        ("超过[100](q)多万元", [None]),
        ("前二[十](n)名", [20]),
        ("前[5](n)个", [5]),
        ("未来[三天](q)", [{"value": 3, "unit": "天"}]),
        ("使用[15年](q)的", [{"value": 15, "unit": "年"}]),
    ],
)
def test_amount_fragment_gets_whole_value_or_none(markup, expected):
    assert [resolution.canonical for resolution in resolve_markup(markup)] == expected


@pytest.mark.parametrize(("markup", "expected"), parse_cases(NUMBERS_IN_QUANTITIES))
def test_number_in_quantity_resolves_only_as_its_sole_numeral(markup, expected):
    assert [str(resolution.canonical) for resolution in resolve_markup(markup)] == [expected]


def test_count_after_week_is_not_weekday():
    week, count = resolve_markup("[上周](t)[三](n)个门店")
    assert (format_time(week.canonical), count.canonical) == ("2024-06-03..2024-06-09", 3)


@pytest.mark.parametrize(
    ("texts", "granularity"),
    [
        ("2023年 今年以来 近三年", "year"),
        ("上半年 2023H2", "half"),
        ("三季度 前三季度 上季度", "quarter"),
        ("5月 1到5月 今年前5个月 三个月前", "month"),
        ("上周 9月第二周 第12周", "week"),
        ("昨天 近7天 5月底 昨天下午三点 元旦", "day"),
        ("下午三点 春节", None),
    ],
)
def test_granularity(texts, granularity):
    assert {resolve_markup(f"[{text}](t)")[0].granularity for text in texts.split()} == {granularity}


PIECES = (
    "2023年 去年 上年 上月 7月 12月 1 5日 31号 周三 第二周 下午 3点 昨晚 同期 前一天 上期 季末 次日 "
    "比 和 到 的 以后 截至 保定 万 元"
)


@settings(max_examples=600)
@given(
    st.lists(st.tuples(st.sampled_from([*PIECES.split(), " "]), st.sampled_from([None, *POOLS])), max_size=7),
    st.sampled_from([JUNE, date.min, date.max]),
    st.sampled_from(["past", "future", "current"]),
)
def test_any_tagging_gives_ordered_ends(pieces, now, direction):
    markup = "".join(f"[{text}]({name})" if name and text != " " else text for text, name in pieces)
    for canonical, _ in resolve_markup(f"查{markup}", now, direction):
        if isinstance(canonical, dict) and canonical.get("start") and canonical.get("end"):
            assert canonical["start"] <= canonical["end"]
