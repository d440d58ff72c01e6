"""The Python API's inputs as files, so that in-memory data takes the same path as a user's files."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..schemas.errors import InputError
from ..schemas.formats import write_examples
from ..schemas.formats.in_memory import convert_to_examples, iterate_records

type AnyPath = str | PathLike[str]
type Data = AnyPath | Iterable[Any]  # One path or several; a DataFrame; or a list of examples or dicts.


class InputFiles:
    """Each method returns the paths in `data`, or writes in-memory `data` to a file named `parameter`."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def store_examples(self, data: Data | None, parameter: str) -> list[Path]:
        paths, items = _split_paths(data, parameter)
        if items is not None:
            paths = [self._directory / f"{parameter}.jsonl"]
            write_examples(convert_to_examples(items, parameter), paths[0])
        return paths

    def store_single(self, data: Data | None, parameter: str) -> Path | None:
        paths = self.store_examples(data, parameter)
        if len(paths) > 1:
            raise InputError(f"{parameter} takes one file, and has {len(paths)}. Combine them.")
        return next(iter(paths), None)

    def store_values(self, data: Data | None) -> list[Path]:
        paths, items = _split_paths(data, "values")
        if items is None:
            return paths
        records = list(iterate_records(items, "values"))
        for row, record in enumerate(records, 1):
            if not isinstance(record, dict):
                raise InputError("expected a dict such as {'slot': …, 'value': …}.", "values", row)
        path = self._directory / "values.csv"
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(key for record in records for key in record)))
            writer.writeheader()
            writer.writerows(records)
        return [path]


@contextmanager
def open_input_files() -> Iterator[InputFiles]:
    """An InputError in one of the temporary files is raised again under the name of its parameter."""
    with TemporaryDirectory() as directory:
        try:
            yield InputFiles(Path(directory))
        except InputError as error:
            if error.path is None or (path := Path(error.path)).parent != Path(directory):
                raise
            header_rows = path.suffix == ".csv"
            raise InputError(error.message, path.stem, error.row and error.row - header_rows) from None


def _split_paths(data: Any, parameter: str) -> tuple[list[Path], Any]:
    """Return the paths that `data` consists of, or else the in-memory data."""
    if data is None or isinstance(data, str | PathLike):
        return [] if data is None else [Path(data)], None
    if isinstance(data, Iterator):
        data = list(data)
    # Unlabelled texts are strings too, so there a list holds paths only as Path objects.
    path_type = PathLike if parameter == "unlabelled" else str | PathLike
    if isinstance(data, list | tuple) and all(isinstance(item, path_type) for item in data):
        return [Path(item) for item in data], None
    return [], data
