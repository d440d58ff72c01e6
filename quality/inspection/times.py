"""Parsing message times in the formats of chat exports and spreadsheets."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from ...schemas.errors import InputError
from ...schemas.formats.reading import quote_value
from ...schemas.text import normalize_text

SECONDS_PER_DAY = 86_400

_EPOCH = datetime(1970, 1, 1)
_EPOCH_SERIAL = 25_569  # The serial date of _EPOCH.
_DATE = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?[日号]?[ ,t]*")
_CLOCK = re.compile(
    r"(?P<before>上午|下午)? ?(?P<hour>\d\d?)[:时点](?P<minute>[0-5]?\d)"
    r"(?:[:分](?P<second>[0-5]?\d(?:[.,]\d+)?)秒?|(?P<unit>分))? ?(?P<after>[ap]m|上午|下午)?"
)


class TimeScale(StrEnum):
    """Only times on the same scale are comparable. The values appear in error messages."""

    DATETIME = "a date and a time"
    ZONED = "a time with a zone"
    DATE = "a date alone"
    TIME_OF_DAY = "a time of day"
    TWO_FIELDS = "a time in two parts"  # 09:05 may be HH:MM or MM:SS.
    SECONDS = "a number of seconds"


class Timestamp(NamedTuple):
    scale: TimeScale
    seconds: float


def parse_time(text: str, date: str = "") -> Timestamp:
    """Parse `text`. If it is only a time of day, combine it with `date`, from a separate column."""
    with suppress(ValueError, OverflowError):
        timestamp = _parse_timestamp(text)
        if date and timestamp.scale in (TimeScale.TIME_OF_DAY, TimeScale.TWO_FIELDS):
            day = parse_time(date)
            if day.scale in (TimeScale.DATETIME, TimeScale.DATE):
                midnight = day.seconds // SECONDS_PER_DAY * SECONDS_PER_DAY
                return Timestamp(TimeScale.DATETIME, midnight + timestamp.seconds)
        return timestamp
    raise InputError(
        f"cannot read the time {quote_value(text)}. Write it with the year first, as 2024-03-01 09:05:30, "
        "or as 09:05:30, or in seconds."
    )


def _parse_timestamp(text: str) -> Timestamp:
    if len(text) > 10 and not text.replace(".", "").isdigit():
        with suppress(ValueError):
            return _convert_datetime(datetime.fromisoformat(text))
    text = " ".join(normalize_text(text).split())
    if date := _DATE.match(text):
        midnight = _convert_datetime(datetime(int(date[1]), int(date[2]), int(date[3]))).seconds
        if date.end() == len(text):
            return Timestamp(TimeScale.DATE, midnight)
        return Timestamp(TimeScale.DATETIME, midnight + _parse_time_of_day(text[date.end() :]).seconds)
    if re.fullmatch(r"20\d{12}", text):
        return _convert_datetime(datetime.strptime(text, "%Y%m%d%H%M%S"))
    if re.fullmatch(r"\d{1,13}(\.\d+)?", text):
        return _convert_number(float(text))
    return _parse_time_of_day(text)


def _convert_datetime(time: datetime) -> Timestamp:
    if time.tzinfo:
        return Timestamp(TimeScale.ZONED, time.timestamp())
    return Timestamp(TimeScale.DATETIME, (time - _EPOCH) / timedelta(seconds=1))


def _convert_number(number: float) -> Timestamp:
    if 40_000 <= number < 60_000:  # A spreadsheet's serial date, from 2009 to 2064.
        return Timestamp(TimeScale.DATETIME, round((number - _EPOCH_SERIAL) * SECONDS_PER_DAY, 2))
    return Timestamp(TimeScale.SECONDS, number / 1000 if number >= 1e11 else number)


def _parse_time_of_day(text: str) -> Timestamp:
    if not (clock := _CLOCK.fullmatch(text)):
        raise ValueError(text)
    hour, meridiem = int(clock["hour"]), clock["before"] or clock["after"]
    if meridiem:
        hour = hour % 12 + 12 * (meridiem in ("pm", "下午"))
    seconds = 3600 * hour + 60 * int(clock["minute"]) + float((clock["second"] or "0").replace(",", "."))
    is_unambiguous = meridiem or clock["second"] or clock["unit"]
    return Timestamp(TimeScale.TIME_OF_DAY if is_unambiguous else TimeScale.TWO_FIELDS, seconds)
