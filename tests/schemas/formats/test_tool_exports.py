"""Exports of annotation tools and public data sets."""

import csv
import io
import json
import zipfile

import pytest

from augnlu.schemas.check import check_file
from augnlu.schemas.errors import InputError
from augnlu.schemas.formats import convert, read_corpus, read_texts
from augnlu.schemas.loading import list_input_files, load_schema, read_sources

SPAN = {"start": 2, "end": 4, "text": "建行", "labels": ["bank"]}


def encode_lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def encode_csv(records):
    file = io.StringIO()
    writer = csv.DictWriter(file, dict.fromkeys(key for record in records for key in record))
    writer.writeheader()
    for record in records:
        writer.writerow({k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in record.items()})
    return file.getvalue()


def encode_zip(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(("name", "encode"), [("a.csv", encode_csv), ("a.json", json.dumps)])
@pytest.mark.parametrize("control", ["label", "ner", "entities", "实体"])
@pytest.mark.parametrize("text_key", ["text", "body"])
def test_label_studio_flat_export_uses_last_annotation(
    write_file, read_marked, name, encode, control, text_key
):
    def create_record(task_id, text, **fields):
        return {"id": task_id, text_key: text, "annotator": 1, "annotation_id": task_id + 10} | fields

    records = [
        create_record(1, "转到建行", intent="query"),
        create_record(1, "转到建行", intent="transfer", **{control: [SPAN]}),
        {"id": 2, text_key: "还没标注"},
        create_record(3, "被跳过了", was_cancelled=True),
        create_record(4, "你好", intent={"choices": ["greet"]}),
    ]
    path = write_file(name, encode(records))
    assert read_marked(path) == [("转到[建行](bank)", "transfer"), ("你好", "greet")]
    assert "还没标注" in read_texts(path)


def test_label_studio_custom_choice_needs_intent_column(write_file, read_marked):
    record = {"id": 1, "annotation_id": 1, "text": "转到建行", "topic": "transfer", "ner": [SPAN]}
    path = write_file("a.json", json.dumps([record]))
    assert any("--intent-column" in finding.message for finding in check_file(path).warnings)
    assert read_marked(path, intent_column="topic") == [("转到[建行](bank)", "transfer")]


def save_task(write_file, text, start):
    result = {"value": SPAN | {"start": start, "end": start + 2}}
    tasks = [
        {"data": {"text": text}, "annotations": [{"result": [result]}]},
        {"data": {"text": "被跳过了"}, "annotations": [{"result": [], "was_cancelled": True}]},
    ]
    return write_file("a.json", json.dumps(tasks))


@pytest.mark.parametrize(
    ("text", "start", "expected_start"),
    [("转到建行", 1, 2), ("转到建行", 3, 2), ("建行" + "\r\n" * 9 + "建行", 11, 20)],
)
def test_label_studio_span_text_corrects_its_offset(write_file, text, start, expected_start):
    (example,) = read_corpus(save_task(write_file, text, start)).rows
    assert [(slot.value, slot.start) for slot in example.slots] == [("建行", expected_start)]


def test_label_studio_offset_between_two_occurrences_is_an_error(write_file):
    with pytest.raises(InputError, match="does not match the text"):
        read_corpus(save_task(write_file, "建行转到建行", 2))


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (
            {"text": "张三转李四", "label": {"name": {"张三": [[0, 1]], "李四": [[3, 4]]}}},
            "[张三](name)转[李四](name)",
        ),
        ({"text": "建行转建行", "label": {"bank": {"建行": [[3, 4]]}}}, "建行转[建行](bank)"),
        ({"text": "你好", "label": {}}, "你好"),
        ({"id": 1, "data": "转到建行", "label": [[2, 4, "bank"]]}, "转到[建行](bank)"),
        (
            {"text": "转到建行", "annotations": [{"label": 7, "start_offset": 2, "end_offset": 4}]},
            "转到[建行](7)",
        ),
        (
            {"utt": "到建行转 5 元", "annot_utt": "到 [bank : 建行] 转 [sum : 5元]"},
            "到[建行](bank)转 [5 元](sum)",
        ),
        ({"utt": "建行转建行", "annot_utt": "建行转 [bank : 建行]"}, "建行转[建行](bank)"),
        ({"text": "转到建行", "labels": ["O", "O", "B-bank", "I-bank"]}, "转到[建行](bank)"),
        (
            {"text": "转到建行", "slots": [{"name": '"bank"', "value": "建行", "start": 2, "end": 4}]},
            "转到[建行](bank)",
        ),
    ],
)
def test_reader_parses_span_representations(write_file, read_marked, record, expected):
    assert read_marked(write_file("a.json", encode_lines(record, record))) == [(expected, None)] * 2


def test_massive_scenario_is_the_domain(write_file):
    record = {"scenario": "alarm", "intent": "alarm_set", "utt": "叫醒我", "annot_utt": "叫醒我"}
    (example,) = read_corpus(write_file("a.jsonl", encode_lines(record))).rows
    assert (example.domain, example.intent, example.extra) == ("alarm", "alarm_set", None)


def test_doccano_zip_merges_annotators(write_file, read_marked):
    first, second = {"id": 1, "text": "转到建行", "label": []}, {"id": 2, "text": "农行", "label": []}
    members = {
        "amy.jsonl": encode_lines(first | {"label": [[2, 4, "bank"]]}, second),
        "bob.jsonl": encode_lines(first, second | {"label": [[0, 2, "bank"]]}),
        "unknown.jsonl": encode_lines({"id": 3, "text": "还没标注", "label": []}),
        "__MACOSX/._amy.jsonl": "\0",
    }
    assert read_marked(write_file("a.zip", encode_zip(members))) == [
        ("转到[建行](bank)", None),
        ("[农行](bank)", None),
    ]


def test_zip_error_names_member(write_file):
    path = write_file("a.zip", encode_zip({"all.jsonl": '{"text": "你好"}\n{"text": ""}\n'}))
    with pytest.raises(InputError) as error:
        read_corpus(path)
    assert (error.value.path, error.value.row) == (path / "all.jsonl", 2)


@pytest.mark.parametrize("subdirectory", ["", "data"])
def test_rasa_directory_reads_only_nlu_data(write_file, read_marked, tmp_path, subdirectory):
    paths = [
        write_file("data/banks.yml", "nlu:\n- lookup: bank\n  examples: |\n    - 农行\n"),
        write_file("data/nlu/pay.yml", "nlu:\n- intent: pay\n  examples: |\n    - 转到[建行](bank)\n"),
        write_file("data/synonyms.md", "## synonym:建设银行\n- 建行\n"),
    ]
    write_file("data/stories.yml", "stories: []\n")
    write_file("config.yml", "language: zh\n")
    write_file("tests/nlu.yml", "nlu:\n- intent: other\n  examples: |\n    - 测试\n")
    directory = tmp_path / subdirectory
    assert read_marked(directory) == [("转到[建行](bank)", "pay")]
    pool = load_schema(directory).slots["bank"]
    assert {value.text: value.canonical for value in pool.values} == {
        "农行": None,
        "建行": "建设银行",
        "建设银行": None,
    }
    assert list_input_files(directory, None, []) == paths
    assert read_corpus([*paths, tmp_path / "data/stories.yml"]).rows == read_corpus(directory).rows


def test_conflicting_synonyms_and_unused_lookups_are_reported(write_file, caplog, monkeypatch):
    monkeypatch.setattr("augnlu.schemas.formats.reading.log.handlers", [caplog.handler])
    synonym = "- synonym: {}\n  examples: |\n    - 商行\n"
    paths = [
        write_file(
            "a.yml", "nlu:\n- intent: pay\n  examples: |\n    - 转到[商行](bank)\n" + synonym.format("招商")
        ),
        write_file("b.yml", "nlu:\n- lookup: banks\n  examples: |\n    - 农行\n" + synonym.format("工商")),
    ]
    assert read_sources(paths).seeds[0].slots[0].canonical is None
    assert "'招商', '工商'" in caplog.text and "'banks' matches no slot" in caplog.text
    assert {"conflict", "unused lookup"} <= {finding.kind for finding in check_file(paths).warnings}


@pytest.mark.parametrize(
    "content",
    [
        "0\t到\tO\n1\t建\tB-bank\n2\t行\tI-bank\n3\t5\tO\n",
        "1 1 到 P O\n1 2 建 N B-bank\n1 3 行 N I-bank\n1 4 5 M O\n",
        "到 O 0\n建 B-bank 1\n行 I-bank 2\n5 O 3\n",
        "到0 O\n建0 B-bank\n行1 I-bank\n50 O\n",
        '到 O\n建 B-"bank"\n行 I-"bank"\n5 O\n',
    ],
)
def test_conll_reader_skips_index_columns_and_positions(write_file, read_marked, content):
    assert read_marked(write_file("a.conll", content)) == [("到[建行](bank)5", None)]


def test_conll_digit_tokens_are_text(write_file, read_marked):
    assert read_marked(write_file("a.bio", "1 B-id\n2 I-id\n3 I-id\n")) == [("[123](id)", None)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps({"intents": {"pay": {"utterances": []}}, "language": "zh"})),
        ("a.json", json.dumps({"interactionModel": {}}, indent=1)),
        ("a.json", json.dumps([{"id": "x", "data": [{"text": "你好"}], "isTemplate": False}])),
        ("a.lu", "# pay\n- 转账\n"),
        ("a.txt", "__label__pay 转账\n"),
        ("a.txt", '<?xml version="1.0"?>\n<a/>\n'),
        ("a.yml", "type: intent\nname: pay\n"),
        ("a.zip", encode_zip({"model.bin": "x"})),
    ],
    ids=range(8),
)
def test_unsupported_format_error_lists_supported_formats(write_file, name, content):
    with pytest.raises(InputError, match=r"this format is not supported.*Rasa"):
        read_corpus(write_file(name, content))


@pytest.mark.parametrize("canonical", [0, 5.5, {"value": 5, "unit": "元"}])
@pytest.mark.parametrize("offsets", [{}, {"start": 1, "end": 3}])
def test_canonical_value_accepts_any_json(write_file, tmp_path, canonical, offsets):
    record = {"text": "转五元", "slots": [{"name": "sum", "value": "五元", "canonical": canonical} | offsets]}
    path = write_file("a.jsonl", encode_lines(record, record))
    for name in ("b.jsonl", "b.yml"):
        convert(path, tmp_path / name)
    assert read_corpus(tmp_path / "b.jsonl").rows[0].slots[0].canonical == canonical
    assert read_corpus(tmp_path / "b.yml").rows[0].slots[0].canonical is None
    assert "duplicate" in {finding.kind for finding in check_file(path).warnings}
    assert [value.canonical for value in load_schema(path).slots["sum"].values] == [None]
