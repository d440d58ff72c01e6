import io
import re
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.json import Encoder
from msgspec.structs import replace as copy_with

from augnlu.augment.quotas import QuotaTree
from augnlu.augment.replace import MAX_EXAMPLES, replace, replace_into
from augnlu.schemas.errors import InputError
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.grammars import GRAMMARS
from augnlu.schemas.infer import build_schema, infer_schema
from augnlu.schemas.schema import Template, Value
from augnlu.schemas.sources import Sources
from augnlu.schemas.templates import expand_template
from augnlu.schemas.units import extract_unit


def make_schema(*templates, grammars=None, **pools):
    """A template is markup, or (domain, intent, markup)."""
    expanded = []
    for seed, template in enumerate(templates):
        domain, intent, markup = (None, None, template) if isinstance(template, str) else template
        expanded += expand_template(markup, domain=domain, intent=intent, seed=seed)
    values = {slot: [Value(v) if isinstance(v, str) else v for v in pool] for slot, pool in pools.items()}
    return build_schema(Sources(templates=expanded, values=values, grammars=grammars or {}))


def make_names(prefix, count):
    return [f"{prefix}{index}号" for index in range(count)]


def generate_texts(schema, n=10_000):
    return {example.text for example in replace(schema, n)}


def generate_values(schema, n=10_000):
    return [tuple(slot.value for slot in example.slots) for example in replace(schema, n)]


pools = st.lists(st.text("ab 𡌶😀(%)", min_size=1, max_size=3), min_size=1, max_size=6, unique=True)


@given(pools, pools, st.integers(1, 50), st.integers(0, 9))
def test_replace_yields_n_distinct_examples_with_exact_spans(first, second, n, seed):
    second = [f"{text}!" for text in second]
    schema = copy_with(
        make_schema(x=first, y=second),
        wordings=(Template(parse_markup("😀[?](x)[??](y)")), Template(parse_markup("😀[?](y)"))),
    )
    possible = {f"😀{x}{y}" for x, y in product(["", *first], second)}
    examples = list(replace(schema, n, seed))
    assert len(examples) == len({example.text for example in examples} & possible) == min(n, len(possible))
    assert all(
        example.text[slot.start : slot.end] == slot.value for example in examples for slot in example.slots
    )


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3), st.integers(0, 20)), min_size=1), st.data())
def test_quotas_sum_to_the_total_and_never_decrease(leaves, data):
    tree = QuotaTree([leaf[:2] for leaf in leaves], np.random.default_rng(0))
    capacities, total = np.array([leaf[2] for leaf in leaves]), data.draw(st.integers(1, 100))
    quotas = tree.allocate_quotas(total, capacities)
    assert quotas.sum() == min(total, capacities.sum())
    assert (quotas <= capacities).all()
    exhausted = data.draw(st.integers(0, len(leaves) - 1))
    capacities[exhausted] = data.draw(st.integers(0, int(quotas[exhausted])))
    assert (tree.allocate_quotas(total, capacities) >= np.minimum(quotas, capacities)).all()


special_strings = st.text('a"\\\n\0\u2028😀[', min_size=1, max_size=3) | st.just('"slots":[')


@given(
    st.lists(st.builds(Value, special_strings, canonical=st.none() | special_strings), min_size=1),
    st.none() | special_strings,
)
def test_replace_into_matches_encoded_examples(pool, label):
    schema = make_schema((label, label, '"[甲](x)\t[乙](x)[丙](y)'), (None, label, "没有"), x=pool)
    file = io.BytesIO()
    examples = list(replace(schema, 30))
    assert replace_into(file, schema, 30) == len(examples)
    assert file.getvalue() == Encoder().encode_lines(examples)


def test_slot_boundary_inside_a_word_is_preserved():
    examples = list(replace(make_schema("查[杭州](org)市电量", org=["石家庄"]), 2))
    assert {(example.text, example.slots[0].start, example.slots[0].end) for example in examples} == {
        ("查杭州市电量", 1, 3),
        ("查石家庄市电量", 1, 4),
    }


def test_examples_are_balanced_over_domain_intent_and_template():
    schema = make_schema(
        ("甲", "a", "一[甲0号](x)[乙0号](y)"),
        ("甲", "a", "{二|贰|两}[甲0号](x)"),
        ("甲", "b", "三[甲0号](x)"),
        ("乙", "a", "四[甲0号](x)"),
        ("乙", "a", "五"),
        x=make_names("甲", 500),
        y=make_names("乙", 500),
    )
    assert Counter(example.seed for example in replace(schema, 800)) == {0: 100, 1: 100, 2: 200, 3: 399, 4: 1}
    evenly = Counter(example.seed for example in replace(schema, 801, balance_labels=False))
    assert evenly == {0: 200, 1: 200, 2: 200, 3: 200, 4: 1}


def test_every_template_and_value_is_used_when_n_allows():
    majority = [("甲", "a", f"{verb}[甲0号](x)") for verb in make_names("查", 39)]
    examples = list(replace(make_schema(*majority, ("乙", "a", "[甲0号](x)呢"), x=make_names("甲", 40)), 40))
    assert (
        len({example.seed for example in examples})
        == len({example.slots[0].value for example in examples})
        == 40
    )


@pytest.fixture
def caplog(caplog, monkeypatch):
    """A command that ran earlier stops messages from reaching the root logger."""
    monkeypatch.setattr("augnlu.augment.replace.log.handlers", [caplog.handler])
    return caplog


def test_shortfall_is_logged(caplog):
    assert len(generate_texts(make_schema("[甲](x)呢", x=["乙"]), 5)) == 2
    assert "Generated 2 of the 5 examples requested" in caplog.text


def test_quota_of_an_unsatisfiable_template_is_reallocated(caplog):
    metrics = [Value(name, units=()) for name in make_names("甲", 300)]
    schema = make_schema(
        "[甲0号](m)超过[1元](q)",
        "[甲0号](m)呢",
        grammars={"q": "quantity"},
        m=[*metrics, Value("额", units=("元",), weight=0)],
    )
    assert Counter(example.seed for example in replace(schema, 200)) == {1: 200}
    assert "such as 甲0号超过1元" in caplog.text


def test_small_n_is_met_despite_duplicate_templates():
    schema = make_schema(*["{甲|甲|甲|甲}{的|的|的}"] * 10, "{甲|甲|甲|甲|乙|丙}{的|的|的}")
    assert generate_texts(schema, 3) == {"甲的", "乙的", "丙的"}


def test_n_over_the_limit_is_rejected_before_iteration():
    with pytest.raises(InputError):
        replace(make_schema("甲"), MAX_EXAMPLES + 1)


def test_sampling_follows_weights():
    schema = make_schema(
        "[甲](x)[丙0号](y)", x=[Value("甲", weight=4), "乙", Value("丁", weight=0)], y=make_names("丙", 5000)
    )
    counts = Counter(x for x, _ in generate_values(schema, 1000))
    assert set(counts) == {"甲", "乙"}
    assert 750 < counts["甲"] < 850


def test_large_table_does_not_outweigh_seen_values():
    seeds = [parse_markup(f"[{city}](x)[丙0号](y)", seed=city) for city in "甲乙丁戊"]
    listed = {
        "x": [Value(text, from_table=True) for text in make_names("村", 20_000)],
        "y": [Value(text, weight=1) for text in make_names("丙", 1000)],
    }
    drawn = generate_values(build_schema(Sources(seeds=seeds, values=listed)), 2000)
    assert 0.45 < sum(len(x) == 1 for x, _ in drawn) / 2000 < 0.55


def test_groups_and_fixed_slots_restrict_values():
    pool = [Value("前", group="p"), Value("后", group="p"), Value("最高", group="e")]
    schema = make_schema("[前](o@p)十", "[垫底](o!)的", "[前](o)啊", o=pool)
    assert generate_texts(schema) == {"前十", "后十", "垫底的", "前啊", "后啊", "最高啊"}


def test_repeated_slot_differs_unless_equal_in_the_template():
    pool = ["甲", "乙", Value("甲市", canonical="甲")]
    assert generate_texts(make_schema("[甲](x)比[乙](x)", x=pool)) == {
        "甲比乙",
        "乙比甲",
        "甲市比乙",
        "乙比甲市",
    }
    assert generate_texts(make_schema("[甲](x)占[甲](x)", x=pool)) == {"甲占甲", "乙占乙", "甲市占甲市"}


def test_two_slots_with_the_same_values_differ():
    assert generate_texts(make_schema("[甲](start)飞[乙](end)", start=["乙"], end=["甲"])) == {
        "甲飞乙",
        "乙飞甲",
    }


def test_alias_keeps_its_canonical_value():
    examples = replace(make_schema("[甲](x)", x=[Value("甲市", canonical="甲")]), 2)
    assert {example.text: example.slots[0].canonical for example in examples} == {"甲": None, "甲市": "甲"}


def test_overlap_between_adjacent_pieces_is_rejected():
    schema = make_schema("[杭州](x)市各[区县](y)", x=["宁波市"], y=["各月", "单位"])
    assert generate_texts(schema) == {"杭州市各区县", "杭州市各单位"}
    assert generate_texts(make_schema("[低压用户](x)[用户数](y)")) == {"低压用户用户数"}


def test_ranges_of_grammar_values_ascend():
    pairs = generate_values(infer_schema([parse_markup("从[1月](time)到[3月](time)")]))
    assert len(pairs) == 10_000
    for pair in pairs:
        (value_type, start), (other_type, end) = map(GRAMMARS["time"].get_sort_key, pair)
        assert value_type == other_type
        assert start < end
    months = [
        [int(text[:-1]) for text in pair] for pair in pairs if re.fullmatch(r"\d+月\d+月", "".join(pair))
    ]
    assert months
    assert all(start < end for start, end in months)


@pytest.mark.parametrize("separator", ["到", "至", "-", " ~ "])
def test_ranges_of_listed_values_ascend(separator):
    times = ["2月", "10月", "2023年", "2024年", "最近"]
    schema = make_schema(f"[2月](a){separator}[10月](b)", a=times, b=times)
    assert set(generate_values(schema)) == {("2月", "10月"), ("2023年", "2024年")}


def test_descending_change_stays_descending():
    schema = make_schema("从[8%](q)降到[5%](q)", q=["6%"])
    assert set(generate_values(schema)) == {("8%", "5%"), ("8%", "6%"), ("6%", "5%")}


def test_compared_times_are_distinct_and_of_one_type():
    schema = make_schema("[3月](t)比[4月](t)多", t=["三月", "2023年", "2024年"])
    assert set(map(frozenset, generate_values(schema))) == set(
        map(frozenset, [("3月", "4月"), ("三月", "4月"), ("2023年", "2024年")])
    )


def test_quantity_has_a_unit_that_its_subject_allows():
    metrics = [Value("线损率", units=("%",)), Value("售电量", units=("万kWh",))]
    schema = make_schema(
        "[线损率](m)超过[8%](q)且[售电量](m)不到[5万千瓦时](q)",
        grammars={"q": "quantity"},
        m=metrics,
        q=["3元"],
    )
    pairs = {
        (example[i], extract_unit(example[i + 1])) for example in generate_values(schema, 500) for i in (0, 2)
    }
    assert pairs == {("线损率", "%"), ("售电量", "千瓦时")}


def test_child_is_paired_with_its_ancestor():
    counties = [Value("正定", parent="石家庄"), Value("涿州", parent="保定")]
    stations = [Value("南牛", parent="正定"), Value("码头", parent="涿州"), Value("城关", parent="正定")]
    stations.append(Value("城关", parent="涿州"))
    expected = {"正定南牛", "正定城关", "涿州码头", "涿州城关"}
    assert (
        generate_texts(make_schema("[正定](county)[南牛](station)", county=counties, station=stations))
        == expected
    )
    schema = make_schema("[南牛](station)[石家庄](city)", city=["保定"], county=counties, station=stations)
    assert generate_texts(schema) == {"南牛石家庄", "城关石家庄", "码头保定", "城关保定"}
    assert generate_texts(make_schema("[正定](org)[南牛](org)", org=counties + stations)) == expected


def test_groups_set_the_depth_and_a_wildcard_accepts_any_child():
    orgs = [Value(county, group="county") for county in ("正定", "涿州", "雄县")]
    orgs += [Value("南牛", parent="正定", group="station"), Value("码头", parent="涿州", group="station")]
    assert generate_texts(make_schema("[正定](org@county)[某所](org@station)", org=orgs)) == {
        *("正定南牛", "涿州码头", "正定某所", "涿州某所", "雄县某所")
    }
    assert generate_texts(make_schema("[南牛](org@station)占[全省](org@top)", org=orgs)) == {
        "南牛占全省",
        "码头占全省",
    }


def test_examples_inherit_seed_and_method_from_their_template():
    templates = tuple(
        Template(parse_markup(f"问{index}[甲0号](x)", seed=index % 7, method="recombine"))
        for index in range(3000)
    )
    examples = list(
        replace(
            copy_with(make_schema("[甲0号](x)", x=make_names("甲", 9)), wordings=templates),
            6000,
            balance_labels=False,
        )
    )
    assert len({example.wording() for example in examples}) == 3000
    assert all(
        example.method == "recombine" and example.seed == int(example.text[1 : example.slots[0].start]) % 7
        for example in examples
    )
