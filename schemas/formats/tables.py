"""Read CSV with any delimiter, and spreadsheets, and locate the header."""

import csv
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..files import require_file
from ..limits import read_bounded_lines
from ..text import normalize_text
from .names import strip_quotes

log = logging.getLogger(__name__)

HEADER_SEARCH_ROWS = 30  # Empty rows do not count.
_DELIMITERS = ",\t;|，；"
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_CODE_FENCE = re.compile(r"```\w*")  # Around a table copied from a chat or a README.

type NumberedRow = tuple[int, list[str]]  # (row number, cells)
type HeadingMap = Mapping[str, str]  # Normalized heading to field name.


class Table(NamedTuple):
    sheet: str | None
    header_row: int
    header: list[str]  # As written.
    columns: list[str]  # The field that each heading maps to, or else the heading as written.
    rows: Iterator[NumberedRow]
    has_known_heading: bool
    is_header_ambiguous: bool  # It has one known heading and a row above has as many cells: it may be data.

    def build_record(self, cells: list[str]) -> dict[str, str]:
        """Return the non-empty `cells` by column."""
        return {column: cell for column, cell in zip(self.columns, cells, strict=False) if column and cell}

    def describe_overflow(self, cells: list[str]) -> str | None:
        """Return a message if `cells` extend past the last heading, as an unquoted delimiter makes them."""
        if not any(cells[len(self.columns) :]):
            return None
        hint = "Quote a text that contains the delimiter, or give the column a heading."
        return self.prefix_message(f"the row has more cells than the header. {hint}")

    def prefix_message(self, message: str) -> str:
        return f"in sheet {self.sheet}, {message}" if self.sheet else message

    def create_error(self, message: str, path: Path, row: int | None = None) -> InputError:
        """Return an error that names the sheet and `row`, which defaults to the header's."""
        return InputError(self.prefix_message(message), path, row or self.header_row)


def normalize_heading(heading: str) -> str:
    """Remove case, spaces and notes from `heading`: `Slot Name (必填)` gives `slotname`."""
    return re.sub(r"\([^()]*\)|[\s_*:-]", "", normalize_text(strip_quotes(heading)))


def build_heading_map(**fields: str) -> dict[str, str]:
    """Map headings to `fields`, each given with its space-separated aliases in order of precedence."""
    return {heading: field for field, aliases in fields.items() for heading in (field, *aliases.split())}


def is_workbook(path: Path) -> bool:
    """Whether `path` has a zip or OLE signature. The suffix is unreliable: many `.xls` exports are text."""
    require_file(path)
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_tables(path: Path, headings: HeadingMap) -> list[Table]:
    """Return a table for each non-empty sheet of `path`. The header is the row with the most `headings`."""
    sheets: Iterable[tuple[str | None, Iterable[NumberedRow]]]
    if is_workbook(path):
        from .workbooks import read_sheets

        sheets = read_sheets(path)
    else:
        sheets = [(None, _read_csv(path, headings))]
    tables = [table for name, rows in sheets if (table := _build_table(name, _clean_rows(rows), headings))]
    if not tables:
        raise InputError("the file is empty. Add a header and some rows.", path)
    return tables


def has_heading(lines: list[str], headings: HeadingMap, field: str, is_explicit: bool) -> bool:
    """Whether one of `lines` is a header with `field`.

    A lone heading counts only on the first line, if it is ASCII or `is_explicit` (named by an option).
    """
    for index, line in enumerate(lines):
        cells = re.split(f"[{_DELIMITERS}]", line)
        fields = {headings.get(normalize_heading(cell.strip('"'))) for cell in cells} - {None}
        if field in fields and (len(fields) > 1 or (index == 0 and (line.isascii() or is_explicit))):
            return True
    return False


def select_tables(tables: list[Table], predicate: Callable[[Table], bool], path: Path) -> Iterator[Table]:
    """Yield the `tables` that satisfy `predicate`, and warn about the other sheets of `path`."""
    for table in tables:
        if predicate(table):
            yield table
        else:
            log.warning("Warning: %s: sheet %s has no known header, and is not read.", path, table.sheet)


def _clean_rows(rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    for row, cells in rows:
        cells = [cell.strip() for cell in cells]
        if any(cells) and not _CODE_FENCE.fullmatch(cells[0]):
            yield row, cells


def _score_header(cells: list[str], headings: HeadingMap) -> tuple[int, int]:
    """Return (count of known fields, count of non-empty cells)."""
    return len({headings.get(normalize_heading(cell)) for cell in cells} - {None}), sum(map(bool, cells))


def _build_table(sheet: str | None, rows: Iterator[NumberedRow], headings: HeadingMap) -> Table | None:
    if not (head := list(islice(rows, HEADER_SEARCH_ROWS))):
        return None
    scores = [_score_header(cells, headings) for _, cells in head]
    field_count, _ = best_score = max(scores)
    index = [score[0] for score in scores].index(field_count) if field_count else scores.index(best_score)
    header_row, header = head[index]
    columns = _map_columns(header, headings)
    # Concatenated or paginated exports repeat the header.
    body = (row for row in chain(head[index + 1 :], rows) if row[1] != header or len(columns) == 1)
    is_ambiguous = field_count == 1 and any(1 < scores[index][1] <= width for _, width in scores[:index])
    return Table(sheet, header_row, header, columns, body, field_count > 0, is_ambiguous)


def _map_columns(header: list[str], headings: HeadingMap) -> list[str]:
    columns = list(header)
    keys = [heading if heading in headings else normalize_heading(heading) for heading in header]
    for field in {headings[key] for key in keys if key in headings}:
        selected = next(key for key in headings if headings[key] == field and key in keys)
        if field in columns and selected != field and headings.get(field) == field:
            columns[columns.index(field)] = f"original {field}"  # An option names another column.
        columns[keys.index(selected)] = field
    while not columns[-1]:
        columns.pop()
    return columns


def _read_csv(path: Path, headings: HeadingMap) -> Iterator[NumberedRow]:
    lines = read_bounded_lines(path)
    head = list(islice(lines, 10 * HEADER_SEARCH_ROWS))
    if head and (declared := re.fullmatch(r'"?sep=([^"\n ])"?\s*', head[0], re.IGNORECASE)):
        delimiter, head[0] = declared[1], "\n"
    else:
        delimiter = max(_DELIMITERS, key=lambda delimiter: _score_delimiter(head, delimiter, headings))
    record_lines: list[str] = []

    def capture_line(line: str) -> str:
        record_lines.append(line)
        return line

    source = map(capture_line, chain(head, lines))
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    row = 1
    try:
        for cells in reader:
            if len(record_lines) > 1:
                _check_stray_quotes(record_lines, cells, delimiter, path, row)
            record_lines.clear()
            yield row, [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
            row = reader.line_num + 1
    except csv.Error as error:
        message = f'cannot parse the row ({error}). Close its quotes, and write a quote inside them as "".'
        raise InputError(message, path, row) from None


def _check_stray_quotes(lines: list[str], cells: list[str], delimiter: str, path: Path, row: int) -> None:
    """Report a record whose `lines` each look like a row: two stray quotes join all rows between them."""
    split_lines = [line.strip("\n").replace('"', "").split(delimiter) for line in lines if line.strip()]
    full_row_count = sum(len(fields) >= len(cells) for fields in split_lines)
    if full_row_count < 2 or 2 * full_row_count <= len(split_lines):
        return
    message = (
        f"quotes join rows {row} to {row + len(lines) - 1} into one. Remove the stray quote in "
        f'row {row}, or write it as "" inside quotes. For a multi-line text, use .xlsx or JSON Lines.'
    )
    is_rectangular = len(cells) > 1 and all(len(fields) == len(cells) for fields in split_lines)
    repeats_label = any(a == b != "" for a, b in zip(split_lines[0], split_lines[-1], strict=False))
    if is_rectangular and (len(split_lines) > 2 or repeats_label):
        raise InputError(message, path, row)
    log.warning("Warning: %s", InputError(message, path, row))


def _score_delimiter(lines: list[str], delimiter: str, headings: HeadingMap) -> tuple[int, int]:
    """Return the best header's score or, with no known heading, the count of `lines` that it splits."""
    sample = [line[:10_000] for line in lines if line.strip(_DELIMITERS + " \n")][:HEADER_SEARCH_ROWS]
    rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in sample]
    best = max((_score_header(cells, headings) for cells in rows), key=lambda score: score[0], default=(0, 0))
    split_count = sum(len(cells) > 1 for cells in rows)
    return best if best[0] else (0, split_count if 2 * split_count > len(rows) else 0)


def write_delimited(rows: Iterable[Sequence[str]], path: Path, delimiter: str) -> None:
    """Write `rows` as CSV. A cell that would run as a formula gets a leading `'`, which reading removes."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the BOM to detect UTF-8.
        csv.writer(file, delimiter=delimiter).writerows(
            [f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells] for cells in rows
        )
