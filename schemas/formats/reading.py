"""What all readers share: the state of one pass over a file, and helpers for messages."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import Diagnostic, DiagnosticCollector, Severity
from ..example import Example, Slot
from .corpus import ROLE_MARK, Vocabulary

log = logging.getLogger(__name__)

Rows = Iterator[tuple[int, Example]]  # Each with its row number in the file.


class ReadContext(DiagnosticCollector):
    """One pass over the file `path`. Diagnostics up to `tolerate` are collected; a worse one is raised.

    `keeps_all_rows` is for callers that need only texts: unannotated tasks stay, and labels are optional.
    While a directory or an archive is read, `path` is the file of the current row.
    """

    def __init__(
        self, path: Path, tolerate: Severity = Severity.WARNING, keeps_all_rows: bool = False
    ) -> None:
        super().__init__(tolerate)
        self.path, self.keeps_all_rows = path, keeps_all_rows
        self.requires_rows = True  # False if another file of the same corpus may have the rows.
        self.unannotated_rows: list[int] = []
        self._warned: set[str] = set()
        self.vocabulary = Vocabulary()
        self.unsupported_parts: set[str] = set()  # Parts of the file that `Example` cannot represent.

    def add_diagnostic(self, severity: Severity, message: str, row: int | None = None) -> None:
        self.record_diagnostic(Diagnostic(severity, message, self.path, row))

    def warn_once(self, message: str, row: int | None = None) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.add_diagnostic(Severity.WARNING, message, row)

    def filter_valid_slots(
        self, text: str, slots: Iterable[Slot], row: int, overlap: Severity = Severity.LABEL
    ) -> tuple[Slot, ...]:
        """Sort `slots`, and drop those that do not match `text` or that overlap an earlier or longer one."""
        kept: list[Slot] = []
        for slot in sorted(slots, key=lambda slot: (slot.start, -slot.end)):
            if not 0 <= slot.start < slot.end <= len(text) or text[slot.start : slot.end] != slot.value:
                self.add_diagnostic(Severity.LABEL, _describe_mismatch(text, slot), row)
            elif not kept or slot.start >= kept[-1].end:
                kept.append(slot)
            elif slot != kept[-1]:
                problem = f"{describe_slot(slot)} overlaps {describe_slot(kept[-1])} and cannot be kept."
                self.add_diagnostic(overlap, f"{problem} Remove or shorten one of them.", row)
        return tuple(kept)


def log_diagnostics(diagnostics: Sequence[Diagnostic], limit: int = 5) -> None:
    """Log the first `limit` of `diagnostics` as warnings, and the count of the rest."""
    for diagnostic in diagnostics[:limit]:
        log.warning("Warning: %s", diagnostic)
    if (hidden_count := len(diagnostics) - limit) > 0:
        log.warning("Warning: %d more. `aug check %s` lists them.", hidden_count, diagnostics[0].path)


def ensure_list(node: Any) -> list[Any]:
    """Wrap `node` in a list, unless it is one. An empty `node` gives an empty list."""
    return node if isinstance(node, list) else [node] if node else []


def quote_value(value: object) -> str:
    """Return the repr of `value`, truncated to fit in a message."""
    shown = repr(value)
    return shown if len(shown) <= 60 else shown[:59] + "…"


def format_names(names: Sequence[str], limit: int = 20) -> str:
    shown = [quote_value(name) for name in names if name]
    return ", ".join(shown[:limit]) + (", …" if len(shown) > limit else "")


def list_synonym_conflicts(vocabulary: Vocabulary) -> list[Diagnostic]:
    """Return a warning for each text in `vocabulary` that is a synonym of several canonical values."""
    return [
        Diagnostic(
            Severity.WARNING,
            f"the synonym {quote_value(text)} stands for each of {format_names(list(locations))}, "
            "so it gets no canonical value. Keep it under one of them.",
            *list(locations.values())[-1],
            kind="conflict",
        )
        for text, locations in vocabulary.synonym_locations.items()
        if len(locations) > 1
    ]


def list_unused_lookups(vocabulary: Vocabulary, slot_names: Sequence[str]) -> list[Diagnostic]:
    """Return a warning for each lookup in `vocabulary` that matches none of `slot_names`."""
    entities = {name.partition(ROLE_MARK)[0] for name in slot_names}
    hint = f"Rename it to one of {format_names(slot_names)}" if slot_names else "Label one in a question"
    return [
        Diagnostic(
            Severity.WARNING,
            f"the lookup {quote_value(name)} matches no slot, so its values are unused. {hint}.",
            *location,
            kind="unused lookup",
        )
        for name, location in vocabulary.lookup_locations.items()
        if name not in entities
    ]


def describe_slot(slot: Slot) -> str:
    return f"slot {slot.name} {quote_value(slot.value)} at {slot.start}-{slot.end}"


def _describe_mismatch(text: str, slot: Slot) -> str:
    if 0 <= slot.start < slot.end <= len(text):
        problem = f"does not match the text there, {quote_value(text[slot.start : slot.end])}"
    else:
        problem = f"is empty or outside the text, which has {len(text)} characters"
    start = text.find(slot.value) if slot.value else -1
    hint = f"Set start to {start} and end to {start + len(slot.value)}"
    return f"{describe_slot(slot)} {problem}. {hint if start >= 0 else 'Correct its value or its offsets'}."
