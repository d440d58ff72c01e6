"""Converting an edited review sheet to training examples."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from ...runtime.labels import Labels
from ...schemas.errors import DiagnosticCollector, InputError
from ...schemas.example import Example
from ...schemas.formats.markup import parse_markup
from ...schemas.formats.reading import quote_value
from ...schemas.formats.tables import Table, build_heading_map, read_tables, select_tables
from ...schemas.sources import NameResolver
from ...schemas.text import normalize_text
from .review import EDITABLE_COLUMNS, PREDICTED_SEPARATOR

_HEADINGS = build_heading_map(**dict.fromkeys((*EDITABLE_COLUMNS, "right", "predicted"), ""))
_YES = {"y", "yes", "true", "1", "ok", "是", "对", "正确", "√", "✓", "✔"}
_NO = {"", "n", "no", "false", "0", "否", "错", "错误", "×", "✗"}


def read_corrections(sheet: Path, seed_examples: Sequence[Example] = ()) -> list[Example]:
    """Return the edited or confirmed rows of `sheet`. Their labels must occur in `seed_examples`, if any."""
    errors, labels = DiagnosticCollector(), Labels.from_examples(seed_examples)
    domains, intents, slot_names = (
        NameResolver(name, filter(None, known), errors, "If it is new, add a seed that has it.")
        for name, known in (("domain", labels.domains), ("intent", labels.intents), ("slot", labels.slots))
    )
    examples: dict[str, Example] = {}
    for row, record in _read_reviewed_records(sheet, errors):
        parsed = parse_markup(record["message"])
        domain = domains.resolve_name(record["domain"], sheet, row) if "domain" in record else None
        intent = intents.resolve_name(record["intent"], sheet, row) if "intent" in record else None
        slots = [replace(slot, name=slot_names.resolve_name(slot.name, sheet, row)) for slot in parsed.slots]
        example = replace(parsed, domain=domain, intent=intent, slots=tuple(slots))
        if examples.setdefault(example.text, example) != example:
            errors.add_error(
                f"an earlier row labels {quote_value(example.text)} differently. Keep one.", sheet, row
            )
    errors.raise_errors()
    if not examples:
        raise InputError("no row is corrected, or has `yes` under `right`. Edit and save the sheet.", sheet)
    return list(examples.values())


def apply_corrections(seed_examples: Sequence[Example], corrections: Sequence[Example]) -> list[Example]:
    """Return `seed_examples` and `corrections`. A correction replaces every seed example with its text."""
    corrected_texts = {example.text for example in corrections}
    return [*(example for example in seed_examples if example.text not in corrected_texts), *corrections]


def _is_review(table: Table) -> bool:
    return _HEADINGS.keys() <= set(table.columns)


def _read_reviewed_records(sheet: Path, errors: DiagnosticCollector) -> Iterator[tuple[int, dict[str, str]]]:
    tables = read_tables(sheet, _HEADINGS)
    if not any(map(_is_review, tables)):
        message = f"the file is not a review sheet of `aug inspect`. Keep the columns {', '.join(_HEADINGS)}."
        raise InputError(message, sheet, tables[0].header_row)
    for table in select_tables(tables, _is_review, sheet):
        for row, cells in table.rows:
            record = table.build_record(cells)
            current = PREDICTED_SEPARATOR.join(record.get(column, "") for column in EDITABLE_COLUMNS)
            # Whitespace is ignored, since cells are trimmed.
            is_edited = "".join(current.split()) != "".join(record.get("predicted", "").split())
            confirmation = normalize_text(record.get("right", ""))
            if confirmation not in _YES | _NO:
                errors.add_error(f"`right` takes yes or no, not {quote_value(record['right'])}.", sheet, row)
            elif "message" in record and (is_edited or confirmation in _YES):
                yield row, record
