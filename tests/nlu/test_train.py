"""Every recipe, on a tiny real encoder, from training to ONNX."""

import json

import numpy as np
import pytest
import torch
from msgspec.structs import replace

from augnlu.augment.mix import augment
from augnlu.nlu.compress.export import export_onnx
from augnlu.nlu.config import LossWeights, RunConfig
from augnlu.nlu.data.dataset import TrainingData
from augnlu.nlu.loading import load_model
from augnlu.nlu.model.joint import JointModel
from augnlu.nlu.recipes import RECIPES
from augnlu.nlu.train import train_student, train_teacher
from augnlu.report.accuracy import score
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.infer import infer_schema

SHORT_RUN = RunConfig(step_scale=0.01)


@pytest.fixture(scope="module")
def data(toy_seeds):
    schema = infer_schema(toy_seeds)
    return TrainingData(rows=list(augment(schema, 200)), schema=schema, dev=toy_seeds)


@pytest.fixture(scope="module")
def teacher(data, tiny_encoder):
    # The encoder is not pretrained, so it needs high learning rates.
    config = replace(RECIPES["default"].teacher, encoder_learning_rate=3e-3, learning_rate=1e-2)
    return train_teacher(data, config, tiny_encoder, RunConfig(step_scale=0.6))


def extract_labels(predictions):
    return [(p.domain, p.intent, [(s.name, s.start, s.end) for s in p.slots]) for p in predictions]


def test_teacher_fits_the_seeds_and_round_trips_through_disk(teacher, toy_seeds, tmp_path):
    texts = [example.text for example in toy_seeds]
    predictions = teacher.create_predictor().predict(texts)
    assert score(toy_seeds, predictions).slot_f1 > 80
    teacher.save(tmp_path / "teacher")
    assert load_model(tmp_path / "teacher").predict(texts) == predictions


@pytest.mark.parametrize("name", RECIPES)
def test_torch_and_float_onnx_agree(name, data, teacher, tmp_path):
    recipe = RECIPES[name]
    train_student(data, recipe, recipe.teacher and teacher, SHORT_RUN).save(tmp_path / "student")
    student = JointModel.load(tmp_path / "student")
    export_onnx(student, tmp_path / "model", data.dev, precision="float32")
    texts = [example.text for example in data.rows[:60]]
    in_torch = student.create_predictor().predict(texts)
    in_onnx = load_model(tmp_path / "model").predict(texts)
    assert extract_labels(in_onnx) == extract_labels(in_torch)
    assert np.allclose([p.confidence for p in in_onnx], [p.confidence for p in in_torch], atol=2e-3)


def test_student_learns_from_soft_labels_alone(data, teacher):
    """The corpus has no class labels, so the student can learn them only from the teacher."""
    unlabelled = [replace(example, domain=None, intent=None) for example in data.rows]
    recipe = replace(RECIPES["bilstm"], augmented_example_count=0, transfer_tokens=30_000)
    recipe = replace(recipe, student=replace(recipe.student, max_epochs=1))
    student = train_student(replace(data, rows=unlabelled), recipe, teacher, RunConfig(step_scale=0.3))
    texts = [example.text for example in data.rows]
    pairs = list(
        zip(student.create_predictor().predict(texts), teacher.create_predictor().predict(texts), strict=True)
    )
    assert {expected.domain for _, expected in pairs} == {"music", "weather"}
    assert np.mean([actual.domain == expected.domain for actual, expected in pairs]) > 0.9


def test_training_is_deterministic_and_each_loss_term_changes_it(data):
    def train_embeddings(**terms):
        recipe = RECIPES["quick"]
        recipe = replace(recipe, student=replace(recipe.student, loss_weights=LossWeights(**terms)))
        return train_student(data, recipe, None, SHORT_RUN).network.encoder.learnt

    baseline = train_embeddings()
    assert torch.equal(baseline, train_embeddings())
    for terms in ({"contrastive": 1}, {"simcse": 1}, {"balance_classes": True}):
        assert not torch.equal(baseline, train_embeddings(**terms))


def test_padding_does_not_change_scores(data, teacher):
    students = [
        train_student(data, RECIPES[name], teacher, SHORT_RUN) for name in ("bilstm", "multi-attention")
    ]
    for network in (model.network for model in (teacher, *students)):
        ids = torch.randint(5, 100, (2, 9), generator=torch.manual_seed(0))
        features = torch.zeros(2, 9, network.architecture.feature_size)
        padded = network(ids, torch.tensor([5, 9]), features)[-1]
        unpadded = network(ids[:1, :5], torch.tensor([5]), features[:1, :5])[-1]
        torch.testing.assert_close(padded.intent[0], unpadded.intent[0])
        torch.testing.assert_close(padded.emissions[0, :5], unpadded.emissions[0])


@pytest.mark.parametrize("name", ["bilstm", "default"])
def test_english_trains_with_albert_and_word_pieces(name, save_english_albert, tmp_path):
    lines = [
        f"{verb} [{city}](city) today"
        for verb in ("visit", "leave")
        for city in ("Paris", "New York", "Rome")
    ]
    examples = [parse_markup(line, intent=line.split()[0]) for line in lines]
    encoder = save_english_albert("visit leave par ##is new york rome today", 16, 32)
    data, recipe = TrainingData(rows=examples, schema=infer_schema(examples)), RECIPES[name]
    albert = train_teacher(data, recipe.teacher, encoder, RunConfig(step_scale=0.3))
    recipe = replace(recipe, transfer_tokens=2000, augmented_example_count=0)
    export_onnx(train_student(data, recipe, albert, RunConfig(step_scale=0.2)), tmp_path / "model", examples)
    (prediction,) = load_model(tmp_path / "model").predict(["leave  Paris today"])
    assert extract_labels([prediction]) == [(None, "leave", [("city", 7, 12)])]


def test_classifier_trains_on_text_and_label_columns(aug, toy_seeds, tiny_encoder, tmp_path):
    file, work = tmp_path / "news.csv", tmp_path / "work"
    file.write_text(
        "text,label\n" + "".join(f"{example.text},{example.domain}\n" for example in toy_seeds), "utf-8"
    )
    options = ["--recipe", "multi-attention", "--encoder", tiny_encoder, "--effort", "0.02", "-w", work]
    assert "intent: macro precision" in aug("train-nlu", file, *options).err
    for name in ("teacher", "student"):
        assert '"multi-attention"' in (work / name / "architecture.json").read_text()
    scores = json.loads(aug("evaluate", file, "--json", "-w", work).out)
    by_label = scores["by_label"]["intent"].values()
    assert scores["macro"]["intent"]["f1"] == pytest.approx(sum(label["f1"] for label in by_label) / 2)
