"""The generated forms of times, with their sampling weights."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from .time_patterns import DAY_PARTS, FIXED_FESTIVALS, PRESENT


class Form(NamedTuple):
    """The Cartesian product of `heads` and `tails`. The first value represents the form's traits."""

    weight: float
    heads: Sequence[str]
    tails: Sequence[str] = ("",)
    spelled: float = 0  # The relative weight of Chinese numerals in place of digits.


def _fill_each(templates: str, numbers: Sequence[int | str]) -> list[str]:
    """Fill each of the space-separated `templates` with each of `numbers`."""
    return [template.format(number) for template in templates.split() for number in numbers]


def _fill_ranges(templates: str, numbers: Sequence[int]) -> list[str]:
    return [template.format(*pair) for template in templates.split() for pair in combinations(numbers, 2)]


def _fill_dates(templates: str) -> list[str]:
    """Fill each of `templates` with every month and day of a non-leap year."""
    lengths = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
    days = [(month, day) for month, length in enumerate(lengths, 1) for day in range(1, length + 1)]
    return [template.format(*day) for template in templates.split() for day in days]


_MONTHS, _QUARTERS, _DAYS = range(1, 13), range(1, 5), range(1, 29)
_RECENT_YEARS = ("去年", "今年")


@lru_cache(maxsize=16)
def build_forms(years: tuple[int, ...]) -> list[Form]:
    return [*_build_calendar_forms(years), *_build_relative_forms(), *_build_clock_forms()]


def _build_calendar_forms(year_numbers: Sequence[int]) -> list[Form]:
    digits, years = _fill_each("{}", year_numbers), _fill_each("{}年", year_numbers)
    short_years = [f"{year % 100:02}年" for year in year_numbers if year % 100 < 40] or years
    cross_year_starts = [
        f"{year}年{month}月至{year + 1}年" for year in year_numbers[:-1] for month in _MONTHS
    ]
    months, quarters = _fill_each("{}月 {}月份", _MONTHS), _fill_each("{}季度 第{}季度", _QUARTERS)
    halves, dates = ["上半年", "下半年"], _fill_dates("{}月{}日 {}月{}号")
    month_ranges = _fill_ranges("{}到{}月 {}至{}月 {}月到{}月 {}月至{}月", _MONTHS)
    dashed = _fill_ranges("{}-{}月 {}~{}月份", _MONTHS)
    edges = _fill_each("{}月底 {}月末 {}月初 {}月上旬 {}月中旬 {}月下旬", _MONTHS)
    festivals = [*FIXED_FESTIVALS, "春节", "除夕", "元宵节", "清明节", "端午节", "中秋节"]
    periods = [f"{name}期间" for name in ("春节", "国庆", "五一", "元旦", "中秋", "暑假", "春运")]
    return [
        Form(8, years, spelled=0.5),
        Form(1, years, ["度", "全年"]),
        Form(1, short_years),
        Form(1, _fill_ranges("{}年到{}年 {}年至{}年 {}-{}年", year_numbers)),
        Form(0.7, years, ["以来", "至今"]),
        Form(2, halves),
        Form(2, years, halves, 0.3),
        Form(1.5, _RECENT_YEARS, halves),
        Form(4, quarters, spelled=12),
        Form(1, ["", *_RECENT_YEARS, *years], ["前三季度"]),
        Form(3, years, _fill_each("{}季度 第{}季度", "一二三四")),
        Form(2, _RECENT_YEARS, quarters, 12),
        Form(1, [*years, *digits], _fill_each("Q{}", _QUARTERS)),
        Form(0.7, years, quarters),
        Form(0.4, _fill_each("Q{}", _QUARTERS)),
        Form(0.4, _RECENT_YEARS, _fill_each("前{}个月", range(2, 12)), 2),
        Form(8, months, spelled=1.5),
        Form(6, years, months, 0.3),
        Form(4, _RECENT_YEARS, months, 1),
        Form(0.7, short_years, months),
        Form(1.5, digits, _fill_each("-{:02} {:02} /{} .{} 年{:02}月", _MONTHS)),
        Form(2, month_ranges, spelled=1),
        Form(1, dashed),
        Form(1.5, [*years, *_RECENT_YEARS], month_ranges + dashed),
        Form(0.3, cross_year_starts, months[:12]),
        Form(0.3, ["七八月份", "三四月份", "五六月份", "一二月份"]),
        Form(0.7, _fill_each("{}月以来 {}月至今 {}月份以来 截至{}月", _MONTHS), spelled=1),
        Form(2, edges, spelled=1),
        Form(1, ["年初", "年底", "年末", "月初", "月底", "月末"]),
        Form(1, [*years, *_RECENT_YEARS], ["初", "底", "末", "年底"]),
        Form(0.5, [*years, *_RECENT_YEARS], edges),
        Form(1.2, ["截至", "截止到", "截止"], [*edges[:24], *_fill_each("{}年底", year_numbers)], 0.5),
        Form(4, dates, spelled=1),
        Form(1.5, _fill_each("{}号 {}日", _DAYS), spelled=1),
        Form(2, years, dates, 0.3),
        Form(0.7, _RECENT_YEARS, dates, 1),
        Form(1, digits, _fill_dates("-{:02}-{:02} /{}/{} {:02}{:02} .{}.{}")),
        Form(0.5, months[:12], _fill_ranges("{}日至{}日 {}号到{}号", _DAYS), 0.5),
        Form(0.3, ["截至"], dates),
        Form(0.3, ["", *_RECENT_YEARS], _fill_each("第{}周", range(1, 53)), 1),
        Form(1.5, festivals),
        Form(2, periods),
        Form(0.7, [*_RECENT_YEARS, *years], [*periods, "春节", "夏天", "冬天", "夏季", "冬季"]),
        Form(0.4, ["入夏以来", "入冬以来", "开春以来", "春节以来"]),
    ]


def _build_relative_forms() -> list[Form]:
    weekdays = [*"一二三四五六日"]
    lengths = [
        *_fill_each("{}天", (3, 5, 7, 10, 14, 15, 30, 60, 90)),
        *_fill_each("{}个月", (1, 2, 3, 6, 12)),
        *_fill_each("{}周 {}年", (1, 2, 3, 5)),
        "半年",
        "半个月",
    ]
    distances = [*_fill_each("{}天", range(2, 11)), *_fill_each("{}周 {}个月 {}年", (1, 2, 3))]
    words = {
        12: ("今天", "昨天", "明天", "今年", "去年", "上个月 上月", "本月 这个月"),
        6: ("本周 这周 这个星期", "上周 上个星期 上礼拜", "下周 下个星期 下礼拜", "下个月 下月", "明年"),
        4: (
            "前天 昨日",
            "后天 明日",
            "今日",
            "本季度 这个季度",
            "上季度 上个季度 上一季度",
            "去年同期 上年同期",
        ),
        2: ("前年 上年 上一年 去年全年", "本年 本年度 全年 今年全年", "今年以来", "下个季度 下季度", "周末"),
        1: (
            "昨儿 大前天",
            "明儿 大后天",
            "今儿",
            "上上个月",
            "当月",
            "上上周",
            "本月以来",
            "年初至今 年初以来",
        ),
    }
    return [
        *(Form(weight, group.split()) for weight, groups in words.items() for group in groups),
        *(Form(3, [word]) for word in ("前一天", "前一周", "前一个月", "前一年")),
        Form(1, ["前一日", "后一天", "次日", "第二天"]),
        Form(6, PRESENT[:3]),
        Form(2, [*PRESENT[3:], "最近", "近期"]),
        Form(2, ["截至目前", "到目前为止", "截止到现在", "截至当前"]),
        Form(0.7, ["截至昨天", "截至昨日", "到昨天为止"]),
        Form(1, ["", "截至"], ["上月底", "上月末", "上个月底", "上季度末", "去年底"]),
        Form(0.5, ["本月", "这个月"], ["初", "底", "上旬", "中旬", "下旬"]),
        Form(3, ["周", "星期", "礼拜"], weekdays),
        Form(1.5, ["本周", "这周"], [*weekdays, "末"]),
        Form(1.5, ["上周"], [*weekdays, "末"]),
        Form(2, ["下周", "下星期"], [*weekdays, "末"]),
        Form(0.3, [f"周{first}到周{last}" for first, last in combinations(weekdays, 2)]),
        *(Form(0.5, [month], _fill_each("{}号", _DAYS), 1) for month in ("上个月", "这个月", "下个月")),
        Form(6, ["近", "最近", "过去"], lengths, 3),
        Form(0.7, ["这几天", "这两天", "最近几天", "近几个月", "近几年", "前几天"]),
        Form(2, ["未来", "接下来"], lengths, 3),
        Form(1, distances, ["前", "以前"], 3),
        Form(1, distances, ["后", "之后"], 3),
    ]


def _build_clock_forms() -> list[Form]:
    parts = ("凌晨", "早上", "上午", "中午", "下午", "晚上")
    hours = {part: [(hour - 1) % 12 + 1 for hour in DAY_PARTS[part] if 0 < hour < 24] for part in parts}
    on_the_hour = [f"{part}{hour}点" for part in parts for hour in hours[part]]
    hour_ranges = [part + text for part in parts for text in _fill_ranges("{}点到{}点", hours[part])]
    minutes = ["半", "一刻", *_fill_each("{}分", range(10, 60, 5))]
    delays = [
        *_fill_each("{}分钟", (1, 2, 3, 5, 10, 15, 20, 30, 45)),
        *_fill_each("{}小时 {}个小时", (1, 2, 3)),
        "半小时",
    ]
    days = ("昨天", "今天", "明天", "后天")
    return [
        Form(8, on_the_hour, spelled=1),
        Form(3, on_the_hour, ["半"], 1),
        Form(2, on_the_hour, minutes, 1),
        Form(4, _fill_each("{}点", range(2, 13)), ["", "半", "钟"], 1),
        Form(1, _fill_each("{}点", range(2, 24)), minutes, 1),
        Form(1.5, _fill_each("{}:", range(24)), _fill_each("{:02}", range(0, 60, 5))),
        Form(0.7, on_the_hour, ["之前", "以后", "之后"], 1),
        Form(0.7, hour_ranges, spelled=1),
        *(Form(1, [day], on_the_hour, 1) for day in days),
        Form(0.5, ["明天"], [f"{clock}半" for clock in on_the_hour], 1),
        Form(8, [*parts, "早晨", "傍晚", "夜里"]),
        *(Form(1.5, [day], parts[1:]) for day in days),
        *(Form(3, words.split()) for words in ("今晚 今早", "昨晚 昨夜", "明晚 明早")),
        Form(3, delays, ["后", "之后", "以后"], 1),
        Form(1, ["最近", "过去"], _fill_each("{}小时", (1, 2, 3, 6, 12, 24, 48, 72)), 1),
    ]
