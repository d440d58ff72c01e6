import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from msgspec.structs import replace

import augnlu
from augnlu.runtime.model import BATCH_SIZE, Model
from augnlu.runtime.server.rasa import to_rasa
from augnlu.schemas.errors import InputError
from augnlu.schemas.schema import DirectionRule


@pytest.fixture(scope="module")
def model(tiny_model):
    return augnlu.load(str(tiny_model))


def test_prediction_has_labels_spans_and_canonical_values(model):
    (prediction,) = model.predict(["上海明天天气怎么样"], now=date(2024, 6, 15))
    assert (prediction.domain, prediction.intent, prediction.refused) == ("weather", "forecast", False)
    assert [(slot.name, slot.value, slot.start, slot.end) for slot in prediction.slots] == [
        ("city", "上海", 0, 2),
        ("date", "明天", 2, 4),
    ]
    assert prediction.slots[1].canonical == {"start": "2024-06-16", "end": "2024-06-16"}


@given(st.text("北京明天王菲 😀𡌶[SEP]10kVİ\u200b\n", max_size=20))
@example("")
@example("   ")
@example("北京[SEP]明天😀天气")
@example("10kV𡌶王菲的歌")
def test_offsets_are_valid_for_any_text(model, text):
    (prediction,) = model.predict([text])
    assert prediction.text == text and 0 <= prediction.confidence <= 1
    ends = [0, *(slot.end for slot in prediction.slots)]
    for slot, previous_end in zip(prediction.slots, ends, strict=False):
        assert previous_end <= slot.start < slot.end and text[slot.start : slot.end] == slot.value
    assert prediction.refused or text.strip()


def test_predictions_preserve_input_order(model, toy_seeds):
    texts = [seed.text for seed in toy_seeds] * 400
    assert [prediction.text for prediction in model.predict(texts)] == texts


def test_predictions_share_no_mutable_state(model):
    first, second = model.predict(["上海明天天气怎么样"] * 2)
    first.slots[1].canonical.clear()
    assert second.slots[1].canonical
    (later,) = model.predict([first.text], now=date(2020, 2, 28))
    assert later.slots[1].canonical["start"] == "2020-02-29"


def test_added_table_value_is_recognized_without_retraining(tiny_model, tmp_path):
    table = tmp_path / "values.csv"
    table.write_text("slot,value,canonical\nsinger,鹅鹅鹅,The Geese\n", encoding="utf-8")
    (prediction,) = augnlu.load(tiny_model, values=[table]).predict(["我想听鹅鹅鹅"])
    assert [(slot.name, slot.value, slot.canonical) for slot in prediction.slots] == [
        ("singer", "鹅鹅鹅", "The Geese")
    ]


def test_time_slot_has_granularity_and_direction_of_domain(model):
    rules = (DirectionRule("future", "weather"), DirectionRule("past"))
    pools = model.card.pools | {"date": replace(model.card.pools["date"], directions=rules)}
    model = Model(replace(model.card, pools=pools), model.stages)
    (prediction,) = model.predict(["上海3月5日天气怎么样"], now=date(2024, 6, 15))
    city, day = prediction.slots
    assert (city.granularity, day.granularity, day.canonical["start"]) == (None, "day", "2025-03-05")
    assert to_rasa(prediction, model.card.tokenizer.encode(prediction.text)).entities[1].granularity == "day"


@pytest.mark.parametrize(
    ("tables", "expected"),
    [(["沪", "申"], "申"), (["沪", ""], "沪"), (["沪", "申 魔都"], None), (["申 魔都", "沪"], "沪")],
)
def test_later_table_replaces_canonical_value(model, tmp_path, tables, expected):
    for index, canonicals in enumerate(tables):
        path = tmp_path / f"{index}.csv"
        rows = "".join(f"city,上海,{canonical}\n" for canonical in canonicals.split(" "))
        path.write_text(f"slot,value,canonical\n{rows}", encoding="utf-8")
        model = model.with_values([path])
    assert model.predict(["上海明天天气怎么样"])[0].slots[0].canonical == expected


def test_overlong_text_raises_input_error(model):
    assert model.predict(["天" * 500])
    with pytest.raises(InputError, match=r"text 2 .* 501 characters"):
        model.predict(["天", "天" * 501])


def test_bare_string_raises_type_error(model):
    with pytest.raises(TypeError, match="list"):
        model.predict("北京天气")


@pytest.mark.parametrize(
    ("name", "corrupt_content", "message"),
    [
        ("stage-0.onnx", lambda content: content[: len(content) // 2], "damaged"),
        ("stage-0.onnx", lambda content: content[:-90_000] + bytes(100) + content[-89_900:], "damaged"),
        ("stage-0.onnx", lambda _: b"", "damaged"),
        ("stage-0.onnx", None, "missing"),
        ("graphs.json", None, "missing"),
        ("manifest.json", lambda content: content.replace(b"weather", b"climate"), "another model"),
        ("manifest.json", lambda content: content[:12], "damaged"),
        ("manifest.json", lambda _: b'{"format_version": 99, "content": {}}', "Upgrade augnlu"),
    ],
)
def test_corrupt_or_newer_model_directory_reports_error(aug, tiny_model, name, corrupt_content, message):
    path = shutil.copytree(tiny_model, Path("copy")) / name
    if corrupt_content:
        path.write_bytes(corrupt_content(path.read_bytes()))
    else:
        path.unlink()
    result = aug("predict", "北京天气", "--model", "copy")
    assert result.code == 2 and name in result.err and message in result.err


@pytest.mark.parametrize(
    "command", [["--help"], ["replace", "-n", "10"], ["predict", "北京天气", "--model", "MODEL"]]
)
def test_inference_commands_do_not_import_torch(command, tiny_model, tmp_path):
    program = (
        "import sys; sys.modules.update(torch=None, transformers=None); from augnlu.cli import main; main()"
    )
    arguments = [str(tiny_model) if word == "MODEL" else word for word in command]
    subprocess.run([sys.executable, "-c", program, *arguments], cwd=tmp_path, check=True, capture_output=True)


def test_batch_size_shrinks_for_long_texts(model):
    shapes = []

    def record_shape(ids, features):
        shapes.append(ids.shape)
        return model.stages[0](ids, features)

    Model(model.card, [record_shape]).predict(["北京天气"] * BATCH_SIZE + ["北京" * 245] * 5)
    assert shapes == [(BATCH_SIZE, 6), (2, 492), (2, 492), (1, 492)]
