import subprocess
import sys
from datetime import date, datetime

import msgspec
import numpy as np
import pandas as pd
import pytest

import augnlu
from augnlu.runtime.prediction import to_dataframe
from augnlu.schemas.errors import InputError

TEXT = "上海明天天气怎么样"
DATES = ["2024-06-15", "2020-02-28"]


@pytest.fixture(scope="module")
def model(tiny_model):
    return augnlu.load(tiny_model)


def get_resolved_dates(predictions):
    return [prediction.slots[1].canonical["start"] for prediction in predictions]


@pytest.mark.parametrize(
    "now",
    [
        date(2024, 6, 15),
        datetime(2024, 6, 15, 23, 59),
        pd.Timestamp("2024-06-15 01:00", tz="Asia/Shanghai"),
        np.datetime64("2024-06-15T08:00:00.000000000"),
        "2024-06-15",
        "2024-06-15T01:00:00+08:00",
    ],
)
def test_scalar_now_applies_to_all_texts(model, now):
    assert get_resolved_dates(model.predict([TEXT] * 2, now)) == ["2024-06-16"] * 2


@pytest.mark.parametrize(
    "convert", [list, iter, np.array, pd.to_datetime, lambda dates: pd.Series(dates, index=[7, 3])]
)
def test_iterable_now_applies_by_position(model, convert):
    assert get_resolved_dates(model.stream([TEXT] * 2, convert(DATES))) == ["2024-06-16", "2020-02-29"]


@pytest.mark.parametrize("convert", [tuple, iter, np.array, pd.Series])
def test_texts_accepts_any_iterable_of_strings(model, convert):
    texts = [TEXT, "我想听王菲"]
    assert msgspec.json.encode(model.predict(convert(texts))) == msgspec.json.encode(model.predict(texts))


@pytest.mark.parametrize("convert", [list, iter])
@pytest.mark.parametrize("text_count", [0, 1, 3])
def test_length_mismatch_raises_input_error(model, convert, text_count):
    with pytest.raises(InputError, match="one for each text"):
        model.predict(convert([TEXT] * text_count), convert(DATES))


@pytest.mark.parametrize("value", [None, float("nan"), pd.NA, 42, b"abc", "天" * 501, "\ud800"], ids=type)
def test_invalid_text_raises_input_error_with_row(model, value):
    with pytest.raises(InputError) as caught:
        model.predict([TEXT, value])
    assert caught.value.row == 2


@pytest.mark.parametrize(
    "value", [None, float("nan"), pd.NaT, np.datetime64("NaT", "s"), 20240615, "2024-13-01", "昨天", ""]
)
def test_invalid_date_raises_input_error_with_row(model, value):
    with pytest.raises(InputError, match=r"`now` is .* not a date") as caught:
        model.predict([TEXT] * 2, [DATES[0], value])
    assert caught.value.row == 2
    if value is not None:
        with pytest.raises(InputError, match="not a date"):
            model.predict([TEXT], value)


def test_dataframe_and_non_iterable_arguments_raise_input_error(model):
    frame = pd.DataFrame({"text": [TEXT]})
    for arguments in ((frame,), (frame["text"], frame)):
        with pytest.raises(InputError, match="one column"):
            model.predict(*arguments)
    with pytest.raises(InputError, match="`texts` is None"):
        model.predict(None)


def test_to_dataframe_has_one_row_per_prediction(model):
    predictions = model.predict([TEXT, ""], DATES)
    frame = to_dataframe(iter(predictions))
    columns = ["text", "domain", "intent", "confidence", "refused", "slots"]
    assert list(frame.columns) == list(to_dataframe([]).columns) == columns
    assert frame["refused"].tolist() == [False, True] and frame["slots"][1] == []
    assert frame.iloc[0].to_dict() == msgspec.json.decode(msgspec.json.encode(predictions[0]))


def test_to_dataframe_without_pandas_raises_input_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(InputError, match="pip install pandas"):
        to_dataframe([])


def test_predict_does_not_import_pandas(tiny_model):
    program = (
        "import sys, augnlu; augnlu.load(sys.argv[1]).predict(['天气'], ['2024-06-15']);"
        "assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, tiny_model], check=True)
