import pytest

from augnlu.schemas.errors import InputError
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.grammars.time_directions import get_direction
from augnlu.schemas.infer import infer_schema
from augnlu.schemas.loading import load_schema
from augnlu.schemas.schema import Pool, Value

SEEDS = """
sales total [上个月](date)的销量
sales total [去年](date)的销量
sales total [3月](date)的销量
sales total [昨天](date)的销量
sales total [近7天](date)的销量
sales total [上周](date)的销量
sales total [今年以来](date)的销量
sales plan [下个月](date)的目标
sales plan [明年](date)的目标
travel book [明天](date)去北京
travel book [5月1日](date)去上海
hotel book 订[6月3日](date)的房间
news read [3月](date)的新闻
diary read [昨天](date)的日程
diary read [明天](date)的日程
"""
TEMPLATES = """
grammars: {date: time, birthday: time}
wordings:
  - {domain: a, intent: x, examples: ["[昨天](date)查[3月](birthday)"]}
  - {domain: b, intent: y, examples: ["[上周](date)看[5月](birthday)"]}
"""


@pytest.mark.parametrize(
    ("domain", "intent", "expected"),
    [
        ("sales", "total", "past"),
        ("sales", "plan", "future"),
        ("travel", "book", "future"),
        ("hotel", "book", "future"),
        ("news", "read", "current"),
        ("diary", "read", "current"),
    ],
)
def test_direction_is_inferred_from_seeds(domain, intent, expected):
    lines = map(str.split, SEEDS.strip().splitlines())
    schema = infer_schema([parse_markup(line[2], domain=line[0], intent=line[1]) for line in lines])
    assert get_direction(schema.slots["date"], domain, intent) == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([Value("上月", seen=5), Value("明天", seen=1), Value("明年"), Value("后天")], "past"),
        ([Value("上月"), Value("去年"), Value("3月")], "past"),
        ([Value("明天", "travel", seen=1), Value("上月", "sales", seen=9)], "future"),
        ([Value("3月", seen=2), Value("上月", "sales", seen=9)], "current"),
    ],
)
def test_format_1_pool_gets_direction_from_values(values, expected):
    assert get_direction(Pool(tuple(values), "time"), "travel", "book") == expected


def load_pools(tmp_path, declaration):
    path = tmp_path / "schema.yaml"
    path.write_text(f"{TEMPLATES}time_direction: {declaration}\n", encoding="utf-8")
    return load_schema(schema=path).slots


def test_declared_direction_overrides_inferred(tmp_path):
    assert get_direction(load_pools(tmp_path, "future")["date"], "a", "x") == "future"


def test_most_specific_declaration_applies(tmp_path):
    pools = load_pools(
        tmp_path, "[current, {direction: future, domain: b}, {direction: past, slot: birthday}]"
    )
    directions = [get_direction(pools[slot], domain, None) for slot in pools for domain in "ab"]
    assert directions == ["current", "future", "past", "past"]


def test_unknown_direction_is_rejected(tmp_path):
    with pytest.raises(InputError, match=r"unknown time direction 'futur'\. Did you mean 'future'"):
        load_pools(tmp_path, "futur")
