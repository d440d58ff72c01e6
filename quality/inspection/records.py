"""Reading raw message records from JSON, JSON Lines or tables."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from ...schemas.errors import InputError
from ...schemas.files import read_lines, read_text
from ...schemas.formats.reading import quote_value
from ...schemas.formats.tables import (
    build_heading_map,
    is_workbook,
    normalize_heading,
    read_tables,
    select_tables,
)

HEADINGS = build_heading_map(
    conversation="conversationid sessionid session dialogueid dialogid dialogue dialog callid call chatid "
    "会话id 会话编号 会话号 会话 对话id 对话编号 对话 通话id 通话编号 通话 录音编号 工单号 工单编号",
    role="角色 说话人角色 发送方 speaker sender from author 说话人 发言人 发言者 发送人 发送者",
    text="content message utterance msg 文本 消息内容 对话内容 聊天内容 内容 消息 转写文本",
    time="timestamp datetime createdat sentat sendtime starttime start "
    "发送时间 消息时间 时间 时间戳 开始时间",
    date="日期",
    messages="turns utterances conversations 消息列表",
)
_REQUIRED = {
    "conversation": "`conversation` or `会话`",
    "role": "`speaker` or `说话人`",
    "text": "`text` or `内容`",
}

Record = dict[str, str]  # Keyed by the fields of HEADINGS. An empty field may be absent.
ErrorHandler = Callable[[str, int], None]  # Takes an error message and its row number.


def read_records(path: Path, on_error: ErrorHandler) -> Iterator[tuple[int, Record]]:
    """Yield each message of `path` with its row number, streaming if possible. Errors go to `on_error`."""
    head = "" if is_workbook(path) else next(filter(None, map(str.strip, read_lines(path))), "")
    if head == "{" or (head.startswith("[") and head[1:].lstrip()[:1] in "{"):
        document = _decode_json(read_text(path), path)
        for row, item in enumerate(document if isinstance(document, list) else [document], 1):
            yield from _read_object(item, row, on_error)
    elif head.startswith("{") or path.suffix.lower() in (".jsonl", ".ndjson"):
        for row, line in enumerate(read_lines(path), 1):
            try:
                if line.strip():
                    yield from _read_object(_decode_json(line, path), row, on_error)
            except InputError as error:
                on_error(error.message, row)
    else:
        yield from _read_table_records(path, on_error)


def _decode_json(text: str, path: Path) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"invalid JSON: {error}. Write one object per line.", path) from None


def _read_object(item: Any, row: int, on_error: ErrorHandler) -> Iterator[tuple[int, Record]]:
    """`item` is one message, or a conversation with a list of messages."""
    outer = _extract_fields(item)
    # A key such as "dialogue" may hold the conversation's name or its messages.
    values = (outer.get("messages"), outer.get("conversation"))
    messages = next((value for value in values if isinstance(value, list)), None)
    inherited = {}
    if messages is not None:
        names = (outer.get("conversation"), item.get("id"), f"row {row}")
        name = next(name for name in names if isinstance(name, str | int))
        inherited = {"conversation": name} | ({"date": outer["date"]} if "date" in outer else {})
    for message in [item] if messages is None else messages or [{"text": ""}]:
        fields = outer if messages is None else _extract_fields(message) | inherited
        if "text" not in fields:
            on_error(f'expected {{"speaker": …, "text": …}}, found {quote_value(message)}. Correct it.', row)
        elif nested := [value for value in fields.values() if isinstance(value, dict | list)]:
            on_error(f"{quote_value(nested[0])} is not text. Write it as a string.", row)
        else:
            yield row, {field: str(value).strip() for field, value in fields.items() if value is not None}


def _extract_fields(item: Any) -> dict[str, Any]:
    return {field: item[key] for field, key in _resolve_keys(tuple(item))} if isinstance(item, dict) else {}


@lru_cache(maxsize=256)
def _resolve_keys(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    """Pair each field with its key among `keys`. As in a table, the earlier alias in HEADINGS wins."""
    originals = {normalize_heading(key): key for key in keys}
    return list({HEADINGS[key]: originals[key] for key in reversed(HEADINGS) if key in originals}.items())


def _read_table_records(path: Path, on_error: ErrorHandler) -> Iterator[tuple[int, Record]]:
    tables = read_tables(path, HEADINGS)
    has_text = any("text" in table.columns for table in tables)
    for table in select_tables(tables, lambda table: "text" in table.columns or not has_text, path):
        if missing := [names for field, names in _REQUIRED.items() if field not in table.columns]:
            message = f"no column is headed {', and none '.join(missing)}. Rename or add the columns."
            raise table.create_error(message, path)
        if repeated := [field for field in (*_REQUIRED, "time") if table.columns.count(field) > 1]:
            raise table.create_error(f"two columns give the {repeated[0]}. Rename one.", path)
        for row, cells in table.rows:
            if overflow := table.describe_overflow(cells):
                on_error(overflow, row)
            else:
                yield row, table.build_record(cells)
