"""The top-level Python API."""

import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest

import augnlu
from augnlu.schemas.formats.markup import to_markup


@pytest.fixture
def frame(toy_seeds):
    return pd.DataFrame(
        [{"text": to_markup(seed), "domain": seed.domain, "intent": seed.intent} for seed in toy_seeds]
    )


def test_names_are_imported_on_first_use():
    code = (
        "import sys, augnlu; assert not [name for name in sys.modules if name.startswith('augnlu.')]; "
        "[getattr(augnlu, name) for name in augnlu.__all__]; "
        "assert not {'torch', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_form_of_seeds_gives_the_same_examples(toy_file, toy_seeds, frame):
    records = msgspec.to_builtins(toy_seeds)
    expected = augnlu.augment_examples(toy_file, 60)
    forms = [str(toy_file), [toy_file], toy_seeds, iter(toy_seeds), records, pd.DataFrame(records), frame]
    for seeds in [*forms, frame.to_dict("records"), augnlu.load_schema(frame)]:
        assert augnlu.augment_examples(seeds, 60) == expected
    assert len(expected) == 60 and expected != augnlu.augment_examples(toy_file, 60, seed=1)


def test_values_are_a_path_a_frame_or_dicts(toy_seeds, tmp_path):
    table = pd.DataFrame({"slot": ["city", "city"], "value": ["拉萨", "帝都"], "canonical": [np.nan, "北京"]})
    table.to_csv(tmp_path / "values.csv", index=False)
    expected = augnlu.replace_slots(toy_seeds, 200, values=tmp_path / "values.csv")
    assert "拉萨" in {slot.value for example in expected for slot in example.slots}
    for values in (table, table.to_dict("records")):
        assert augnlu.replace_slots(toy_seeds, 200, values=values) == expected


@pytest.mark.parametrize(("column", "cell"), [("text", np.nan), ("intent", None), ("text", "长" * 501)])
def test_a_bad_cell_is_reported_with_its_row(frame, tmp_path, column, cell):
    frame.loc[2, column] = cell
    with pytest.raises(augnlu.InputError) as raised:
        augnlu.train_model(frame, quick=True, work=tmp_path / "work")
    assert (str(raised.value.path), raised.value.row) == ("seeds", 3)
    assert not (tmp_path / "work").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seeds": []}, "seeds is empty"),
        ({"seeds": {"text": "你好"}}, "seeds is a dict"),
        ({"recipe": "fast"}, "recipe 'fast' is not known"),
        ({"effort": 0}, "effort is 0"),
        ({"dev": ["a.csv", "b.csv"]}, "dev takes one file"),
        (
            {"values": [{"slot": "org", "value": "保定"}, {"slot": "town", "value": "雄县"}]},
            "values, row 2: unknown slot",
        ),
    ],
)
def test_a_bad_parameter_is_named(tmp_path, options, message):
    with pytest.raises(augnlu.InputError, match=message):
        augnlu.train_model(**{"recipe": "quick", "work": tmp_path, **options})


def test_a_model_is_trained_loaded_and_scored_from_frames(aug, frame, toy_file):
    result = augnlu.train_model(frame, test=frame, recipe="quick", rows=100, effort=0.05, holdout=0)
    assert result.is_current and result.model_directory == Path("aug-out/model")
    model = augnlu.load("aug-out", values=[{"slot": "city", "value": "拉萨"}])
    assert "拉萨" in [value.text for value in model.card.pools["city"].values]
    for examples in (frame, toy_file, augnlu.read_examples(toy_file)):
        assert augnlu.evaluate_model("aug-out", examples) == result.scores["model on test"]
    assert aug("augment", "-n", 50).code == 0
    assert {example.domain for example in augnlu.read_examples("aug-out/corpus.jsonl")} == {
        "weather",
        "music",
    }


def test_a_frame_is_written_as_examples(frame, toy_seeds, tmp_path):
    assert augnlu.write_examples(frame, tmp_path / "seeds.jsonl") == len(toy_seeds)
    assert list(augnlu.read_examples(tmp_path / "seeds.jsonl")) == toy_seeds
