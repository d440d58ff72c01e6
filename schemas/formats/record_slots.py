"""Extract the slots of a JSON object or table row, in any of the representations that tools write."""

import ast
import re
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec

from ..errors import Severity
from ..example import Slot
from ..limits import validate_depth
from ..text import normalize_text
from . import label_studio
from .corpus import build_slot_name
from .names import strip_quotes
from .reading import ReadContext, ensure_list, quote_value
from .spans import from_utf16, locate_slots, parse_offset, remove_whitespace
from .tags import TAG, parse_tag_sequence

_SLOT_LIST_KEYS = ("slots", "槽位", "entities", "spans")
_FIELD_ALIASES = {
    "name": ("name", "entity", "label", "slot", "type"),
    "value": ("value", "text"),
    "start": ("start", "start_offset"),
    "end": ("end", "end_offset"),
}
_KNOWN_SLOT_KEYS = {"canonical", "role"}.union(*_FIELD_ALIASES.values())
_TAG_KEYS = {"label", "labels", "tags", "ner_tags", "bio", "slots", "intent", "标签"}
_MASSIVE_SPAN = re.compile(r"\[([^\[\]:]++):([^\[\]]++)\]")
_PAIR_SEPARATOR = re.compile(r"[;；\n]|[,，](?=\s*+[\"'“]?[^\W\d]\w*+[\"'”]?\s*+[=:：])")
_PLACEHOLDERS = {"-", "--", "—", "/", "无", "空", "n/a", "na", "nan", "none", "null"}


class _SlotFields(msgspec.Struct):
    name: Annotated[str, msgspec.Meta(pattern=r"\S")] | int  # Older doccano versions export label ids.
    value: str | int | float | None = None
    start: int | None = None
    end: int | None = None
    canonical: Any = None
    role: str | None = None


def pop_slot_items(text: str, record: dict[str, Any], row: int, context: ReadContext) -> list[Any]:
    """Remove the keys that hold slots from `record`, and return their slot objects."""
    items: list[Any] = []
    standard_key = next((key for key in record if key.lower() in _SLOT_LIST_KEYS), None)
    for key, value in list(record.items()):
        slots = parse_tag_sequence(text, value, row, context) if key.lower() in _TAG_KEYS else None
        if slots is not None:
            items += map(msgspec.structs.asdict, slots)
        elif key == "annot_utt" and isinstance(value, str):
            items += _convert_massive(text, value)
        elif key == standard_key or _has_spans(key, value, has_standard_key=standard_key is not None):
            items += _convert_items(text, value, row, context)
        else:
            continue
        del record[key]
    return items


def _has_spans(key: str, value: Any, has_standard_key: bool) -> bool:
    """Annotation tools let the user name the key, so the structure of `value` decides."""
    if isinstance(value, list) and value and all(map(label_studio.is_span, value)):
        return True
    if has_standard_key:
        return False
    if key in ("label", "labels"):  # doccano puts spans or classes here, by the type of the project.
        if isinstance(value, dict):
            return all(isinstance(spans, dict) for spans in value.values())
        return isinstance(value, list) and all(isinstance(item, list | dict) for item in value)
    return isinstance(value, list) and bool(value) and all(map(_is_span, value))


def _is_span(item: Any) -> bool:
    match item:
        case [int(), int(), str()]:
            return True
        case dict():
            return all(item.keys() & _FIELD_ALIASES[field] for field in ("name", "start", "end"))
    return False


def _convert_items(text: str, items: Any, row: int, context: ReadContext) -> Iterator[Any]:
    if not isinstance(items, dict):
        for item in ensure_list(items):
            if label_studio.is_span(item):
                yield from label_studio.convert_span(text, item, row, context)
            else:
                yield item
        return
    for name, values in items.items():
        if isinstance(values, dict):
            yield from _convert_cluener(name, values)
            continue
        for value in values if isinstance(values, list) else [values]:
            if value not in (None, ""):
                yield {"name": name, "value": value}


def _convert_cluener(name: str, spans_by_value: dict[str, Any]) -> Iterator[Any]:
    """Convert `{value: [[start, end]]}`. The end is inclusive, except in some re-exports."""
    for value, spans in spans_by_value.items():
        for span in ensure_list(spans):
            match list(map(parse_offset, span)) if isinstance(span, list) else span:
                case [int(start), int(end)]:
                    end += end - start != len(value)
                    yield {"name": name, "value": value, "start": start, "end": end}
                case _:
                    yield {name: {value: span}}


def _convert_massive(text: str, annotated: str) -> Iterator[dict[str, Any]]:
    """Convert the `[name : value]` markup in `annotated`, whose whitespace differs from that of `text`."""
    indices = [index for index, character in enumerate(text) if not character.isspace()]
    is_aligned = remove_whitespace(_MASSIVE_SPAN.sub(r"\2", annotated)) == remove_whitespace(text)
    consumed = position = 0
    for match in _MASSIVE_SPAN.finditer(annotated):
        first = consumed + len(remove_whitespace(annotated[position : match.start()]))
        consumed, position = first + len(remove_whitespace(match[2])), match.end()
        if is_aligned and consumed > first:
            start, end = indices[first], indices[consumed - 1] + 1
            yield {"name": match[1], "value": text[start:end], "start": start, "end": end}
        else:
            yield {"name": match[1], "value": match[2].strip()}


def decode_cell(cell: str) -> Any:
    """Decode a list or dict from `cell`, as JSON or as the Python literal that pandas writes; else None."""
    if cell[:1] + cell[-1:] not in ("[]", "{}"):
        return None
    cell = re.sub(r"(?<=[:,])\xa0", " ", cell)  # No-break spaces, as copied from a web page.
    try:
        return validate_depth(msgspec.json.decode(cell))
    except msgspec.DecodeError, RecursionError:
        if not re.fullmatch(r"[^\\']*+'[^\\]*+", cell):  # Python would print warnings about escapes.
            return None
    try:
        return validate_depth(msgspec.json.decode(msgspec.json.encode(ast.literal_eval(cell))))
    except ValueError, SyntaxError, TypeError, MemoryError, RecursionError:
        return None


def parse_slots_cell(cell: str) -> Any:
    """Parse `cell` as JSON, as tags, or as pairs such as `org=保定; time=3月`."""
    if (decoded := decode_cell(cell)) is not None:
        return decoded
    if normalize_text(cell) in _PLACEHOLDERS:
        return []
    if all(map(TAG.fullmatch, tags := cell.split())):
        return tags
    pieces = (piece for piece in _PAIR_SEPARATOR.split(cell.strip("{}")) if piece.strip())
    pairs = (re.split(r"[=:：]", piece, maxsplit=1) for piece in pieces)
    return [{"name": p[0], "value": strip_quotes(p[1])} if len(p) == 2 else p[0] for p in pairs]


def split_slot_cell(text: str, cell: str) -> list[str]:
    """Split `cell` if its parts, but not the whole, occur in `text`. A placeholder like `-` gives none."""
    if normalize_text(cell) in _PLACEHOLDERS:
        return []
    values = [value for value in map(str.strip, re.split(r"[、,，;；/|\n]", cell)) if value]
    normalized = normalize_text(text)
    is_list = normalize_text(cell) not in normalized and all(normalize_text(v) in normalized for v in values)
    return values if is_list else [cell]


def convert_slot_column(text: str, name: str, cell: Any, row: int, context: ReadContext) -> list[Any]:
    """Return the slot objects in `cell` of column `name`, which holds that slot's values, spans or pairs."""
    if isinstance(cell, str) and cell not in text and re.search(r"^[\[{]|=", cell):
        cell = parse_slots_cell(cell)
    elif isinstance(cell, str):
        cell = split_slot_cell(text, cell.strip())
    is_plain = not any(isinstance(item, dict | list) for item in ensure_list(cell))
    return list(_convert_items(text, {name: cell} if is_plain else cell, row, context))


def build_slots(text: str, items: list[Any], row: int, context: ReadContext) -> tuple[Slot, ...]:
    """Convert `items` to validated slots in text order. An item without offsets is searched for in `text`."""
    if not items:
        return ()
    located, unlocated = [], []
    overlap_severity, is_rasa = Severity.LABEL, False
    for item in items:
        match fields := _parse_fields(item, context):
            case _SlotFields(name, value, int(start), int(end), canonical, role):
                is_rasa |= "entity" in item
                if value is None:  # doccano, which allows overlaps.
                    overlap_severity = Severity.WARNING
                    start, end = _convert_doccano_span(text, start, end, row, context)
                    value = text[start:end]
                located.append(Slot(build_slot_name(str(name), role), str(value), start, end, canonical))
            case _SlotFields(name, value, None, None, canonical) if value is not None:
                unlocated.append(Slot(strip_quotes(str(name)), str(value), 0, 0, canonical))
            case _:
                hint = 'Write it as {"name": "org", "value": "保定", "start": 0, "end": 2}.'
                message = f"cannot read the slot {quote_value(item)}. {hint}"
                context.add_diagnostic(Severity.LABEL, message, row)
        if fields and isinstance(fields.name, int):
            message = "slots are named by label id. For names, export from doccano with text labels."
            context.warn_once(message, row)
    if is_rasa:
        located = list(_resolve_rasa_synonyms(text, located))
    located += locate_slots(text, unlocated, row, context)
    return context.filter_valid_slots(text, located, row, overlap_severity)


def _parse_fields(item: Any, context: ReadContext) -> _SlotFields | None:
    if isinstance(item, list) and len(item) == 3:
        item = dict(zip(("start", "end", "name"), item, strict=True))
    if not isinstance(item, dict):
        return None
    context.unsupported_parts.update(f'the key "{key}" of slots' for key in item.keys() - _KNOWN_SLOT_KEYS)
    fields = {field: item[k] for field, keys in _FIELD_ALIASES.items() for k in reversed(keys) if k in item}
    try:
        return msgspec.convert(item | fields, _SlotFields, strict=False)  # An offset may be 2.0 or "2".
    except msgspec.ValidationError:
        return None


def _convert_doccano_span(text: str, start: int, end: int, row: int, context: ReadContext) -> tuple[int, int]:
    """doccano counts UTF-16 units, except in imported spans, and gives no value to check against."""
    span = from_utf16(text, start, end) or (start, end)
    if span != (start, end) and end <= len(text):
        message = (
            f"the span {start}-{end} is read as {quote_value(text[span[0] : span[1]])}, in doccano's UTF-16 "
            f'units. If {quote_value(text[start:end])} is meant, write the slot with a "value".'
        )
        context.add_diagnostic(Severity.WARNING, message, row)
    return span


def _resolve_rasa_synonyms(text: str, slots: list[Slot]) -> Iterator[Slot]:
    """In Rasa, a value that differs from the span's text is canonical, unless the offsets are shifted."""
    labelled = {text[slot.start : slot.end] for slot in slots}
    for slot in slots:
        span_text = text[slot.start : slot.end]
        is_shifted = len(slot.value) == len(span_text) and slot.value in text and slot.value not in labelled
        is_synonym = slot.value != span_text and slot.end <= len(text) and not is_shifted
        canonical = slot.value if slot.canonical is None else slot.canonical
        yield Slot(slot.name, span_text, slot.start, slot.end, canonical) if is_synonym else slot
