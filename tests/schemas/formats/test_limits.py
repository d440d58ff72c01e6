"""Input past a limit of docs/limits.md is rejected, and the message names the limit."""

import sys
import zipfile

import openpyxl
import pytest

from augnlu.schemas.errors import InputError
from augnlu.schemas.formats import read_corpus
from augnlu.schemas.formats.values import read_values
from augnlu.schemas.loading import load_schema


def build_nested_json(levels):
    return '{"text": "a", "x": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}"


def build_schema_yaml(*templates):
    return "wordings:\n- examples:\n" + "".join(f"  - '{template}'\n" for template in templates)


@pytest.mark.parametrize(
    ("name", "build_content", "limit", "expected_message"),
    [
        ("a.txt", lambda n: "a" * n, 10_000, "the text .* 10,000"),
        ("a.json", lambda n: '[{"text": "' + "a" * n + '"}]', 10_000, "the text .* 10,000"),
        ("a.bio", lambda n: "查 O\n" * n, 10_000, "the text .* 10,000"),
        ("a.csv", lambda n: f"text\n[{'a' * n}](b)", 500, "the value .* 500"),
        ("a.md", lambda n: f"## intent:a\n- [a](b)\n## lookup:b\n- {'a' * n}", 500, "the value .* 500"),
        ("a.jsonl", lambda n: '{"text": "a"}'.ljust(n), 1_000_000, "the line .* 1,000,000"),
        ("a.jsonl", build_nested_json, 50, "50 levels"),
        ("a.json", lambda n: f"[{build_nested_json(n - 1)}]", 50, "50 levels"),
    ],
)
def test_reader_accepts_limit_and_rejects_more(tmp_path, name, build_content, limit, expected_message):
    path = tmp_path / name
    path.write_text(build_content(limit), "utf-8")
    assert len(read_corpus(path).rows) == 1
    path.write_text(build_content(limit + 1), "utf-8")
    with pytest.raises(InputError, match=expected_message):
        read_corpus(path)


def test_values_table_rejects_long_value(tmp_path):
    (tmp_path / "a.csv").write_text(f"slot,value\na,{'a' * 501}\n")
    with pytest.raises(InputError, match="row 2: the value"):
        read_values(tmp_path / "a.csv", (), [])


def test_reader_rejects_deeply_nested_rasa_annotation(tmp_path):
    (tmp_path / "a.md").write_text('## intent:a\n- [a]{"x":' + "[" * 4000 + "]" * 4000 + "}")
    with pytest.raises(InputError, match="cannot read"):
        read_corpus(tmp_path / "a.md")


@pytest.mark.parametrize(
    ("schema", "expected_message"),
    [
        (build_schema_yaml("x" + "{a|b}" * 20_000), "10,000 combinations"),
        (build_schema_yaml("x" * 10_000 + "{a|b}" * 13), "10,000 characters"),
        (build_schema_yaml("x" * 7000 + "{a|b}" * 13), "50,000,000 characters"),
        (build_schema_yaml("[a](b)" * 201), "200 slots"),
        (f"values: {{a: [{'a' * 501}]}}", "500 characters"),
        (
            "values: {{a: {{domain: [{0}], values: [{0}]}}}}".format(",".join(map(str, range(1500)))),
            "2,000,000",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_loader_rejects_oversized_schema_expansion(tmp_path, schema, expected_message):
    (tmp_path / "s.yaml").write_text(schema)
    with pytest.raises(InputError, match=expected_message):
        load_schema(schema=tmp_path / "s.yaml")


def write_workbook(path, rows, after="", strings=""):
    """Write a sheet with the header `text`, followed by the XML in `rows`."""
    openpyxl.Workbook().save(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    namespace = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    header = '<row r="1"><c t="inlineStr"><is><t>text</t></is></c></row>'
    members["xl/worksheets/sheet1.xml"] = (
        f"<worksheet {namespace}><sheetData>{header}{rows}</sheetData>{after}</worksheet>"
    )
    members["xl/sharedStrings.xml"] = f"<sst {namespace}><si><t>{strings}</t></si></sst>"
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("rows", "expected_message"),
    [
        ('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>', "Cell limit"),
        ('<row r="2"><c r="A2" s="999"><v>1</v></c></row>', "cannot open"),
        pytest.param(  # Under calamine's own limit, at which it would take 3 GB.
            '<row r="1000000"><c r="CU1000000"><v>1</v></c></row>',
            "memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory limit"),
        ),
    ],
)
def test_reader_rejects_sparse_or_corrupted_sheet(tmp_path, rows, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_corpus(write_workbook(tmp_path / "a.xlsx", rows))


def test_reader_rejects_zip_bomb(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.infolist()[0].file_size = 2**30 + 1
    with pytest.raises(InputError, match="1 GB"):
        read_corpus(tmp_path / "a.xlsx")


def test_reader_accepts_overlapping_merged_cells(tmp_path):
    rows = '<row><c t="s"><v>0</v></c></row>' * 5000
    merges = "<mergeCells>" + '<mergeCell ref="A2:A5001"/>' * 5000 + "</mergeCells>"
    assert len(read_corpus(write_workbook(tmp_path / "a.xlsx", rows, merges, "好")).rows) == 5000
