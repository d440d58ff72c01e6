"""Validation of the `texts` and `now` arguments of `Model.predict`."""

import re
from collections.abc import Iterable, Iterator, Sized
from contextlib import suppress
from datetime import date, datetime
from itertools import count, repeat

import numpy as np

from ..schemas.errors import InputError
from .metadata import MAX_CHARACTERS

type ReferenceDates = date | str | Iterable[date | str] | None

_SURROGATE = re.compile("[\ud800-\udfff]")  # Python's escapes for bytes that are not UTF-8.
_EXHAUSTED = object()


def pair_texts_with_dates(texts: Iterable[str], now: ReferenceDates) -> Iterator[tuple[str, date]]:
    """Yield each of `texts` with its reference date from `now`, validating both lazily."""
    if isinstance(texts, str):
        raise TypeError("Pass a list of texts, such as [text].")
    for name, argument in (("texts", texts), ("now", now)):
        if hasattr(type(argument), "columns"):  # Iterating over a DataFrame yields its column names.
            raise InputError(f"`{name}` is a DataFrame. Pass one column, such as frame[column_name].")
    if not isinstance(texts, Iterable):
        raise InputError(f"`texts` is {texts!r}. Pass a list of strings.")
    if isinstance(now, str) or not isinstance(now, Iterable):
        dates = repeat(date.today() if now is None else _parse_date(now))
        return zip(map(_validate_text, texts, count(1)), dates, strict=False)
    if isinstance(texts, Sized) and isinstance(now, Sized) and len(texts) != len(now):
        raise _create_length_error(len(now), len(texts))
    return _zip_dates(texts, iter(now))


def _zip_dates(texts: Iterable[str], dates: Iterator[object]) -> Iterator[tuple[str, date]]:
    row = 0
    for row, text in enumerate(texts, 1):
        if (value := next(dates, _EXHAUSTED)) is _EXHAUSTED:
            raise _create_length_error(row - 1, f"at least {row}")
        yield _validate_text(text, row), _parse_date(value, row)
    if next(dates, _EXHAUSTED) is not _EXHAUSTED:
        raise _create_length_error(f"at least {row + 1}", row)


def _create_length_error(date_count: int | str, text_count: int | str) -> InputError:
    return InputError(
        f"`now` has {date_count} items and `texts` has {text_count}. Pass one date, or one for each text."
    )


def _validate_text(text: object, row: int) -> str:
    if not isinstance(text, str):
        message = f"`texts` holds {text!r:.40} ({type(text).__name__}), not a string. Remove or convert it."
    elif len(text) > MAX_CHARACTERS:
        message = f"text {row} ({text[:12]}…) has {len(text)} characters. The limit is {MAX_CHARACTERS}."
    elif _SURROGATE.search(text):
        message = f"text {row} is not valid Unicode. Pass it as UTF-8."
    else:
        return str(text)  # msgspec cannot encode a subclass, such as `numpy.str_`.
    raise InputError(message, row=row)


def _parse_date(value: object, row: int | None = None) -> date:
    with suppress(ValueError, TypeError):  # pandas' NaT is a datetime whose fields are NaN.
        parsed = datetime.fromisoformat(str(value)) if isinstance(value, str | np.datetime64) else value
        if isinstance(parsed, date):
            return date(parsed.year, parsed.month, parsed.day)
    raise InputError(
        f"`now` is {value!r:.40}, not a date. Pass a date or an ISO string, such as '2024-06-15'.", row=row
    )
