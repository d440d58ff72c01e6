"""The corpus does not depend on the encoding, delimiter or file type of the seeds and values."""

import csv
from pathlib import Path

import openpyxl
import pytest

SEEDS = [
    ("text", "intent"),
    ("[保定](org)[3月](time)的售电量, 查一下", "total"),
    ("[邯郸](org)[上个月](time)排第几", "rank"),
]
VALUES = [("slot", "value"), ("org", "石家庄"), ("org", "𡌶村")]


def save_table(rows, name, encoding="utf-8", delimiter=",", title=()):
    if name.endswith(".xlsx"):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        workbook.save(name)
    else:
        with Path(name).open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows([*title, *rows])
    return name


@pytest.mark.parametrize("command", ["replace", "augment"])
@pytest.mark.parametrize(
    ("suffix", "save_options"),
    [
        ("csv", {"encoding": "gb18030"}),
        ("csv", {"encoding": "utf-8-sig"}),
        ("csv", {"delimiter": ";"}),
        ("csv", {"title": [("营销部问题表",), ()]}),
        ("xlsx", {}),
    ],
)
def test_corpus_is_independent_of_input_file_format(aug, command, suffix, save_options):
    def generate_corpus(suffix, **save_options):
        seeds, values = (
            save_table(SEEDS, f"seeds.{suffix}", **save_options),
            save_table(VALUES, f"values.{suffix}", **save_options),
        )
        return aug(command, seeds, "--values", values, "-n", 40, "-o", "-").out

    expected = generate_corpus("csv")
    assert len(expected.splitlines()) == 40 and "𡌶村" in expected
    assert generate_corpus(suffix, **save_options) == expected
