"""Reading conversations and their times."""

import json
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from datetime import datetime
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from augnlu.quality.inspection.conversations import ConversationStore
from augnlu.quality.inspection.inference import split_long_text
from augnlu.quality.inspection.rules import Condition, OrderConstraint, Rule, Rules
from augnlu.quality.inspection.times import parse_time
from augnlu.runtime.metadata import MAX_CHARACTERS
from augnlu.schemas.errors import InputError

SPEAKERS = {"agent": ["客服*"], "customer": ["客户"]}
ROWS = [  # Interleaved, and out of order.
    ("7", "客户", "2024/7/1 10:00:00", "停电了"),
    ("3", "客服02", "2024/7/1 9:00:00", "请讲"),
    ("7", "客服01", "2024/7/1 9:59:50", "您好"),
    ("3", "客户", "2024/7/1 9:00:05", ""),
]
EXPECTED = [("7", [("agent", "您好", 0), ("customer", "停电了", 10)]), ("3", [("agent", "请讲", 0)])]
HEADER = "conversation,speaker,time,text\n"


def read_conversations(path, text=None, has_time_window=False):
    if text is not None:
        path.write_text(text, encoding="utf-8")
    link = OrderConstraint(
        condition=Condition(), after=True, present=True, within_seconds=5 if has_time_window else None
    )
    rules = Rules(speakers=SPEAKERS, rules=[Rule(name="r", points=1, constraints=(link,))])
    with closing(sqlite3.connect("")) as database:
        return [
            (name, [(message.speaker, message.text, message.seconds) for message in messages])
            for name, messages in ConversationStore(path, rules, database)
        ]


def test_reader_accepts_gbk_table_with_title_and_chinese_headings(tmp_path):
    lines = ["七月通话", "", "会话ID;角色;发送时间;消息内容", *map(";".join, ROWS)]
    (tmp_path / "a.csv").write_bytes("\r\n".join(lines).encode("gbk"))
    assert read_conversations(tmp_path / "a.csv", has_time_window=True) == EXPECTED


def test_reader_accepts_workbook_with_typed_dates_and_numbers(tmp_path):
    workbook = Workbook()
    workbook.active.append(["Session ID", "Speaker", "Time", "Message"])
    for name, speaker, time, text in ROWS:
        workbook.active.append([int(name), speaker, datetime.strptime(time, "%Y/%m/%d %H:%M:%S"), text])
    workbook.save(tmp_path / "a.xlsx")
    assert read_conversations(tmp_path / "a.xlsx", has_time_window=True) == EXPECTED


def test_reader_accepts_flat_nested_and_array_json(tmp_path):
    keys = ("conversationId", "role", "timestamp", "content")
    messages = [dict(zip(keys, row, strict=True)) | {"id": index} for index, row in enumerate(ROWS)]
    nested = [
        {"id": name, "messages": [dict(zip(keys[1:], r[1:], strict=True)) for r in ROWS if r[0] == str(name)]}
        for name in (7, 3)
    ]
    for items in (messages, nested):
        for text in ("\n\n".join(map(json.dumps, items)), json.dumps(items), json.dumps(items, indent=1)):
            assert read_conversations(tmp_path / "a.jsonl", text) == EXPECTED


@pytest.mark.parametrize(
    ("times", "order"),
    [
        (["", "", ""], "012"),
        (["9:00:09", "", "9:00:01"], "201"),
        (["23:59:50", "0:00:10", "23:59:40"], "201"),
        (["2024-07-02 00:00:05", "2024-07-02", "2024-07-01 23:59:58"], "210"),
        (["10", "9.5", "10"], "102"),
        (["2024-07-01T09:00:00+08:00", "2024-07-01T00:30:00Z", "2024-07-01T02:00:00Z"], "102"),
    ],
)
def test_messages_are_sorted_by_time(tmp_path, times, order):
    text = HEADER + "".join(f"1,客户,{time},{index}\n" for index, time in enumerate(times))
    assert "".join(message[1] for message in read_conversations(tmp_path / "a.csv", text)[0][1]) == order


@pytest.mark.parametrize(
    "arguments",
    [
        ["2024/7/1 15:00"],
        ["2024.07.01 15:00:00.000"],
        ["2024年7月1日 下午3:00:00"],
        ["2024年07月01日15时00分"],
        ["２０２４-０７-０１ １５：００"],
        ["2024/7/1 3:00 PM"],
        ["20240701150000"],
        ["45474.625"],
        ["15:00", "2024/7/1"],
    ],
)
def test_time_formats_parse_to_the_same_timestamp(arguments):
    assert parse_time(*arguments) == parse_time("2024-07-01 15:00:00")


def test_grouping_cost_is_linear_in_message_count(tmp_path):
    """SQLite may plan a join as a scan for each conversation."""
    path, steps = tmp_path / "a.csv", Counter()
    for count in (200, 2000):
        path.write_text(HEADER + "".join(f"{n % (count // 2)},agent,,hi\n" for n in range(count)))
        with closing(sqlite3.connect("")) as database:
            database.set_progress_handler(partial(steps.update, [count]), 100)
            assert (
                len(list(ConversationStore(path, Rules(speakers=SPEAKERS, rules=[]), database))) == count // 2
            )
    assert 0 < steps[2000] < 15 * steps[200]


def test_epoch_milliseconds_equal_epoch_seconds():
    assert parse_time("1719817200500") == parse_time("1719817200.5")


@given(st.text("0123456789:-/. T+Z年月日点分pm", max_size=25))
def test_any_time_is_parsed_or_rejected(text):
    with suppress(InputError):
        assert abs(parse_time(text).seconds) < 1e13


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (HEADER + "1,客人,1,好", "row 2: unknown speaker '客人'. Did you mean '客户'"),
        (HEADER + "1,客户,01/02/2024 9:00,好", "row 2: cannot read the time"),
        (HEADER + "1,客户,9:00:00,好\n1,客户,5,好", "row 3: '5' is a number of seconds"),
        (HEADER + "1,客户,01:30,好", "row 2: a rule counts seconds"),
        (HEADER + "1,客户,2024-07-01,好\n" * 2, "row 2: a rule counts seconds"),
        (HEADER + "1,客户,,好", "row 2: a rule counts seconds"),
        (HEADER + ",客户,1,好\n1,,2,好", "(?s)row 2: .*`conversation`.*row 3: .*`speaker`"),
        (HEADER + "1,,2,好\n" * 500, "^50 (faults|errors)"),
        (HEADER, "no messages"),
        ("speaker,text\n客户,好", "row 1: no column is headed `conversation`"),
        ('{"messages": [5]}\n{oops\n{"text": []}', "(?s)row 1: expected.*row 2: .*JSON.*row 3: .*not text"),
        ("[" * 100_000, "JSON|cannot read|no column"),
    ],
    ids=range(12),
)
def test_errors_report_their_row(tmp_path, text, expected):
    with pytest.raises(InputError, match=expected):
        read_conversations(tmp_path / "a.txt", text, has_time_window=True)


@given(
    st.lists(st.tuples(st.sampled_from(["电", "。", "，", "\n", ". ", "a"]), st.integers(1, 700)), max_size=6)
)
def test_splitting_long_text_drops_only_whitespace(runs):
    text = "头" + "".join(piece * count for piece, count in runs)
    chunks = split_long_text(text)
    assert all(0 < len(chunk) <= MAX_CHARACTERS for chunk in chunks)
    assert "".join("".join(chunks).split()) == "".join(text.split())
