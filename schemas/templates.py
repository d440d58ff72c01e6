"""Template syntax of a YAML schema: `[value](slot)` markup with `@group`, `!` and `{a|b|}`."""

import re
from collections.abc import Callable
from functools import reduce
from typing import Any

from .errors import InputError
from .example import Example, Slot
from .formats.markup import parse_markup
from .limits import validate_length
from .schema import FIXED_GROUP, MAX_SLOTS, Template

MAX_COMBINATIONS = 10_000

_ALTERNATIVES = re.compile(r"\{([^{}|]*+\|[^{}]*+)\}")
_UNPAIRED_BRACE = re.compile(r"\{[^{}|]*+\||\|[^{}|]*+\}|\{[^{}\0]*+\0[^{}]*+\}")

type _Segment = tuple[str, tuple[Slot, ...], tuple[str | None, ...]]  # Text, its slots, and their groups.


def expand_template(markup: str, resolve_slot: Callable[[str], str] = str, **labels: Any) -> list[Template]:
    """Return a template with `labels` for each combination of the alternatives in `markup`.

    `resolve_slot` validates each slot name, and returns its declared spelling.
    """
    choices = _parse_choices(markup, resolve_slot)
    validate_length("text", "".join(max((text for text, _, _ in options), key=len) for options in choices))
    variants = reduce(_concatenate_segments, choices)
    if not all(text.strip() for text, _, _ in variants):
        raise InputError("the template can expand to an empty text. Keep some of it outside the braces.")
    templates = []
    for text, slots, groups in variants:
        example = Example(text=text, slots=slots, **labels)
        example = _collapse_spaces(example) if " " in text else example
        templates.append(Template(example, groups if any(groups) else ()))
    return templates


def _parse_choices(markup: str, resolve_slot: Callable[[str], str]) -> list[list[_Segment]]:
    """Parse `markup` into a sequence of choices. Text outside the braces is a choice with one option."""
    validate_length("line", markup)
    example = parse_markup(markup)
    if len(example.slots) > MAX_SLOTS:
        raise InputError(f"the template has more than {MAX_SLOTS} slots. Split it.")
    for slot in example.slots:
        validate_length("value", slot.value)
        if _ALTERNATIVES.search(slot.value):
            raise InputError("alternatives are not allowed inside a value. List them under `values`.")
    masked = "".join(
        piece if isinstance(piece, str) else "_" * len(piece.value) for piece in example.split_pieces()
    )
    if _UNPAIRED_BRACE.search(_ALTERNATIVES.sub("\0", masked)):
        raise InputError("the braces do not pair up, or they nest. Write alternatives as {a|b|}{c|d}.")
    choices = []
    position, combination_count = 0, 1
    for index, part in enumerate(_ALTERNATIVES.split(masked)):
        texts = part.split("|") if index % 2 else [part]
        if (combination_count := combination_count * len(texts)) > MAX_COMBINATIONS:
            raise InputError(f"the template has more than {MAX_COMBINATIONS:,} combinations. Split it.")
        options = []
        for text in texts:
            options.append(_extract_segment(example, position, position + len(text), resolve_slot))
            position += len(text) + 1  # A brace or a bar follows.
        choices.append(options)
    return choices


def _extract_segment(example: Example, start: int, end: int, resolve_slot: Callable[[str], str]) -> _Segment:
    slots, groups = [], []
    for slot in example.slots:
        if start <= slot.start < end:
            is_fixed = slot.name.endswith(("!", "！"))
            name, _, group = (slot.name[:-1] if is_fixed else slot.name).partition("@")
            name = resolve_slot(name.strip() or slot.name)
            slots.append(Slot(name, slot.value, slot.start - start, slot.end - start))
            groups.append(FIXED_GROUP if is_fixed else group.strip() or None)
    return example.text[start:end], tuple(slots), tuple(groups)


def _concatenate_segments(heads: list[_Segment], tails: list[_Segment]) -> list[_Segment]:
    """Join every head to every tail. Heads of equal length share the shifted slots of the tails."""
    shifted = {
        shift: [
            (text, tuple([Slot(s.name, s.value, s.start + shift, s.end + shift) for s in slots]), groups)
            for text, slots, groups in tails
        ]
        for shift in {len(text) for text, _, _ in heads}
    }
    return [
        (text + tail_text, slots + tail_slots, groups + tail_groups)
        for text, slots, groups in heads
        for tail_text, tail_slots, tail_groups in shifted[len(text)]
    ]


def _collapse_spaces(example: Example) -> Example:
    """Remove the extra space that an empty alternative leaves between two words."""
    pieces = [
        re.sub("  +", " ", piece) if isinstance(piece, str) else piece for piece in example.split_pieces()
    ]
    if isinstance(pieces[0], str):
        pieces[0] = pieces[0].lstrip(" ")
    if isinstance(pieces[-1], str):
        pieces[-1] = pieces[-1].rstrip(" ")
    return example.with_pieces(pieces)
