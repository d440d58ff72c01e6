import json

import pytest

from augnlu.schemas.errors import InputError
from augnlu.schemas.formats import read_corpus, read_examples, read_texts
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.formats.yaml_file import get_line_number, read_yaml

SLOT = '{"name": "org", "value": "保定", "start": 0, "end": 2}'
VALID_LINE = '{"text": "保定电量", "intent": "ask", "slots": [' + SLOT + "]}\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_reader_decodes_encodings_and_crlf(write_file, encoding):
    corpus = read_corpus(
        write_file("a.jsonl", (VALID_LINE + "\n" + VALID_LINE).replace("\n", "\r\n"), encoding)
    )
    assert corpus.rows == [parse_markup("[保定](org)电量", intent="ask")] * 2
    assert [row for _, row in corpus.locations] == [1, 3]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_reader_decodes_file_longer_than_encoding_sample(write_file, encoding):
    line = "上个月的售电量" * 99
    assert list(read_texts(write_file("a.txt", f"{line}\n" * 900, encoding))) == [line] * 900


def test_label_key_is_intent_and_unknown_keys_are_extra(write_file):
    (example,) = read_examples(write_file("a.jsonl", '{"text": "a\u2028b", "label": 0, "id": [1]}'))
    assert (example.text, example.intent, example.extra) == ("a\u2028b", "0", {"id": [1]})


def test_slots_are_sorted(write_file, read_marked):
    slots = [
        {"name": "b", "value": "电量", "start": 2, "end": 4},
        {"name": "a", "value": "保定", "start": 0, "end": 2},
    ]
    assert read_marked(write_file("a.jsonl", json.dumps({"text": "保定电量", "slots": slots}))) == [
        ("[保定](a)[电量](b)", None)
    ]


@pytest.mark.parametrize(
    ("name", "content", "row", "expected_message"),
    [
        (
            "a.jsonl",
            VALID_LINE + VALID_LINE.replace('0, "end": 2', '1, "end": 3'),
            2,
            "Set start to 0 and end to 2",
        ),
        ("a.jsonl", VALID_LINE.replace('0, "end": 2', '-4, "end": -2'), 1, "outside the text"),
        (
            "a.jsonl",
            VALID_LINE.replace("}]", '}, {"name": "x", "value": "定电", "start": 1, "end": 3}]'),
            1,
            "overlaps",
        ),
        ("a.jsonl", VALID_LINE.replace('"start": 0', '"start": "x"'), 1, "cannot read the slot"),
        ("a.jsonl", VALID_LINE[:30] + "\n" + VALID_LINE, 1, "not valid JSON"),
        ("a.jsonl", VALID_LINE + '{"intent": "a"}', 2, 'no "text"'),
        ("a.jsonl", '{"text": "a", "cats": ["x", "y"]}', 1, "several labels"),
        ("a.jsonl", '{"text": "a", "x": ' + "[" * 10**5 + "]" * 10**5 + "}", 1, "not valid JSON"),
        ("a.jsonl", "", None, "empty"),
        ("a.jsonl", " \n\n", None, "empty"),
        ("a.jsonl", bytes(range(256)), None, "not text"),
        ("a.json", "[" * 10**5, None, "cannot be used"),
        ("a.json", "[]", None, "no rows"),
        ("a.json", '[\n{"text": "a"}\n{"text": "b"}]', 3, "not valid JSON"),
        ("a.json", '[{"text": "保定", "slots": {"org": "雄县"}}]', 1, "not in the text"),
        ("a.xlsx", b"PK\x03\x04junk", None, "cannot open"),
        ("a.csv", "text,intent\n", None, "no rows"),
        ("a.csv", "保定电量,ask\n", 1, "Add a header"),
        ("a.txt", "保定电量\task\n雄县电量\task\n", 1, "Add a header"),
        ("a.csv", "text,intent\n保定,电量,ask\n", 2, "more cells"),
        ("a.csv", 'text,intent\n"保定,ask\n雄县,ask\n', 2, "quotes"),
        ("a.bio", "保 B-org\n定 X\n", 1, "has the tag"),
        ("a.yml", "slots: {}\n", None, "--schema"),
        ("a.yml", "nlu:\n- intent: a\n  examples: |\n    - 好\n    保定\n", 5, "Put `- `"),
        ("a.md", '## intent:a\n- [保定]{"role": "to"}\n', 2, "cannot read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_error_has_path_row_and_hint(write_file, name, content, row, expected_message):
    path = write_file(name, content)
    with pytest.raises(InputError, match=expected_message) as error:
        read_corpus(path)
    assert (error.value.path, error.value.row) == (path, row)


def test_reader_rejects_missing_file_and_empty_directory(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_corpus(tmp_path / "a.jsonl")
    with pytest.raises(InputError, match="is a directory"):
        read_corpus(tmp_path)


def test_reader_locates_values_without_offsets(write_file, read_marked):
    records = [
        {"text": "北京到北京西", "slots": {"from": "北京", "to": "北京西"}},
        {"text": "打开UC", "slots": {"app": "uc"}},
        {"text": "红烧肉", "slots": {"dish": "红烧肉", "part": "肉"}},
    ]
    lines = [line for line, _ in read_marked(write_file("a.json", json.dumps(records)))]
    assert lines == ["[北京](from)到[北京西](to)", "打开[UC](app)", "[红烧肉](dish)"]


@pytest.mark.parametrize(
    "record",
    [
        {"entities": [[5, 8, "indicator"]], "cats": ["ask"]},
        {"label": [[5, 8, "indicator"]], "intent": "ask"},
        {"entities": [{"id": 1, "label": "indicator", "start_offset": 5, "end_offset": 8}], "label": ["ask"]},
    ],
)
def test_doccano_counts_utf16_units(write_file, read_marked, record):
    path = write_file("a.jsonl", json.dumps({"id": 1, "text": "𡌶村😀售电量"} | record))
    assert read_marked(path) == [("𡌶村😀[售电量](indicator)", "ask")]


@pytest.mark.parametrize("start", [3, 5])
def test_label_studio_accepts_code_points_and_utf16_units(write_file, start):
    results = [
        {
            "type": "labels",
            "value": {"start": start, "end": start + 3, "text": "售电量", "labels": ["indicator"]},
        },
        {"type": "choices", "from_name": "domain", "value": {"choices": ["电量"]}},
        {"type": "choices", "from_name": "intent", "value": {"choices": ["ask"]}},
    ]
    annotations = [{"result": results}, {"result": [], "was_cancelled": True}]
    tasks = [{"data": {"q": "𡌶村😀售电量多少"}, "annotations": annotations}, {"data": {"q": "你好"}}]
    assert read_corpus(write_file("a.json", json.dumps(tasks))).rows == [
        parse_markup("𡌶村😀[售电量](indicator)多少", domain="电量", intent="ask"),
    ]


def test_reader_normalizes_offset_types_and_padded_names(write_file, read_marked):
    for old, new in (('0, "end": 2', '"0", "end": 2.0'), ('"org"', '" org"'), ('"ask"', '"ask "')):
        assert read_marked(write_file("a.jsonl", VALID_LINE.replace(old, new))) == [
            ("[保定](org)电量", "ask")
        ]


def test_rasa_json_distinguishes_synonym_from_shifted_span(write_file):
    def read_slots(text, *spans):
        entities = [{"entity": "city", "value": "上海", "start": start, "end": end} for start, end in spans]
        document = {"rasa_nlu_data": {"common_examples": [{"text": text, "entities": entities}]}}
        return [
            (slot.value, slot.canonical)
            for slot in read_corpus(write_file("a.json", json.dumps(document))).rows[0].slots
        ]

    assert read_slots("上海市", (0, 3)) == [("上海市", "上海")]
    assert read_slots("魔都是上海", (0, 2), (3, 5)) == [("魔都", "上海"), ("上海", None)]
    with pytest.raises(InputError, match="Set start to 1"):
        read_slots("去上海", (0, 2))


def test_reader_parses_rasa_markdown(write_file, read_marked):
    path = write_file("a.md", "<!-- a\nnote -->\n## intent: a/b\n- 去[魔都](city:上海)  # 备注\n* 查[余额]\n")
    assert read_marked(path) == [("去[魔都](city)", "a/b"), ("查[余额]", "a/b")]
    assert read_corpus(path).rows[0].slots[0].canonical == "上海"
    assert [row for _, row in read_corpus(path).locations] == [4, 5]


def test_conll_reader_accepts_bioes_and_intent_lines(write_file, read_marked):
    path = write_file(
        "a.txt", "# intent = ask\n保\tB-org\n定\tE-org\n \tO\n电\tS-x\n\n\n查询 O\n雄县 B-org\nfind\n"
    )
    assert read_marked(path) == [("[保定](org) [电](x)", "ask"), ("查询[雄县](org)", "find")]


def test_jointbert_reader_rejects_files_of_unequal_length(write_file, tmp_path):
    write_file("seq.in", "a b\nc\n"), write_file("seq.out", "O O\nO\n"), write_file("label", "x\n")
    with pytest.raises(InputError, match="row 2: label ends before"):
        read_corpus(tmp_path)


def test_read_texts_ignores_markup_and_invalid_labels(write_file):
    lines = ["问题", "[保定](org)电量, 多少", "[注]线损"]
    assert list(read_texts(write_file("a.txt", "\n\n".join(lines)))) == lines
    assert list(read_texts(write_file("a.jsonl", VALID_LINE.replace('"end": 2', '"end": 9')))) == ["保定电量"]


def test_yaml_scalars_are_strings_with_line_numbers(write_file):
    document = read_yaml(write_file("a.yml", "a: &x {k: no}\nb:\n  - 010\n  - 12:30\nc: {<<: *x, j: 1}\n"))
    assert document == {"a": {"k": "no"}, "b": ["010", "12:30"], "c": {"k": "no", "j": "1"}}
    assert get_line_number(document["b"][1]) == 4


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("a: 1\na: 2", "row 2: the key 'a' occurs twice"),
        ("[" * 10**5, "nesting"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "aliases"),
        ("a: &a [*a]", "no earlier anchor"),
        ("a:\n  - [保定](org)", "row 2: .*valid YAML"),
        ("a: 1\nb: \x07", "row 2: YAML allows no control"),
    ],
    ids=lambda value: value[:20],
)
def test_yaml_reader_rejects_invalid_documents(write_file, content, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_yaml(write_file("a.yml", content))
