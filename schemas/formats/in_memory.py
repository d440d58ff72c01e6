"""Examples and tables that are passed as Python objects instead of files. pandas is never imported."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from ..errors import InputError
from ..example import Example
from .markup import parse_markup
from .reading import ReadContext, log_diagnostics
from .records import from_record

_LABEL_COLUMNS = frozenset({"text", "domain", "intent", "label", "文本", "领域", "意图"})


def convert_to_examples(data: Iterable[Any], parameter: str) -> Iterator[Example]:
    """Yield the examples of a DataFrame, or of `Example`s, predictions, dicts or strings.

    Dicts have the keys of JSON Lines. A text that comes with no slots may mark them as `[value](slot)`.
    An InputError names `parameter` as its path, and counts rows from 1.
    """
    context = ReadContext(Path(parameter))
    for row, item in enumerate(iterate_records(data, parameter), 1):
        if isinstance(item, Example):
            yield item
        elif example := from_record({"text": item} if isinstance(item, str) else item, row, context):
            marked = example if example.slots else parse_markup(example.text)
            yield replace(example, text=marked.text, slots=marked.slots) if marked.slots else example
    log_diagnostics(context.diagnostics)


def iterate_records(data: Iterable[Any], parameter: str) -> Iterator[Any]:
    """Yield the items of `data` as plain values. An `Example` stays as it is, and a DataFrame gives dicts."""
    if hasattr(data, "columns") and hasattr(data, "to_dict"):
        data = data.dropna(axis="columns", how="all").to_dict("records")  # type: ignore[attr-defined]
    elif isinstance(data, str | Mapping) or not isinstance(data, Iterable):
        raise InputError(f"{parameter} is a {type(data).__name__}. Pass a path, a list or a DataFrame.")
    for row, item in enumerate(data, 1):
        if isinstance(item, Example):
            yield item
            continue
        if isinstance(item, Mapping):
            item = {str(key): value for key, value in item.items() if _has_value(key, value, parameter, row)}
        yield _convert_to_json(item)


def _has_value(key: object, value: object, parameter: str, row: int) -> bool:
    """NaN is an empty cell, except in place of a text or a label, where it is more likely lost data."""
    is_nan = (isinstance(value, float) and value != value) or type(value).__name__ in ("NAType", "NaTType")
    if is_nan and str(key).lower() in _LABEL_COLUMNS:
        raise InputError(f'{key!r} is NaN. Drop the row or fill the cell; "" means no label.', parameter, row)
    return not is_nan and value is not None


def _convert_to_json(item: object) -> Any:
    """Also converts NumPy's values and tuples, which the record reader does not expect."""
    encoded = msgspec.json.encode(
        item, enc_hook=lambda value: value.tolist() if hasattr(value, "tolist") else str(value)
    )
    return msgspec.json.decode(encoded)
