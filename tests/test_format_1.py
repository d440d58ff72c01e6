"""What the first release stored still opens, predicts the same and trains on."""

import json
import tarfile
from datetime import date
from pathlib import Path

import msgspec
import pytest

import augnlu
from augnlu.schemas.formats import read_examples, write_examples

ARCHIVE = Path(__file__).parent / "fixtures" / "format-1.tar.xz"
MODEL_DIRECTORIES = ["work/model", "work/model.previous", "work/teacher", "work/student", "bilstm-student"]
INT8_TOLERANCE = 0.02  # Integer kernels round differently with and without VNNI.


@pytest.fixture(autouse=True)
def extract_archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(filter="data")


def assert_same_predictions(model_directory, stored_as):
    expected_predictions = json.loads(Path("predictions.json").read_bytes())[stored_as]
    texts = [expected["text"] for expected in expected_predictions]
    predictions = msgspec.to_builtins(augnlu.load(model_directory).predict(texts, now=date(2024, 6, 15)))
    for actual, expected in zip(predictions, expected_predictions, strict=True):
        actual_parts, expected_parts = [actual, *actual.pop("slots")], [expected, *expected.pop("slots")]
        for actual_part, expected_part in zip(actual_parts, expected_parts, strict=True):
            expected_part["confidence"] = pytest.approx(expected_part["confidence"], abs=INT8_TOLERANCE)
            assert {key: actual_part[key] for key in expected_part} == expected_part


@pytest.mark.parametrize("model_directory", MODEL_DIRECTORIES)
def test_stored_model_predicts_the_same(model_directory):
    assert_same_predictions(model_directory, stored_as=model_directory)


def test_stored_generator_and_corpus_are_extended_and_reported(aug):
    assert aug("generate", "-n", 5, "-w", "work").code == 0
    assert aug("report", "--quick", "-w", "work").code == 0
    methods = {example.method for example in read_examples("work/corpus.jsonl")}
    assert {"seed", "replace", "recombine", "generate"} <= methods


@pytest.mark.parametrize(
    "command",
    [
        ("train-nlu", "--quick", "--effort", 0.02),
        ("train-nlu", "--teacher", "work/teacher", "--effort", 0.01),
        ("prune", "--model", "work/teacher", "--effort", 0.01),
        ("export", "--model", "bilstm-student"),
    ],
    ids=["quick", "distil", "prune", "export"],
)
def test_stored_work_directory_trains_on(aug, command):
    result = aug(*command, "-w", "work")
    assert result.code == 0, result.err
    assert json.loads(aug("predict", "西湖店昨天的销售额", "-w", "work").out)["intent"].startswith("query_")
    previous, current, *_ = json.loads(aug("models", "--json", "-w", "work").out)
    assert list(current["sentence_accuracy"]) == ["trial BiLSTM on held-out seeds"]
    assert_same_predictions(previous["directory"], stored_as="work/model.previous")
    assert_same_predictions(current["directory"], stored_as="work/model")


def test_stored_schema_and_corrections_survive_a_bare_augment(aug):
    examples = list(read_examples("work/corpus.jsonl"))
    index = next(index for index, example in enumerate(examples) if example.method == "replace")
    examples[index] = msgspec.structs.replace(examples[index], intent="complain")
    write_examples(examples, "work/corpus.jsonl")
    assert aug("augment", "-n", 100, "-w", "work").code == 0
    augmented = list(read_examples("work/corpus.jsonl"))
    assert {example.domain for example in augmented} == {"销售", "库存"}
    assert [(example.text, example.intent) for example in augmented if example.method == "corrected"] == [
        (examples[index].text, "complain")
    ]
    assert "generate" in {example.method for example in augmented}
