"""Grouping messages into conversations. A file may interleave them, so they are sorted on disk in SQLite."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import groupby
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from ...runtime.prediction import Prediction
from ...schemas.errors import MAX_ERRORS_SHOWN, DiagnosticCollector, InputError
from ...schemas.formats.reading import quote_value
from ...schemas.sources import NameResolver
from .records import Record, read_records
from .rules import Rules, normalize_phrase
from .times import SECONDS_PER_DAY, TimeScale, parse_time

_MessageRow = tuple[str, int, str, str, str, str | None, float | None]  # A row of the `messages` table.


class Message(Struct, gc=False):
    """The field names are keys of results.jsonl."""

    row: int
    speaker: str
    text: str
    time: str = ""  # As in the input.
    seconds: float = 0.0  # Since the conversation's first message.
    predictions: tuple[Prediction, ...] = ()  # Several if the text exceeds MAX_CHARACTERS.


class Conversation(NamedTuple):
    name: str
    messages: list[Message]  # In time order, without the empty ones.


class ConversationStore:
    """Validates and loads `path` into `database`, then iterates in order of first appearance."""

    def __init__(self, path: Path, rules: Rules, database: sqlite3.Connection) -> None:
        self._path, self._database, self._needs_seconds = path, database, rules.has_time_window
        database.execute("CREATE TABLE messages (conversation, row, speaker, text, time, scale, seconds)")
        rows = _MessageParser(path, rules).parse_rows()
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        query = "SELECT count(DISTINCT conversation), sum(text = '') FROM messages"
        self.conversation_count, self.empty_message_count = database.execute(query).fetchone()
        if not self.conversation_count:
            raise InputError("the file has no messages. Add some.", path)

    def __iter__(self) -> Iterator[Conversation]:
        query = "SELECT * FROM messages ORDER BY min(rowid) OVER (PARTITION BY conversation), rowid"
        for name, rows in groupby(self._database.execute(query), itemgetter(0)):
            yield Conversation(name, self._sort_messages([row for row in rows if row[3]]))

    def _sort_messages(self, rows: list[_MessageRow]) -> list[Message]:
        """Sort stably by time. A message with no time inherits that of the previous row."""
        messages: list[Message] = []
        scale, seconds = next((row[5:] for row in rows if row[5]), (None, 0.0))
        for name, row_number, speaker, text, time, row_scale, row_seconds in rows:
            if row_scale not in (None, scale):
                error = f"{quote_value(time)} is {row_scale}, but conversation {quote_value(name)} began with"
                raise InputError(f"{error} {scale}. Use one time format in it.", self._path, row_number)
            seconds = seconds if row_seconds is None else row_seconds
            messages.append(Message(row_number, speaker, text, time, seconds or 0.0))
        has_clock = scale != TimeScale.DATETIME or any(item.seconds % SECONDS_PER_DAY for item in messages)
        if self._needs_seconds and not has_clock and len(messages) > 1:
            error = "a rule counts seconds, but the conversation has only dates. Add the times of day."
            raise InputError(error, self._path, messages[0].row)
        if scale in (TimeScale.TIME_OF_DAY, TimeScale.TWO_FIELDS):
            _unwrap_midnight(messages)
        messages.sort(key=attrgetter("seconds"))
        start = messages[0].seconds if messages else 0.0
        for message in messages:
            message.seconds = round(message.seconds - start, 3)
        return messages


def _unwrap_midnight(messages: list[Message]) -> None:
    """Move morning times to the next day if hours 23 and 0 both occur, and no daytime hour does."""
    hours = {int(message.seconds // 3600) for message in messages}
    if {23, 0} <= hours and not any(6 <= hour < 18 or hour > 23 for hour in hours):
        for message in messages:
            message.seconds += SECONDS_PER_DAY * (message.seconds < SECONDS_PER_DAY / 2)


class _MessageParser:
    def __init__(self, path: Path, rules: Rules) -> None:
        self._path, self._needs_seconds = path, rules.has_time_window
        self._errors, self._row_number = DiagnosticCollector(), 0
        names = {alias: name for name, aliases in rules.speakers.items() for alias in (name, *aliases)}
        self._speakers = {normalize_phrase(alias): name for alias, name in names.items()}
        hint = "Or list it under `speakers` in the rules."
        self._resolver = NameResolver("speaker", names, self._errors, hint)
        self._resolve_speaker = lru_cache(maxsize=4096)(self._match_speaker)

    def parse_rows(self) -> Iterator[_MessageRow]:
        with suppress(_ErrorLimitReached):
            for row_number, record in read_records(self._path, self._add_error):
                self._row_number = row_number
                try:
                    yield self._parse_record(record)
                except InputError as error:
                    self._add_error(error.message, row_number)
        self._errors.raise_errors()

    def _parse_record(self, record: Record) -> _MessageRow:
        if not (name := record.get("conversation")):
            raise InputError("the message has no `conversation`. Give one for each message.")
        if not (text := record.get("text")):
            return name, self._row_number, "", "", "", None, None
        if not (speaker := record.get("role")):
            raise InputError("the message has no `speaker`. Give one for each message.")
        date = record.get("date", "")
        time = record.get("time") or date
        scale, seconds = parse_time(time, date) if time else (None, None)
        if scale is TimeScale.DATE and record.get("time"):  # A spreadsheet's midnight is read as a date.
            scale = TimeScale.DATETIME
        if self._needs_seconds and scale in (None, TimeScale.DATE, TimeScale.TWO_FIELDS):
            cause = f"`time` {quote_value(time)} does not give them" if time else "the message has no `time`"
            raise InputError(f"a rule counts seconds, but {cause}. Write times such as 09:05:30.")
        speaker = self._resolve_speaker(speaker)
        return name, self._row_number, speaker, text, time, scale and scale.value, seconds

    def _match_speaker(self, speaker: str) -> str:
        """An unknown `speaker` is an error, since no rule would match its messages."""
        key = normalize_phrase(speaker)
        matches = (name for alias, name in self._speakers.items() if "*" in alias and fnmatchcase(key, alias))
        if name := self._speakers.get(key) or next(matches, None):
            return name
        self._resolver.resolve_name(speaker, self._path, self._row_number)
        self._check_error_limit()
        return speaker

    def _add_error(self, message: str, row_number: int) -> None:
        self._errors.add_error(message, self._path, row_number)
        self._check_error_limit()

    def _check_error_limit(self) -> None:
        if len(self._errors.diagnostics) >= MAX_ERRORS_SHOWN:
            raise _ErrorLimitReached


class _ErrorLimitReached(Exception):
    """Stops reading the file, since further errors would not be shown."""
