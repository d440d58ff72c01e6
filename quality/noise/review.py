"""The review file: the suspects, as JSON Lines or a table, for the user to accept or correct."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ...schemas.errors import InputError
from ...schemas.example import Example, Slot
from ...schemas.files import read_lines
from ...schemas.formats import Corpus, jsonl
from ...schemas.formats.catalog import get_format_by_suffix
from ...schemas.formats.labelled_table import format_cell
from ...schemas.formats.markup import to_markup
from ...schemas.formats.reading import ReadContext
from ...schemas.formats.tables import (
    Table,
    is_workbook,
    normalize_heading,
    read_tables,
    select_tables,
    write_delimited,
)
from ...schemas.storage.atomic import write_atomically
from ...schemas.text import normalize_text

LABEL_FIELDS = ("domain", "intent", "slots")
SUGGESTION_COLUMNS = tuple(f"suggested_{field}" for field in LABEL_FIELDS)
COLUMNS = ("row", "score", "suspect", "text", "domain", "intent", *SUGGESTION_COLUMNS, "action", "check")
_HEADINGS = {normalize_heading(column): column for column in COLUMNS}
_SEPARATORS = {"csv": ",", "tsv": "\t"}

ReviewLine = dict[str, str]  # The non-empty cells, by column.


class Suspect(NamedTuple):
    position: int  # The example's index.
    score: float  # The probability that a label is wrong.
    fields: tuple[str, ...]  # The flagged LABEL_FIELDS.
    suggested: Example


def hash_example(example: Example) -> str:
    """Return the first half of `check`. It identifies `example` even if a spreadsheet alters other cells."""
    return _hash_values([to_markup(example), example.domain, example.intent])


def encode_review_lines(corpus: Corpus, suspects: Iterable[Suspect]) -> Iterator[bytes]:
    """Yield one line of JSON Lines for each of the `suspects` of `corpus`."""
    for suspect in suspects:
        line = _build_line(corpus, suspect)
        record: dict[str, Any] = {"row": int(line["row"])}
        for key, value in jsonl.to_record(corpus.rows[suspect.position]).items():
            # An extra key of the example, such as `action`, must not be read back as a review column.
            if key not in COLUMNS or key in ("text", *LABEL_FIELDS):
                record[key] = value
        record |= {"score": float(line["score"]), "suspect": suspect.fields}
        record |= {f"suggested_{field}": getattr(suspect.suggested, field) for field in suspect.fields}
        yield msgspec.json.encode(record | {"action": "", "check": line["check"]}) + b"\n"


def write_review(corpus: Corpus, suspects: Sequence[Suspect], path: Path) -> None:
    """Write the `suspects` of `corpus` to `path`, in the format of its suffix."""
    format_name = resolve_review_format(path)
    unused = [field for field in LABEL_FIELDS if not any(getattr(example, field) for example in corpus.rows)]
    columns = [column for column in COLUMNS if column.removeprefix("suggested_") not in unused]
    lines = (_build_line(corpus, suspect) for suspect in suspects)
    cells = [columns, *([line.get(column, "") for column in columns] for line in lines)]
    with write_atomically(path) as temporary_path:
        if format_name == "jsonl":
            temporary_path.write_bytes(b"".join(encode_review_lines(corpus, suspects)))
        elif format_name == "xlsx":
            from ...schemas.formats.workbooks import write_sheet

            write_sheet(cells, temporary_path)
        else:
            write_delimited(cells, temporary_path, _SEPARATORS[format_name])


def resolve_review_format(path: Path) -> str:
    """Return the format to write `path` in. Raise InputError if there is none, or `path` holds edits."""
    format_name = get_format_by_suffix(path) or "jsonl"
    if path.is_dir() or format_name not in ("jsonl", "xlsx", *_SEPARATORS):
        raise InputError("-o cannot hold a review. Name a .jsonl, .xlsx, .csv or .tsv file.", path)
    try:
        lines = read_review(path) if path.is_file() else ()
        is_edited = any("check" in line and is_reviewed(line) for _, line in lines)
    except InputError:  # The file is not a review.
        is_edited = False
    if is_edited:
        raise InputError("the review's corrections would be lost. Remove it, or choose another -o.", path)
    return format_name


def read_review(path: Path) -> Iterator[tuple[int, ReviewLine]]:
    """Yield the row number and the cells of each line of the review at `path`."""
    if not is_workbook(path):
        first_line = next(filter(None, map(str.strip, read_lines(path))), "")  # Empty with no suspects.
        if first_line.startswith("{") or (get_format_by_suffix(path) or "jsonl") == "jsonl":
            context = ReadContext(path)
            for row_number, example in jsonl.read_jsonl(context):
                yield row_number, _convert_json_line(example, row_number, context)
            return
    tables = read_tables(path, _HEADINGS)
    if not any(map(_is_review, tables)):
        raise InputError("columns `row` and `check` are missing. Use a review from `aug denoise -o`.", path)
    for table in select_tables(tables, _is_review, path):
        if not set(SUGGESTION_COLUMNS) & set(table.columns):
            raise table.create_error("no column is headed `suggested_…`. Restore the headings.", path)
        for row_number, cells in table.rows:
            if overflow := table.describe_overflow(cells):
                raise InputError(overflow, path, row_number)
            yield row_number, table.build_record(cells)


def _is_review(table: Table) -> bool:
    return {"row", "check"} <= set(table.columns)


def _build_line(corpus: Corpus, suspect: Suspect) -> ReviewLine:
    example = corpus.rows[suspect.position]
    line = {
        "row": str(corpus.locations[suspect.position].row),
        "score": f"{suspect.score:.4f}",
        "suspect": ", ".join(suspect.fields),
    }
    line |= format_original(example) | format_suggestions(suspect.suggested, suspect.fields)
    return line | {"check": f"{hash_example(example)}-{_hash_suggestions(line)}"}


def format_suggestions(example: Example, fields: Iterable[str]) -> ReviewLine:
    """Return the `suggested_` cells that hold these `fields` of `example`."""
    cells = format_original(example)
    return {f"suggested_{field}": cells["text" if field == "slots" else field] for field in fields}


def format_original(example: Example) -> ReviewLine:
    """Return the read-only cells that show `example`."""
    return {"text": to_markup(example), "domain": example.domain or "", "intent": example.intent or ""}


def _convert_json_line(example: Example, row_number: int, context: ReadContext) -> ReviewLine:
    record = (example.extra or {}) | format_original(example)
    if isinstance(raw_slots := record.get("suggested_slots"), list):
        try:
            slots = msgspec.convert(raw_slots, list[Slot], strict=False)
        except msgspec.ValidationError as error:
            message = f"invalid `suggested_slots`: {error}. Use the format of `slots`."
            raise InputError(message, context.path, row_number) from None
        valid_slots = context.filter_valid_slots(example.text, slots, row_number)
        record["suggested_slots"] = to_markup(Example(text=example.text, slots=valid_slots))
    return {column: cell for column in COLUMNS if (cell := format_cell(record.get(column)).strip())}


def is_reviewed(line: ReviewLine) -> bool:
    """Whether `line` has an action, or suggestions other than those that its `check` was computed from."""
    return "action" in line or normalize_text(line["check"]).partition("-")[2] != _hash_suggestions(line)


def _hash_suggestions(line: ReviewLine) -> str:
    return _hash_values([line.get(column, "").strip() for column in SUGGESTION_COLUMNS])


def _hash_values(values: Sequence[str | None]) -> str:
    """The leading letter keeps a spreadsheet from parsing the digest as a number or a date."""
    return "x" + hashlib.sha256(msgspec.json.encode(values)).hexdigest()[:8]
