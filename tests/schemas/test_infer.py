from augnlu.augment.replace import replace
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.infer import assign_seed_ids, build_schema, infer_corpus_schema
from augnlu.schemas.schema import Value
from augnlu.schemas.sources import Sources
from augnlu.schemas.units import extract_unit


def augment_lines(lines, count=2000, **table):
    """Each line is `domain intent markup`. Return (example, {slot: value}) pairs."""
    seeds = [
        parse_markup(markup, domain=domain, intent=intent)
        for domain, intent, markup in map(str.split, lines.strip().splitlines())
    ]
    values = {slot: [Value(text, from_table=True) for text in texts] for slot, texts in table.items()}
    schema = build_schema(Sources(seeds=assign_seed_ids(seeds), values=values))
    return [
        (example, {slot.name: slot.value for slot in example.slots}) for example in replace(schema, count)
    ]


TWO_DOMAINS = """
电量 total [保定](org)的[售电量](indicator)
电量 total 查[唐山](org)[售电量](indicator)
电量 total [邢台](org)[供电量](indicator)多少
电量 total 看看[沧州](org)[供电量](indicator)
线损 total [保定](org)[线损率](indicator)呢
线损 total 问下[唐山](org)[线损率](indicator)
线损 total [邢台](org)[合格率](indicator)如何
线损 total 报[沧州](org)[合格率](indicator)
线损 total 给我[衡水](org)[合格率](indicator)
"""


def test_only_domain_independent_values_cross_domains():
    examples = augment_lines(TWO_DOMAINS)
    assert {example.domain for example, slots in examples if slots["org"] == "衡水"} == {"电量", "线损"}
    assert all(
        (example.domain == "电量") == slots["indicator"].endswith("电量") for example, slots in examples
    )


def test_listed_value_takes_domain_of_nearest_seed_value():
    examples = augment_lines(TWO_DOMAINS, indicator=["上网电量", "综合线损率", "户数"])
    domains = {}
    for example, slots in examples:
        domains.setdefault(slots["indicator"], set()).add(example.domain)
    assert (domains["上网电量"], domains["综合线损率"], domains["户数"]) == (
        {"电量"},
        {"线损"},
        {"电量", "线损"},
    )


def test_value_without_repeats_keeps_its_domain():
    examples = augment_lines("app open 打开[微信](name)\nvideo play 播放[西游记](name)")
    assert {example.text for example, _ in examples} == {"打开微信", "播放西游记"}


def test_intent_specific_value_is_restricted_to_its_intent():
    lines = [
        f"出行 taxi {verb}[{value}](vehicle)"
        for verb, value in zip("叫约要打", ["出租车", "快车"] * 2, strict=True)
    ]
    lines += [
        f"出行 ticket {verb}[{value}](vehicle)"
        for verb, value in zip("订买坐乘", ["高铁", "飞机"] * 2, strict=True)
    ]
    examples = augment_lines("\n".join(lines))
    assert len(examples) == 16
    assert all((example.intent == "taxi") == slots["vehicle"].endswith("车") for example, slots in examples)


def test_function_words_are_grouped_by_position():
    examples = augment_lines(
        """
        d rank 排名[前](order)[10](top_n)的单位
        d rank [倒数](order)[三](top_n)名是谁
        d rank [最高](order)的[5](top_n)个单位
        d rank 哪家[最少](order)啊
        d rank 按[从高到低](order)排序
        """,
        order=["最低", "从小到大", "后"],
    )
    by_seed = {}
    for example, slots in examples:
        by_seed.setdefault(example.seed, set()).add(slots["order"])
    assert by_seed[1] == by_seed[2] == {"前", "后", "倒数"}
    assert by_seed[3] == by_seed[4] == {"最高", "最低", "最少"}
    assert by_seed[5] == {"从高到低", "从小到大"}


def test_inference_links_units_and_groups_operators():
    examples = augment_lines(
        """
        d list [回收率](indicator)[超过](operator)[80%](threshold)的
        d list [欠费金额](indicator)[低于](operator)[5000元](threshold)的
        d list [缴费金额](indicator)在[1万元](threshold)[以上](operator)的
        d total [用户数](indicator)是多少
        """,
        indicator=["签约率"],
        operator=["以下", "高于"],
    )
    with_threshold = [(example, slots) for example, slots in examples if "threshold" in slots]
    pairs = {(slots["indicator"], extract_unit(slots["threshold"])) for _, slots in with_threshold}
    assert pairs == {("回收率", "%"), ("签约率", "%"), ("欠费金额", "元"), ("缴费金额", "元")}
    assert {slots["operator"] for example, slots in with_threshold if example.seed == 3} == {"以上", "以下"}
    assert len({slots["threshold"] for _, slots in with_threshold}) > 20


def test_corpus_schema_keeps_slot_of_single_variant():
    examples = [parse_markup(line, seed="w1", method="replace") for line in ("查电量", "查[保定](org)电量")]
    assert [value.text for value in infer_corpus_schema(examples).slots["org"].values] == ["保定"]


def test_table_canonical_replaces_that_of_schema():
    seeds = assign_seed_ids([parse_markup("[石市](org)的电量")])
    values = [Value("石市", canonical="石家庄"), Value("石市", canonical="石家庄市", from_table=True)]
    schema = build_schema(Sources(seeds=seeds, values={"org": values}))
    assert {value.canonical for value in schema.slots["org"].values} == {"石家庄市"}
