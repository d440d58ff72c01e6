"""-o overwrites as previous_handler, but needs --force where a user would not expect the loss."""

from pathlib import Path

import openpyxl
import pytest


@pytest.fixture(autouse=True)
def create_files(aug):
    aug("init", "shop")
    assert aug("replace", "shop/seeds.csv", "--values", "shop/values.csv", "-n", 30, "-w", "job").code == 0
    Path("other.csv").write_text("text,intent\n你好,greet\n", encoding="utf-8")
    workbook = openpyxl.Workbook()
    workbook.save("single.xlsx")
    workbook.create_sheet("预算")
    workbook.save("several.xlsx")


COMMANDS = [("convert", "other.csv"), ("replace", "other.csv"), ("augment", "-n", 30, "-w", "job")]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("job/corpus.jsonl", "a file of the work directory"),
        ("shop/seeds.csv", "a source of the work directory"),
        ("shop/../shop/values.csv", "a source of the work directory"),
        ("several.xlsx", "a workbook with 2 sheets (Sheet, 预算)"),
    ],
)
def test_a_protected_output_needs_force(aug, command, output, cause):
    before = Path(output).read_bytes()
    result = aug(*command, "-o", output)
    assert result.code == 2 and cause in result.err and "--force" in result.err
    assert Path(output).read_bytes() == before
    assert aug(*command, "-o", output, "--force").code == 0
    assert Path(output).read_bytes() != before


@pytest.mark.parametrize("output", ["single.xlsx", "job/mine.jsonl", "out.csv"])
def test_any_other_output_is_overwritten(aug, output):
    for row_count in (5, 7):
        assert f"Wrote {row_count} rows" in aug("replace", "-n", row_count, "-w", "job", "-o", output).err
