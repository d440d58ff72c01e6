"""The files that `aug init` writes."""

import shutil
from pathlib import Path

from .errors import InputError
from .storage.atomic import write_atomically

STARTER_DIRECTORY = Path(__file__).parent / "starter"


def write_starter(directory: Path) -> list[Path]:
    """Copy a small schema, seeds and values into `directory`, unless that would replace a file."""
    copies = {source: directory / source.name for source in sorted(STARTER_DIRECTORY.iterdir())}
    for target in copies.values():
        if target.exists():
            raise InputError("the file exists, and is not overwritten. Name another directory.", target)
    for source, target in copies.items():
        with write_atomically(target) as temporary_path:
            shutil.copyfile(source, temporary_path)
    return list(copies.values())
