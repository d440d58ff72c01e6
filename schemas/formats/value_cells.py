"""Cells of a values table that hold several values."""

import re

from .reading import quote_value

_SEPARATOR = re.compile(r"(?<!\\)[\n|｜;；]")
# These also occur inside values: 元/度, 2024/3/1, 农、林、牧、渔业.
_AMBIGUOUS_SEPARATOR = re.compile(r"(?<!\\)[/／、,，]")
_ESCAPE = re.compile(r"\\([|｜;；/／、,，])")
# Two characters or more, with a letter and no unmatched parenthesis.
_WORD = re.compile(r"(?=.*[^\W\d])(?=..)[^()（）]*+(?:[(（][^()（）]*+[)）][^()（）]*+)?")
_ROUNDED_ID = re.compile(r"\d\.\d+E\+1\d")


def split_values(cell: str) -> tuple[list[str], str | None]:
    """Return the values in `cell`, and a warning if the cell is ambiguous."""
    values, problem = [], None
    escape_hint = r"To keep one value, put \ before each separator."
    for piece in filter(None, map(str.strip, _SEPARATOR.split(cell))):
        parts = [part.strip() for part in _AMBIGUOUS_SEPARATOR.split(piece) if part.strip()]
        if len(parts) > 2 and all(map(_WORD.fullmatch, parts)):
            values += parts
            problem = f"is read as several values. {escape_hint}"
            continue
        values.append(piece)
        if len(parts) > 1 and sum(map(bool, map(_WORD.fullmatch, parts))) > 1:
            problem = f"is read as one value. Put | between several. {escape_hint}"
    if _ROUNDED_ID.fullmatch(cell):
        problem = "looks like an id that lost digits. Format the column as text."
    warning = problem and f"the cell {quote_value(cell)} {problem}"
    return [_ESCAPE.sub(r"\1", value) for value in values] or [cell], warning
