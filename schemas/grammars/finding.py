"""Finding times, quantities and numbers in running text."""

import re
from collections.abc import Iterator
from functools import cache

from ..text import normalize_text
from .amount_parser import parse_amount
from .amount_spans import find_amount_spans
from .normalization import normalize_expression
from .numerals import NUMERAL_STARTS
from .quantities import compile_amount_pattern
from .time_fields import compact_text
from .time_patterns import BARE_ONE_OCLOCK, EXTENDED_OPENINGS, TIME_OPENINGS, compile_time_pattern

# Words that contain a numeral but are not amounts.
_IDIOMS = f"一[下些般起直样共切定旦律]|{BARE_ONE_OCLOCK}|十分(?![钟之钱贝])(?=[一-鿿])|[统唯万]一"
_SPACED_UNIT = re.compile("[0-9] +[一-鿿]")
_VARIANT_NUMERAL = re.compile("[壹贰貳叁參肆伍陆陸柒捌玖拾佰仟萬億兩]|[个個]亿|[0-9] +[万亿]")

_Match = tuple[int, int, str]


@cache
def _compile_opening_pattern(is_extended: bool) -> re.Pattern[str]:
    """Prefilter the start positions, since the full patterns are too slow to try at every character."""
    second_characters: dict[str, str] = {}
    for first, second in EXTENDED_OPENINGS if is_extended else TIME_OPENINGS:
        second_characters[first] = second_characters.get(first, "") + second
    times = "|".join(f"{first}[{second}]" for first, second in second_characters.items())
    return re.compile(
        f"(?=[{NUMERAL_STARTS}{''.join(second_characters)}半负百千统唯万-])"
        f"(?:(?P<idiom>{_IDIOMS})|(?P<numeral>[{NUMERAL_STARTS}半负-]|[百千]分之)|{times})"
    )


def find_all(text: str) -> Iterator[_Match]:
    """Yield the start, end and grammar of each leftmost longest match in `text`. A time wins a tie."""
    normalized = normalize_text(text)
    matches = _scan_text(normalized, is_extended=False)
    # Stored models read matches as features, so only a variant spelling displaces one.
    variants = _displace_matches(
        list(_find_variant_amounts(normalized)), list(_find_variant_times(normalized))
    )
    return iter(_displace_matches(list(matches), variants)) if variants else matches


def _find_variant_times(normalized: str) -> Iterator[_Match]:
    """Yield the times that have spaced digits or traditional characters."""
    simplified = normalize_expression(normalized)
    if simplified == normalized and not _SPACED_UNIT.search(normalized):
        return
    compact, offsets = compact_text(normalized)
    for first, after, name in _scan_text(compact, is_extended=False):
        start, end = offsets[first], offsets[after - 1] + 1
        if name == "time" and (
            simplified[start:end] != normalized[start:end] or _SPACED_UNIT.search(normalized, start, end)
        ):
            yield start, end, name


def _find_variant_amounts(normalized: str) -> Iterator[_Match]:
    """Yield the amounts that have financial or traditional numerals, 个亿, or a space before a scale."""
    for start, end in find_amount_spans(normalized) if _VARIANT_NUMERAL.search(normalized) else ():
        amount = (
            parse_amount(normalized[start:end]) if _VARIANT_NUMERAL.search(normalized, start, end) else None
        )
        # Two financial numerals alone are more likely a name, as 伍佰 is.
        if amount and (amount.unit or end - start > 2 or normalized[start].isdecimal()):
            yield start, end, "quantity"  # Even with no unit: such numerals spell sums, not ranks.


def _displace_matches(matches: list[_Match], preferred: list[_Match]) -> list[_Match]:
    """Return `preferred` and the `matches` that overlap none of them, in text order."""
    if not preferred:
        return matches
    covered = {index for start, end, _ in preferred for index in range(start, end)}
    return sorted([*preferred, *(match for match in matches if covered.isdisjoint(range(*match[:2])))])


def find_time_spans(compact: str) -> list[tuple[int, int]]:
    """Return the start and end of every time that `parse_time` parses, in the result of `compact_text`."""
    return [(start, end) for start, end, name in _scan_text(compact, is_extended=True) if name == "time"]


def _scan_text(text: str, is_extended: bool) -> Iterator[_Match]:
    search, match_time = _compile_opening_pattern(is_extended).search, compile_time_pattern(is_extended).match
    match_amount = compile_amount_pattern().match
    position = 0
    while opening := search(text, position):
        start, position = opening.span()
        if opening.lastgroup == "idiom":
            continue
        time = match_time(text, start)
        end, name = time.end() if time else start, "time"
        if opening.lastgroup and (amount := match_amount(text, start)) and amount.end() > end:
            end, name = amount.end(), "number" if amount.lastgroup == "number" else "quantity"
        if end > start:
            yield start, end, name
            position = end
        else:
            position = start + 1
