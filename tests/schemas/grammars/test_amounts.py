from datetime import date
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from augnlu.augment.grammar_values import produce_grammar_values
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.grammars import GRAMMARS, find_all, infer_grammar
from augnlu.schemas.grammars.amount_spans import find_amount_spans
from augnlu.schemas.grammars.numerals import spell_number
from augnlu.schemas.grammars.units import SPELLINGS
from augnlu.schemas.infer import infer_schema

NUMBER, QUANTITY = GRAMMARS["number"], GRAMMARS["quantity"]
NOW = date(2024, 6, 15)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("五", 5), ("两", 2), ("二十三", 23), ("1.5万", 15000), ("1,000", 1000), ("１２", 12), ("零", 0)],
        *[("一百零五", 105), ("一百五", 150), ("一万五", 15000), ("一千零十", 1010), ("3万5千", 35000)],
        *[
            ("三点一四", 3.14),
            ("一点五亿", 150_000_000),
            ("负三", -3),
            ("-0.5", -0.5),
            ("两万亿", 2 * 10**12),
        ],
        *[("三十五百", None), ("007", None), ("万", None), ("三四", None), ("9" * 5000, None)],
    ],
    ids=lambda case: str(case)[:10],
)
def test_number_has_expected_canonical_value(text, value):
    result = NUMBER.canonical(text, NOW)
    assert (result, type(result)) == (value, type(value))


@given(st.lists(st.sampled_from("0000123456789"), min_size=1, max_size=13))
def test_spelled_numbers_round_trip(digits):
    number = int("".join(digits))
    assert NUMBER.canonical(spell_number(str(number)), NOW) == number


@pytest.mark.parametrize(
    ("texts", "value", "unit"),
    [
        (["100万千瓦时", "一百万kWh", "1,000,000 kwh"], 1_000_000, "千瓦时"),
        (["8%", "百分之八", "８％"], 8, "%"),
        (["三成"], 30, "%"),
        (["百分之百"], 100, "%"),
        (["10kV", "１０ＫＶ", "十千伏", "10 kv"], 10, "千伏"),
        (["一万五千米"], 15000, "米"),
        (["两千块钱", "2千元"], 2000, "元"),
        (["半小时", "半个小时"], 0.5, "小时"),
        (["一个半小时"], 1.5, "小时"),
        (["零下5℃"], -5, "摄氏度"),
    ],
)
def test_quantity_has_expected_value_and_unit(texts, value, unit):
    for text in texts:
        assert QUANTITY.canonical(text, NOW) == {"value": value, "unit": unit}, text
        assert QUANTITY.get_sort_key(text) == (unit, value)


@pytest.mark.parametrize("text", ["5mW", "5G", "5w", "007", "半", "三明治", "5kmz", "百分之半"])
def test_ambiguous_unit_has_no_canonical_value(text):
    assert QUANTITY.canonical(text, NOW) is None


@pytest.mark.parametrize("unit", SPELLINGS)
def test_every_unit_is_produced_parsed_and_found(unit):
    for text in QUANTITY.produce(Random(0), 25, [f"3{unit}", f"两万{unit}"]):
        assert QUANTITY.can_parse(text), text
        assert list(find_amount_spans(text)) == [(0, len(text))], text
        if "千欧元" not in text:  # The feature pattern keeps 千欧 for kilohms.
            assert [match[:2] for match in find_all(text)] == [(0, len(text))], text


def test_produced_values_keep_the_magnitude_of_their_unit():
    keys = [
        QUANTITY.get_sort_key(text) for text in QUANTITY.produce(Random(0), 9999, ["95%", "九成", "5000元"])
    ]
    assert {unit for unit, _ in keys} == {"%", "元"}
    assert all(value <= 100 if unit == "%" else 1000 <= value <= 25000 for unit, value in keys)


def test_produced_counts_are_small_integers():
    values = {NUMBER.canonical(text, NOW) for text in NUMBER.produce(Random(0), 999, ["三", "5", "10", "三"])}
    assert values == set(range(1, 31))


def test_produce_accepts_unlisted_unit_and_ignores_ordinary_word():
    produced = QUANTITY.produce(Random(0), 50, ["30流明", "三明治"])
    assert len(produced) == 50
    assert all(text.endswith("流明") for text in produced)


def test_series_keeps_its_values_and_varies_spelling():
    produced = QUANTITY.produce(Random(0), 999, ["10kV", "10千伏", "35kV", "35KV", "110kV"])
    assert {QUANTITY.get_sort_key(text)[1] for text in produced} == {10, 35, 110}
    assert "三十五千伏" in produced


def test_identifier_seeds_produce_no_values():
    assert NUMBER.produce(Random(0), 10, ["13912345678", "000651"]) == []


@given(st.integers(1, 9), st.integers(1, 9), st.sampled_from(["百", "千"]), st.sampled_from(["", "万", "亿"]))
def test_trailing_digit_implies_next_lower_scale(first, second, scale, group):
    digits, multipliers = "零一二三四五六七八九", {"": 1, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
    value = GRAMMARS["number"].canonical(digits[first] + scale + digits[second] + group, date.min)
    assert value == (10 * first + second) * multipliers[scale] // 10 * multipliers[group]


def find_amount_texts(text):
    return [text[start:end] for start, end in find_amount_spans(text)]


@pytest.mark.parametrize(
    ("texts", "value", "unit"),
    [
        ("五亿2000万千瓦时|5亿两千万kWh|5.2億千瓦時|5 亿 2000 万 千瓦时", 520_000_000, "千瓦时"),
        (
            "60 万元|六十萬圓|600 000元|600\u00a0000 元|600，000元|￥60万|人民币60万元|陆拾万元整",
            600_000,
            "元",
        ),
        ("壹万贰仟元整|壹萬貳仟圓整|一万二元|1万2块钱", 12_000, "元"),
        ("三十六元八角|36块8|三十六塊八毛|叁拾陆元捌角整|36 元 8 角", 36.8, "元"),
        ("三块五|三块半|3块50|三块五毛钱|參元伍角", 3.5, "元"),
        ("三块零五|三元零五分|3块05", 3.05, "元"),
        ("八毛五|八角五分|8毛5分钱", 0.85, "元"),
        ("壹拾万零柒仟元伍角叁分", 107_000.53, "元"),
        ("一块一毛|1.1元", 1.1, "元"),
        ("五毛", 5, "角"),
        ("3千欧元", 3000, "欧元"),
        ("两个亿美元", 200_000_000, "美元"),
        ("一米七五|1米75", 1.75, "米"),
        ("两年半", 2.5, "年"),
        ("一百零一斤", 101, "斤"),
        ("负百分之五|百分之负五|−5 %", -5, "%"),
        ("60万|六十萬|600,000|600 000", 600_000, None),
        ("3万5|三万5千|3 万 5|3点5万", 35_000, None),
        ("1.5个亿|一个半亿|一亿五|1亿五千万", 150_000_000, None),
        ("一个亿|一個億|壹亿", 100_000_000, None),
        ("两千五|2千5|贰仟伍佰", 2500, None),
        ("1.1亿", 110_000_000, None),
    ],
)
def test_spelling_variants_parse_and_match_as_one_span(texts, value, unit):
    for text in texts.split("|"):
        result = QUANTITY.canonical(text, NOW)
        assert result == {"value": value, "unit": unit}, text
        assert type(result["value"]) is type(value), text
        assert NUMBER.canonical(text, NOW) == (None if unit else value), text
        assert find_amount_texts(f"超过{text}的") == [text]


@pytest.mark.parametrize(
    "text",
    [
        "100多万",
        "十几万",
        "三四万",
        "三五百",
        "几十万",
        "5万多元",
        "两个多亿",
        "三分之一",
        "1/3",
        "5k",
        "1小时30分钟",
        "三块五十",
        "一亿五千",
        "1.5万5",
        "3万25",
    ],
)
def test_an_approximate_or_ambiguous_amount_is_one_span_with_no_value(text):
    assert find_amount_texts(f"超过{text}的") == [text]
    assert (NUMBER.canonical(text, NOW), QUANTITY.canonical(text, NOW)) == (None, None)


@pytest.mark.parametrize(
    "text", ["1 20", "12,34", "零十五", "三亿零", "点五", "20元零", "¥5公斤", "--5", "1.5元5"]
)
def test_a_malformed_amount_is_not_parsed(text):
    assert not QUANTITY.can_parse(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("房租3万一个月", "3万|一个月"),
        ("三块五一斤", "三块五|一斤"),
        ("三十五一斤", "三十五|一斤"),
        ("10万参加，大陆五万", "10万|五万"),
        ("超过60万台区，100万成本", "60万|100万"),
        ("100万2023年", "100万|2023年"),
        ("100万 200万", "100万|200万"),
        ("5万 3个", "5万|3个"),
        ("100元5折，两块三个", "100元|5折|两块|三个"),
        ("比100元多多少", "100元"),
        ("3万-5万，5吨-8吨", "3万|5万|5吨|8吨"),
        ("周三五百元", "五百元"),
        ("500到1万", "500|1万"),
        ("三十到五十万", "三十到|五十万"),
    ],
)
def test_a_span_stops_before_the_next_word(text, expected):
    assert find_amount_texts(text) == expected.split("|")


@given(st.text("015.,一两五十百千万亿零点半个元块毛分多到- 陆拾¥k", max_size=12))
def test_spans_are_ordered_and_parsing_never_raises(text):
    position = 0
    for start, end in find_amount_spans(text):
        assert position <= start < end <= len(text)
        position = end
        assert (QUANTITY.get_sort_key(text[start:end]) is not None) == QUANTITY.can_parse(text[start:end])


def test_input_features_of_stored_models_are_unchanged():
    assert list(find_all("五亿2000万元")) == [(0, 2, "number"), (2, 8, "quantity")]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("60元 1200 300 80块", "quantity"),
        ("60元 1200 300 50 8000", "quantity"),
        ("60元 12345 2000", "quantity"),
        ("壹佰元 三块五 兩萬", "quantity"),
        ("3 五 10 20 两个", "number"),
        ("3个 五 10 两个", "quantity"),
        ("600519 601318 300751 5A", None),
        ("2023 2022 今年 3天 5天", None),
    ],
)
def test_grammar_is_inferred_with_and_without_units(values, expected):
    assert infer_grammar(values.split()) == expected


def test_mixed_slot_produces_both_forms_and_has_no_measures_link():
    pairs = [("水费", "60元"), ("房租", "1200"), ("水费", "80元"), ("话费", "300")]
    schema = infer_schema([parse_markup(f"交[{fee}](fee)[{amount}](amount)") for fee, amount in pairs])
    assert (schema.slots["amount"].grammar, schema.slots["amount"].measures) == ("quantity", None)
    units = {
        QUANTITY.canonical(value.text, NOW)["unit"]
        for value, _ in produce_grammar_values(schema, "amount", 100, 0)
    }
    assert units == {"元", None}


@pytest.mark.parametrize(
    ("seed", "expected"), [("三块五", "四块五"), ("3元2角5分", "4元零5分"), ("八毛五", "两毛")]
)
def test_compound_prices_are_produced_in_the_style_of_the_seed(seed, expected):
    produced = QUANTITY.produce(Random(0), 9999, [seed])
    assert expected in produced
    assert all(map(QUANTITY.can_parse, produced))
