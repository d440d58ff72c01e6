"""The limits on size and nesting that all readers share. docs/limits.md lists these and the others."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from .errors import InputError
from .files import read_lines

# In characters. Matching a value is quadratic in its length, so values have the lowest limit.
MAX_LENGTHS = {"line": 1_000_000, "text": 10_000, "value": 500}
MAX_DEPTH = 50


def validate_length(
    category: Literal["line", "text", "value"], text: str, path: Path | None = None, row: int | None = None
) -> None:
    """Raise `InputError`, at `row` of `path`, if `text` exceeds the limit of its `category`."""
    if len(text) > (limit := MAX_LENGTHS[category]):
        hint = "Shorten it." if category == "value" else "Put one question in each row."
        problem = f"the {category} {text[:20]!r}… has more than {limit:,} characters."
        raise InputError(f"{problem} {hint}", path, row)


def read_bounded_lines(path: Path) -> Iterator[str]:
    """Yield the lines of `path`, validating the length of each."""
    for line_number, line in enumerate(read_lines(path), 1):
        validate_length("line", line, path, line_number)
        yield line


def validate_depth(document: Any) -> Any:
    """Return the JSON `document`. Beyond MAX_DEPTH, raise RecursionError, as decoders do at their limit."""
    level = [document]
    for _ in range(MAX_DEPTH + 1):
        if not (parents := [node for node in level if isinstance(node, (dict, list))]):
            return document
        level = [child for node in parents for child in (node.values() if isinstance(node, dict) else node)]
    raise RecursionError(f"the nesting is deeper than {MAX_DEPTH} levels")
