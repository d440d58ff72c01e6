import json
import re
from pathlib import Path

import pytest

from augnlu.schemas.formats import read_corpus, write_examples
from augnlu.schemas.formats.catalog import WRITABLE
from augnlu.schemas.formats.markup import parse_markup

RASA = """version: "3.1"
nlu:
- intent: go
  examples: |
    - 从[魔都]{"entity": "city", "role": "from"}到[北平](city:北京)
- synonym: 上海
  examples: |
    - 魔都
- synonym: 今天
  examples: |
    - 今日
- lookup: city
  examples: |
    - 保定
- regex: zip
  examples: |
    - \\d{6}
"""


@pytest.mark.parametrize("format", ["rasa", "rasa-json"])
def test_convert_preserves_rasa_roles_synonyms_and_lookups(aug, format):
    Path("in.yml").write_text(RASA, encoding="utf-8")
    result = aug("convert", "in.yml", "-o", "out", "--to", format)
    before, after = read_corpus("in.yml"), read_corpus("out")
    assert after.rows == before.rows
    assert after.vocabulary.synonyms == before.vocabulary.synonyms
    assert after.vocabulary.lookups == before.vocabulary.lookups
    assert [(slot.name, slot.canonical) for slot in after.rows[0].slots] == [
        ("city/from", "上海"),
        ("city", "北京"),
    ]
    values = {(value.text, value.canonical) for slot, value in after.values if slot == "city/from"}
    assert values == {("保定", None), ("上海", None), ("魔都", "上海")}
    assert '"role": "from"' in Path("out").read_text(encoding="utf-8")
    assert "does not carry Rasa's regular expressions." in result.err


def test_convert_reports_unsupported_fields(aug):
    Path("in.yml").write_text(RASA, encoding="utf-8")
    message = aug("convert", "in.yml", "-o", "out.bio").err
    assert all(part in message for part in ("the intent (1 row)", "canonical values", "synonyms", "lookups"))
    write_examples([parse_markup("to  [Paris](city)?", domain="trip", intent="go")], "en.jsonl")
    message = aug("convert", "en.jsonl", "-o", "out", "--to", "jointbert").err
    assert "does not carry the domain (1 row); the exact spaces (1 row)." in message
    assert aug("convert", "en.jsonl", "-o", "out.csv").err == "Wrote 1 rows to out.csv\n"


def test_convert_reports_lost_span_and_keeps_example(aug):
    write_examples([parse_markup("你好"), parse_markup("保定和[保定](org)")], "in.jsonl")
    with Path("in.jsonl").open("a") as file:
        file.write(
            json.dumps({"text": "雄县", "slots": [{"name": "org", "value": "雄县", "start": 1, "end": 3}]})
        )
    result = aug("convert", "in.jsonl", "-o", "out.json")
    assert result.code == 0
    assert sorted(re.findall(r"in.jsonl, row (\d): slot org", result.err)) == ["2", "3"]
    assert len(read_corpus("out.json").rows) == 3


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (["-o", "existing/../in.jsonl"], "overwrite the input"),
        (["-o", "existing", "--to", "jointbert"], "not a JointBERT directory"),
        (["-o", "existing", "--to", "csv"], "is a directory"),
        (["-o", "out.txt"], "Add --to"),
        (["-o", "out.md"], "cannot be written"),
        (["-o", "out.csv", "--from", "xml"], "unknown format"),
        (["-o", "existing/notes.csv"], "row 2: the line is not valid JSON"),
    ],
)
def test_failed_convert_modifies_no_file(aug, options, expected_message):
    Path("existing").mkdir()
    files = {Path("in.jsonl"): '{"text": "a"}\n{"text"\n', Path("existing/notes.csv"): "existing"}
    for path, text in files.items():
        path.write_text(text)
    result = aug("convert", "in.jsonl", *options)
    assert result.code == 2 and expected_message in result.err
    assert {path: path.read_text() for path in Path().rglob("*.*")} == files


def test_help_lists_every_writable_format(aug):
    assert set(WRITABLE) <= set(re.findall(r"[\w-]+", aug("convert", "--help").out))


@pytest.mark.parametrize(
    ("name", "expected_count"),
    [
        ("rasa_yaml_faq.yml", 202),
        ("rasa_yaml_roles.yml", 34),
        ("rasa_json_medical.json", 44),
        ("rasa_md_assistant.md", 47),
        ("rasa_md_telecom.md", 58),
        ("bio_risk_questions.txt", 452),
        ("doccano_label_triples.jsonl", 20),
        ("intent_ecommerce.csv", 69),
        ("smp2019_original.json", 2579),
        ("jointbert_snips_dev", 700),
    ],
)
def test_convert_reads_third_party_files(aug, shared_data, name, expected_count):
    assert aug("convert", shared_data / "wild" / name, "-o", "out.jsonl").code == 0
    examples = read_corpus(shared_data / "wild" / name).rows
    assert len(examples) == expected_count
    assert read_corpus("out.jsonl").rows == examples
