"""The integrity record of an exported model: the precision of its ONNX graphs, and file checksums."""

import hashlib
import zlib
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ..schemas.errors import InputError
from ..schemas.storage.versioned import MANIFEST_FILE, read_versioned, write_versioned
from .metadata import read_metadata

Precision = Literal["int8", "float32", "float16"]
INPUT_NAMES = ("source", "features")
GRAPH_RECORD_FILE = "graphs.json"
GRAPH_PATTERN = "stage-*.onnx"
MODEL_ID_LENGTH = 8
_HINT = "Copy the whole directory again, or run `aug export`."


class _GraphRecord(Struct, frozen=True):
    precision: Precision
    checksums: dict[str, int]


def get_stage_path(directory: Path, index: int) -> Path:
    return directory / f"stage-{index}.onnx"


def write_checksums(directory: Path, stage_count: int, precision: Precision) -> None:
    checksums = {path.name: _compute_checksum(path) for path in _list_model_files(directory, stage_count)}
    write_versioned(directory / GRAPH_RECORD_FILE, _GraphRecord(precision, checksums))


def verify_checksums(directory: Path, stage_count: int) -> Precision:
    """Verify `directory` and return its precision. A corrupt graph could load and silently mispredict."""
    paths = _list_model_files(directory, stage_count)
    for path in (directory / GRAPH_RECORD_FILE, *paths):
        if not path.is_file():
            raise InputError(f"the file is missing. {_HINT}", path)
    record = read_versioned(directory / GRAPH_RECORD_FILE, _GraphRecord)
    for path in paths:
        if _compute_checksum(path) != record.checksums.get(path.name):
            raise InputError(f"the file is damaged, or belongs to another model. {_HINT}", path)
    return record.precision


def compute_model_id(directory: Path) -> str | None:
    """Return the id of an exported model, or None if there is none. Every copy of it has the same id."""
    record = directory / GRAPH_RECORD_FILE  # It holds the checksum of every other file.
    return hashlib.sha256(record.read_bytes()).hexdigest()[:MODEL_ID_LENGTH] if record.is_file() else None


def read_precision(directory: Path) -> Precision:
    return read_versioned(directory / GRAPH_RECORD_FILE, _GraphRecord).precision


def is_intact(directory: Path) -> bool:
    """Whether `directory` holds a complete, undamaged export."""
    try:
        verify_checksums(directory, read_metadata(directory).stages)
    except InputError:
        return False
    return True


def is_exported_file(path: Path) -> bool:
    """Whether an export writes a file with the name of `path`."""
    return path.name in (MANIFEST_FILE, GRAPH_RECORD_FILE) or path.match(GRAPH_PATTERN)


def _list_model_files(directory: Path, stage_count: int) -> list[Path]:
    return [directory / MANIFEST_FILE, *(get_stage_path(directory, index) for index in range(stage_count))]


def _compute_checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())
