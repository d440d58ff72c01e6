"""Tables of slot values, in long layout (a row per value) or wide layout (a column per slot)."""

import logging
import math
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ..errors import Diagnostic, InputError, Severity
from ..limits import validate_length
from ..schema import Value
from ..text import normalize_text
from .names import strip_quotes
from .reading import quote_value
from .tables import NumberedRow, Table, build_heading_map, normalize_heading, read_tables, select_tables
from .value_cells import split_values

log = logging.getLogger(__name__)

_HEADINGS = build_heading_map(
    slot="slotname slots entity 槽位 槽位名 槽位名称 槽名 槽 词槽 实体类型",
    value="slotvalue values 值 取值 槽值 槽位值 实体值 词条",
    domain="领域 业务域",
    canonical="canonicalvalue 标准值 规范值 标准名 标准名称 标准词",
    weight="权重",
    parent="上级 父级 上级单位",
    group="分组 组",
)


class ValueRow(NamedTuple):
    slot: str
    value: Value
    row: int


def read_values(path: Path, slots: Collection[str], warnings: list[Diagnostic]) -> list[ValueRow]:
    """Read the values in `path`, a CSV file or a spreadsheet.

    The known `slots` locate the header of a wide table, and give the spelling of slot names.
    Warnings about cells are appended to `warnings`.
    """
    slot_names = {normalize_heading(slot): slot for slot in slots}
    tables = read_tables(path, _HEADINGS)
    if not any(map(_has_long_header, tables)):
        tables = read_tables(path, slot_names | _HEADINGS | slot_names)
    if any(table.has_known_heading for table in tables):
        tables = list(select_tables(tables, lambda table: table.has_known_heading, path))
    values, diagnostics = [], []
    for slot, value, row in [item for table in tables for item in _read_table(table, slot_names, path)]:
        slot = _resolve_slot_name(slot, slot_names)
        texts, warning = split_values(value.text)
        if warning:
            diagnostics.append(Diagnostic(Severity.WARNING, warning, path, row))
        for text in texts:
            validate_length("value", text, path, row)
            values.append(ValueRow(slot, value if text == value.text else replace(value, text=text), row))
    diagnostics += _find_conflicts(values, path)
    warnings += diagnostics
    if not values:
        raise InputError("the table has no values. Add rows under the header `slot,value`.", path)
    return values


def _resolve_slot_name(name: str, slot_names: dict[str, str]) -> str:
    name = name if name in slot_names.values() else strip_quotes(name)
    return name if name in slot_names.values() else slot_names.get(normalize_heading(name), name)


def _find_conflicts(values: list[ValueRow], path: Path) -> Iterator[Diagnostic]:
    """Yield a warning for each value with two canonical values under the same domain and parent."""
    canonicals: dict[object, str] = {}
    for slot, value, row in values:
        if value.canonical:
            first = canonicals.setdefault((slot, value.text, value.domain, value.parent), value.canonical)
            if first != value.canonical:
                names = f"{quote_value(first)} and {quote_value(value.canonical)}"
                message = f"the value {quote_value(value.text)} stands for both {names}. Keep one."
                yield Diagnostic(Severity.WARNING, message, path, row)


def _has_long_header(table: Table) -> bool:
    return "slot" in table.columns and "value" in table.columns


def _read_table(table: Table, slot_names: dict[str, str], path: Path) -> Iterator[ValueRow]:
    fields = set(table.columns) - set(slot_names.values())
    is_slot_sheet = table.sheet and normalize_heading(table.sheet) in slot_names
    is_long = _has_long_header(table) or ("value" in fields and is_slot_sheet)
    if not is_long and fields & {"slot", "value"}:
        message = f"the header {quote_value(table.columns)} needs both `slot` and `value`. Add the other."
        raise table.create_error(message, path)
    if is_long and (unknown := [column for column in table.columns if column and column not in _HEADINGS]):
        message = table.prefix_message(f"the columns {quote_value(unknown)} are not read.")
        log.warning("Warning: %s: %s", path, message)
    rows = list(table.rows)
    if is_long and "weight" in table.columns:
        _validate_decimal_separator(table, rows, path)
    for row, cells in rows:
        if overflow := table.describe_overflow(cells):
            raise InputError(overflow, path, row)
        try:
            pairs = [_parse_long_row(table, cells)] if is_long else _parse_wide_row(table, cells, fields)
            yield from (ValueRow(slot, value, row) for slot, value in pairs)
        except InputError as error:
            raise table.create_error(error.message, path, row) from None


def _validate_decimal_separator(table: Table, rows: list[NumberedRow], path: Path) -> None:
    """Beside a weight with a decimal comma, `1.500` may mean 1500."""
    weights = {row: table.build_record(cells).get("weight", "") for row, cells in rows}
    comma_weight = next((cell for cell in weights.values() if "," in cell), None)
    for row, cell in weights.items():
        if comma_weight and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell):
            message = f"the weight {cell!r} is ambiguous beside {quote_value(comma_weight)}."
            raise table.create_error(f"{message} Write 1500 or 1.5.", path, row)


def _parse_long_row(table: Table, cells: list[str]) -> tuple[str, Value]:
    record = table.build_record(cells)
    record.setdefault("slot", "" if "slot" in table.columns else table.sheet or "")
    for field in ("slot", "value"):
        if not record.get(field):
            raise InputError(f"the {field} is empty. Fill it in, or remove the row.")
    return record["slot"], Value(
        record["value"],
        domain=record.get("domain"),
        canonical=record.get("canonical"),
        weight=parse_weight(record["weight"]) if "weight" in record else None,
        parent=record.get("parent"),
        group=record.get("group"),
    )


def _parse_wide_row(table: Table, cells: list[str], fields: set[str]) -> Iterator[tuple[str, Value]]:
    """`fields` has the columns that are not known slots."""
    domain = table.build_record(cells).get("domain") if "domain" in fields else None
    for column, cell in zip(table.columns, cells, strict=False):
        if cell and not column:
            raise InputError(f"the cell {quote_value(cell)} has no heading. Name its slot in the header.")
        if cell and not (domain and column == "domain"):
            yield column, Value(cell, domain)


def parse_weight(cell: str) -> float:
    """Parse `cell` as a finite, non-negative number or percentage."""
    # A comma is a decimal separator, unless three digits follow: `1,500` is ambiguous, and is rejected.
    number = re.sub(r",(?!\d{3}$)", ".", "".join(normalize_text(cell).split()))
    try:
        weight = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise InputError(f"the weight {quote_value(cell)} is not a plain number >= 0. Write 1500 or 0.5.")
    return weight
