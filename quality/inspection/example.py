"""The bundled example: seeds, rules and conversations."""

import shutil
from pathlib import Path

from ...schemas.errors import InputError
from ...schemas.loading import BUNDLED_SCHEMA
from ...schemas.storage.atomic import write_atomically

EXAMPLE_DIRECTORY = BUNDLED_SCHEMA / "hotline"


def write_example(directory: Path) -> None:
    """Copy the example into `directory`, which must not exist."""
    if directory.exists():
        raise InputError("the path already exists. Name a new directory.", directory)
    with write_atomically(directory) as temporary_path:
        temporary_path.mkdir()
        for file in EXAMPLE_DIRECTORY.iterdir():
            # The rules are stored as .yaml.txt, since every .yaml file under a schema is part of it.
            shutil.copyfile(file, temporary_path / file.name.removesuffix(".txt"))
