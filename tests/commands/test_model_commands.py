"""`aug predict`, `evaluate`, `export` and `prune`, as they are used."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from augnlu.schemas.formats import read_examples


def parse_json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def set_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


def test_each_line_gets_a_prediction_at_its_index(aug, tiny_work):
    Path("in.txt").write_bytes("\r\n别放了\r\n\r\n  来点民谣\r\n".encode("gbk"))
    assert aug("predict", "--input", "in.txt", "-w", tiny_work, "-o", "out.jsonl").code == 0
    rows = parse_json_lines(Path("out.jsonl").read_text(encoding="utf-8"))
    assert [row["text"] for row in rows] == ["", "别放了", "", "来点民谣"]
    assert rows[0]["refused"] and rows[1]["intent"] == "stop"
    assert aug("predict", "--input", "in.txt", "-w", tiny_work, "-o", "in.txt").code == 2


@pytest.mark.parametrize("arguments", [["--input", "-"], ["-"]])
@pytest.mark.parametrize("content", ["别放了\n".encode("gbk"), '{"text": "别放了"}\n'.encode()])
def test_standard_input_is_read_as_a_file_is(aug, tiny_work, monkeypatch, arguments, content):
    set_standard_input(monkeypatch, content)
    assert [row["text"] for row in parse_json_lines(aug("predict", *arguments, "-w", tiny_work).out)] == [
        "别放了"
    ]


def test_a_long_line_deep_in_a_file_is_named_before_any_prediction(aug, tiny_work, monkeypatch):
    Path("in.txt").write_text("别放了\n\n" * 5000 + "天" * 501, encoding="utf-8")
    set_standard_input(monkeypatch, Path("in.txt").read_bytes())
    for source, name in (("in.txt", "in.txt"), ("-", "standard input")):
        result = aug("predict", "--input", source, "-w", tiny_work)
        assert (result.code, result.out) == (2, "") and f"{name}, row 10001" in result.err


def test_a_closed_pipe_ends_the_command_quietly(tiny_model):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-c", "from augnlu.cli import main; main()", "predict", "别放了"]
    result = subprocess.run([*command, "--model", tiny_model], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert result.stderr == b""


def test_a_torch_directory_without_torch_gets_a_message(aug, tiny_work, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    result = aug("predict", "别放了", "--model", tiny_work / "student")
    assert result.code == 2 and "needs torch" in result.err


def test_evaluate_scores_labelled_rows_only(aug, tiny_work, toy_file):
    assert json.loads(aug("evaluate", toy_file, "-w", tiny_work, "--json").out)["sentence_accuracy"] > 90
    Path("bare.txt").write_text("别放了\n", encoding="utf-8")
    result = aug("evaluate", "bare.txt", "-w", tiny_work)
    assert result.code == 2 and "Add labels" in result.err


def test_evaluate_scores_canonical_values(aug, tiny_work):
    def build_row(day, **keys):
        slot = {
            "name": "date",
            "value": "明天",
            "start": 2,
            "end": 4,
            "canonical": {"start": day, "end": day},
        }
        return json.dumps({"text": "北京明天天气怎么样", "intent": "forecast", "slots": [slot], **keys})

    rows = [build_row("2024-06-16"), build_row("2020-03-01", now="2020-02-29"), build_row("2024-06-17")]
    Path("test.jsonl").write_text("\n".join(rows))
    scores = json.loads(aug("evaluate", "test.jsonl", "--now", "2024-06-15", "-w", tiny_work, "--json").out)
    assert scores["canonical_accuracy"] == pytest.approx(200 / 3)
    (error,) = scores["canonical_errors"]
    assert (error["row"], error["predicted"]["start"]) == (3, "2024-06-16")


def test_export_replaces_an_export_and_nothing_else(aug, tiny_work):
    shutil.copytree(tiny_work, "aug-out")
    assert aug("export", "--precision", "float32", "-o", "shipped").code == 0
    Path("shipped/notes.txt").write_text("mine")
    assert aug("export", "--precision", "float16", "-o", "shipped").code == 0
    assert parse_json_lines(aug("predict", "别放了", "--model", "shipped").out)[0]["intent"] == "stop"
    assert Path("shipped/notes.txt").read_text() == "mine"
    shutil.copytree("aug-out/student", "teacher")
    before = sorted(Path("teacher").iterdir())
    result = aug("export", "-o", "teacher", "--force")
    assert result.code == 2 and "not an export" in result.err
    assert sorted(Path("teacher").iterdir()) == before


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "yml"])
def test_predictions_are_written_in_the_format_of_the_suffix(aug, tiny_work, suffix):
    assert aug("predict", "别放了", "来点民谣", "-w", tiny_work, "-o", f"out.{suffix}").code == 0
    stop, play = read_examples(f"out.{suffix}", suffix.replace("yml", "rasa"))
    assert (stop.intent, play.intent, play.slots[0].value) == ("stop", "play", "民谣")
    assert zipfile.is_zipfile(f"out.{suffix}") == (suffix == "xlsx")


def test_a_workbook_of_predictions_has_a_row_for_each_line(aug, tiny_work):
    Path("in.txt").write_text("=1+1\n\n别放了\n", encoding="utf-8")
    assert aug("predict", "--input", "in.txt", "-w", tiny_work, "-o", "out.xlsx").code == 0
    header, formula, blank, stop = openpyxl.load_workbook("out.xlsx").active.rows
    assert [cell.value for cell in header[:5]] == ["text", "domain", "intent", "confidence", "refused"]
    assert (formula[0].data_type, blank[4].value, stop[2].value) == ("s", "true", "stop")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("predict", "别放了", "--model", "a", "--model", "b"), "--model is given 2 times"),
        (("replace", "-n", 5, "--rows=6"), "-n/--rows is given 2 times"),
        (
            ("run", "--quick", "--unlabelled", "logs.txt"),
            "--unlabelled logs.txt needs a recipe with a teacher",
        ),
        (("train-nlu", "--dev", "dev.csv", "--holdout", 0.2), "--holdout 0.2 has no use beside --dev"),
        (("train-nlu", "--quick", "--encoder", "other"), "--encoder is not used"),
        (("report", "--quick", "--encoder", "other"), "--encoder is not used"),
        (("predict", "别放了", "--model", "a", "-w", "b"), "-w is not used with --model"),
    ],
)
def test_no_option_is_ignored_in_silence(aug, arguments, message):
    assert message in aug(*arguments).err


def test_prune_says_what_it_cannot_do(aug, tiny_work):
    shutil.copytree(tiny_work, "aug-out")
    assert "BERT layers" in aug("prune").err
    assert "Copy it elsewhere" in aug("prune", "--model", "aug-out/pruned").err
