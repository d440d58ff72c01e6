"""For any file content, a reader returns valid examples or raises InputError, and drops no row."""

import csv
import json
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from augnlu.schemas.errors import InputError
from augnlu.schemas.formats import read_corpus
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.loading import load_schema
from augnlu.schemas.templates import expand_template

SAMPLES = {
    "a.jsonl": '{"text":"保定电量","slots":[{"name":"org","value":"保定","start":0,"end":2}]}\n',
    "a.yml": 'nlu:\n- intent: a\n  examples: |\n    - [保定](org:保)比[雄县]{"entity":"org"}\n',
    "a.md": "## intent:a\n- 查[保定](org)\n## synonym:保定市\n- 保定\n",
    "a.bio": "# intent = a\n保 B-org\n定 I-org\n电 O\n\n雄 S-org\n",
    "a.csv": 'text,intent,slots\n"[保定](org),电量",a,\n雄县呢,b,org=雄县\n',
    "a.txt": "查[保定](org)\n[雄县]（org）呢\n",
}
SCHEMA = 'values: {a: [甲, {values: [乙], weight: 2}]}\nwordings:\n- examples: ["{请|}查[丙](a@g!)"]\n'
FRAGMENTS = [
    *'[](){}",:;\t\n -#|\\&*!@=，',
    "",
    "\u2028",
    "\x85",
    "\u3000",
    "😀",
    "I-x",
    "null",
    "\\ud800",
    "[a]( )",
]
EDITS = st.lists(st.tuples(st.integers(0, 100), st.integers(0, 3), st.sampled_from(FRAGMENTS)), max_size=3)
KEYS = st.sampled_from(
    ["slots", "entities", "label", "seed", "name", "entity", "value", "start", "end", "data"]
)
JSON = st.recursive(
    st.sampled_from([None, True, -1, 0, 2, 1.5, 10**30, "", " ", "保定"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


def apply_edits(text, edits):
    for position, length, fragment in edits:
        position %= len(text) + 1
        text = text[:position] + fragment + text[position + length :]
    return text


def read_content(name, content, reader=lambda path: read_corpus(path).rows):
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, name).write_text(content, "utf-8")
        return reader(Path(directory, name))


def assert_valid_examples(examples):
    for item in examples:
        assert item.text.strip()
        assert type(item.seed) in (type(None), str) or (type(item.seed) is int and abs(item.seed) < 2**63)
        end = 0
        for slot in item.slots:
            assert slot.name.strip() and end <= slot.start < slot.end
            assert item.text[slot.start : slot.end] == slot.value
            end = slot.end


@pytest.mark.parametrize("name", SAMPLES)
@given(EDITS)
def test_corrupted_corpus_gives_valid_examples_or_input_error(name, edits):
    with suppress(InputError):
        assert_valid_examples(read_content(name, apply_edits(SAMPLES[name], edits)))


@given(st.dictionaries(KEYS, JSON, max_size=3))
@example({"seed": True})
@example({"seed": 10**30})
def test_arbitrary_json_gives_valid_example_or_input_error(record):
    with suppress(InputError):
        examples = read_content("a.jsonl", json.dumps({"text": "保定电量"} | record))
        assert len(examples) == 1
        assert_valid_examples(examples)


@given(EDITS)
@example([(0, 0, "#\u2028\u2028\u2028\u2028\n"), (19, 1, "，")])
def test_corrupted_schema_gives_valid_templates_or_input_error(edits):
    with suppress(InputError):
        schema = read_content("s.yaml", apply_edits(SCHEMA, edits), lambda path: load_schema(schema=path))
        assert_valid_examples(item.example for item in schema.wordings)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", "[a](\\ )"), ("a.md", "## intent:a\n- [a]( )"), ("a.md", '## intent:a\n- [a]{"entity":""}')],
)
def test_reader_rejects_empty_slot_names(name, content):
    with suppress(InputError):
        assert not read_content(name, content)[0].slots


@settings(max_examples=100)
@given(st.lists(st.lists(st.sampled_from(["{", "}", "|", "a", " ", "[v](s)"]), max_size=3), max_size=4))
def test_template_expands_to_product_of_alternatives(choices):
    options = [[token for token in choice if token not in "{|} "] + ["b"] for choice in choices]
    lines = ["x"]
    for choice in options:
        lines = [line + option for line in lines for option in [*choice, ""]]
    template = "x" + "".join("{" + "|".join(choice) + "|}" for choice in options)
    assert [item.example for item in expand_template(template)] == list(map(parse_markup, lines))
    with suppress(InputError):
        assert_valid_examples(item.example for item in expand_template("".join(map("".join, choices))))


CELLS = st.lists(st.sampled_from([*'线a,;|"\t\n，=', "query", "问题", "分类"]), min_size=1, max_size=3).map(
    "".join
)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t|"), st.booleans())
def test_csv_reader_returns_every_row(rows, delimiter, has_title):
    rows = [(f"查{text}吗", intent.strip() or None) for text, intent in rows]
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "a.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows(
                [["问题表"]] * has_title + [["text", "intent"], *rows]
            )
        assert [(row.text, row.intent) for row in read_corpus(path).rows] == rows


def test_reader_rejects_data_row_that_resembles_header():
    with pytest.raises(InputError, match="row 2: the row may be the header or data"):
        read_content("a.csv", "你好,greet\n查电量,query\n再见,bye\n")
