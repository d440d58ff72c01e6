"""Label Studio's exports: tasks (JSON), and flat records (JSON-MIN, CSV and TSV)."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from ..errors import Severity
from ..limits import validate_length
from ..read_options import get_read_options
from .reading import ReadContext, Rows, ensure_list
from .spans import align_span, parse_offset

METADATA_KEYS = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "was_cancelled"}
_SEVERAL_ANNOTATIONS = "the task has several annotations. The last is used."


def is_task(record: dict[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) and "text" not in record


def is_flat_export(keys: Iterable[str]) -> bool:
    return "annotation_id" in keys


def is_span(item: Any) -> bool:
    return isinstance(item, dict) and isinstance(item.get("labels"), list) and "start" in item


def infer_text_key(record: dict[str, Any]) -> str | None:
    """Return the key of the annotated text, whose name each project chooses; None if it is ambiguous."""
    options = get_read_options()
    excluded = METADATA_KEYS | {"intent", "domain", options.intent_column, options.domain_column}
    keys = [key for key, value in record.items() if isinstance(value, str) and key not in excluded]
    spans = (item for value in record.values() if isinstance(value, list) for item in value if is_span(item))
    if len(keys) > 1 and (span := next(spans, None)) and isinstance(value := span.get("text"), str):
        keys = [key for key in keys if value in record[key]]
        keys = [key for key in keys if record[key].find(value) == span["start"]] or keys
    return keys[0] if len(keys) == 1 else None


def infer_shared_text_key(records: Iterable[dict[str, Any]]) -> str | None:
    """Return the text key on which all unambiguous `records` agree, if there is one."""
    keys = set(map(infer_text_key, records)) - {None}
    return keys.pop() if len(keys) == 1 else None


def flatten_task(task: dict[str, Any], row: int, context: ReadContext) -> dict[str, Any] | None:
    """Merge the data of `task` with the labels of its last annotation; None if it has no annotation."""
    annotations = [
        annotation
        for annotation in _filter_objects(task.get("annotations") or task.get("completions"))
        if not annotation.get("was_cancelled") and not annotation.get("skipped")
    ]
    if not annotations and not context.keeps_all_rows:
        context.unannotated_rows.append(row)
        return None
    if len(annotations) > 1:
        context.add_diagnostic(Severity.WARNING, _SEVERAL_ANNOTATIONS, row)
    if task.get("predictions"):
        context.unsupported_parts.add("Label Studio's predictions")
    spans: list[dict[str, Any]] = []
    classes: dict[str, list[Any]] = {}
    for result in _filter_objects(annotations[-1].get("result")) if annotations else []:
        match value := result.get("value", {}):
            case {"labels": list()}:
                spans.append({"start": None} | value)
            case {"choices": list(choices)}:
                classes.setdefault(_get_choice_key(str(result.get("from_name"))), []).extend(choices)
            case _:
                context.unsupported_parts.add(f"Label Studio's results of type {result.get('type')}")
    return task["data"] | classes | {"slots": spans}


def _get_choice_key(control: str) -> str:
    options = get_read_options()
    if control in (options.intent_column, options.domain_column):
        return control
    return "domain" if "domain" in control.lower() or "领域" in control else "intent"


def convert_span(text: str, span: dict[str, Any], row: int, context: ReadContext) -> Iterator[dict[str, Any]]:
    """Yield a slot object for each label of `span`, with its offsets aligned to `text`."""
    start, end, value = parse_offset(span.get("start")), parse_offset(span.get("end")), span.get("text")
    if isinstance(start, int) and isinstance(end, int):
        if value is None:
            value = text[start:end]
        elif isinstance(value, str) and text[start:end] != value:
            validate_length("value", value, context.path, row)
            value = value if value in text else value.replace("\\n", "\n")  # The editor escapes line feeds.
            start, end = align_span(text, value, start) or (start, end)
    for name in span["labels"]:
        yield {"name": name, "value": value, "start": start, "end": end}


def select_annotations(rows: Rows, context: ReadContext) -> Rows:
    """Yield the last annotation of each task. In a flat export, `rows` has one entry per annotation."""
    if context.keeps_all_rows:
        yield from rows
        return
    for _, group in groupby(rows, lambda item: ((item[1].extra or {}).get("id", item[0]), item[1].text)):
        task_rows, annotated = list(group), []
        for row, example in task_rows:
            metadata = example.extra or {}
            is_cancelled = str(metadata.get("was_cancelled")).lower() in ("true", "1")
            if not is_cancelled and (example.slots or example.intent or metadata.get("annotation_id")):
                annotated.append((row, example))
        if len(annotated) > 1:
            context.add_diagnostic(Severity.WARNING, _SEVERAL_ANNOTATIONS, annotated[-1][0])
        if annotated:
            yield annotated[-1]
        else:
            context.unannotated_rows.append(task_rows[0][0])


def _filter_objects(items: Any) -> list[dict[str, Any]]:
    return [item for item in ensure_list(items) if isinstance(item, dict)]
