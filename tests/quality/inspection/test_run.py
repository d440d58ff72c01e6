"""The inspection commands, with a real model."""

import json
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import pytest
from openpyxl import load_workbook

from augnlu.quality.inspection import review
from augnlu.quality.inspection.audio import read_channels
from augnlu.quality.inspection.rule_file import read_rules
from augnlu.runtime.labels import Labels
from augnlu.schemas.formats import read_examples
from augnlu.schemas.loading import list_input_files
from augnlu.training.hub import configure_hub_client

RULES = """
speakers: [agent, customer]
channels: [agent, customer]
min_confidence: 0
rules:
  - {name: 叫停, points: 50, said: {speaker: customer, intent: stop}}
  - {name: "<i>词\\e[2J", points: 1, said: {contains: [script, 投诉]}}
"""
CALL = Path(__file__).with_name("call.flac")  # 8 kHz, 39 s, Mandarin synthesised with eSpeak NG.


@pytest.fixture
def inspect(aug, tiny_model):
    Path("rules.yaml").write_text(RULES, encoding="utf-8")
    return lambda file, *options: aug(
        "inspect", file, "--rules", "rules.yaml", "--model", tiny_model, *options
    )


def write_messages(*messages):
    lines = (
        json.dumps({"conversation": name, "speaker": "customer", "text": text}) for name, text in messages
    )
    Path("messages.jsonl").write_text("\n".join(lines))
    return "messages.jsonl"


def read_output(name="results.jsonl"):
    return [json.loads(line) for line in Path("aug-out/inspection", name).read_bytes().splitlines()]


def read_page():
    return Path("aug-out/inspection/summary.html").read_text(encoding="utf-8")


def test_inspect_handles_interleaved_long_and_empty_messages(inspect):
    long_text = "查一下上海的天气。" * 80 + "停止播放"
    result = inspect(
        write_messages(
            ("a", "我想听王菲"), ("b", long_text), ("c", " "), ("d", "我想听王菲"), ("a", "停止播放")
        )
    )
    assert result.code == 0 and "sentence by sentence: 1" in result.err and "left out: 1" in result.err
    a, b, *_ = results = read_output()
    assert [(row["conversation"], row["score"]) for row in results] == [
        *zip("abcd", (50, 50, 100, 100), strict=True)
    ]
    assert [message["row"] for message in a["events"][0]["evidence"]] == [5]
    assert b["events"][0]["evidence"][0]["text"] == long_text


def test_outputs_escape_formulas_html_and_control_characters(inspect):
    text = "=1+1<script>alert(1)</script>\x1b[31m\uffff"
    result = inspect(write_messages(("=1+<b>", text)))
    assert "\x1b" not in result.out + result.err + read_page() and "\\x1b[2J" in result.out
    assert "&lt;script&gt;" in read_page() and not any(
        tag in read_page() for tag in ("<script", "<i>", "<b>:")
    )
    cells = [
        cell for row in load_workbook("aug-out/inspection/review.xlsx").active for cell in row if cell.value
    ]
    assert {cell.data_type for cell in cells} == {"s"} and "=1+<b>" in [cell.value for cell in cells]


def test_page_and_sheet_sizes_are_bounded(inspect, monkeypatch):
    monkeypatch.setattr(review, "MAX_ROWS", 10)
    sizes = []
    for count in (100, 1000):
        assert inspect(write_messages(*((index, f"投诉{index % 50}") for index in range(count)))).code == 0
        sizes.append(len(read_page()))
    assert sizes[1] < 1.2 * sizes[0] and len(read_output()) == 1000
    assert load_workbook("aug-out/inspection/review.xlsx").active.max_row == 11


def test_corrections_become_examples_and_are_never_overwritten(inspect, aug, toy_file, toy_seeds):
    source = write_messages(*(("a", f"投诉{word}") for word in "甲乙丙"), ("a", "停止播放"))
    assert inspect(source).code == inspect(source).code == 0
    sheet = Path("aug-out/inspection/review.xlsx")
    command = ("inspect-corrections", sheet, "--seeds", toy_file, "-o", "more.jsonl")
    assert "no row is corrected" in aug(*command).err
    workbook = load_workbook(sheet)
    changed, _, confirmed = (row for row in workbook.active if "投" in row[0].value)
    changed[0].value, changed[1].value, changed[2].value = "投诉[王菲](singer)", "music", "paly"
    confirmed[3].value = "是"
    next(row for row in workbook.active if row[0].value == "停止播放")[2].value = "play"
    workbook.save(sheet)
    assert f"row {changed[0].row}: unknown intent 'paly'. Did you mean 'play'?" in aug(*command).err
    changed[2].value = "play"
    workbook.save(sheet)

    assert "3 of them from the sheet" in aug(*command).err
    merged = {example.text: example for example in read_examples("more.jsonl")}
    assert len(merged) == len(toy_seeds) + 2 and merged["停止播放"].intent == "play"
    assert [(slot.name, slot.start) for slot in merged["投诉王菲"].slots] == [("singer", 2)]
    assert aug("replace", "more.jsonl", "-n", "30", "-o", "corpus.jsonl").code == 0

    before = sheet.read_bytes()
    result = inspect(source)
    assert (
        result.code == 2
        and "review.xlsx: the file was changed" in result.err
        and sheet.read_bytes() == before
    )


def test_rule_error_reports_file_and_line(inspect):
    Path("rules.yaml").write_text(RULES.replace("stop", "stpo"), encoding="utf-8")
    result = inspect(write_messages(("a", "好")))
    assert result.code == 2 and "rules.yaml, row 6: unknown intent 'stpo'. Did you mean 'stop'?" in result.err


@pytest.mark.usefixtures("inspect")
def test_text_inspection_needs_no_torch(tiny_model):
    code = "import sys; sys.modules['torch'] = None; from augnlu.cli import main; main()"
    options = [write_messages(("a", "停止播放")), "--rules", "rules.yaml", "--model", tiny_model]
    subprocess.run([sys.executable, "-c", code, "inspect", *options], check=True)
    assert read_output()[0]["score"] == 50


def test_example_is_valid_and_excluded_from_the_bundled_schema(aug):
    assert aug("inspect-example", "demo").code == 0
    assert aug("inspect-example", "demo").code == 2
    assert aug("check", "demo/seeds.csv").code == 0
    rules = read_rules(Path("demo/rules.yaml"), Labels.from_examples(list(read_examples("demo/seeds.csv"))))
    assert rules.has_time_window and Path("demo/conversations.csv").is_file()
    assert not [file for file in list_input_files(None, None, ()) if file.parent.name == "hotline"]


@pytest.fixture(scope="module")
def whisper():
    from huggingface_hub import snapshot_download

    configure_hub_client()
    try:
        return snapshot_download("openai/whisper-tiny", allow_patterns=["*.json", "*.txt", "*.safetensors"])
    except OSError:
        pytest.skip("the model hub cannot be reached")


def write_wav(path, *channels):
    """Write `channels`, each (samples,), at 8 kHz."""
    path.parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, 8000, 0, "NONE", ""))
        file.writeframes((np.stack(channels, axis=1) * 32767).astype("<i2").tobytes())


def test_recordings_are_transcribed_and_scored(inspect, whisper):
    from opencc import OpenCC

    noise = np.random.default_rng(0).normal(0, 0.01, 40_000)
    write_wav(Path("calls/quiet.wav"), noise, 0 * noise)
    Path("calls/call.flac").write_bytes(CALL.read_bytes())
    assert inspect("calls", "--whisper", whisper).code == 0
    *turns, silence = read_output("transcript.jsonl")
    assert [turn["speaker"] for turn in turns] == ["agent", "customer", "customer", "agent"]
    assert [turn["time"] for turn in turns] == pytest.approx([1, 7, 31, 35], abs=0.5)
    assert "我要" in turns[2]["text"] and silence["text"] == ""
    assert all(OpenCC("t2s").convert(turn["text"]) == turn["text"] for turn in turns)
    assert [(row["conversation"], row["messages"]) for row in read_output()] == [
        ("call.flac", 4),
        ("quiet.wav", 0),
    ]
    assert "4 messages" in read_page()


def test_recording_with_gbk_metadata_is_decoded(tmp_path):
    path = tmp_path / "call.wav"
    write_wav(path, np.full(8000, 0.5), np.zeros(8000))
    title = "客服录音".encode("gbk")
    chunk = b"INFOINAM" + len(title).to_bytes(4, "little") + title
    content = path.read_bytes()
    body = content[8:36] + b"LIST" + len(chunk).to_bytes(4, "little") + chunk + content[36:]
    path.write_bytes(b"RIFF" + len(body).to_bytes(4, "little") + body)
    channels = read_channels(path, 2)
    assert channels.shape == (2, 16_000)
    assert channels.mean(axis=1) == pytest.approx([0.5, 0], abs=0.01)


def test_invalid_recordings_are_reported_before_whisper_loads(inspect):
    tone = np.sin(np.arange(8000) / 3) / 2
    write_wav(Path("calls/mono.wav"), tone)
    write_wav(Path("calls/twice.wav"), tone, tone)
    Path("calls/broken.mp3").write_text("not sound")
    result = inspect("calls", "--whisper", "./none")
    assert result.code == 2
    for expected in ("broken.mp3: cannot decode", "mono.wav: `channels`", "twice.wav: two channels"):
        assert expected in result.err
