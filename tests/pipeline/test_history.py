"""No exported model is lost, and a clearly worse one does not become the current one."""

import json
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from augnlu.nlu.model.joint import JointModel
from augnlu.schemas.formats import write_examples
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.storage.fingerprint import compute_fingerprint

WORK = Path("aug-out")
UNTRAINED = ("--quick", "--effort", 0.001, "--holdout", 0)


@pytest.fixture(autouse=True)
def copy_work_directory(aug, tiny_work):
    shutil.copytree(tiny_work, WORK)


def list_models(aug):
    return json.loads(aug("models", "--json").out)


def get_current_id(aug):
    (model_id,) = (model["id"] for model in list_models(aug) if model["current"])
    return model_id


def read_report():
    return json.loads((WORK / "report.json").read_bytes())


def test_every_model_is_kept_and_can_be_restored(aug, tiny_model):
    good_id = get_current_id(aug)
    for random_seed in (1, 2):
        assert aug("train-nlu", *UNTRAINED, "--force", "--seed", random_seed).code == 0
    assert aug("export", "--precision", "float32").code == 0
    assert [model["current"] for model in list_models(aug)][::3] == [False, True]
    assert aug("models", "restore", good_id[:6].upper()).code == 0
    assert compute_fingerprint(WORK / "model") == compute_fingerprint(tiny_model)
    assert aug("models").out.startswith(f"* {good_id}")


def test_user_files_beside_a_model_survive_retraining(aug):
    notes = [
        WORK / "model" / "notes.txt",
        WORK / "model" / "config" / "a.yml",
        WORK / "student" / "notes.txt",
    ]
    for path in notes:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    for random_seed in (1, 2):
        assert aug("train-nlu", *UNTRAINED, "--force", "--seed", random_seed).code == 0
    assert [path.read_text() for path in notes] == ["mine"] * 3


def test_a_clearly_worse_model_is_kept_but_not_made_current(aug, tiny_model):
    good_id = get_current_id(aug)
    for command in (("train-nlu", *UNTRAINED), ("export",)):
        result = aug(*command)
        assert result.code == 0 and "clearly worse" in result.err
        assert compute_fingerprint(WORK / "model") == compute_fingerprint(tiny_model)
        assert read_report()["model_id"] == good_id
    assert aug("export", "--force").code == 0
    assert get_current_id(aug) == list_models(aug)[1]["id"] != good_id


def test_models_are_compared_on_dev_rows_that_neither_was_trained_on(aug):
    dev = [parse_markup(f"停止播放{'啊' * count}!", domain="music", intent="stop") for count in range(60)]
    write_examples(dev, "dev.jsonl")
    model = JointModel.load(WORK / "student")
    for name, bias in (("always-stop", 100), ("never-stop", -200)):
        heads, labels = model.network.heads[0], model.metadata.labels
        heads.domain.bias.data[labels.domains.index("music")] += 100
        heads.intent.bias.data[labels.intents.index("stop")] += bias
        model.save(Path(name))
    # Worse on the seeds, and no worse on the dev rows.
    assert "clearly worse" not in aug("export", "--model", "always-stop", "--dev", "dev.jsonl").err
    assert "clearly worse" in aug("export", "--model", "never-stop", "--dev", "dev.jsonl").err


def test_a_model_of_other_labels_replaces_the_current_one(aug, toy_seeds):
    write_examples([replace(seed, intent=seed.intent.upper()) for seed in toy_seeds], "renamed.jsonl")
    assert aug("train-nlu", "renamed.jsonl", *UNTRAINED).code == 0
    assert json.loads(aug("predict", "别放了").out)["intent"].isupper()


def test_the_report_follows_the_current_model(aug, toy_file):
    good_id = get_current_id(aug)
    assert aug("export", "--dev", toy_file).code == 0
    good_report = read_report()
    assert aug("train-nlu", *UNTRAINED, "--test", toy_file, "--force").code == 0
    report = read_report()
    assert report["model_id"] == get_current_id(aug) and list(report["evaluations"]) == ["model on test"]
    assert report["model_id"] in (WORK / "report.html").read_text(encoding="utf-8")
    assert aug("models", "restore", good_id).code == 0
    assert read_report() == good_report and list(good_report["evaluations"]) == ["model on dev"]


def test_only_a_named_model_that_is_not_current_is_removed(aug):
    old_id = get_current_id(aug)
    assert aug("export", "--precision", "float32").code == 0
    new_id = get_current_id(aug)
    (WORK / "models" / old_id / "notes.txt").write_text("mine")
    for arguments in (("remove", old_id, new_id), ("remove", old_id, "zz"), ("remove",), ("restore", "")):
        assert aug("models", *arguments).code == 2
    assert len(list_models(aug)) == 2
    assert aug("models", "remove", old_id).code == 0
    assert [model["id"] for model in list_models(aug)] == [new_id]
    assert [path.name for path in (WORK / "models" / old_id).iterdir()] == ["notes.txt"]
