"""JSON Lines, the native corpus format. Reading and writing stream in constant memory."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import batched, islice
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import msgspec
from msgspec.structs import replace

from ..errors import Severity
from ..example import Example, Slot
from ..limits import read_bounded_lines, validate_depth
from ..read_options import get_read_options
from .corpus import Corpus
from .names import QUOTES
from .reading import ReadContext, Rows
from .records import MAX_SEED_ID, read_record, validate_records

_SAMPLE_LINES = 1000
_NonEmptyText = Annotated[str, msgspec.Meta(min_length=1)]


class _NativeSlot(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    name: _NonEmptyText
    value: _NonEmptyText
    start: int
    end: int
    canonical: str | None = None


class _NativeRecord(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """A record as aug writes it. Typed decoding is several times faster than `read_record`."""

    text: _NonEmptyText
    domain: _NonEmptyText | None = None
    intent: _NonEmptyText | None = None
    slots: tuple[_NativeSlot, ...] = ()
    seed: Annotated[int, msgspec.Meta(ge=0, le=MAX_SEED_ID)] | str | None = None
    method: str | None = None


_NATIVE_DECODER = msgspec.json.Decoder(_NativeRecord)


def read_jsonl(context: ReadContext) -> Rows:
    """Yield the examples of `context.path`, numbered by line."""
    options = get_read_options()
    columns = {options.text_column, options.intent_column, options.domain_column, *options.slot_columns}
    use_fast_path = columns.isdisjoint(_NativeRecord.__struct_fields__)
    validate_records(list(_decode_sample(context.path)), context)
    for row, line in enumerate(read_bounded_lines(context.path), 1):
        if use_fast_path and (example := _decode_native_line(line)):
            yield row, example
        elif line.strip():
            yield from ((row, example) for example in _decode_line(line, row, context))


def _decode_sample(path: Path) -> Iterator[Any]:
    for line in islice(read_bounded_lines(path), _SAMPLE_LINES):
        with suppress(msgspec.DecodeError, RecursionError):  # `_decode_line` reports it.
            yield msgspec.json.decode(line)


def _decode_native_line(line: str) -> Example | None:
    """Return None if `line` needs any normalization or diagnostic."""
    try:
        record = _NATIVE_DECODER.decode(line)
    except msgspec.DecodeError:
        return None
    text, position, slots = record.text, 0, []
    for slot in record.slots:
        if slot.start < position or text[slot.start : slot.end] != slot.value:
            return None
        position = slot.start + len(slot.value)
        if slot.end != position or slot.name != slot.name.strip().strip(QUOTES):
            return None
        slots.append(Slot(slot.name, slot.value, slot.start, position, slot.canonical))
    domain, intent = record.domain, record.intent
    if text.isspace() or (domain and domain != domain.strip()) or (intent and intent != intent.strip()):
        return None
    return Example(
        text=text, domain=domain, intent=intent, slots=tuple(slots), seed=record.seed, method=record.method
    )


def _decode_line(line: str, row: int, context: ReadContext) -> Iterable[Example]:
    try:
        record = validate_depth(msgspec.json.decode(line))
    except (msgspec.DecodeError, RecursionError) as error:
        hint = 'Write one object per line, such as {"text": "…", "intent": "…"}.'
        context.add_diagnostic(Severity.ROW, f"the line is not valid JSON ({error}). {hint}", row)
        return ()
    return read_record(record, row, context)


def write_jsonl(corpus: Corpus, path: Path) -> None:
    with path.open("wb") as file:
        stream_jsonl(file, corpus.rows)


def stream_jsonl(file: BinaryIO, examples: Iterable[Example]) -> int:
    """Stream `examples` to `file`, and return their count."""
    encoder, count = msgspec.json.Encoder(), 0
    for batch in batched(examples, 4096, strict=False):
        file.write(encoder.encode_lines([item if item.extra is None else to_record(item) for item in batch]))
        count += len(batch)
    return count


def to_record(example: Example) -> dict[str, Any]:
    """Return `example` as a JSON object, with the keys of `extra` at the top level."""
    record = msgspec.to_builtins(replace(example, extra=None))
    return record | {key: value for key, value in (example.extra or {}).items() if key not in record}
