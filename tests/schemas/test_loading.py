from pathlib import Path

import pytest

from augnlu.schemas.errors import InputError
from augnlu.schemas.formats import write_examples
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.loading import build_schema, load_schema, read_sources
from augnlu.schemas.schema import FIXED_GROUP
from augnlu.schemas.templates import expand_template

SCHEMA = """\
domains: [电量, 线损]
intents: [total]
slots: [org, indicator]
values:
  org: [全省, no, 010, {parent: 正定, group: station, values: [南牛供电所]}]
  indicator:
    - {domain: [电量, 线损], units: [kWh], weight: 3, canonical: 电量, values: [用电量]}
wordings:
  - domain: 电量
    intent: total
    examples:
      - "{请问|}[保定](org)[用电量](indicator)"
      - "[南因供电所](org@station)比[去年](indicator!)多吗"
"""


@pytest.fixture
def write_file(tmp_path):
    def write_file(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write_file


@pytest.fixture
def write_seeds(tmp_path):
    def write_seeds(*lines, **labels):
        write_examples([parse_markup(line, **labels) for line in lines], tmp_path / "seeds.jsonl")
        return tmp_path / "seeds.jsonl"

    return write_seeds


def index_values(schema, slot):
    return {value.text: value for value in schema.slots[slot].values}


def test_expansion_preserves_slots_and_offsets():
    templates = expand_template("{𡌶😀|}[甲](a@g){的[乙](b!)|呢}{不变}")
    assert [t.example.text for t in templates] == [
        "𡌶😀甲的乙{不变}",
        "𡌶😀甲呢{不变}",
        "甲的乙{不变}",
        "甲呢{不变}",
    ]
    assert [t.groups for t in templates] == [("g", FIXED_GROUP), ("g",)] * 2
    assert all(t.example.text[s.start : s.end] == s.value for t in templates for s in t.example.slots)


def test_brackets_and_bars_in_values_stay_text():
    (template,) = expand_template("线损率(%)[a|b](x)[注]")
    assert template.example.wording() == "线损率(%){x}[注]"


def test_empty_alternative_leaves_no_extra_space():
    texts = [t.example.text for t in expand_template("{please|} show {me|} [it](x)")]
    assert texts == ["please show me it", "please show it", "show me it", "show it"]


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{甲|{乙|丙}}", "nest"),
        ("查{甲|乙", "pair up"),
        ("{甲|}", "empty"),
        ("[{甲|乙}](x)", "inside a value"),
        ("{a|b}" * 60, "combinations"),
    ],
)
def test_expansion_rejects_invalid_templates(template, message):
    with pytest.raises(InputError, match=message):
        expand_template(template)


def test_loader_parses_values_and_templates(write_file):
    schema = load_schema(schema=write_file("s.yaml", SCHEMA))
    orgs = index_values(schema, "org")
    assert list(orgs) == ["全省", "no", "010", "南牛供电所", "保定", "南因供电所"]
    assert (orgs["南牛供电所"].parent, orgs["保定"].domain, orgs["南因供电所"].group) == (
        "正定",
        "电量",
        "station",
    )
    listed = [value for value in schema.slots["indicator"].values if value.text == "用电量"]
    assert [(v.domain, v.weight, v.canonical, v.units) for v in listed] == [
        (domain, 3, "电量", ("kWh",)) for domain in ("电量", "线损")
    ]
    assert [template.example.seed for template in schema.wordings] == ["w1", "w1", "w2"]


def test_loader_merges_schema_directory(write_file):
    head, _, tail = SCHEMA.partition("wordings:")
    write_file("s/a.yaml", "wordings:" + tail)
    directory = write_file("s/b.yml", head).parent
    assert load_schema(schema=directory) == load_schema(schema=write_file("whole.yaml", SCHEMA))


def test_loader_reports_all_errors_at_once(write_file):
    broken = SCHEMA.replace("weight: 3", "weight: 多").replace("(org@", "(orgs@").replace("parent", "parnet")
    with pytest.raises(InputError) as error:
        load_schema(schema=write_file("s.yaml", broken + "grammars: {org: tim}\n"))
    for expected in (
        "s.yaml, row 5: unknown key 'parnet'. Did you mean 'parent'?",
        "s.yaml, row 7: the weight",
        "s.yaml, row 13: unknown slot 'orgs'. Did you mean 'org'?",
        "s.yaml, row 14: unknown grammar 'tim'. Did you mean 'time'?",
    ):
        assert expected in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("- a\n", "key: value"),
        ("slots: [a]\n", "no templates"),
        ("values: {a: [{group: g}]}\n", "has no `values`"),
        ("values: {a: [甲，乙]}\n", "ASCII comma"),
        ("values: {a: [丙, 甲，乙]}\n", "ASCII comma"),
        ("wordings: [{examples: [{a|b}]}]\n", "quotes"),
    ],
)
def test_loader_rejects_malformed_schema(write_file, text, message):
    with pytest.raises(InputError, match=message):
        load_schema(schema=write_file("s.yaml", text))


def test_loader_accepts_quoted_full_width_comma(write_file):
    text = 'values:\n  a: ["甲，乙"]\n  b:\n    - 丙，丁\nwordings: {examples: 好，问吧}\n'
    schema = load_schema(schema=write_file("s.yaml", text))
    assert [*index_values(schema, "a"), *index_values(schema, "b")] == ["甲，乙", "丙，丁"]


def test_loader_validates_seeds_and_tables_against_schema(write_file, write_seeds):
    schema = write_file("s.yaml", SCHEMA)
    with pytest.raises(InputError, match=r"seeds.jsonl, row 2: unknown slot 'city'"):
        load_schema(write_seeds("[保定](org)", "[保定](city)", "[唐山](city)"), schema)
    with pytest.raises(InputError, match=r"v.csv, row 3: unknown domain '线损率'. Did you mean '线损'"):
        load_schema(None, schema, [write_file("v.csv", "slot,value,domain\norg,甲,\norg,乙,线损率\n")])


def test_loader_validates_table_against_seeds(write_file, write_seeds):
    path = write_seeds("[保定](org)电量", "[保定](org)呢", "[唐山](org)呢")
    orgs = index_values(
        load_schema(path, values=[write_file("v.csv", "slot,value\n ORG ,邢台\norg,唐山\n")]), "org"
    )
    assert {text: (value.listed, value.seen) for text, value in orgs.items()} == {
        "邢台": (True, 0),
        "唐山": (True, 1),
        "保定": (False, 2),
    }
    with pytest.raises(InputError, match="row 2: unknown slot 'time'"):
        load_schema(path, values=[write_file("v.csv", "slot,value\ntime,3月\n")])


def test_seed_ids_never_collide(write_file):
    lines = [
        '{"text": "甲", "seed": "w1"}',
        '{"text": "乙"}',
        '{"text": "丙", "seed": 1, "method": "generate"}',
    ]
    schema = load_schema(write_file("seeds.jsonl", "\n".join(lines)), write_file("s.yaml", SCHEMA))
    assert [template.example.seed for template in schema.wordings] == ["ww1", "ww1", "ww2", "w1", 2, 1]
    assert {template.example.method for template in schema.wordings} == {None}


def test_held_out_seed_contributes_no_value(write_seeds):
    sources = read_sources(write_seeds("[保定](org)电量", "[唐山](org)呢"))
    sources.seeds.pop()
    assert list(index_values(build_schema(sources), "org")) == ["保定"]


def test_table_alone_extends_bundled_schema(write_file):
    schema = load_schema(values=[write_file("v.csv", "slot,value\norg,某某供电所\n")])
    assert "某某供电所" in index_values(schema, "org")
    assert schema.slots["threshold"].measures == "indicator"
    assert schema.wordings == load_schema(schema=Path("power")).wordings


def test_later_table_overrides_canonical_value(toy_file, tmp_path):
    tables = [tmp_path / "old.csv", tmp_path / "new.csv"]
    for table, canonical in zip(tables, ("北平", "北京市"), strict=True):
        table.write_text(f"slot,value,canonical\ncity,帝都,{canonical}\n", encoding="utf-8")
    values = load_schema(toy_file, values=tables).slots["city"].values
    assert {value.canonical for value in values if value.text == "帝都"} == {"北京市"}
