import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from augnlu.schemas.grammars import GRAMMARS, find_all, infer_grammar

TOKENS = (
    "0 1 5 12 31 2023 ２ 一 二 两 五 十 百 千 万 亿 零 半 几 点 分 年 月 日 号 周 天 "
    "季度 个 上 下 前 后 近 第 到 - . , : % q "
    "去年 今天 明 晚 下午 旬 底 以来 截至 为止 同期 元旦 期间 百分之 负 kV 小时 😀 \n"
)
TEXTS = st.lists(st.sampled_from([*TOKENS.split(" "), " "]), max_size=7).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "查一下2023年1到6月超过１００万千瓦时的前十",
            {"2023年1到6月": "time", "１００万千瓦时": "quantity", "十": "number"},
        ),
        ("从上周一到今天的销量", {"上周一到今天": "time"}),
        ("上周一共多少，这周天气呢", {"上周": "time", "这周": "time"}),
        ("23年运行超过15年的", {"23年": "time", "15年": "quantity"}),
        ("明天到北京，5月到期", {"明天": "time", "5月": "time"}),
        ("202305花了202305元", {"202305": "time", "202305元": "quantity"}),
        ("零售一般十分统一，快一点", {}),
        ("这两周三个", {"这两周": "time", "三个": "quantity"}),
        ("查 2023 年 5 月的前 3 名", {"2023 年 5 月": "time", "3 名": "quantity"}),
        ("上個月和三月份以後", {"上個月": "time", "三月份以後": "time"}),
        ("伍佰欠壹万贰仟元整，不到一个亿", {"壹万贰仟元整": "quantity", "一个亿": "quantity"}),
        ("超过 1.5 亿元", {"1.5 亿元": "quantity"}),
        # Stored models read these as features, so forms that are only parsed must not change them.
        ("去年 9月第二周", {"去年": "time", "9月": "time", "第二周": "time"}),
        ("去年11月9的", {"去年11月": "time", "9": "number"}),
        ("iq1 and faq", {"1": "number"}),
    ],
)
def test_find_all_returns_expected_matches(text, expected):
    assert {text[start:end]: name for start, end, name in find_all(text)} == expected


@settings(max_examples=1500)
@given(TEXTS, st.sampled_from([date(2024, 2, 29), date.min, date.max]))
def test_arbitrary_text_yields_ordered_matches_without_raising(text, now):
    position = 0
    for start, end, _ in find_all(text):
        assert position <= start < end <= len(text)
        position = end
        for grammar in GRAMMARS.values():
            for candidate in (text, text[start:end]):
                canonical = grammar.canonical(candidate, now)
                json.dumps(canonical, allow_nan=False)
                if not grammar.can_parse(candidate):
                    assert (canonical, grammar.get_sort_key(candidate)) == (None, None)


@pytest.mark.parametrize("token", ["9", "一", "一万", "1,", "1.", "1到", "到", "上", "零"])
def test_match_length_is_bounded_on_repeated_tokens(token):
    assert all(end - start < 60 for start, end, _ in find_all(token * 5000))


@pytest.mark.parametrize(
    ("values", "name"),
    [
        ("今天 今天 上个月 2023年 每天", "time"),
        ("2019 2023", "time"),
        ("三 10 ５ 三", "number"),
        ("8% 15年 5000元", "quantity"),
        ("13912345678 000651 31 10", None),
        ("1号台区 2号台区", None),
        ("今天 北京 上海 明天", None),
        ("一个 一个", None),
        ("", None),
    ],
)
def test_grammar_is_inferred_from_values(values, name):
    assert infer_grammar(values.split()) == name
