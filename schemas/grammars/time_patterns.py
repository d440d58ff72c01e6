"""Regular expressions for Chinese times, over normalized text.

A point is a sequence of optional fields from the year down to the minute. An expression is a point or a range
of two, with words such as 截至 and 以来 around it.

The base patterns mark the network's input features, so changing them changes what stored models predict.
New forms go into the extended patterns, which only parsing uses.
"""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from .numerals import DIGIT, NUMERAL_STARTS, ONES
from .units import UNIT


def _build_offset_table(*groups: tuple[int, str]) -> dict[str, int]:
    return {word: offset for offset, words in groups for word in words.split()}


YEAR_WORDS = _build_offset_table(
    (-3, "大前年"), (-2, "前年"), (-1, "去年"), (0, "今年"), (1, "明年"), (2, "后年")
)
DAY_WORDS = _build_offset_table(
    (-3, "大前天"),
    (-2, "前天 前日"),
    (-1, "昨天 昨日 昨儿 昨儿个"),
    (0, "今天 今日 今儿 今儿个 本日"),
    (1, "明天 明日 明儿 明儿个"),
    (2, "后天"),
    (3, "大后天"),
)
SHIFTS = _build_offset_table((-2, "上上"), (-1, "上 上一"), (0, "本 这 这一 当"), (1, "下 下一"), (2, "下下"))
# These count from another time in the question, never from today: 前一天, 次年.
ANAPHORIC_SHIFTS = _build_offset_table((-1, "前一 上一 上"), (0, "当 同 同一 该"), (1, "后一 次 翌 第二"))
PRESENT = ["目前", "当前", "现在", "此刻", "此时", "眼下", "如今", "这会儿"]
VAGUE = ["最近", "近期", "近日", "近来", "近年来", "往年", "历年", "当天", "当日", "刚才", "月中", "年中"]
FIXED_FESTIVALS = {
    "元旦": (1, 1),
    "情人节": (2, 14),
    "妇女节": (3, 8),
    "劳动节": (5, 1),
    "儿童节": (6, 1),
    "教师节": (9, 10),
    "国庆节": (10, 1),
    "双十一": (11, 11),
    "双11": (11, 11),
    "平安夜": (12, 24),
    "圣诞节": (12, 25),
}
_OTHER_PERIODS = (
    "春节|除夕|过年|元宵节|七夕|重阳节|(?:清明|端午|中秋)节?|国庆|(?:五一|十一)(?=期间|假期|长假|黄金周)"
    "|[寒暑]假|暑期|春运|汛期|[供采]暖[季期]|[春夏秋冬][季天]|入[夏秋冬汛]|开春|冬至|夏至"
)
# The hours of a 24-hour clock that each part of the day may mean. Past 24 is the next day.
DAY_PARTS = {
    "凌晨": range(7),
    "清晨": range(4, 9),
    "早晨": range(4, 11),
    "早上": range(3, 12),
    "上午": range(5, 13),
    "中午": range(11, 15),
    "下午": range(12, 20),
    "傍晚": range(16, 21),
    "晚上": range(17, 27),
    "晚间": range(17, 27),
    "夜里": range(19, 29),
    "夜间": range(19, 29),
    "深夜": range(21, 29),
    "半夜": range(22, 29),
    "白天": range(6, 18),
}
SHORT_PARTS = {"早": "早上", "晨": "早晨", "晚": "晚上", "夜": "夜里"}  # As in 今晚.


def _join_alternatives(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_RANGE_MARK = "(?: ?(?:[到至~〜—–]|-){1,2} ?)"
YEAR = f"(?:(?:19|20)[0-9]{{2}}|(?:一九|二[零〇]){DIGIT}{{2}})"
_MONTH = f"(?:1[0-2]|0?[1-9]|十[一二]?|{ONES})"
_DAY = f"(?:3[01]|[12][0-9]|0?[1-9]|三十一?|二?十{ONES}?|{ONES})"
_HOUR = f"(?:2[0-4]|[01]?[0-9]|二十[一二三四]?|十{ONES}?|[零两]|{ONES})"
_TENS = f"[二三四五]?十{ONES}?|零{ONES}"
_QUARTER = "[1-4一二三四]"
_COUNT = f"(?:[0-9]{{1,3}}|[一两二三]百|{ONES}?十{ONES}?|{ONES}|[两半几])"
_WEEK = "(?:周|星期|礼拜)"
_WEEKDAY = "[二三四五六末]|一(?![共般直些起])|日(?!均)|天(?!气)|[1-7](?![0-9])"
_STEP = f"个?(?:天|日|{_WEEK}|月|季度|年|小时|钟头|分钟)"
BARE_ONE_OCLOCK = f"一点(?![半钟整{NUMERAL_STARTS}])"  # Alone, 一点 usually means "a little".
# Between consecutive numerals: 七八月 is July and August.
_ADJACENT = "|".join(f"(?<={low})(?={high})" for low, high in pairwise("一二三四五六七八九"))
# In 上周五 the 周 is already taken by 上周.
_AFTER_WEEK = "|".join(
    f"(?<=[上下本这当]{gap}{week})" for gap in ("", "[一个]") for week in ("周", "(?:星期|礼拜)")
)

_SEPARATED = "|".join(f"[{mark}](?:1[0-2]|0?[1-9])(?:[{mark}](?:3[01]|[12][0-9]|0?[1-9]))?" for mark in "-/.")
_COMPACT = "(?:1[0-2]|0[1-9])(?:3[01]|[12][0-9]|0[1-9])?"
_NUMERIC_DATE = f"(?P<numeric>(?:19|20)[0-9]{{2}}(?:{_SEPARATED}|{_COMPACT}))(?![0-9])"
# 15年 is a length of time in 超过15年 and 15年以上.
_SHORT_YEAR = f"(?<![过于满足了])(?:[0-39][0-9]|[零一二九]{DIGIT})(?!年以[上下内])"
_MIXED_DIGIT = f"(?:[0-9]|{DIGIT})"
_ANY_YEAR = f"(?:[12一二]{_MIXED_DIGIT}{{3}}|[两二]千(?:零?(?:{_TENS}))?)"
_SHIFTED = f"(?P<shift>{_join_alternatives(SHIFTS)})个?(?P<shifted>年度?|季度|月份?|{_WEEK})"
_ANAPHORIC = (
    "(?P<anaphor>(?<!最)[前后同]一|[次翌同该]|第二(?=[天年])|(?:上一?|当)(?=[天日]))"
    f"个?(?P<anaphor_unit>年度?|季度|月份?|{_WEEK}|天|日)"
)
_SAME_PERIOD = "的?(?:同一?时?期|同一?个?月份?|同一?[天日]|同一?个?季度?|这个?时候)"
# The 9 of 11月9. A single Chinese numeral is more often part of the next word, as in 5月十大.
_BARE_DAY = (
    f"(?![{NUMERAL_STARTS}百千万亿多余几大强a-z月点时:]|以[上下内]|[.,][0-9]|{UNIT}|号[线楼])"
    f"(?:(?<!月[一二三四五六七八九十])|(?![一-鿿])|(?=[的到至和与跟比呢吗]|{_join_alternatives(DAY_PARTS)}))"
)
_WINDOW_OR_DISTANCE = (
    f"(?P<window>最?近|过去的?|未来|今后|接下来的?|这(?=[两几])|前(?=[两几]天))(?P<length>{_COUNT})(?P<step>{_STEP})[内来]?"
    f"|(?P<distance>{_COUNT})(?P<distance_step>个?(?:天|{_WEEK}|年|小时|钟头|分钟)|个月|日)[之以]?(?P<side>[前后])"
    f"(?![{NUMERAL_STARTS}])"
)
_POSSESSIVE = "(?:(?<=[年月份])的(?=[0-9一二三四五六七八九十]{1,3}[月日号]))?"
_PREFIX = "截[至止]到?|到(?=.{2,12}为止)|[从自]从?(?=.{2,12}(?:以来|至今))"
_SUFFIX = "以来|至今|迄今|为止|[之以][前后]|[前后]$|期间|之间"
LIST_MARKS = "、和与及"


def _build_point(is_extended: bool) -> str:
    def include_if_extended(pattern: str) -> str:
        return pattern if is_extended else ""

    def build_separator(field: str) -> str:
        """Between two numerals that share a unit: 1到6月, 5、6日."""
        return f"(?:{_RANGE_MARK}|(?P<{field}_list>[{LIST_MARKS}]))" if is_extended else _RANGE_MARK

    year = _ANY_YEAR if is_extended else YEAR
    year_field = (
        f"(?:(?P<year_from>{year}){build_separator('year')})?(?P<year>{year}|{_SHORT_YEAR})"
        "(?:年度?|(?<=[0-9]{4})[ -]?(?=q[1-4]|h[12]))"
        f"|(?P<year_word>{_join_alternatives(YEAR_WORDS)})"
    )
    same_period = f"(?<=[年月周度]){_SAME_PERIOD}" if is_extended else "同期(?<=.年同期|上[月周]同期)"
    within_year = (
        f"(?:(?P<month_from>{_MONTH})(?:{build_separator('month')}|{_ADJACENT}))?(?P<month>{_MONTH})"
        f"{f'(?:月份?|[./](?={_DAY}[日号]))' if is_extended else '月份?'}"
        f"|第?(?:(?P<quarter_from>{_QUARTER})(?:{build_separator('quarter')}|{_ADJACENT}))?"
        f"(?P<quarter>{_QUARTER})季度"
        "|(?<![a-z])(?:q(?P<q>[1-4])|(?<=[0-9年])h(?P<h>[12]))(?![0-9a-z])"
        f"|(?P<half>[上下])半年|(?P<whole_year>全年{include_if_extended('|(?<=年)一整?年')})"
        f"|(?P<same_period>{same_period})|[前头](?P<first>{_COUNT})(?P<first_of>个?季度|个月)"
        f"|第(?P<week>[1-5]?[0-9]|{_TENS}|{ONES})周"
        f"|(?P<festival>{_join_alternatives(FIXED_FESTIVALS)}|{_OTHER_PERIODS})"
        "(?P<holiday>(?:假期|长假|黄金周)?期间|假期|长假|黄金周|前后)?(?:[那当]天)?"
    )
    within_month = (
        "(?P<edge_of>年|季度?|月|(?<=[年月度份]))(?P<edge>[初底末])"
        "|(?P<third>[上中下])旬|(?P<half_month>[上下])半个?月"
        + include_if_extended(
            f"|(?<=[月份])的?(?P<month_week>第[1-5一二三四五]|最后一)(?:周(?!末)|个{_WEEK}(?![一二三四五六日天末]))"
            "|(?<=[年月度份])的?(?P<outer_day>第一|最后一)天"
            f"|(?<=[月份])的?[前头](?P<first_days>{_DAY}|两)天"
        )
        + f"|(?:(?P<day_from>{_DAY}){build_separator('day')})?(?P<day>{_DAY})"
        + (f"(?:[日号](?![线楼])|{_build_after_month()}{_BARE_DAY})" if is_extended else "[日号](?![线楼])")
        + f"|(?:{_WEEK}|{_AFTER_WEEK})(?P<weekday>{_WEEKDAY})"
        f"|{include_if_extended('(?:(?<=[年月周])的)?')}"
        f"(?P<day_word>{_join_alternatives(DAY_WORDS)}|[昨今明](?=[早晨晚夜]))"
    )
    vague = [word for word in VAGUE if not (is_extended and word.startswith("当"))]
    return (
        f"(?>{_WINDOW_OR_DISTANCE}|(?P<present>{_join_alternatives(PRESENT)})"
        f"|(?P<vague>{_join_alternatives(vague)}){include_if_extended('|(?P<previous_period>上一?期)')}"
        f"|(?:{_NUMERIC_DATE}|(?:{year_field}|{_SHIFTED}{include_if_extended(f'|{_ANAPHORIC}')})?"
        f"{_POSSESSIVE}(?:{within_year})?(?:{within_month})?){_build_time_of_day(is_extended)})"
    )


def _build_time_of_day(is_extended: bool) -> str:
    return (
        f"(?: ?(?P<part>{_join_alternatives(DAY_PARTS)}|(?<=[昨今明])[早晨晚夜]))?"
        f"(?:(?:(?<=[0-9日号]) )?(?:(?P<hour_from>{_HOUR}){_RANGE_MARK})?"
        f"(?!(?<![午晨上里夜晚到至]){BARE_ONE_OCLOCK})"
        f"(?P<hour>{_HOUR})(?::(?P<digital>[0-5][0-9])(?::[0-5][0-9])?(?![0-9])"
        f"|(?:点|{'(?P<formal>时)' if is_extended else '时'}(?![间候段]))"
        f"(?:[钟整]|(?P<minute>半|[一三]刻|(?:[0-5][0-9]|{_TENS})分?|(?:[0-9]|{ONES})分))?))?"
    )


def _build_after_month() -> str:
    """Matches after a day's numeral if 月 precedes the numeral, or the range that it ends: 11月9到12."""
    numeral = f"[{NUMERAL_STARTS}]"
    days = [f"{numeral}{{{length}}}" for length in (1, 2, 3)]
    starts = ["月", *(f"月{day}{unit}[到至~-]" for day in days for unit in ("", "[日号]"))]
    return "(?:" + "|".join(f"(?<={start}{day})" for start in starts for day in days) + ")"


def _remove_group_names(pattern: str) -> str:
    return re.sub(r"\?P<\w+>", "?:", pattern)


def _build_time(is_extended: bool) -> str:
    point = _remove_group_names(_build_point(is_extended))
    has_no_dangling_mark = "(?<![到至~〜—– -])"
    suffix, closing_clock = _SUFFIX, ""
    if is_extended:
        suffix += "|[前后](?=的|[,。?!;])"
        # The third point of 2日到4日下午两点到四点.
        closing_clock = (
            f"(?:(?<=[点时分半钟整刻0-9]){_RANGE_MARK}(?=(?:{_join_alternatives(DAY_PARTS)})?{_HOUR}[点时:])"
            f"(?P<closing_clock>{_remove_group_names(_build_time_of_day(is_extended))}){has_no_dangling_mark})?"
        )
    # Every field is optional, so the lookarounds are what keeps a point from being empty.
    return (
        f"(?P<prefix>{_PREFIX})?(?![ 的]|{_RANGE_MARK}|{_SUFFIX})"
        f"(?P<start>{point})(?<![至止到从自])"
        f"(?:{_RANGE_MARK}(?P<end>{point}){has_no_dangling_mark}{closing_clock})?(?P<suffix>{suffix})?"
    )


TIME = _build_time(is_extended=False)

# A fast prefilter for where a time may start, other than at a numeral.
_OPENING_WORDS = [
    *(*PRESENT, *VAGUE, *FIXED_FESTIVALS, *DAY_PARTS, *DAY_WORDS, *YEAR_WORDS),
    *("过去", "过年", "未来", "接下来", "今后", "全年", "星期", "礼拜", "截至", "截止", "中旬", "中秋"),
    *("除夕", "元宵", "重阳", "清明", "端午", "寒假", "暑假", "暑期", "汛期", "供暖", "采暖", "开春"),
]
_OPENING_PAIRS = {
    "上下本这当": "上下一个年季月周星礼半旬两几",
    "前头近第周几q": f"{NUMERAL_STARTS}几半日天末个年周星礼小分钟",
    "昨今明": "早晨晚夜",
    "年月季": "度初底末",
    "春夏秋冬": "节运季天至",
    "入": "夏秋冬汛",
    "到从自": "\\w",
}
TIME_OPENINGS = [  # Each is a first character, and the class of the second.
    *((word[0], word[1]) for word in _OPENING_WORDS),
    *((first, seconds) for firsts, seconds in _OPENING_PAIRS.items() for first in firsts),
]
EXTENDED_OPENINGS = [
    *TIME_OPENINGS,
    *((first, "一个年季月周天日") for first in "后次翌同该"),
    ("上", "期日"),
]


@cache
def compile_point_pattern() -> re.Pattern[str]:
    return re.compile(_build_point(is_extended=True))


@cache
def compile_time_pattern(is_extended: bool) -> re.Pattern[str]:
    """Match a whole expression. Where no time starts, the match is None or empty."""
    return re.compile(_build_time(is_extended))
