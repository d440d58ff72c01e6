"""Map the columns of a table of examples to fields: by standard heading, by option, or by content."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any

from ..errors import InputError, Severity
from ..read_options import get_read_options
from ..text import normalize_text
from . import label_studio
from .markup import parse_markup
from .reading import ReadContext, format_names
from .record_slots import decode_cell, split_slot_cell
from .similar_questions import is_similar_heading
from .tables import Table, build_heading_map, normalize_heading

_SAMPLE_ROWS = 1000  # The rows from which the content of unknown columns is inferred.
_HEADINGS = build_heading_map(
    text="sentence query question utterance utt example 文本 问题 问句 句子 语句 语料 例句 问法 用户问题 "
    "内容 standardquestion 标准问 标准问题 标准问法 标准问句 主问题",
    domain="领域 业务域 业务领域",
    intent="intentname 意图 意图名称 意图标签 label category class 标签 类别 分类",
    slots="entities 槽位 实体",
    seed="",
    method="",
)
# Columns that are not slots, although their cells often occur in the text.
_NON_SLOT_HEADING = re.compile(
    r"id|no\.?|index|unnamed.*|序号|编号|keywords?|关键[词字]|notes?|remarks?|comments?|备注|说明|answer|答案|回答"
)

type Records = Sequence[dict[str, Any]]


def get_headings() -> dict[str, str]:
    """Map headings to fields. The headings that the column options name take precedence."""
    options = get_read_options()
    named = [
        (options.text_column, "text"),
        (options.intent_column, "intent"),
        (options.domain_column, "domain"),
        *((name, name) for name in options.slot_columns),
    ]
    custom = {key: field for name, field in named if name for key in (name, normalize_heading(name)) if key}
    return custom | _HEADINGS | custom  # First in the order of keys, and last to set the values.


def decode_record(table: Table, cells: list[str]) -> dict[str, Any]:
    """Return the non-empty `cells` by column of `table`, with JSON spans and choices decoded."""
    record: dict[str, Any] = table.build_record(cells)
    for column, cell in record.items():
        if column != "text" and cell[0] in "[{" and _is_annotation(column, decoded := decode_cell(cell)):
            record[column] = decoded
    match record.get("intent"):
        case str() | {"choices": _} | [str() | int(), *_]:
            pass
        case list() | dict():  # The heading `label` is also used for spans.
            record["labels"] = record.pop("intent")
    return record


def _is_annotation(column: str, value: Any) -> bool:
    match value:
        case {"choices": list()} | [{"start": _, "end": _}, *_] | [[int(), int(), str()], *_]:
            return True
    return column == "intent" and value is not None


def _peek_records(table: Table) -> tuple[Table, Records]:
    """Return an unconsumed copy of `table`, and its first rows as records."""
    head = list(islice(table.rows, _SAMPLE_ROWS))
    return table._replace(rows=chain(head, table.rows)), [decode_record(table, cells) for _, cells in head]


def infer_text_column(table: Table) -> Table:
    """Find the text column if `table` is a Label Studio export, where each project chooses its name."""
    if "text" in table.columns or not label_studio.is_flat_export(table.columns):
        return table
    table, sample = _peek_records(table)
    text_key = label_studio.infer_shared_text_key(sample)
    return table._replace(columns=["text" if column == text_key else column for column in table.columns])


def create_text_error(table: Table, context: ReadContext) -> InputError:
    """Return the error for a `table` that has no text column."""
    name = get_read_options().text_column
    problem = f"--text-column {name!r} matches no header" if name else "no column is headed `text` or `文本`"
    hint = "Add a header such as `text,intent`, or name the columns with --text-column and --intent-column."
    message = f"{problem}. The headers are {format_names(table.header)}. {hint}"
    return InputError(message, context.path, table.header_row)


def resolve_columns(table: Table, context: ReadContext) -> tuple[Table, tuple[str, ...]]:
    """Validate the header of `table`. Return the table with its final columns, and its slot columns."""
    _validate_header(table, context)
    table, sample = _peek_records(_infer_intent_column(table))
    slot_columns = []
    if not context.keeps_all_rows:
        _validate_options(table, sample, context)
        slot_columns = _find_slot_columns(table, sample, context)
    unknown = [column for column in _list_unknown_columns(table) if column not in slot_columns]
    if unknown and "intent" not in table.columns and not label_studio.is_flat_export(table.columns):
        hint = f"If one of {format_names(unknown)} holds the intent, give --intent-column."
        _warn_about_header(f"no column is headed `intent` or `意图`. {hint}", table, context)
    return table, tuple(slot_columns)


def _warn_about_header(message: str, table: Table, context: ReadContext) -> None:
    context.add_diagnostic(Severity.WARNING, table.prefix_message(message), table.header_row)


def _validate_header(table: Table, context: ReadContext) -> None:
    if table.is_header_ambiguous:
        message = "the row may be the header or data. Add a header such as `text,intent` at the top."
        raise table.create_error(message, context.path)
    named = [column for column in table.columns if column and not is_similar_heading(column)]
    if duplicate := next((column for column, count in Counter(named).items() if count > 1), None):
        raise table.create_error(f"two columns have the heading {duplicate!r}. Rename one.", context.path)
    if "" in table.columns:
        context.unsupported_parts.add("columns with no heading")


def _infer_intent_column(table: Table) -> Table:
    """Where `label` holds spans or tags, take the intent from another column, such as `category`."""
    candidates = [column for column in table.columns if _HEADINGS.get(normalize_heading(column)) == "intent"]
    if len(candidates) < 2 or "labels" in table.columns:
        return table
    table, sample = _peek_records(table)
    if not any("labels" in record or str(record.get("intent")).startswith("O ") for record in sample):
        return table
    renamed = {"intent": "labels", next(column for column in candidates if column != "intent"): "intent"}
    return table._replace(columns=[renamed.get(column, column) for column in table.columns])


def _list_unknown_columns(table: Table) -> list[str]:
    fields = set(get_headings().values())
    return [name for name in table.columns if name and name not in fields and not is_similar_heading(name)]


def _validate_options(table: Table, sample: Records, context: ReadContext) -> None:
    """Report each column option that matches no heading, unless `table` has the standard column."""
    options = get_read_options()
    expected = [("intent", options.intent_column, "intent"), ("domain", options.domain_column, "domain")]
    if "slots" not in table.columns and not _has_markup(sample):
        expected += (("slot", name, name) for name in options.slot_columns)
    for option, name, field in expected:
        if name and field not in table.columns:
            headers = format_names(table.header)
            message = f"--{option}-column {name!r} matches no header. The headers are {headers}."
            if option == "intent" or _list_unknown_columns(table):
                raise table.create_error(message, context.path)
            _warn_about_header(message, table, context)  # Every column is mapped, so the name is no typo.


def _find_slot_columns(table: Table, sample: Records, context: ReadContext) -> list[str]:
    """Return the columns of --slot-column, or else those whose cells are all substrings of the text."""
    if named := get_read_options().slot_columns:
        return [name for name in named if name in table.columns]
    if label_studio.is_flat_export(table.columns) or "annot_utt" in table.columns:
        return []
    has_slots = _has_markup(sample) or any("slots" in record for record in sample)
    accepted, rejected = [], []
    for column in _list_unknown_columns(table):
        if _NON_SLOT_HEADING.fullmatch(normalize_heading(column)):
            continue
        matches = [
            normalize_text(value) in normalize_text(record["text"]) and value != record["text"]
            for record in sample
            if isinstance(record.get(column), str) and "text" in record
            for value in split_slot_cell(record["text"], record[column])
        ]
        if matches and all(matches) and not has_slots:
            accepted.append(column)
        elif 2 * sum(matches) >= len(matches) > 0:
            rejected.append(column)
    for columns, outcome in ((accepted, "are read as slots"), (rejected, "are not read as slots")):
        if columns:
            message = f"the columns {format_names(columns)} hold parts of the text, and {outcome}."
            _warn_about_header(f"{message} Give --slot-column for each slot column.", table, context)
    return accepted


def _has_markup(sample: Records) -> bool:
    return any(parse_markup(record.get("text", "")).slots for record in sample)
