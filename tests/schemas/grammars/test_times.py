import re
from datetime import date, datetime
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from augnlu.schemas.grammars import GRAMMARS, find_all

TIME = GRAMMARS["time"]
NOW = date(2024, 6, 15)  # A Saturday.


@pytest.fixture(scope="module")
def produced():
    return TIME.produce(Random(0), 12000)


@pytest.mark.parametrize(
    ("texts", "start", "end"),
    [
        ("上个月 上月 5月 五月份 2024.5 一个月前", "2024-05-01", "2024-05-31"),
        ("1-5月 1到5月 一至五月份 1月~5月 今年前5个月 从1月到5月", "2024-01-01", "2024-05-31"),
        ("2023年Q1 2023q1 去年一季度 23年第1季度 2023年1月至3月", "2023-01-01", "2023-03-31"),
        ("２０２３年５月 202305 2023-05 2023/5 二〇二三年五月 去年的5月", "2023-05-01", "2023-05-31"),
        ("2023/5/1 20230501 2023-05-01 去年5月1号 去年劳动节 去年5月初", "2023-05-01", "2023-05-01"),
        ("去年 上一年 2023 2023年度 去年全年 23年", "2023-01-01", "2023-12-31"),
        ("2021-2023年 2021年到去年", "2021-01-01", "2023-12-31"),
        ("去年11月到2月 2023年11月至2024年2月 2023-11~2024-02", "2023-11-01", "2024-02-29"),
        ("下半年 2024H2 三四季度", "2024-07-01", "2024-12-31"),
        ("前三季度", "2024-01-01", "2024-09-30"),
        ("七八月份", "2024-07-01", "2024-08-31"),
        ("2月下旬", "2024-02-21", "2024-02-29"),
        ("上周 上个礼拜 第23周 上周一到周日 6月3到9日", "2024-06-03", "2024-06-09"),
        ("上周末", "2024-06-08", "2024-06-09"),
        ("今天 目前 周六 15号 今晚", "2024-06-15", "2024-06-15"),
        ("下周二 三天后 大后天", "2024-06-18", "2024-06-18"),
        ("近7天 最近一周", "2024-06-09", "2024-06-15"),
        ("过去三年", "2021-06-16", "2024-06-15"),
        ("未来三天", "2024-06-15", "2024-06-17"),
        ("今年以来 年初至今", "2024-01-01", "2024-06-15"),
        ("截至5月底 截止到上月末 到5月为止 6月以前 6月前", None, "2024-05-31"),
        ("去年以后", "2024-01-01", None),
    ],
)
def test_date_resolves_to_day_range(texts, start, end):
    for text in texts.split():
        assert TIME.canonical(text, NOW) == {"start": start, "end": end}, text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("明天早上七点半", ("2024-06-16", "2024-06-16", "07:30", "07:30")),
        ("今晚十二点", ("2024-06-16", "2024-06-16", "00:00", "00:00")),
        ("明天下午3点到5点", ("2024-06-16", "2024-06-16", "15:00", "17:00")),
        ("今晚10点到1点", ("2024-06-15", "2024-06-16", "22:00", "01:00")),
        ("2024-06-01 08:05", ("2024-06-01", "2024-06-01", "08:05", "08:05")),
        ("晚上十点到十二点", ("22:00", "00:00")),
        ("17点30分", ("17:30", "17:30")),
        ("下午六点以后", ("18:00", None)),
    ],
)
def test_clock_time_resolves_to_time_range(text, expected):
    keys = ("start", "end", "start_time", "end_time")[-len(expected) :]
    assert TIME.canonical(text, NOW) == dict(zip(keys, expected, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "去年同期",
        "春节期间",
        "国庆期间",
        "2月30日",
        "2023-02-29",
        "最近",
        "前两个月",
        "近几天",
        "七点半",
        "晚上",
        "5月到3月",
        "5分钟后",
        "5日前",
        "今天下午以后",
    ],
)
def test_ambiguous_or_invalid_time_has_no_canonical_value(text):
    assert TIME.can_parse(text)
    assert TIME.canonical(text, NOW) is None


@pytest.mark.parametrize(
    "text", ["", " ", "13月", "5月到", "到5月", "以来", "截至", "的5月", "5", "月", "一点", "202313"]
)
def test_parser_rejects_non_time_text(text):
    assert not TIME.can_parse(text)


def test_month_shift_crosses_years_and_clamps_to_month_end():
    assert TIME.canonical("上个月", date(2024, 1, 31)) == {"start": "2023-12-01", "end": "2023-12-31"}
    assert TIME.canonical("近一个月", datetime(2023, 3, 31, 9)) == {
        "start": "2023-03-01",
        "end": "2023-03-31",
    }


def test_produced_values_are_distinct_parsable_and_matched(produced):
    assert len(set(produced)) == 12000
    for text in produced:
        assert TIME.can_parse(text), text
        # Stored models fix what `find_all` marks, so it omits anaphoric times such as 前一天.
        if not re.match("[前后後]一|次日|第二天", text):
            assert [match[:2] for match in find_all(text)] == [(0, len(text))], text


def test_produced_dates_are_valid_and_ranges_are_ordered(produced):
    # An impossible date and a reversed range both resolve to None.
    dated = [
        text
        for text in produced
        if re.search("[月/-]|季度|[年午上晨周].*[到至]", text)
        if not re.search("几|以[来來]|至今|^前一", text)
    ]
    assert sum("到" in text for text in dated) > 300
    for text in dated:
        assert TIME.canonical(text, NOW), text


def test_produced_values_resemble_seed_values():
    def produce_text(*like):
        return " ".join(TIME.produce(Random(0), 500, like))

    assert not re.search("[年月季天周]", produce_text("九点", "下午三点半", "早上7点"))
    calendar = produce_text("2023年5月", "上个月", "去年")
    assert not re.search("点|明年|下个月|未来", calendar)
    assert 0 < calendar.count("季度") < calendar.count("月")
    assert "1998年" in produce_text("1998年", "2001年")


def test_produce_is_deterministic_and_stops_when_exhausted():
    parts = TIME.produce(Random(1), 5000, ["下午", "早上"])
    assert 5 < len(parts) < 20
    assert parts == TIME.produce(Random(1), 5000, ["下午", "早上"])


@pytest.mark.parametrize(
    "texts",
    [
        "1月 三月份 12月",
        "2022年12月 2023-01",
        "上个月 本月",
        "周一 星期天",
        "三点 五点半",
        "早上9点 晚上十二点",
        "5号 31号",
    ],
)
def test_times_of_one_category_sort_chronologically(texts):
    categories, positions = zip(*map(TIME.get_sort_key, texts.split()), strict=True)
    assert len(set(categories)) == 1
    assert list(positions) == sorted(set(positions))


def test_times_with_different_fields_have_different_categories():
    texts = ["5月", "2023年5月", "上个月", "去年5月", "2023年", "二季度", "5月1日", "昨天", "月底", "年底"]
    assert len({TIME.get_sort_key(text)[0] for text in texts}) == len(texts)
    assert not any(map(TIME.get_sort_key, ["1到6月", "近7天", "今年以来", "截至5月", "去年同期"]))


PARTS = (
    "2023年 去年 2022-2023年 上月 上周 2024/2/29 近7天 半年前",
    "3月 11到2月 3-5月 一季度 上半年 第1周 元旦",
    "底 月底 年初 上旬 31号 9-3日 周三 昨天",
    "晚上 12点 24点 8:30 晚上11-1点 晚上1点 凌晨2点",
)
POINTS = st.tuples(*(st.sampled_from(["", "", "", *part.split()]) for part in PARTS)).map("".join)


@settings(max_examples=300)
@given(
    st.sampled_from(["", "截至"]),
    POINTS,
    st.just("") | POINTS.map("到{}".format),
    st.sampled_from(["", "以来", "以后"]),
)
def test_ranges_are_ordered_and_open_ends_have_no_clock_time(prefix, start, end, suffix):
    canonical = TIME.canonical(prefix + start + end + suffix, NOW) or {}
    if canonical.get("start") and canonical.get("end"):
        assert (canonical["start"], canonical.get("start_time") or "") <= (
            canonical["end"],
            canonical.get("end_time") or "24",
        )
    for side in ("start", "end"):
        assert not (side in canonical and canonical[side] is None and canonical.get(f"{side}_time"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("半个月前", ["2024-05-31", "2024-05-31"]),
        ("半年前", ["2023-12-01", "2023-12-31"]),
        ("昨晚1点到2点", ["2024-06-15", "2024-06-15", "01:00", "02:00"]),
        ("昨晚12点到凌晨2点", ["2024-06-15", "2024-06-15", "00:00", "02:00"]),
        *((text, []) for text in ("去年月底", "3到5月初", "下午3点至今", "5月到下午3点")),
        *((text, []) for text in ("截至5月到3月", "截至3月以后", "1月到3月以前")),
    ],
)
def test_unusual_field_combinations_resolve_or_return_none(text, expected):
    assert TIME.can_parse(text)
    assert list((TIME.canonical(text, NOW) or {}).values()) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2023年9月第二周", "2023-09-11 2023-09-17"),
        ("上个月最后一周", "2024-05-27 2024-06-02"),
        ("2月最后一天", "2024-02-29 2024-02-29"),
        ("去年11月9", "2023-11-09 2023-11-09"),
        ("去年11月9到12", "2023-11-09 2023-11-12"),
        ("去年11月到次年2月", "2023-11-01 2024-02-29"),
        ("5月28日到3日", "2024-05-28 2024-06-03"),
        ("3、4月", "2024-03-01 2024-04-30"),
        ("5.1号", "2024-05-01 2024-05-01"),
        ("3月2日到4日下午两点到四点", "2024-03-02 2024-03-04 14:00 16:00"),
        ("3月2到4日下午2到4点", "2024-03-02 2024-03-04 14:00 16:00"),
        ("昨晚11点到凌晨2点", "2024-06-14 2024-06-15 23:00 02:00"),
        ("昨天22:30至1:00", "2024-06-14 2024-06-15 22:30 01:00"),
        ("2023年3月4日8时", "2023-03-04 2023-03-04 08:00 08:00"),
        ("去年三月份以後", "2023-04-01 None"),
        ("从3月起", "2024-03-01 None"),
        ("上個禮拜", "2024-06-03 2024-06-09"),
        ("２０２３　年 5 月", "2023-05-01 2023-05-31"),
        ("二0二三年十二月", "2023-12-01 2023-12-31"),
        ("两千零八年", "2008-01-01 2008-12-31"),
        ("1898年", "1898-01-01 1898-12-31"),
        ("2150年", "2150-01-01 2150-12-31"),
    ],
)
def test_extended_form_resolves_to_expected_range(text, expected):
    assert " ".join(map(str, TIME.canonical(text, NOW).values())) == expected


def test_produced_years_depend_on_current_date(monkeypatch):
    class FutureDate(date):
        @classmethod
        def today(cls):
            return cls(2041, 1, 1)

    monkeypatch.setattr("augnlu.schemas.grammars.times.date", FutureDate)
    years = set(re.findall("([0-9]{4})年", " ".join(TIME.produce(Random(0), 500))))
    assert "2041" in years and min(years) > "2030"
