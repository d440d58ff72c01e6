"""Compute code point offsets for slots that have none, or that use other units."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

import msgspec

from ..errors import Severity
from ..example import Slot
from ..text import normalize_text
from .reading import ReadContext, quote_value

MAX_OFFSET_ERROR = 5  # In characters.


def remove_whitespace(text: str) -> str:
    return "".join(text.split())


def from_utf16(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Convert `start` and `end` to code points; None if they split a character or exceed `text`."""
    units = text.encode("utf-16-le")
    if not 0 <= start <= end <= len(units) // 2:
        return None
    try:
        return len(units[: 2 * start].decode("utf-16-le")), len(units[: 2 * end].decode("utf-16-le"))
    except UnicodeDecodeError:
        return None


def parse_offset(offset: Any) -> Any:
    """Convert an `offset` such as `2.0` or `"2"` to an int. Any other value is returned unchanged."""
    try:
        return msgspec.convert(offset, int, strict=False)
    except msgspec.ValidationError:
        return offset


def align_span(text: str, value: str, start: int) -> tuple[int, int] | None:
    """Return the span of `value` in `text` nearest to `start`; None if none is near, or two are tied."""
    origins = {bisect_left(offsets, start) for offsets in _count_offsets(text)}
    for distance in range(MAX_OFFSET_ERROR + 1):
        candidates = {origin + sign * distance for origin in origins for sign in (-1, 1)}
        if starts := [index for index in candidates if index >= 0 and text.startswith(value, index)]:
            return (starts[0], starts[0] + len(value)) if len(starts) == 1 else None
    return None


@lru_cache(1)
def _count_offsets(text: str) -> list[list[int]]:
    """List the character offsets under each convention: code points or UTF-16 units, and LF or CRLF."""
    return [
        list(accumulate((widths.get(c, astral_width if c > "\uffff" else 1) for c in text), initial=0))
        for astral_width in (1, 2)
        for widths in ({"\r": 1}, {"\r": 0}, {"\n": 1 if "\r" in text else 2})
    ]


def locate_slots(text: str, slots: Sequence[Slot], row: int, context: ReadContext) -> list[Slot]:
    """Give `slots` offsets in `text`: longest first, each at its first unclaimed occurrence."""
    located = []
    remaining_counts = Counter(slot.value for slot in slots)
    normalized = normalize_text(text)
    masked, masked_normalized = text, normalized  # Claimed spans are overwritten with NUL.
    for slot in sorted(slots, key=lambda slot: -len(slot.value)):
        name, value = slot.name, slot.value
        remaining_counts[value] -= 1
        start = masked.find(value) if value in masked else masked_normalized.find(normalize_text(value))
        subject = f"slot {name} {quote_value(value)}"
        if name and value and start >= 0:
            end, mask = start + len(value), "\0" * len(value)
            located.append(Slot(name, text[start:end], start, end, slot.canonical))
            masked, masked_normalized = (s[:start] + mask + s[end:] for s in (masked, masked_normalized))
            if not remaining_counts[value] and value in masked:
                message = f"{subject} occurs more than once. The first, at {start}-{end}, is labelled."
                context.add_diagnostic(Severity.WARNING, message, row)
        elif name and value and normalize_text(value) in normalized:
            message = f"{subject} overlaps another slot and cannot be kept."
            context.add_diagnostic(Severity.WARNING, message, row)
        else:
            message = f"{subject} is not in the text. Spell it as the text does."
            context.add_diagnostic(Severity.LABEL, message, row)
    return located
