"""Convert JSON objects from aug, Rasa, doccano, Label Studio, CLUENER or MASSIVE to examples."""

from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from ..errors import InputError, Severity
from ..example import Example
from ..limits import validate_length
from ..read_options import ReadOptions, get_read_options
from . import label_studio
from .reading import ReadContext, format_names, quote_value
from .record_slots import build_slots, convert_slot_column, pop_slot_items
from .similar_questions import create_similar_examples, is_similar_heading, split_questions
from .unsupported import create_format_error

MAX_SEED_ID = 2**63 - 1  # A larger id is kept as a string, which every stored format can hold.

_TEXT_KEYS = ("text", "sentence", "query", "question", "utterance", "utt", "文本", "问题", "问句", "标准问")
_INTENT_KEYS = ("intent", "意图", "cats", "label", "labels", "标签")


def validate_records(records: Sequence[Any], context: ReadContext) -> None:
    """Reject a file whose first `records` have no text, or lack the key that a column option names."""
    objects = [record for record in records if isinstance(record, dict)]
    if not objects or any(map(label_studio.is_task, objects)):
        return
    keys = dict.fromkeys(key for record in objects for key in record)
    key_names, options = format_names(list(keys)), get_read_options()
    if not any(map(find_text_key, objects)):
        problem = f'the JSON has the keys {key_names} but no "{options.text_column or "text"}"'
        hint = "If a key holds the question, name it with --text-column. "
        raise create_format_error(problem, context.path, hint)
    if context.keeps_all_rows:
        return
    if options.intent_column and not _find_key(keys, options.intent_column, *_INTENT_KEYS):
        message = f"--intent-column {options.intent_column!r} matches no key. The keys are {key_names}."
        raise InputError(message, context.path)
    expected = [] if "slots" in keys else [("--slot-column", name) for name in options.slot_columns]
    if options.domain_column and "domain" not in keys:
        expected.append(("--domain-column", options.domain_column))
    for option, name in expected:
        if not _find_key(keys, name):
            context.warn_once(f"{option} {name!r} matches no key. The keys are {key_names}.")


def read_record(record: Any, row: int, context: ReadContext) -> Iterator[Example]:
    """Yield the example of `record`, and one for each of its similar questions."""
    questions = []
    if isinstance(record, dict) and "slots" not in record and not context.keeps_all_rows:
        for key in list(filter(is_similar_heading, record)):
            questions += split_questions(record.pop(key))
    if example := from_record(record, row, context):
        example = replace(example, intent=example.intent or example.text) if questions else example
        yield example
        yield from create_similar_examples(example, questions, row, context)


def from_record(
    record: Any, row: int, context: ReadContext, options: ReadOptions | None = None
) -> Example | None:
    """Convert `record`, reporting errors at `row`. `options` names its keys, and defaults to the active ones.

    Return None for an unannotated task, and for a record without text if `context` tolerates that.
    """
    options = options or get_read_options()
    if not isinstance(record, dict):
        message = f'expected an object such as {{"text": …}}, but found {quote_value(record)}. Correct it.'
        context.add_diagnostic(Severity.ROW, message, row)
        return None
    is_task = label_studio.is_task(record)
    fields = label_studio.flatten_task(record, row, context) if is_task else dict(record)
    if fields is None:
        return None
    text_key = find_text_key(fields, options) or (label_studio.infer_text_key(fields) if is_task else None)
    text = fields.pop(text_key) if text_key else None
    if not isinstance(text, str) or not text.strip():
        hint = "Name its key with --text-column" if is_task else "Add it"
        context.add_diagnostic(Severity.ROW, f'the row has no "text". {hint}, or remove the row.', row)
        return None
    validate_length("text", text, context.path, row)
    domain_keys = ("domain", "领域", "scenario") if "annot_utt" in fields else ("domain", "领域")
    domain, intent = _pop_value(fields, options.domain_column), _pop_value(fields, options.intent_column)
    items = []
    for name in options.slot_columns:
        items += convert_slot_column(text, name, _pop_value(fields, name), row, context)
    slots = build_slots(text, items + pop_slot_items(text, fields, row, context), row, context)
    domain = _parse_label(_pop_value(fields, *domain_keys) if domain is None else domain, row, context)
    intent = _parse_label(_pop_intent(fields, row, context) if intent is None else intent, row, context)
    seed = fields.pop("seed") if type(fields.get("seed")) in (int, str) else None
    seed = str(seed) if isinstance(seed, int) and abs(seed) > MAX_SEED_ID else seed
    method = fields.pop("method") if isinstance(fields.get("method"), str) else None
    return Example(
        text=text, domain=domain, intent=intent, slots=slots, seed=seed, method=method, extra=fields or None
    )


@lru_cache(256)
def _list_case_variants(names: tuple[str | None, ...]) -> list[str]:
    return [key for name in names if name for key in (name, name.title(), name.upper())]


def _find_key(keys: Container[str], *names: str | None) -> str | None:
    """Return the first of `names` that is in `keys` as given, in title case or in upper case."""
    for key in _list_case_variants(names):
        if key in keys:
            return key
    return None


def _pop_value(record: dict[str, Any], *names: str | None) -> Any:
    return record.pop(key) if (key := _find_key(record, *names)) else None


def find_text_key(record: dict[str, Any], options: ReadOptions | None = None) -> str | None:
    if key := _find_key(record, (options or get_read_options()).text_column, *_TEXT_KEYS):
        return key
    return "data" if isinstance(record.get("data"), str) else None  # Older doccano versions.


def _pop_intent(record: dict[str, Any], row: int, context: ReadContext) -> Any:
    if key := _find_key(record, *_INTENT_KEYS):
        return record.pop(key)
    match record.get("annotations"):  # Classes in older doccano versions.
        case [{"label": _}, *_] as classes if all(isinstance(item, dict) for item in classes):
            return [item.get("label") for item in record.pop("annotations")]
    if label_studio.is_flat_export(record) and not context.keeps_all_rows:
        # A choice is keyed by the name of the user's control, so it looks like a field of the task's data.
        keys = [key for key in record if isinstance(record[key], str)]
        if keys := [key for key in keys if key not in label_studio.METADATA_KEYS]:
            hint = f"If one of {format_names(keys)} holds the intent, give --intent-column."
            context.warn_once(f"no key is named `intent`. {hint}", row)
    return None


def _parse_label(label: Any, row: int, context: ReadContext) -> str | None:
    if isinstance(label, dict) and "choices" in label:  # Label Studio's flat exports.
        label = label["choices"]
    if isinstance(label, list):
        if len(label) > 1:
            message = f"the row has several labels, {quote_value(label)}. Keep one."
            context.add_diagnostic(Severity.LABEL, message, row)
        label = label[0] if label else None
    if isinstance(label, dict) and "name" in label:  # Rasa's parse responses.
        label = label["name"]
    if isinstance(label, dict | list):
        message = f"the label {quote_value(label)} is not a name. Write it as a string."
        context.add_diagnostic(Severity.LABEL, message, row)
        return None
    return None if label is None else str(label).strip() or None
