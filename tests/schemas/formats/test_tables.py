import csv
import zipfile
from datetime import date

import pytest
from openpyxl import Workbook, load_workbook

from augnlu.schemas.errors import InputError
from augnlu.schemas.formats import read_corpus, write_examples
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.formats.values import read_values
from augnlu.schemas.schema import Value

SEEDS = [["text", "intent"], ["[保定](org)电量,多少", "ask"], ["你好;在吗", "greet"]]
LONG = [["slot", "value", "weight"], ["org", "保定", "2"], ["phone", "95598", ""]]
WIDE = [["org", "phone"], ["保定", "95598"], ["雄县", ""]]
CHINESE = {"text": "问题", "intent": "意图", "slot": "槽位", "value": "取值", "weight": "权重"}


def save_csv(path, rows, encoding="utf-8", delimiter=",", prefix=""):
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(prefix)
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def save_workbook(path, modify_sheet=lambda sheet: None, **sheets):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append([int(cell) if str(cell).isdigit() else cell for cell in row])
        modify_sheet(sheet)
    workbook.save(path.with_suffix(".xlsx"))
    return path.with_suffix(".xlsx")


def save_ods(path, rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path.with_suffix(".ods"), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{body}</table:table>')
    return path.with_suffix(".ods")


VARIANTS = {
    "gbk": lambda path, rows: save_csv(path, rows, "gbk"),
    "bom": lambda path, rows: save_csv(path, rows, "utf-8-sig"),
    "unicode text": lambda path, rows: save_csv(path.with_suffix(".txt"), rows, "utf-16", "\t"),
    "semicolons": lambda path, rows: save_csv(path, rows, delimiter=";"),
    "sep line": lambda path, rows: save_csv(path, rows, delimiter="^", prefix="sep=^\n"),
    "title": lambda path, rows: save_csv(path, [["2024年语料，第一批"], [], *rows, ["", ""]]),
    "fence": lambda path, rows: save_csv(path, [["```csv"], *rows, ["```"]]),
    "ods": save_ods,
    "header case": lambda path, rows: save_csv(path, [[f" {cell.title()} " for cell in rows[0]], *rows[1:]]),
    "chinese": lambda path, rows: save_csv(path, [[CHINESE.get(cell, cell) for cell in rows[0]], *rows[1:]]),
    "xlsx": lambda path, rows: save_workbook(path, 说明=[["请填写"]], 数据=[["标题"], *rows]),
    "two sheets": lambda path, rows: save_workbook(path, a=rows[:2], b=[rows[0], *rows[2:]]),
}


def list_values(path, slots=("org", "phone")):
    return [(slot, value) for slot, value, _ in read_values(path, slots, [])]


@pytest.mark.parametrize("variant", VARIANTS)
def test_table_variants_give_same_result(variant, tmp_path):
    def save_table(rows):
        return VARIANTS[variant](tmp_path / "table.csv", rows)

    assert read_corpus(save_table(SEEDS)).rows == [
        parse_markup(text, intent=name) for text, name in SEEDS[1:]
    ]
    assert list_values(save_table(LONG)) == [("org", Value("保定", weight=2)), ("phone", Value("95598"))]
    assert list_values(save_table(WIDE)) == [
        ("org", Value("保定")),
        ("phone", Value("95598")),
        ("org", Value("雄县")),
    ]


def test_wide_table_needs_no_known_slot_names(tmp_path):
    path = save_csv(tmp_path / "a.csv", [["标题"], *WIDE], delimiter=";")
    values = read_values(path, (), [])
    assert [(slot, row) for slot, _, row in values] == [
        ("org", 3),
        ("phone", 3),
        ("org", 4),
    ]


def test_reader_parses_every_value_column(tmp_path):
    header = ["group", "parent", "canonical", "domain", "value", "slot", "weight"]
    path = save_csv(
        tmp_path / "a.csv", [header, ["所", "雄县", "城关供电所", "电量", "城关所", "org", "0,5"]]
    )
    expected = Value("城关所", domain="电量", canonical="城关供电所", weight=0.5, parent="雄县", group="所")
    assert list_values(path) == [("org", expected)]


def test_sheet_name_is_default_slot(tmp_path):
    path = save_workbook(
        tmp_path / "a", org=[["value", "parent"], ["雄县", "保定"]], phone=[["值"], ["95598"]]
    )
    assert list_values(path) == [("org", Value("雄县", parent="保定")), ("phone", Value("95598"))]


def test_workbook_reader_applies_number_formats(tmp_path):
    cells = {
        "5%": (0.05, "0%"),
        "7.10%": (0.071, "0.00%"),
        "0.3": (0.1 + 0.2, "General"),
        "007": (7, "000"),
        "2024年3月": (date(2024, 3, 1), 'yyyy"年"m"月"'),
        "2024-03-05": (date(2024, 3, 5), "mm-dd-yy"),
    }

    def format_cells(sheet):
        sheet.merge_cells(f"A2:A{len(cells) + 1}")
        for row, (_, number_format) in enumerate(cells.values(), 2):
            sheet.cell(row, 2).number_format = number_format

    rows = [["slot", "value"], *(["n", value] for value, _ in cells.values())]
    assert list_values(save_workbook(tmp_path / "a", format_cells, a=rows)) == [
        ("n", Value(text)) for text in cells
    ]


@pytest.mark.parametrize(
    ("rows", "expected_message"),
    [
        ([LONG[0], ["org", "保定", "1,500"]], "row 2: the weight"),
        ([LONG[0], ["org", "保定", "1.500"], ["org", "雄县", "0,5"]], "row 2: the weight .* is ambiguous"),
        ([LONG[0], ["org", "保定", "-1"]], "row 2: the weight"),
        ([LONG[0], ["", "保定"]], "row 2: the slot is empty"),
        ([["slot", "name"], ["org", "保定"]], "row 1: .* needs both"),
        ([LONG[0]], "no values"),
        ([], "empty"),
    ],
)
def test_reader_rejects_invalid_values_table(tmp_path, rows, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_values(save_csv(tmp_path / "a.csv", rows), (), [])


@pytest.mark.parametrize("slots", ['{"org": "保定"}', "org=保定", "org：保定；"])
def test_reader_parses_slots_column(tmp_path, slots):
    path = save_csv(tmp_path / "a.csv", [["text", "slots"], ["查保定", slots]])
    assert read_corpus(path).rows == [parse_markup("查[保定](org)")]


def test_writer_escapes_formulas(tmp_path):
    examples = [parse_markup(text, intent=text) for text in ("=1+1", "+1", "-5%", "@a", "'=1", "#N/A")]
    for name in ("a.csv", "a.xlsx"):
        write_examples(examples, tmp_path / name)
        assert read_corpus(tmp_path / name).rows == examples
    with (tmp_path / "a.csv").open(encoding="utf-8") as file:
        assert not {cell[0] for cells in csv.reader(file) for cell in cells} & set("=+-@")
    assert {cell.data_type for cells in load_workbook(tmp_path / "a.xlsx").active for cell in cells} == {"s"}
