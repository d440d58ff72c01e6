import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from augnlu.schemas.example import Example, Slot
from augnlu.schemas.formats import read_examples, write_examples
from augnlu.schemas.formats.catalog import WRITABLE
from augnlu.schemas.formats.markup import parse_markup, to_markup
from augnlu.schemas.formats.spans import from_utf16

SUFFIXES = {"rasa": "yml", "rasa-json": "json"}
SPECIAL_CHARACTERS = "线损𡌶😀a1 []()（）\\{}\"',;=-@#:"


def build_example_strategy(alphabet, names=("org", "指标", "city/to")):
    words = st.text(alphabet, min_size=1, max_size=4)
    slots = st.builds(Slot, st.sampled_from(names), words, st.just(0), st.just(0))
    return st.lists(words | slots, max_size=5).map(
        lambda pieces: Example.from_pieces(["查", *pieces, "吗"], intent="ask")
    )


def write_and_read(examples, format):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, f"examples.{SUFFIXES.get(format, format)}")
        assert write_examples(examples, path, format) == len(examples)
        return list(read_examples(path))


def list_spans(examples):
    return [(example.text, example.slots) for example in examples]


@pytest.mark.parametrize("format", WRITABLE)
def test_round_trip_preserves_offsets(format):
    lines = [
        "查[杭州](org)市电量",
        "𡌶村😀[售电量](indicator)",
        "查 110 kV [线损](indicator)",
        "top[10](n)的[线损率(%)](indicator)",
    ]
    examples = [parse_markup(line, intent="ask") for line in lines]
    assert list_spans(write_and_read(examples, format)) == list_spans(examples)


@pytest.mark.parametrize("format", sorted(set(WRITABLE) - {"json", "rasa"}))
@settings(max_examples=25)
@given(st.lists(build_example_strategy(SPECIAL_CHARACTERS), min_size=1, max_size=3))
def test_round_trip_preserves_arbitrary_text_and_spans(format, examples):
    assert list_spans(write_and_read(examples, format)) == list_spans(examples)


@given(st.lists(build_example_strategy(SPECIAL_CHARACTERS), min_size=1, max_size=3))
def test_rasa_changes_only_square_bracket_width(examples):
    def normalize_brackets(example):
        return example.text.replace("［", "[").replace("］", "]"), [
            (s.name, s.start, s.end) for s in example.slots
        ]

    assert list(map(normalize_brackets, write_and_read(examples, "rasa"))) == list(
        map(normalize_brackets, examples)
    )


@given(build_example_strategy(st.characters(exclude_categories=["Cs"])))
def test_jsonl_preserves_any_character(example):
    assert write_and_read([example], "jsonl") == [example]


@settings(max_examples=300)
@given(
    build_example_strategy(
        "a []()（）［］【】:\\\n", names=("org", "a:b", "time@day", "n!", "a b", "%", "f(x)", "a\\")
    )
)
def test_markup_preserves_any_text(example):
    assert parse_markup(to_markup(example), intent="ask") == example


@pytest.mark.parametrize(
    "text", ["线损率(%)", "[注]线损", "[线损率](%)", "a[b", "【见】（附件）", r"C:\data"]
)
def test_markup_keeps_other_brackets_literal(text):
    assert parse_markup(text) == Example(text=text, slots=())
    assert to_markup(Example(text=text, slots=())) == text


def test_markup_accepts_full_width_and_padded_parentheses():
    assert to_markup(parse_markup("[保定]（org）[线路[A]]( line )")) == "[保定](org)[线路[A]](line)"


@pytest.mark.parametrize("format", ["bio", "bioes", "bmes", "jointbert"])
def test_english_is_tokenized_by_word(format, tmp_path):
    examples = [parse_markup("fly to [New York City](city) [today](date)")]
    write_examples(examples, tmp_path / "out", format)
    file = tmp_path / "out" / "seq.in" if format == "jointbert" else tmp_path / "out"
    assert "York" in file.read_text().split()
    assert list(read_examples(tmp_path / "out")) == examples


@pytest.mark.parametrize("format", ["jsonl", "json", "csv", "tsv", "xlsx"])
def test_round_trip_preserves_labels_and_extra_keys(format):
    examples = [
        parse_markup(
            "[保定](org)比[雄县](org)",
            domain="电量",
            intent="比",
            seed=3,
            method="replace",
            extra={"id": "007"},
        ),
        parse_markup("你好", seed="w1"),
    ]
    assert write_and_read(examples, format) == examples


@given(st.text("a线𡌶😀", max_size=8), st.data())
def test_utf16_offsets_convert_to_code_points(text, data):
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    units = [len(text[:offset].encode("utf-16-le")) // 2 for offset in (start, end)]
    assert from_utf16(text, *units) == (start, end)
