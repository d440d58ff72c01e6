"""A script that prints a spreadsheet's cells as displayed text, one JSON line per sheet.

It runs as a subprocess under a memory limit. A small file can make calamine allocate any amount, by
repeating one long string or with a distant cell, and calamine aborts the process when allocation fails.
"""

import json
import re
import sys
import zipfile
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

MAX_UNPACKED_BYTES = 2**30
MAX_MEMORY_BYTES = 2**31
MAX_CELLS = 20_000_000

_Position = tuple[int, int]  # Row and column, from 0.
_Grid = dict[int, list[Any]]  # The non-empty rows, by index.


def read_sheets(content: BytesIO) -> Iterator[dict[str, object]]:
    members = zipfile.ZipFile(content).infolist() if zipfile.is_zipfile(content) else []
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise ValueError("the file unpacks to more than 1 GB")
    names = {member.filename for member in members}
    is_xlsx, is_ods = "xl/workbook.xml" in names, "content.xml" in names
    content.seek(0)
    workbook = CalamineWorkbook.from_filelike(content)
    cell_count = 0
    for metadata in workbook.sheets_metadata:
        name = metadata.name
        if metadata.visible != SheetVisibleEnum.Visible:
            yield {"name": name, "warning": f"sheet {name} is hidden, and is not read."}
            continue
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
        cell_count += (sheet.end[0] + 1) * (sheet.end[1] + 1) if sheet.end else 0
        if cell_count > MAX_CELLS:
            raise ValueError(f"over {MAX_CELLS:,} cells are used; clear stray ones in sheet {name}")
        grid = _read_grid(sheet, [] if is_ods else sheet.merged_cell_ranges)
        numbers = [cell for cells in grid.values() for cell in cells if isinstance(cell, (float, date))]
        stored = _read_numeric_cells(content, name) if is_xlsx and numbers else {}
        formats = {position: number_format for position, (_, number_format) in stored.items()}
        for (row, column), (value, _) in stored.items():
            if isinstance(value, int) and abs(value) >= 2**53 and row in grid:
                grid[row][column] = value  # calamine's float has lost the last digits.
        rows = [
            (row + 1, [_format_cell(cell, formats.get((row, i), "")) for i, cell in enumerate(cells)])
            for row, cells in grid.items()
        ]
        warning = None
        if not is_xlsx and any(isinstance(cell, date) or not cell.is_integer() for cell in numbers):
            warning = "dates are read as 2024-03-01, and 5% as 0.05. Save as .xlsx to keep their formats."
        yield {"name": name, "rows": rows, "warning": warning}


def _read_grid(sheet: CalamineSheet, merged: list[tuple[_Position, _Position]]) -> _Grid:
    """Return the cells from column A. A vertically `merged` cell is copied to each of its rows."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    grid = {row: cells for row, cells in enumerate(rows) if cells.count("") < len(cells)}
    last_filled_rows: dict[int, int] = {}  # By column; keeps overlapping merges from taking quadratic time.
    for (top, left), (bottom, right) in sorted(merged):
        if top in grid and left == right < len(grid[top]):
            last_filled = last_filled_rows.get(left, 0)
            for row in grid.keys() & range(max(top, last_filled) + 1, min(bottom + 1, len(rows))):
                grid[row][left] = grid[top][left]
            last_filled_rows[left] = max(bottom, last_filled)
    return grid


@cache
def _load_styled_workbook(content: BytesIO) -> Any:
    from openpyxl import load_workbook

    return load_workbook(content, read_only=True, data_only=True)


def _read_numeric_cells(content: BytesIO, name: str) -> dict[_Position, tuple[Any, str]]:
    """Return exact values and number formats from openpyxl. calamine is much faster, but gives neither."""
    sheet = _load_styled_workbook(content)[name]
    sheet.reset_dimensions()
    return {
        (cell.row - 1, cell.column - 1): (cell.value, cell.number_format)
        for cells in sheet.iter_rows()
        for cell in cells
        if cell.value is not None and cell.data_type != "s"
    }


def _format_cell(cell: Any, number_format: str) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    pattern = re.sub(r'\[[^\]]*\]|["\\]|_.', "", number_format.partition(";")[0])
    if isinstance(cell, int | float):
        digits = re.fullmatch(r"(?P<whole>[#,]*0+)(?:\.(?P<decimals>0+))?(?P<unit>[^\d#?.+/]*)", pattern)
        is_long_id = 1e15 <= abs(cell) < 1e30
        number = Decimal(repr(cell)) if is_long_id else cell  # A float would print other last digits.
        if not digits:  # 15 digits is the precision that a spreadsheet keeps. 95598.0 becomes 95598.
            return f"{number:.0f}" if is_long_id else f"{number:.15g}"
        scaled = number * 100 if "%" in digits["unit"] else number
        grouping = "," if "," in digits["whole"] else ""
        width = digits["whole"].count("0")
        return f"{scaled:0{width}{grouping}.{len(digits['decimals'] or '')}f}{digits['unit']}"
    # The built-in date format (mm-dd-yy) and month names depend on the locale, so they fall back to ISO.
    if isinstance(cell, date) and re.fullmatch(r"(?:(?:yyyy|yy|mm?|dd?)(?:[-/.年月日号]|$))+", pattern):
        parts = {"yyyy": cell.year, "yy": cell.year % 100, "m": cell.month, "d": cell.day}
        if pattern != "mm-dd-yy":
            return re.sub(
                r"y+|m+|d+", lambda m: f"{parts.get(m[0], parts.get(m[0][0])):0{len(m[0])}}", pattern
            )
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        hard_limit = resource.getrlimit(resource.RLIMIT_DATA)[1]
        if not 0 <= hard_limit <= MAX_MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, hard_limit))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for sheet_record in read_sheets(BytesIO(Path(sys.argv[1]).read_bytes())):
        sys.stdout.buffer.write(json.dumps(sheet_record, ensure_ascii=False).encode() + b"\n")
