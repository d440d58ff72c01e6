"""`aug explain`, on tiny real models of every architecture."""

import json
import shutil
from html import escape
from statistics import mean

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from augnlu.augment.mix import augment
from augnlu.nlu.compress.export import export_onnx
from augnlu.nlu.config import RunConfig
from augnlu.nlu.data.dataset import TrainingData
from augnlu.nlu.explain import gradients
from augnlu.nlu.explain.explainer import Explainer
from augnlu.nlu.explain.representers import L2, refit_head
from augnlu.nlu.model.joint import JointModel
from augnlu.nlu.recipes import RECIPES
from augnlu.nlu.train import train_student, train_teacher
from augnlu.pipeline.work_directory import WorkDirectory
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.infer import assign_seed_ids, infer_schema
from augnlu.schemas.storage.versioned import read_versioned, write_versioned

TEXT = "北京明天天气怎么样"
REFIT_MESSAGE = "done once for each model"
SCRIPT = '"><script>document.title="run"</script><img src=x onerror=alert(1)>[red]\x1b[2J'


@pytest.fixture
def work(tiny_work, tmp_path):
    return WorkDirectory(shutil.copytree(tiny_work, tmp_path / "aug-out"))


@pytest.fixture(scope="module")
def explainer(tiny_work, tmp_path_factory):
    return Explainer(shutil.copytree(tiny_work, tmp_path_factory.mktemp("explain") / "work") / "model")


@pytest.fixture(scope="module")
def data(toy_seeds):
    schema = infer_schema(toy_seeds)
    return TrainingData(rows=list(augment(schema, 100)), schema=schema)


@pytest.fixture(scope="module")
def teacher(data, tiny_encoder):
    config = replace(RECIPES["default"].teacher, encoder_learning_rate=3e-3, learning_rate=1e-2)
    return train_teacher(data, config, tiny_encoder, RunConfig(step_scale=0.2))


def save_run(model, data, root):
    work = WorkDirectory(root)
    model.save(work.student)
    work.state.mkdir()
    write_versioned(work.training_data, data)
    return work


def train_quick_model(examples, root, step_scale=0.02):
    data = TrainingData(rows=assign_seed_ids(examples), schema=infer_schema(examples))
    return save_run(train_student(data, RECIPES["quick"], None, RunConfig(step_scale=step_scale)), data, root)


def assert_complete(explanation):
    for part in explanation.parts:
        attribution = part.attribution
        assert len(attribution.characters) == len(explanation.answer.text)
        assert sum(attribution.characters) == pytest.approx(
            attribution.score - attribution.baseline, rel=0.05
        )


@torch.no_grad()
def compute_outputs(explainer, text):
    inputs = explainer.featurize([text], [explainer.featurize.tokenizer.encode(text)])
    return explainer.model.network(*map(torch.from_numpy, inputs))


def compute_max_log_odds(log_probabilities):
    return float(log_probabilities.double().softmax(-1).max().logit())


def test_explanation_matches_predict_and_covers_every_label(aug, work):
    explanation = json.loads(aug("explain", "查一下上海的天气", "--json").out)
    assert explanation["answer"] == json.loads(aug("predict", "查一下上海的天气").out)
    parts = [(part["kind"], part["label"], part.get("span")) for part in explanation["parts"]]
    assert parts == [("domain", "weather", None), ("intent", "forecast", None), ("slot", "city", [3, 5])]
    output = aug("explain", "查一下上海的天气").out
    assert "slot city = 上海" in output and "gap" in output
    assert explanation["parts"][1]["evidence"]["supporting"][0]["row"]["text"] in output


@settings(max_examples=12)
@given(st.text("北京明天气放王菲的歌别3月 aＺ😀\n", min_size=1, max_size=20).filter(str.strip))
def test_attributions_are_complete_on_any_text(explainer, text):
    assert_complete(explainer.explain(text, rows=0))


def test_integration_refines_to_the_tolerance_or_warns(aug, work, monkeypatch):
    def run_attribution():
        result = aug("explain", TEXT, "--json", "--rows", 0)
        return [part["attribution"] for part in json.loads(result.out)["parts"]], result.err

    monkeypatch.setattr(gradients, "STEPS_PER_INTERVAL", 1)
    refined, warning = run_attribution()
    assert max(part["steps"] for part in refined) > 1 and max(part["gap"] for part in refined) <= 0.05
    assert not warning
    monkeypatch.setattr(gradients, "MAX_INTERVALS", 1)
    coarse, warning = run_attribution()
    assert max(part["gap"] for part in coarse) > 0.05 and "is inexact" in warning


def test_match_is_attributed_to_its_characters(explainer, tmp_path):
    """The model knows none of these characters, so only the match differs from the baseline."""
    (tmp_path / "values.csv").write_text("slot,value\ncity,龘靐\n", encoding="utf-8")
    assert not any(explainer.explain("齉龘靐爩", rows=0).parts[0].attribution.characters)
    extended = Explainer(explainer.run_directory / "model", values=[tmp_path / "values.csv"])
    attribution = extended.explain("齉龘靐爩", rows=0).parts[0].attribution
    assert [value != 0 for value in attribution.characters] == [False, True, True, False]
    assert attribution.from_matches == pytest.approx(attribution.score - attribution.baseline, rel=0.05)


def test_deleting_the_top_character_lowers_the_score_most(explainer, toy_seeds):
    top, others = [], []
    for text in (seed.text for seed in toy_seeds):
        attributions = explainer.explain(text, rows=0).parts[1].attribution.characters
        label = compute_outputs(explainer, text)[-1].intent.argmax()
        scores = [
            float(compute_outputs(explainer, text[:index] + text[index + 1 :])[-1].intent[0, label])
            for index in range(len(text))
        ]
        top.append(scores[attributions.index(max(attributions))])
        others.append(mean(scores))
    assert mean(top) < mean(others)


def test_refit_satisfies_the_stationarity_condition():
    torch.manual_seed(0)
    features = torch.randn(200, 8) @ torch.randn(8, 8) + 3
    targets = (features @ torch.randn(8, 4)).double().softmax(1)
    refit = refit_head(features, targets)
    residuals = targets - refit.compute_logits(features).softmax(1)
    torch.testing.assert_close(refit.alphas * 2 * L2 * len(features), residuals, atol=1e-4, rtol=0)


def test_evidence_has_distinct_seeds_and_the_predicted_label(explainer, toy_seeds):
    for seed in toy_seeds[::3]:
        intent = explainer.explain(seed.text, rows=4).parts[1]
        evidence = intent.evidence
        assert evidence.refit_label == intent.label == evidence.supporting[0].row.intent
        for contributions, sign in ((evidence.supporting, 1), (evidence.opposing, -1)):
            values = [sign * item.value for item in contributions]
            assert values == sorted(values, reverse=True) and all(value > 0 for value in values)
            assert len({item.row.seed for item in contributions}) == len(contributions) <= 4


def test_wrong_prediction_is_traced_to_the_mislabelled_example(toy_seeds, tmp_path):
    mislabelled = parse_markup("明早刮不刮大风", domain="music", intent="stop")
    work = train_quick_model([*toy_seeds, mislabelled], tmp_path, step_scale=0.3)
    intent = Explainer(work.student).explain("明早刮不刮风").parts[1]
    assert intent.label == "stop" and mislabelled.text in [
        item.row.text for item in intent.evidence.supporting
    ]


def test_refit_is_cached_until_the_weights_or_examples_change(aug, work):
    def run_explain():
        return aug("explain", TEXT, "--json", "--model", work.student)

    first, second = run_explain(), run_explain()
    assert REFIT_MESSAGE in first.err and not second.err and first.out == second.out
    (cache_file,) = (work.state / "explain").iterdir()
    cache_file.write_bytes(cache_file.read_bytes()[:-9])
    assert run_explain() == first

    data = read_versioned(work.training_data, TrainingData)
    write_versioned(work.training_data, replace(data, rows=data.rows[:50]))
    assert json.loads(run_explain().out)["parts"][0]["evidence"]["rows_searched"] == 50
    model = JointModel.load(work.student)
    model.network.heads[0].intent.bias.data[0] += 1
    model.save(work.student)
    assert REFIT_MESSAGE in run_explain().err


def test_explain_runs_in_a_locked_work_directory(aug, work):
    with work.acquire_lock():
        result = aug("explain", TEXT, "--json")
    assert result.code == 0 and json.loads(result.out)["parts"][0]["evidence"]


def test_explain_uses_the_weights_of_the_latest_export(aug, work):
    """The two models have equal metadata, and different predictions."""
    model = JointModel.load(work.student)
    model.network.heads[0].intent.bias.data[model.metadata.labels.intents.index("stop")] += 100
    model.save(work.pruned)
    for source, intent in ((work.pruned, "stop"), (work.student, "forecast")):
        assert aug("export", "--model", source, "--force").code == 0
        explanation = json.loads(aug("explain", TEXT, "--json", "--rows", 0).out)
        assert explanation["weights"] == f"aug-out/{source.name}"
        part = explanation["parts"][1]
        assert part["label"] == intent and part["attribution"]["score"] > 0


def test_float16_export_resolves_to_its_source_weights(work, toy_seeds):
    export_onnx(JointModel.load(work.student), work.model, toy_seeds, "float16")
    assert Explainer(work.model).source == work.student


def test_moved_model_requires_its_work_directory(aug, work, toy_seeds, tmp_path):
    for directory in (work.model, work.student):
        shutil.copytree(directory, tmp_path / "elsewhere" / directory.name)
    assert "seed" in aug("explain", TEXT, "--model", "elsewhere/model").out
    other = train_quick_model([replace(seed, intent=seed.domain) for seed in toy_seeds], tmp_path / "other")
    for root in (other.root, "nowhere"):
        onnx_result = aug("explain", TEXT, "--model", "elsewhere/model", "-w", root)
        assert onnx_result.code == 2 and "no gradients" in onnx_result.err
        torch_result = aug("explain", TEXT, "--model", "elsewhere/student", "-w", root, "--json")
        assert (
            "training examples" in torch_result.err
            and "evidence" not in json.loads(torch_result.out)["parts"][0]
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([" "], "empty"),
        (["长" * 501], "limit is 500"),
        ([TEXT, "-w", "nowhere"], "no model here"),
        ([TEXT, "--html", "aug-out/student/manifest.json"], "overwrite"),
    ],
)
def test_invalid_input_is_reported(aug, work, arguments, message):
    result = aug("explain", *arguments)
    assert result.code == 2 and message in result.err


@pytest.mark.parametrize("name", [name for name, recipe in RECIPES.items() if recipe.teacher])
def test_explain_supports_every_recipe(name, data, teacher, tmp_path):
    student = train_student(data, RECIPES[name], teacher, RunConfig(step_scale=0.005))
    explainer = Explainer(save_run(student, data, tmp_path).student)
    explanation = explainer.explain(TEXT)
    assert_complete(explanation)
    assert explanation.parts[0].evidence.rows_searched == len(data.rows)


def test_explain_uses_the_exit_that_predicted(data, teacher, tmp_path):
    student = train_student(data, RECIPES["early-exit"], teacher, RunConfig(step_scale=0.005))
    student.network.crf.scores.data[0, 0] = 50  # No exit finds a slot.
    for index, heads in enumerate(student.network.heads):  # Exit 1 differs, and exit 3 repeats exit 2.
        heads.intent.bias.data[0] += 10
        heads.domain.bias.data[min(index, 1)] += 5 + index
    work = save_run(student, data, tmp_path)
    for patience in (1, 9):
        student.metadata = replace(student.metadata, patience=patience, exit_probability=0)
        student.save(work.student)
        export_onnx(student, work.model, [], "float32")
        explainer = Explainer(work.model)
        explanation = explainer.explain(TEXT)
        assert (explanation.exit, explanation.exits) == (3 if patience == 1 else 4, 4)
        scores = [compute_max_log_odds(output.domain[0]) for output in compute_outputs(explainer, TEXT)]
        assert explanation.parts[0].attribution.score == pytest.approx(scores[explanation.exit - 1], abs=1e-3)
        assert explanation.parts[0].evidence.refit_label == explanation.answer.domain


def test_word_piece_attribution_is_split_over_its_characters(save_english_albert, tmp_path):
    lines = [f"{verb} [{city}](city)" for verb in ("visit", "leave") for city in ("Paris", "Rome")]
    examples = [parse_markup(line, intent=line.split()[0]) for line in lines]
    encoder = save_english_albert("visit leave par ##is rome", 8, 16)
    data = TrainingData(rows=examples, schema=infer_schema(examples))
    albert = train_teacher(data, RECIPES["default"].teacher, encoder, RunConfig(step_scale=0.3))
    explanation = Explainer(save_run(albert, data, tmp_path / "work").student).explain("leave  Paris")
    assert_complete(explanation)
    assert [(part.kind, part.span) for part in explanation.parts] == [("intent", None), ("slot", (7, 12))]
    attributions = explanation.parts[0].attribution.characters
    assert (
        len(set(attributions[:5])) == 1
        and attributions[5:7] == [0, 0]
        and attributions[7] == attributions[9] != attributions[10]
    )


@pytest.mark.parametrize("label_type", ["domain", "intent", "slot"])
def test_explain_supports_data_with_one_label_type(label_type, toy_seeds, tmp_path):
    blanks = {"domain": {"domain": None}, "intent": {"intent": None}, "slot": {"slots": ()}}
    removed = {
        key: value for kind, blank in blanks.items() if kind != label_type for key, value in blank.items()
    }
    work = train_quick_model([replace(seed, **removed) for seed in toy_seeds], tmp_path, step_scale=0.1)
    explanation = Explainer(work.student).explain(TEXT)
    assert {part.kind for part in explanation.parts} == {label_type}
    assert_complete(explanation)


def test_user_text_is_escaped_in_the_terminal_and_the_browser(aug, tmp_path, browse):
    examples = [parse_markup("晴", intent=SCRIPT + label) for label in "ab"]
    examples = [
        replace(example, text=SCRIPT + example.intent[-1], seed=SCRIPT + example.intent[-1])
        for example in examples
    ]
    train_quick_model(examples, tmp_path / "aug-out")
    output = aug("explain", SCRIPT, "--model", "aug-out/student", "--html", "page.html").out
    visible = SCRIPT.replace("\x1b", "\\x1b")
    assert output.count(visible) > 4 and "\x1b" not in output
    dom = browse((tmp_path / "page.html").as_uri())
    assert "<title>Explanation</title>" in dom and "<script" not in dom and "<img" not in dom
    assert dom.count(escape(visible, quote=False)) > 4
