"""Reading text files, with encoding detection."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

from .errors import InputError

MAX_READ_SIZE = 2**28  # Of one line, or of a file that is read whole.
_SAMPLE_BYTES = 2**20
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "big5")
_NON_ASCII = re.compile(rb"\A(?:\xff\xfe|\xfe\xff).*|[\x80-\xff]+[!-~]?", re.DOTALL)  # All of UTF-16.
_ENCODING_HINT = "Save it as UTF-8, or name its encoding with --encoding."


def require_file(path: Path) -> None:
    if not path.exists():
        raise InputError("there is no such file. Check the path.", path)
    if not path.is_file():
        file_type = "directory" if path.is_dir() else "pipe or device"
        raise InputError(f"the path is a {file_type}. Name a file.", path)


def read_text(path: Path) -> str:
    """Decode `path` from UTF-8, GBK, Big5 or UTF-16, with universal newlines."""
    with _open_text(path) as file:
        if path.stat().st_size > MAX_READ_SIZE:
            raise InputError("the file is larger than 256 MB. Split it, or use JSON Lines.", path)
        return file.read().removeprefix("\ufeff")


def read_lines(path: Path) -> Iterator[str]:
    """Stream the lines of `read_text(path)` with their newlines. U+2028 does not end a line."""
    with _open_text(path) as file:
        for row, line in enumerate(iter(partial(file.readline, MAX_READ_SIZE), ""), 1):
            if len(line) == MAX_READ_SIZE:
                raise InputError("the line is longer than 256 MB. Put one row on each line.", path, row)
            yield line.removeprefix("\ufeff")  # Concatenated files have a byte order mark at each boundary.


@contextmanager
def _open_text(path: Path) -> Iterator[TextIO]:
    import chardet

    from .read_options import get_read_options

    require_file(path)
    with path.open("rb") as raw:
        # ASCII and repeats dilute chardet's statistics, until it takes a mostly English GBK file for Big5.
        sample = b"".join(dict.fromkeys(_NON_ASCII.findall(raw.read(_SAMPLE_BYTES))))
    detected = chardet.detect(
        sample,
        max_bytes=_SAMPLE_BYTES,
        include_encodings=_ENCODINGS,
        no_match_encoding="gb18030",
        compat_names=False,
    )["encoding"]
    # One --encoding serves all files of a command, and some of them are in UTF-8.
    is_utf8 = sample and detected in ("utf-8", "utf-8-sig")
    encoding = None if is_utf8 else get_read_options().encoding
    try:
        with path.open(encoding=encoding or detected or "utf-8") as file:
            if "\0" in file.read(_SAMPLE_BYTES):
                raise InputError(f"the file is not text: it holds NUL bytes. {_ENCODING_HINT}", path)
            file.seek(0)
            yield file
    except UnicodeError:
        expected = f"--encoding {encoding!r}" if encoding else "UTF-8, GBK, Big5 or UTF-16"
        raise InputError(f"the file is not text in {expected}. {_ENCODING_HINT}", path) from None
