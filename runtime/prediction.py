"""A model's output for one text: the fields of an `Example`, with confidences."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from msgspec import Struct, to_builtins

from ..schemas.errors import InputError


class PredictedSlot(Struct, frozen=True, omit_defaults=True, gc=False):
    name: str
    value: str
    start: int
    end: int
    confidence: float
    canonical: Any = None  # A listed value's canonical text, a number, a quantity or a range of dates.
    granularity: str | None = None  # Of a time: year, half, quarter, month, week or day.


class Prediction(Struct, frozen=True, omit_defaults=True, kw_only=True, gc=False):
    text: str
    domain: str | None = None
    intent: str | None = None
    slots: tuple[PredictedSlot, ...]
    confidence: float  # The probability that the domain, the intent and all slots are correct.
    refused: bool  # The text is classified as off-topic. The labels are still the most probable ones.


def to_dataframe(predictions: Iterable[Prediction]) -> Any:
    """Return a pandas DataFrame with one row for each of `predictions`. `slots` holds lists of dicts."""
    try:
        pandas = import_module("pandas")
    except ImportError:
        raise InputError("`to_dataframe` needs pandas. Install it with `pip install pandas`.") from None
    rows = [
        (item.text, item.domain, item.intent, item.confidence, item.refused, to_builtins(list(item.slots)))
        for item in predictions
    ]
    return pandas.DataFrame(rows, columns=["text", "domain", "intent", "confidence", "refused", "slots"])
