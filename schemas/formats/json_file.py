"""JSON documents: a list of records or of Label Studio tasks, and Rasa's legacy format."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec

from ..errors import InputError, Severity
from ..files import read_text
from ..limits import validate_depth
from . import label_studio
from .corpus import ROLE_MARK, Corpus, Location
from .jsonl import to_record
from .reading import ReadContext, Rows, ensure_list, quote_value
from .records import find_text_key, read_record, validate_records


def read_json(context: ReadContext) -> Rows:
    """Yield the examples of `context.path`, numbered by their position in the list, from 1."""
    match document := _load_document(context.path):
        case {"rasa_nlu_data": dict(sections)}:
            _read_vocabulary(sections, context)
            records = ensure_list(sections.get("common_examples"))
        case {"data": list(records)} if "text" not in document:
            context.unsupported_parts.update(
                f'the key "{key}" of the file' for key in document.keys() - {"data"}
            )
        case _:
            records = ensure_list(document)
    objects = [record for record in records if isinstance(record, dict)]
    is_flat_export = any(map(label_studio.is_flat_export, objects))
    if is_flat_export and not any(map(find_text_key, objects)):
        text_key = label_studio.infer_shared_text_key(objects)
        for record in objects:
            if text_key in record:
                record["text"] = record.pop(text_key)
    validate_records(records, context)
    rows = (
        (row, context.vocabulary.assign_canonicals(example))
        for row, record in enumerate(records, 1)
        for example in read_record(record, row, context)
    )
    yield from label_studio.select_annotations(rows, context) if is_flat_export else rows


def _load_document(path: Path) -> Any:
    text = read_text(path)
    try:
        document = validate_depth(json.loads(text))  # Unlike msgspec, `json` reports the line of an error.
        msgspec.json.encode(document)  # Rejects a lone surrogate, which no writer could encode.
    except json.JSONDecodeError as error:
        message = f"the file is not valid JSON ({error.msg}, column {error.colno}). Check commas and quotes."
        raise InputError(message, path, error.lineno) from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"the JSON cannot be used ({error}). Export it again.", path) from None
    return document


def _read_vocabulary(sections: dict[str, Any], context: ReadContext) -> None:
    if sections.get("regex_features"):
        context.unsupported_parts.add("Rasa's regular expressions")
    for item in ensure_list(sections.get("entity_synonyms")) + ensure_list(sections.get("lookup_tables")):
        match item:
            case {"value": str(canonical), "synonyms": list(texts)}:
                for text in filter(None, texts):
                    context.vocabulary.add_synonym(str(text), canonical, Location(context.path))
            case {"name": str(entity), "elements": list(texts)}:
                context.vocabulary.add_lookup(entity, map(str, filter(None, texts)), Location(context.path))
            case _:
                message = f"{quote_value(item)} is not read. List its values in the file."
                context.add_diagnostic(Severity.WARNING, message)


def write_slot_dict_json(corpus: Corpus, path: Path) -> None:
    """Write `corpus` with slots as `{name: value}`, or `{name: [value, value]}` for a repeated name."""
    records = []
    for example in corpus.rows:
        values = defaultdict(list)
        for slot in example.slots:
            values[slot.name].append(slot.value)
        slots = {name: texts if len(texts) > 1 else texts[0] for name, texts in values.items()}
        records.append(to_record(example) | {"slots": slots})
    _write_document(records, path)


def write_rasa_json(corpus: Corpus, path: Path) -> None:
    records = []
    for example in corpus.rows:
        entities = []
        for slot in example.slots:
            entity, _, role = slot.name.partition(ROLE_MARK)
            fields = {"start": slot.start, "end": slot.end, "value": slot.canonical_text or slot.value}
            entities.append(fields | {"entity": entity} | ({"role": role} if role else {}))
        intent = {"intent": example.intent} if example.intent else {}
        records.append({"text": example.text, **intent, "entities": entities})
    synonyms, lookups = corpus.vocabulary.group_synonyms(), corpus.vocabulary.lookups
    sections = {
        "common_examples": records,
        "entity_synonyms": [{"value": value, "synonyms": texts} for value, texts in synonyms.items()],
        "lookup_tables": [{"name": name, "elements": texts} for name, texts in lookups.items()],
    }
    _write_document({"rasa_nlu_data": sections}, path)


def _write_document(document: object, path: Path) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(document)) + b"\n")
