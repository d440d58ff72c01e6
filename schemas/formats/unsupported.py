"""The error for a file in a format that no reader handles."""

import re
from pathlib import Path

from ..errors import InputError

_SUFFIXES = re.compile(
    r"\.(xml|html?|lu|qna|chatito|chatette|ann|conllu|pdf|docx?|rtf|parquet|arrow|pkl|spacy|db|sqlite"
    r"|gz|tgz|tar|bz2|xz|rar|7z)",
    re.IGNORECASE,
)
_FIRST_LINE = re.compile(r"<\?xml|<!doctype|<html|__label__", re.IGNORECASE)


def create_format_error(problem: str, path: Path, hint: str = "") -> InputError:
    """Return an error that states `problem` and `hint`, and lists the supported formats."""
    return InputError(
        f"{problem}, and this format is not supported. {hint}Supported formats: JSON Lines, JSON, CSV, TSV, "
        "spreadsheets, Rasa, BIO, JointBERT, doccano, Label Studio, CLUENER, MASSIVE and plain lines.",
        path,
    )


def validate_suffix(path: Path) -> None:
    if _SUFFIXES.fullmatch(path.suffix):
        raise create_format_error(f"the suffix is {path.suffix}", path)


def validate_first_line(line: str, path: Path) -> None:
    """Reject a first `line` of XML, HTML or fastText, which would otherwise be read as plain text."""
    if match := _FIRST_LINE.match(line):
        raise create_format_error(f"the file starts with {match[0]}", path)
