"""The value of each number or quantity span, from the whole expression that it lies in."""

import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Any

from ...schemas.grammars import GRAMMARS
from ...schemas.grammars.amount_parser import CURRENCY_PREFIX, parse_amount
from ...schemas.grammars.amount_spans import find_amount_spans
from ...schemas.grammars.numerals import to_json_number
from .mentions import Span, merge_extents
from .times import CACHE_SIZE

AMOUNT_GRAMMARS = ("number", "quantity")


def resolve_amount_spans(text: str, spans: Sequence[Span], time_indexes: Sequence[int]) -> dict[int, Any]:
    """Return each amount span's value by its index. `time_indexes` are the spans that resolved as times."""
    for index, span in enumerate(spans):
        if span.is_listed or index in time_indexes:
            text = span.mask_text(text)
    extents = list(find_amount_spans(text))
    values = {}
    for index, span in enumerate(spans):
        if span.grammar in AMOUNT_GRAMMARS:
            start, end = merge_extents([(span.start, span.end), *span.select_overlapping(extents)])
            value = _resolve_amount(span.grammar, text[start:end], span.start - start, span.end - start)
            # The caller may change the value, and it is cached.
            values[index] = value.copy() if isinstance(value, dict) else value
    return values


@lru_cache(CACHE_SIZE)
def _resolve_amount(grammar: str, text: str, start: int, end: int) -> Any:
    """Resolve the span `start:end` of the expression `text`."""
    if grammar == "quantity" or GRAMMARS[grammar].can_parse(text):
        return GRAMMARS[grammar].canonical(text, date.min)
    quantity, amount = GRAMMARS["quantity"].canonical(text, date.min), parse_amount(text)
    if not (quantity and amount):
        return None
    if end - start == len(text):
        return quantity["value"]
    # Part of a quantity resolves only if it is in the quantity's sole numeral: 三成, but not 三十六元八角.
    prefix = re.match(f"(?i).?[百千]分之|{CURRENCY_PREFIX}", text)
    first, stop = prefix.end() if prefix else 0, len(text.removesuffix(amount.spelling))
    is_numeral = text[first:stop] in ("半", "百") or GRAMMARS[grammar].can_parse(text[first:stop])
    return to_json_number(amount.value) if is_numeral and start < stop and first < end else None
