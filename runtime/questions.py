"""Reading the input texts of `aug predict` from a file or a pipe."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..schemas.errors import InputError
from ..schemas.formats import read_numbered_texts
from .metadata import MAX_CHARACTERS

STANDARD_INPUT = Path("-")


def read_input_texts(source: Path) -> Iterator[str]:
    """Yield each line of the plain file `source`, blank ones too, or each text of a corpus file.

    The whole file is validated before the first text is yielded, so an error wastes no inference.
    """
    if source != STANDARD_INPUT and not (source.is_fifo() or source.is_char_device()):
        yield from _read_validated_texts(source)
        return
    with tempfile.TemporaryDirectory() as directory:  # A pipe can be read only once.
        copy = Path(directory, source.name)
        with (
            sys.stdin.buffer if source == STANDARD_INPUT else source.open("rb") as pipe,
            copy.open("wb") as file,
        ):
            shutil.copyfileobj(pipe, file)
        try:
            yield from _read_validated_texts(copy)
        except InputError as error:
            name = "standard input" if source == STANDARD_INPUT else source
            raise InputError(error.message, name, error.row) from None


def _read_validated_texts(path: Path) -> Iterator[str]:
    for row_number, text in read_numbered_texts(path):
        if len(text) > MAX_CHARACTERS:
            message = f"the text has {len(text)} characters, and the limit is {MAX_CHARACTERS}. Split it."
            raise InputError(message, path, row_number)
    return (text for _, text in read_numbered_texts(path))
