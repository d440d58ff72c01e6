"""Rasa's entity markup: `[text](entity)`, `[text](entity:value)` and `[text]{"entity": …, "role": …}`."""

import json
import re
from typing import Annotated

import msgspec

from ..errors import Severity
from ..example import Example, Slot
from .corpus import ROLE_MARK, Vocabulary, build_slot_name
from .markup import LOOSE_NAME
from .names import strip_quotes
from .reading import ReadContext, quote_value

_ENTITY = re.compile(
    r"""\[ (?P<text>[^\[\]]++) \]
    (?: \( (?P<fields> \s*+ "entity" \s*+ : [^()\[]++ ) \)  # The JSON form, in the wrong brackets.
      | \( \s*+ (?P<entity>[^:)\[]++) (?: : (?P<value>[^)\[]++) )? \)
      | (?P<json> \{[^{}]*+\} | \[ (?: \s*+ \{[^{}]*+\} \s*+ ,? )++ \] )
      | """
    + LOOSE_NAME
    + ")",
    re.VERBOSE,
)
_BRACKETS = re.compile(r"(?P<literal>\[[^\[\]]*+\](?=[^\[{])(?!\s*+[(（]))|[\[\]]")
_TO_FULL_WIDTH = str.maketrans("[]", "［］")
_UNWRITABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class _Annotation(msgspec.Struct):
    entity: Annotated[str, msgspec.Meta(pattern=r"\S")]
    role: str | None = None
    group: str | int | None = None
    value: str | int | float | None = None


def parse_rasa_markup(line: str, row: int, context: ReadContext) -> Example:
    """Parse `line`, and report invalid annotations to `context` at `row`."""
    pieces: list[str | Slot] = []
    position = 0
    for match in _ENTITY.finditer(line):
        pieces += (line[position : match.start()], _parse_entity(match, row, context))
        position = match.end()
    return Example.from_pieces([*pieces, line[position:]])


def _parse_entity(match: re.Match[str], row: int, context: ReadContext) -> Slot | str:
    text = match["text"]
    if entity := match["entity"] or match["loose_name"]:
        first = _Annotation(entity, value=match["value"] and strip_quotes(match["value"]))
    else:
        try:
            encoded = match["json"] or f"{{{match['fields']}}}"
            decoded = msgspec.json.decode(encoded, type=_Annotation | list[_Annotation])
        except (msgspec.DecodeError, RecursionError) as error:
            message = f'cannot read {quote_value(match[0])} ({error}). Write [text]{{"entity": "name"}}.'
            context.add_diagnostic(Severity.LABEL, message, row)
            return text
        first, *others = decoded if isinstance(decoded, list) else [decoded]
        for other in others:
            message = f"slot {other.entity} {quote_value(text)} overlaps slot {first.entity} and is dropped."
            context.add_diagnostic(Severity.WARNING, message, row)
    if first.group is not None:
        context.unsupported_parts.add("Rasa's entity groups")
    canonical = None if first.value in (None, text) else str(first.value)
    return Slot(build_slot_name(first.entity, first.role), text, 0, 0, canonical)


def to_rasa_markup(example: Example, vocabulary: Vocabulary) -> str:
    """Format `example`, omitting the canonical values that `vocabulary` implies."""
    pieces = example.split_pieces()
    line = ""
    for index, piece in enumerate(pieces, 1):
        if isinstance(piece, Slot):
            line += f"[{piece.value.translate(_TO_FULL_WIDTH)}]{_format_annotation(piece, vocabulary)}"
        else:  # Rasa has no escapes, so a bracket that it would misread is written full width.
            piece += "[" if index < len(pieces) else " "  # The lookahead must see a following slot.
            line += _BRACKETS.sub(lambda m: m["literal"] or m[0].translate(_TO_FULL_WIDTH), piece)[:-1]
    return to_single_line(line)


def _format_annotation(slot: Slot, vocabulary: Vocabulary) -> str:
    entity, _, role = slot.name.partition(ROLE_MARK)
    value = None if slot.canonical_text == vocabulary.synonyms.get(slot.value) else slot.canonical_text
    if not role and not value and not re.search(r"[:)\[]", entity):
        return f"({entity})"
    fields = {key: text for key, text in {"entity": entity, "role": role, "value": value}.items() if text}
    inner = json.dumps(fields, ensure_ascii=False)[1:-1]
    return "{" + inner.replace("{", r"\u007b").replace("}", r"\u007d") + "}"


def to_single_line(text: str) -> str:
    return _UNWRITABLE.sub(" ", text).strip()
