"""Applying a review to the corpus that it was written for."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ...schemas.errors import InputError
from ...schemas.example import Example, Slot
from ...schemas.formats import Corpus
from ...schemas.formats.catalog import collect_corpus, get_format_by_suffix
from ...schemas.formats.markup import parse_markup
from ...schemas.formats.reading import ReadContext, log_diagnostics, quote_value
from ...schemas.formats.writing import resolve_output_format, write_corpus
from ...schemas.split import list_labels
from ...schemas.storage.atomic import validate_no_overwrite
from ...schemas.text import normalize_text
from .review import (
    LABEL_FIELDS,
    ReviewLine,
    format_original,
    format_suggestions,
    hash_example,
    is_reviewed,
    read_review,
)

ACTIONS = {
    **dict.fromkeys(("accept", "接受", "采纳"), "accept"),
    **dict.fromkeys(("keep", "reject", "拒绝", "保留"), "keep"),
    **dict.fromkeys(("drop", "删除"), "drop"),
}
_BLANK = re.compile(r"[\s\x00-\x1f]")  # Cells are trimmed, and a workbook has spaces for control characters.
# What saving a review can do to a character: nothing or, in GBK, replace an unencodable one with one `?`
# per code point or per UTF-16 unit.
_ROUND_TRIPS: tuple[Callable[[str], str], ...] = (
    lambda character: character,
    lambda character: character.encode("gbk", "replace").decode("gbk"),
    lambda character: "??" if character > "\uffff" else character.encode("gbk", "replace").decode("gbk"),
)


class ReviewCounts(NamedTuple):
    written: int
    changed: int
    dropped: int
    unreviewed: int  # Lines of the review that were skipped.


def apply_review(
    source: Path, review: Path, output: Path, new_labels: bool = False, apply_all: bool = False
) -> ReviewCounts:
    """Write `source` with the corrections of `review` to `output`, or nothing if a line has an error.

    `new_labels` allows labels that `source` lacks. `apply_all` includes lines with no action and no edit.
    """
    validate_no_overwrite(output, source, review)
    format_name = resolve_output_format(output, get_format_by_suffix(output) or "jsonl")
    context = ReadContext(source)
    corpus = collect_corpus(context)
    log_diagnostics(context.diagnostics)
    corrections, unreviewed_count = _read_corrections(corpus, source, review, new_labels, apply_all)
    examples = [corrections.get(position, example) for position, example in enumerate(corpus.rows)]
    locations = [location for location, example in zip(corpus.locations, examples, strict=True) if example]
    kept = Corpus(list(filter(None, examples)), locations, corpus.vocabulary)
    write_corpus(kept, output, format_name, unread=context.unsupported_parts)
    changed_count = sum(new not in (None, corpus.rows[position]) for position, new in corrections.items())
    return ReviewCounts(len(locations), changed_count, len(examples) - len(locations), unreviewed_count)


def _read_corrections(
    corpus: Corpus, source: Path, review: Path, new_labels: bool, apply_all: bool
) -> tuple[dict[int, Example | None], int]:
    """Return the corrected example (None if dropped) by position, and the count of skipped lines."""
    positions_by_row = defaultdict(list)  # Each sheet of a workbook numbers its rows from 1.
    for position, location in enumerate(corpus.locations):
        positions_by_row[str(location.row)].append(position)
    corrector = _Corrector(corpus, new_labels)
    corrections: dict[int, Example | None] = {}
    unreviewed_count = 0
    for line_number, line in read_review(review):
        try:
            if "row" not in line or not re.fullmatch(".+-.{9}", line.get("check", "")):
                raise InputError("`row` or `check` is empty or truncated. Restore it, or remove the line.")
            digest = normalize_text(line["check"]).partition("-")[0]
            row = line["row"].replace(",", "").removesuffix(".0")
            positions = [
                index for index in positions_by_row[row] if hash_example(corpus.rows[index]) == digest
            ]
            if not positions:
                raise InputError(
                    f"`check` does not match row {line['row']} of {source} as it is now. "
                    "Name the file that the review was written for, or run `aug denoise` again."
                )
            # Skipped lines are validated too, so that an edit in the wrong column is reported.
            examples = [corrector.apply_line(corpus.rows[position], line) for position in positions]
            if not apply_all and _is_unreviewed(line, examples[0]):
                unreviewed_count += 1
                continue
            for position, example in zip(positions, examples, strict=True):
                if corrections.setdefault(position, example) != example:
                    raise InputError(f"an earlier line corrects row {row} differently. Remove one of them.")
        except InputError as error:
            raise InputError(error.message, review, line_number) from None
    return corrections, unreviewed_count


def _is_unreviewed(line: ReviewLine, corrected: Example | None) -> bool:
    """A spreadsheet's conversions, such as 007 to 7, are not edits: `corrected` has the labels restored."""
    if corrected is None or "action" in line:
        return False
    fields = [field for field in LABEL_FIELDS if f"suggested_{field}" in line]
    return not (is_reviewed(line) and is_reviewed(line | format_suggestions(corrected, fields)))


class _Corrector:
    def __init__(self, corpus: Corpus, new_labels: bool) -> None:
        self._allows_new_labels = new_labels
        self._known_labels = {label for example in corpus.rows for label in list_labels(example)}

    def apply_line(self, example: Example, line: ReviewLine) -> Example | None:
        """Return `example` as `line` corrects it, or None if `line` drops it."""
        action = ACTIONS.get(normalize_text(line.get("action", "accept")))
        if action is None:
            raise InputError(
                f"`action` {quote_value(line['action'])} is not known. Use accept, keep or drop."
            )
        if action != "accept":
            return example if action == "keep" else None
        for column, original in format_original(example).items():
            if column in line and not _is_equivalent(line[column], original):
                raise InputError(
                    f"`{column}` is read-only, and was {quote_value(original)}. Restore it, and write "
                    f"corrections under `suggested_{'slots' if column == 'text' else column}`."
                )
        for field in ("domain", "intent"):
            if cell := line.get(f"suggested_{field}"):
                example = replace(example, **{field: self._resolve_label(field, cell)})
        if cell := line.get("suggested_slots"):
            example = replace(example, slots=self._align_slots(example, parse_markup(cell)))
        return example

    def _resolve_label(self, label_type: str, cell: str) -> str:
        known = {name for category, name in self._known_labels if category == label_type and name}
        if cell in known:
            return cell
        matches = sorted(name for name in known if _is_equivalent(normalize_text(cell), normalize_text(name)))
        label = f"the {label_type} {quote_value(cell)}"
        if len(matches) > 1:
            raise InputError(f"{label} may be any of {quote_value(matches)}. Type it in full, as text.")
        if not (matches or self._allows_new_labels):
            raise InputError(f"no row has {label}. Correct it or, if it is intended, add --new-labels.")
        return matches[0] if matches else cell

    def _align_slots(self, example: Example, parsed: Example) -> tuple[Slot, ...]:
        """Map the slots of `parsed` onto the text of `example`, which a spreadsheet may have altered."""
        end_offsets = _align_characters(example.text, parsed.text)
        if end_offsets is None:
            raise InputError(
                f"without its markup, `suggested_slots` must read {quote_value(example.text)}. "
                "Mark slots as [value](slot), and change the text itself in the corpus."
            )
        # An unchanged slot keeps its canonical value.
        existing = {(slot.name, *_trim_span(slot)): slot for slot in example.slots}
        slots: list[Slot] = []
        for slot in parsed.slots:
            name = self._resolve_label("slot", slot.name)
            start, end = (len(_BLANK.sub("", parsed.text[:offset])) for offset in (slot.start, slot.end))
            start, end = bisect_right(end_offsets, start), bisect_left(end_offsets, end) + 1
            slots.append(existing.get((name, start, end), Slot(name, example.text[start:end], start, end)))
        return ReadContext(Path()).filter_valid_slots(example.text, slots, 0)


def _trim_span(slot: Slot) -> tuple[int, int]:
    start = slot.start + len(slot.value) - len(slot.value.lstrip())
    return start, start + len(slot.value.strip())


def _align_characters(text: str, cell: str) -> list[int] | None:
    """Return where each character of `text` ends in `cell` without blanks, or None if the texts differ."""
    for round_trip in _ROUND_TRIPS:
        pieces = ["" if _BLANK.match(character) else round_trip(character) for character in text]
        if "".join(pieces) == _BLANK.sub("", cell):
            return list(accumulate(map(len, pieces)))
    return None


def _is_equivalent(cell: str, text: str) -> bool:
    """Whether `cell` is `text`, or a spreadsheet's conversion of it: 7 for 007, or TRUE for true."""
    with suppress(ValueError):
        return float(cell) == float(text) or cell == text
    return _align_characters(text, cell) is not None or cell == text.upper() in ("TRUE", "FALSE")
