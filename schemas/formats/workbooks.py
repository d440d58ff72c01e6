"""Read spreadsheet cells as their displayed text, and write cells as strings."""

import logging
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from ..errors import InputError

log = logging.getLogger(__name__)

MAX_ROWS = 2**20  # Excel's limit.
_INVALID_XML = {0xFFFE: " ", 0xFFFF: " "}  # Missing from openpyxl's ILLEGAL_CHARACTERS_RE.


class _Sheet(msgspec.Struct):
    name: str
    rows: list[tuple[int, list[str]]] = []
    warning: str | None = None


def read_sheets(path: Path) -> Iterator[tuple[str, list[tuple[int, list[str]]]]]:
    """Yield the name and the numbered rows of each sheet in `path`. A hidden sheet has no rows."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("workbook_cells.py")), str(path)]
    # openpyxl imports numpy, whose per-core buffers would count against the script's memory limit.
    process = subprocess.run(command, capture_output=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    if process.returncode:
        cause = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        if process.returncode < 0 or cause == "MemoryError":
            cause = "reading needs more memory than is free, or than the limit of 2 GB"
        message = f"cannot open the spreadsheet ({cause.split(': ', 1)[-1]}). Save it again as .xlsx or CSV."
        raise InputError(message, path)
    for sheet in msgspec.json.Decoder(_Sheet).decode_lines(process.stdout):
        if sheet.warning:
            log.warning("Warning: %s: %s", path, sheet.warning)
        yield sheet.name, sheet.rows


def list_sheet_names(path: Path) -> list[str]:
    """Return the names of all sheets, or none if `path` is not a readable workbook."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            return CalamineWorkbook.from_filelike(file).sheet_names
    except CalamineError:
        return []


def write_sheet(rows: Iterable[Sequence[str]], path: Path) -> None:
    """Write `rows` to `path` as a workbook of one sheet."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("corpus")

    def create_text_cell(text: str) -> Any:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", text).translate(_INVALID_XML))
        cell.data_type = "s"  # openpyxl takes a leading = for a formula.
        return cell

    for cells in rows:
        sheet.append([create_text_cell(text) if text else None for text in cells])
    workbook.save(path)
