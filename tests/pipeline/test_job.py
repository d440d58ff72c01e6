"""The main job through the command, with a tiny real encoder."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from augnlu.nlu.data.dataset import PRIOR_CALIBRATION
from augnlu.nlu.model.joint import JointModel
from augnlu.pipeline import job, proxy_model
from augnlu.pipeline.corpus import read_stored_examples
from augnlu.pipeline.work_directory import WorkDirectory
from augnlu.runtime.metadata import read_metadata
from augnlu.schemas.formats import read_examples
from augnlu.schemas.storage.fingerprint import compute_fingerprint
from augnlu.schemas.storage.versioned import read_versioned
from augnlu.training import devices, loop

WORK = Path("aug-out")
SHORT_RUN = ("-n", 300, "--effort", 0.01)


def find_reused_stages(result):
    return {line.split(":")[0] for line in result.err.splitlines() if "is reused" in line}


def test_a_run_leaves_everything_and_redoes_only_what_changed(aug, toy_file, tiny_encoder):
    command = ("run", toy_file, "--encoder", tiny_encoder, "--holdout", 0.2, *SHORT_RUN)
    first = aug(*command)
    assert first.code == 0 and not find_reused_stages(first)
    left = {"corpus.jsonl", "generator", "teacher", "student", "model", "report.html", "report.json"}
    assert left <= {path.name for path in WORK.iterdir()}
    assert "teacher on held-out seeds" in (WORK / "report.json").read_text(encoding="utf-8")
    assert json.loads(aug("predict", "来点民谣", "--model", WORK / "teacher").out)["text"] == "来点民谣"

    corpus = compute_fingerprint(WORK / "corpus.jsonl")
    assert find_reused_stages(aug(*command)) == {
        "generator",
        "generated",
        "teacher",
        "student",
        "model",
        "scores",
    }
    assert compute_fingerprint(WORK / "corpus.jsonl") == corpus

    model = compute_fingerprint(WORK / "model")
    Path("log.txt").write_text("明天热不热\n放点音乐\n", encoding="utf-8")
    assert find_reused_stages(aug(*command, "--unlabelled", "log.txt", "--force")) == {
        "generator",
        "generated",
        "teacher",
    }
    assert compute_fingerprint(WORK / "model.previous") == model != compute_fingerprint(WORK / "model")

    (WORK / "model" / "stage-0.onnx").write_bytes(b"cut short")
    assert aug(*command, "--unlabelled", "log.txt").code == 0
    assert aug("predict", "来点民谣").code == 0


def test_the_first_estimate_is_longer_on_a_cpu_without_bfloat16(aug, toy_file, tiny_encoder, monkeypatch):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    def get_first_estimate(has_bf16):
        monkeypatch.setattr(devices, "has_bf16", lambda _: has_bf16)
        return int(re.search(r"about (\d+) min", aug("run", toy_file, "--encoder", tiny_encoder).err)[1])

    monkeypatch.setattr(job, "augment", raise_interrupt)
    monkeypatch.setattr(devices, "select_device", lambda: torch.device("cpu"))
    assert get_first_estimate(False) > 2 * get_first_estimate(True)


def test_held_out_seeds_reach_neither_the_corpus_nor_the_pools(aug, toy_file):
    result = aug("run", toy_file, "--quick", "--holdout", 0.3, *SHORT_RUN)
    assert result.code == 0
    work = WorkDirectory(WORK)
    held_out = list(read_examples(work.held_out))
    assert len(held_out) >= 3 and f"Seeds held out to score on: {len(held_out)}." in result.err
    assert not {row.seed for row in held_out} & {row.seed for row in read_stored_examples(work)}
    values = {value.text for pool in work.read_schema().slots.values() for value in pool.values}
    assert not values & {slot.value for row in held_out for slot in row.slots}


def test_few_seeds_are_held_out_of_the_proxy_model_alone(aug, toy_file, toy_seeds, monkeypatch):
    trained_on, train = [], proxy_model.train_student
    monkeypatch.setattr(
        proxy_model, "train_student", lambda *args: trained_on.append(args[0]) or train(*args)
    )
    assert aug("run", toy_file, "--quick", *SHORT_RUN).code == 0
    work, (data,) = WorkDirectory(WORK), trained_on
    assert {row.text for row in toy_seeds} <= {row.text for row in read_stored_examples(work)}
    assert data.dev and not {row.seed for row in data.dev} & {row.seed for row in data.rows}
    scores = json.loads(work.report_json.read_bytes())["evaluations"]
    assert {name: found["rows"] for name, found in scores.items()} == {
        "trial BiLSTM on held-out seeds": len(data.dev)
    }
    tried, shipped = (
        read_versioned(work.state / "proxy.json", proxy_model.ProxyResult).calibration,
        read_metadata(work.model).calibration,
    )
    assert (
        (shipped.slope, shipped.offset)
        == (tried.slope, tried.offset)
        != (PRIOR_CALIBRATION.slope, PRIOR_CALIBRATION.offset)
    )
    assert {"proxy", "student", "model"} <= find_reused_stages(aug("run", toy_file, "--quick", *SHORT_RUN))


def test_single_commands_chain_and_a_second_run_doubles_nothing(aug, toy_file):
    assert aug("replace", toy_file, "-n", 40).code == 0
    for _ in range(2):
        assert aug("generate", "--decode", "contrastive", "--k", 3, "-n", 10).code == 0
        assert len(read_stored_examples(WorkDirectory(WORK))) == 50
    trained = aug("train-nlu", "--quick", "--effort", 0.2)
    assert trained.code == 0
    assert "trial BiLSTM on held-out seeds" in trained.err
    assert aug("report", "--quick").code == 0
    assert json.loads(aug("predict", "北京明天天气怎么样").out)["intent"] == "forecast"


CITY = {"name": "city", "value": "北京", "start": 0, "end": 2}
GOOD = json.dumps({"text": "北京天气", "intent": "a", "slots": [CITY]}) + "\n"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, (), "bad.jsonl: there is no such file"),
        ("", (), "bad.jsonl: the file is empty"),
        (GOOD + GOOD.replace('"end": 2', '"end": 3'), (), "bad.jsonl, row 2"),
        (
            GOOD + GOOD.replace("city", "town"),
            ("--schema", "schema.yaml"),
            "bad.jsonl, row 2: unknown slot 'town'",
        ),
        (GOOD + json.dumps({"text": "长" * 501, "intent": "a"}), (), "bad.jsonl, row 2"),
    ],
)
def test_bad_input_gets_one_message_and_earlier_outputs_stay(aug, tiny_work, content, options, message):
    shutil.copytree(tiny_work, WORK)
    Path("schema.yaml").write_text("slots: [city]\n")
    if content is not None:
        Path("bad.jsonl").write_text(content, encoding="utf-8")
    result = aug("run", "bad.jsonl", "--quick", *options)
    assert result.code == 2 and message in result.err and len(result.err.splitlines()) == 1
    assert compute_fingerprint(WORK) == compute_fingerprint(tiny_work)


def test_a_users_own_directory_is_never_replaced(aug, toy_file):
    Path("model").mkdir()
    Path("model/notes.txt").write_text("mine")
    result = aug("run", toy_file, "--quick", "-w", ".", *SHORT_RUN)
    assert result.code == 2 and "aug did not make this" in result.err
    assert Path("model/notes.txt").read_text() == "mine"


def test_two_commands_do_not_write_in_one_directory(aug, toy_file):
    with WorkDirectory(WORK).acquire_lock():
        temporary_path = WORK / ".model.partial-1"
        temporary_path.mkdir()
        for command in (
            ("replace", toy_file),
            ("run", toy_file, "--quick"),
            ("train-nlu", toy_file, "--quick"),
        ):
            result = aug(*command)
            assert result.code == 2 and "another aug command" in result.err
        assert temporary_path.exists()


def test_a_teacher_for_other_labels_is_refused(aug, tiny_work):
    Path("other.jsonl").write_text(GOOD, encoding="utf-8")
    result = aug("train-nlu", "other.jsonl", "--teacher", tiny_work / "student")
    assert result.code == 2 and "has no intent 'a'" in result.err


def test_a_pruned_model_is_smaller_and_saves_loads_and_exports(aug, toy_file, tiny_encoder):
    assert (
        aug("train-nlu", toy_file, "--encoder", tiny_encoder, "--recipe", "tinybert", "--effort", 0.01).code
        == 0
    )
    assert aug("replace", toy_file, "-n", 50).code == 0
    assert aug("prune", "--effort", 0.01).code == 0
    whole, pruned = (
        JointModel.load(WORK / name).network.encoder.get_widths() for name in ("student", "pruned")
    )
    assert (whole, pruned) == ((2, 64), (1, 32))
    assert aug("export", "--model", WORK / "pruned", "--precision", "float32", "-o", "shipped").code == 0
    answers = [
        json.loads(aug("predict", "来点民谣", "--model", directory).out)
        for directory in ("shipped", WORK / "pruned")
    ]
    assert answers[0]["confidence"] == pytest.approx(answers[1]["confidence"], abs=1e-3)
    assert aug("export", "-o", ".").code == 2


def test_ablation_scores_each_stage(aug, toy_file):
    result = aug("run", toy_file, "--quick", "--ablate", "--test", toy_file, "-n", 300, "--effort", 0.002)
    for stage in ("seeds alone", "replacement", "recombination", "generation"):
        assert f"{stage}, on test" in result.err


@pytest.mark.parametrize("stage", ["generator", "Teacher", "Student"])
def test_a_stopped_run_resumes_to_the_same_model(aug, toy_file, tiny_encoder, monkeypatch, stage):
    def interrupt_stage(steps, label):
        yield from steps[:2] if label == stage else steps
        if label == stage:
            raise KeyboardInterrupt

    command = ("run", toy_file, "--encoder", tiny_encoder, "-n", 100, "--effort", 0.02, "--holdout", 0.1)
    assert aug(*command, "-w", "whole").code == 0
    with monkeypatch.context() as patch:
        patch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", -1)
        patch.setattr(loop, "track_progress", interrupt_stage)
        assert aug(*command).code == 130
    assert f"{stage}: resuming from step 2" in aug(*command).err
    assert compute_fingerprint(WORK / "student") == compute_fingerprint(Path("whole/student"))


def test_a_seeded_run_repeats_byte_for_byte_in_another_process(aug, toy_file, tiny_encoder):
    command = ["run", str(toy_file), "--encoder", tiny_encoder, "-n", "100", "--effort", "0.01"]
    assert aug(*command).code == 0
    other = {"PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    subprocess.run(
        [sys.executable, "-m", "augnlu.cli", *command, "-w", "again"], env=os.environ | other, check=True
    )
    for output in WORK.iterdir():
        assert compute_fingerprint(output) == compute_fingerprint(Path("again", output.name)), output.name


def test_a_readers_warning_is_given_once(aug):
    Path("seeds.jsonl").write_text(GOOD, encoding="utf-8")
    Path("values.csv").write_text("slot,value,remark\ncity,上海,large\n", encoding="utf-8")
    result = aug("run", "seeds.jsonl", "--values", "values.csv", "--quick", "--ablate")
    assert result.err.count("are not read") == 1
