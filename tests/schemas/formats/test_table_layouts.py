"""Tables with their own headers, layouts, markup and encodings."""

import zipfile

import pytest
from openpyxl import Workbook

from augnlu.schemas.check import check_file
from augnlu.schemas.errors import InputError
from augnlu.schemas.formats import read_corpus, read_texts
from augnlu.schemas.formats.values import read_values
from augnlu.schemas.read_options import ReadOptions, use_read_options

EXPECTED = [("转到[建行](bank)", "pay")]
OPTIONS = {"text_column": "原话", "intent_column": "诉求", "slot_columns": ("bank",)}


def list_warnings(path):
    return " ".join(finding.message for finding in check_file(path).warnings)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "导出\n诉求,原话,bank\npay,转到建行,建行\n"),
        ("a.csv", "text,intent,诉求,原话,bank\nx,y,pay,转到建行,建行\n"),
        ("a.txt", "原话;诉求;bank\n转到建行;pay;建行\n"),
        ("a.jsonl", '{"原话": "转到建行", "诉求": "pay", "bank": "建行"}\n'),
        ("a.csv", "text,intent\n转到[建行](bank),pay\n"),
        ("a.jsonl", '{"text": "转到建行", "intent": "pay", "slots": {"bank": "建行"}}\n'),
    ],
)
def test_column_options_apply_where_they_match(write_file, read_marked, name, content):
    assert read_marked(write_file(name, content), **OPTIONS) == EXPECTED


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("原话,诉求\n转账,pay\n", {}, "'原话', '诉求'.*--text-column"),
        ("原文,诉求\n转账,pay\n", OPTIONS, "--text-column '原话' matches no header.*'原文', '诉求'"),
        ("原话,类型\n转账,pay\n", OPTIONS, "--intent-column '诉求' matches no header.*'原话', '类型'"),
        ("原话,诉求,银行\n转账,pay,\n", OPTIONS, "--slot-column 'bank' matches no header.*'银行'"),
    ],
)
def test_unmatched_column_error_lists_headers(write_file, read_marked, content, options, message):
    with pytest.raises(InputError, match=message):
        read_marked(write_file("a.csv", content), **options)


def test_column_option_may_name_a_standard_heading(write_file):
    path = write_file("a.csv", "text,intent,sub_intent,id\n转账,account,pay,1\n")
    with use_read_options(ReadOptions(domain_column="intent", intent_column="sub_intent")):
        (example,) = read_corpus(path).rows
    assert (example.domain, example.intent) == ("account", "pay")


def test_commands_accept_read_options(aug, write_file):
    path = write_file("a.csv", "原話,訴求,業務,bank\n轉到建行,pay,卡,建行\n", "big5")
    options = (
        "--encoding big5 --text-column 原話 --intent-column 訴求 --domain-column 業務 --slot-column bank"
    )
    aug("convert", str(path), "-o", "out.jsonl", *options.split())
    (example,) = read_corpus("out.jsonl").rows
    assert (example.text, example.domain, example.intent, example.slots[0].name) == (
        "轉到建行",
        "卡",
        "pay",
        "bank",
    )
    assert "rows 2, errors 0" in aug("check", str(path), "out.jsonl", *options.split()).err


def test_slot_columns_are_inferred(write_file, read_marked):
    path = write_file(
        "a.csv", "id,text,intent,bank,来源\n1,建行转农行1元,pay,建行、农行,电话\n2,余额,ask,-,网页\n"
    )
    assert read_marked(path) == [("[建行](bank)转[农行](bank)1元", "pay"), ("余额", "ask")]


def test_reader_reports_possible_slot_column(write_file, read_marked):
    path = write_file("a.csv", "text,intent,bank\n转到建行,pay,建行\n转到农行,pay,农业银行\n")
    assert read_marked(path) == [("转到建行", "pay"), ("转到农行", "pay")]
    assert "'bank'" in list_warnings(path) and "--slot-column" in list_warnings(path)


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("slots", "{'bank': '建行'}"),
        ("slots", "{“bank”: “建行”}"),
        ("slots", "“bank”=建行"),
        ("label", "O O B-bank I-bank"),
        ("tags", "O O B-bank I-bank"),
    ],
)
def test_reader_parses_slots_cell_variants(write_file, read_marked, header, cell):
    assert read_marked(write_file("a.csv", f"text,intent,{header}\n转到建行,pay,{cell}\n")) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        "标准问,相似问1,相似问2,意图\n怎么挂失,卡丢了,如何挂失,lost\n",
        "意图,标准问题,扩展问\nlost,怎么挂失,卡丢了,如何挂失\n",
        "标准问,相似问,相似问,意图\n怎么挂失,卡丢了,如何挂失,lost\n",
        '标准问,相似问法,意图\n怎么挂失,"卡丢了\n如何挂失",lost\n',
        "标准问,相似问,意图\n怎么挂失,卡丢了,lost\n怎么挂失,如何挂失,lost\n",
        "标准问,相似问,意图\n怎么挂失,卡丢了,lost\n,如何挂失,\n",
        '{"question": "怎么挂失", "similar_questions": ["卡丢了", "如何挂失"], "intent": "lost"}',
    ],
)
def test_similar_questions_become_examples(write_file, read_marked, content):
    path = write_file("a.jsonl" if content[0] == "{" else "a.csv", content)
    assert read_marked(path) == [(text, "lost") for text in ("怎么挂失", "卡丢了", "如何挂失")]


def test_intent_defaults_to_standard_question(write_file, read_marked):
    assert read_marked(write_file("a.csv", "标准问,相似问\n挂失,卡丢了\n")) == [
        ("挂失", "挂失"),
        ("卡丢了", "挂失"),
    ]


@pytest.mark.parametrize(
    "markup",
    [
        "[建行]（银行）",
        "[建行] (银行)",
        "[建行](“银行”)",
        "[建行]('银行')",
        "[建行](银行:建设银行)",
        '[建行]{"entity": "银行"}',
    ],
)
def test_reader_parses_markup_variants(write_file, read_marked, markup):
    expected = [("转到[建行](银行)", "pay")]
    assert read_marked(write_file("a.tsv", f"text\tintent\n转到{markup}\tpay\n")) == expected
    assert (
        read_marked(write_file("a.yml", f"nlu:\n- intent: pay\n  examples: |\n    - 转到{markup}\n"))
        == expected
    )


def test_lenticular_brackets_need_an_ascii_name(write_file, read_marked):
    path = write_file("a.csv", "text,intent\n转到【建行】（bank）,pay\n【通知】（重要）,other\n")
    assert read_marked(path) == [*EXPECTED, ("【通知】（重要）", "other")]
    assert "'【通知】（重要）' is read as text" in list_warnings(path)


@pytest.mark.parametrize(
    "rows",
    ['"转账,pay\n挂失,lost\n余额",ask\n', '"转账,pay\n汇款",pay\n', '转账,"pay\n挂失,lost\n余额,ask"\n'],
)
def test_stray_quotes_do_not_join_rows(write_file, rows):
    with pytest.raises(InputError, match="row 3: quotes join rows 3 to"):
        read_corpus(write_file("a.csv", "text,intent\n你好,greet\n" + rows))


def test_multiline_text_is_one_row(write_file, read_marked):
    assert read_marked(write_file("a.csv", 'text,intent\n"你好\n转账,谢谢",pay\n')) == [
        ("你好\n转账,谢谢", "pay")
    ]


@pytest.mark.parametrize(
    ("cell", "expected", "has_warning"),
    [
        ("建行|农行", ["建行", "农行"], False),
        ("建行\n农行；工行", ["建行", "农行", "工行"], False),
        ("建行、农行、工行", ["建行", "农行", "工行"], True),
        ("建行/农行", ["建行/农行"], True),
        (r"建行\/农行\/工行", ["建行/农行/工行"], False),
        ("元/千克", ["元/千克"], False),
        ("2024/10/11", ["2024/10/11"], False),
        ("农、林、牧、渔业", ["农、林、牧、渔业"], False),
    ],
)
def test_reader_splits_multi_value_cells(write_file, cell, expected, has_warning):
    warnings = []
    rows = read_values(write_file("a.csv", f'slot,value\n“bank”,"{cell}"\n'), (), warnings)
    assert [(slot, value.text) for slot, value, _ in rows] == [("bank", text) for text in expected]
    assert [warning.row for warning in warnings] == [2] * has_warning


def test_reader_reports_conflicting_canonical_values(write_file):
    warnings = []
    read_values(
        write_file("a.csv", "slot,value,canonical\nbank,商行,招商\nbank,商行,工商\n"),
        slots=(),
        warnings=warnings,
    )
    assert ["'招商' and '工商'" in warning.message for warning in warnings] == [True]


@pytest.mark.parametrize("number_format", ["General", "0", "0.00E+00"])
@pytest.mark.parametrize("digits", ["6222021234567891", "9558801234567891", "130602199001011237"])
def test_workbook_reader_preserves_digits_of_long_id(tmp_path, digits, number_format):
    workbook = Workbook()
    workbook.active.append(["slot", "value"])
    workbook.active.append(["card", 12345])
    workbook.active["B2"].number_format = number_format
    workbook.save(tmp_path / "template.xlsx")
    # openpyxl would round the number as it writes.
    with (
        zipfile.ZipFile(tmp_path / "template.xlsx") as source,
        zipfile.ZipFile(tmp_path / "a.xlsx", "w") as target,
    ):
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b">12345<", f">{digits}<".encode()))
    assert [value.text for _, value, _ in read_values(tmp_path / "a.xlsx", (), [])] == [digits]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("我的信用卡這個月要還多少錢", "big5"),
        ("明天", "gbk"),
        ("余额", "utf-16"),
        ("外卖～～", "utf-8"),
        ("é", "utf-8"),
    ],
)
def test_short_texts_are_decoded(write_file, text, encoding):
    assert list(read_texts(write_file("a.txt", text + "\n", encoding))) == [text]


def test_encoding_option_does_not_apply_to_utf8_files(write_file, read_marked):
    for encoding in ("shift_jis", "utf-8", "utf-8-sig"):
        assert read_marked(write_file("a.txt", "残高\n", encoding), encoding="shift_jis") == [("残高", None)]
    with pytest.raises(InputError, match="--encoding 'ascii'"):
        read_marked(write_file("a.txt", "余额\n", "gbk"), encoding="ascii")


@pytest.mark.parametrize("cell", ["O O B-bank I-bank", "[{'start': 2.0, 'end':\xa04, 'labels': ['bank']}]"])
def test_reader_finds_intent_column_when_label_holds_spans(write_file, read_marked, cell):
    assert read_marked(write_file("a.tsv", f"text\tlabel\t类别\n转到建行\t{cell}\tpay\n")) == EXPECTED


def test_truncated_spans_are_an_error(write_file):
    with pytest.raises(InputError, match=r"row 2: the spans .* are not valid JSON"):
        read_corpus(write_file("a.tsv", 'text\tlabel\n转到建行\t[{"start": 2, "en\n'))
