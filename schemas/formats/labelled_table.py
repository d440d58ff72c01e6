"""Examples in a table or on plain lines, with their slots in `[value](slot)` markup."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from ..errors import InputError, Severity
from ..example import Example
from ..limits import read_bounded_lines, validate_length
from ..read_options import ReadOptions
from . import label_studio, table_columns
from .corpus import Corpus
from .jsonl import to_record
from .markup import parse_markup, to_markup
from .rasa_markup import parse_rasa_markup
from .reading import ReadContext, Rows, quote_value
from .record_slots import decode_cell, parse_slots_cell
from .records import from_record
from .similar_questions import create_similar_examples, is_similar_heading, split_questions
from .table_columns import decode_record
from .tables import Table, read_tables, select_tables, write_delimited

_NATIVE_COLUMNS = {"text", "domain", "intent", "seed", "method"}
_INTEGER_ID = re.compile(r"0|[1-9][0-9]{0,17}")
_SPAN_KEY = re.compile(r'["“]start["”]\s*:')
_RASA_MARKUP = re.compile(r'(?<!\\)\]\{\s*"entity"')
_LOOSE_MARKUP = re.compile(r"(?<!\\)\](?: ++[(（]|（)([^\W\d\x00-\x7f]\w*+)[)）]")
_AMBIGUOUS_MARKUP = re.compile(r"(?<!\\)【[^【】]++】 *+[(（][^\W\d\x00-\x7f]\w*+[)）]")


def read_labelled_table(context: ReadContext) -> Rows:
    """Yield the examples of each sheet of `context.path` that has a text column."""
    tables = read_tables(context.path, table_columns.get_headings())
    tables = [table_columns.infer_text_column(table) for table in tables]
    if not any(map(_has_text, tables)):
        raise table_columns.create_text_error(tables[0], context)
    for table in select_tables(tables, _has_text, context.path):
        rows = _read_table(table, context)
        is_flat_export = label_studio.is_flat_export(table.columns)
        yield from label_studio.select_annotations(rows, context) if is_flat_export else rows


def _has_text(table: Table) -> bool:
    return "text" in table.columns or any(map(is_similar_heading, table.columns))


def _read_table(table: Table, context: ReadContext) -> Rows:
    table, slot_columns = table_columns.resolve_columns(table, context)
    options = ReadOptions(slot_columns=slot_columns)  # `table.columns` already reflects the other options.
    if any(map(is_similar_heading, table.columns)):
        yield from _read_faq_table(table, options, context)
        return
    for row, cells in table.rows:
        if overflow := table.describe_overflow(cells):
            context.add_diagnostic(Severity.ROW, overflow, row)
        elif example := _build_example(table, decode_record(table, cells), options, row, context):
            yield row, example


def _read_faq_table(table: Table, options: ReadOptions, context: ReadContext) -> Rows:
    """Yield each standard question once, followed by its similar questions."""
    indices = [index for index, column in enumerate(table.columns) if is_similar_heading(column)]
    width, previous = len(table.columns), None
    for row, cells in table.rows:
        # If the last column holds similar questions, they may continue in the cells to its right.
        if indices[-1] < width - 1 and (overflow := table.describe_overflow(cells)):
            context.add_diagnostic(Severity.ROW, overflow, row)
            continue
        similar_cells = [cells[index] for index in indices if index < len(cells)] + cells[width:]
        questions = [text for cell in similar_cells for text in split_questions(decode_cell(cell) or cell)]
        record = {k: v for k, v in decode_record(table, cells).items() if not is_similar_heading(k)}
        if "text" not in record and previous and questions and "intent" not in record:
            standard: Example | None = previous  # The row continues the one above.
        else:
            if "text" not in record and questions:
                record["text"] = questions.pop(0)
            standard = _build_example(table, record, options, row, context)
        if not standard:
            continue
        if "intent" not in table.columns:
            standard = replace(standard, intent=standard.text)
        if not previous or (standard.text, standard.intent) != (previous.text, previous.intent):
            yield row, standard
        previous = standard
        yield from ((row, example) for example in create_similar_examples(standard, questions, row, context))


def _build_example(
    table: Table, record: dict[str, Any], options: ReadOptions, row: int, context: ReadContext
) -> Example | None:
    if error := _find_record_error(record):
        context.add_diagnostic(Severity.ROW, table.prefix_message(error), row)
        return None
    validate_length("line", record["text"], context.path, row)
    if isinstance(record.get("slots"), str):
        record["slots"] = parse_slots_cell(record["slots"])
    if "seed" in record and _INTEGER_ID.fullmatch(str(record["seed"])):
        record["seed"] = int(record["seed"])
    if label_studio.is_flat_export(table.columns):  # No markup: its offsets refer to the unparsed text.
        return from_record(record, row, context, options)
    marked = _parse_line(record["text"], row, context)
    record["text"] = marked.text
    if _is_native_record(record):
        return Example(**record, slots=marked.slots)
    if marked.slots and record.pop("slots", None):
        context.unsupported_parts.add("the slots column, where the text has markup")
    example = from_record(record, row, context, options)
    if not example or not marked.slots:
        return example
    slots = example.slots and context.filter_valid_slots(example.text, marked.slots + example.slots, row)
    return replace(example, slots=slots or marked.slots)


def _is_native_record(record: dict[str, Any]) -> bool:
    """Whether `from_record` would change nothing in `record`, so that this slow call can be skipped."""
    return (
        record.keys() <= _NATIVE_COLUMNS
        and {str, int}.issuperset(map(type, record.values()))
        and len(record.get("intent", "").split()) < 2  # Otherwise it may be a tag sequence.
        and not record["text"].isspace()
    )


def _find_record_error(record: dict[str, Any]) -> str | None:
    if "text" not in record:
        return "the text is empty. Fill it in, or remove the row."
    for column, cell in record.items():
        is_list = column != "text" and isinstance(cell, str) and cell[0] == "["
        if is_list and _SPAN_KEY.search(cell) and decode_cell(cell) is None:
            return f"the spans {quote_value(cell)} are not valid JSON. Correct the cell or the export."
    return None


def _parse_line(line: str, row: int, context: ReadContext) -> Example:
    if match := "【" in line and _AMBIGUOUS_MARKUP.search(line):
        message = f"{quote_value(match[0])} is read as text. For a slot, write [value](name)."
        context.add_diagnostic(Severity.WARNING, message, row)
    for name in _LOOSE_MARKUP.findall(line):
        message = f"{quote_value(name)} after [ ] is read as a slot name. For text, write \\[ \\]."
        context.warn_once(message, row)
    return parse_rasa_markup(line, row, context) if _RASA_MARKUP.search(line) else parse_markup(line)


def read_plain_lines(context: ReadContext) -> Rows:
    """Yield an example for each non-blank line of `context.path`."""
    for row, line in enumerate(map(str.strip, read_bounded_lines(context.path)), 1):
        if line:
            yield row, _parse_line(line, row, context)


def write_csv(corpus: Corpus, path: Path, delimiter: str) -> None:
    write_delimited(_format_rows(corpus), path, delimiter)


def write_workbook(corpus: Corpus, path: Path) -> None:
    from .workbooks import MAX_ROWS, write_sheet

    if len(corpus.rows) >= MAX_ROWS:
        raise InputError(f"a sheet holds only {MAX_ROWS:,} rows. Write CSV or JSON Lines.")
    write_sheet(_format_rows(corpus), path)


def _format_rows(corpus: Corpus) -> Iterator[list[str]]:
    """Yield the header, then the cells of each example."""
    records = [to_record(example) | {"text": to_markup(example)} for example in corpus.rows]
    keys = dict.fromkeys(key for record in records for key in record if key.strip())
    labels = ["domain", "intent"] if "domain" in keys else ["intent"]
    columns = ["text", *labels, *(key for key in keys if key not in ("text", "slots", *labels))]
    yield columns
    for record in records:
        yield [format_cell(record.get(column)) for column in columns]


def format_cell(value: object) -> str:
    """Return `value` itself if it is a string, "" for None, and otherwise its JSON."""
    return "" if value is None else value if isinstance(value, str) else msgspec.json.encode(value).decode()
