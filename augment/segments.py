"""A template as a list of segments, each plain text or one slot.

    segments = Segment.from_example(template.example, template.groups)
    template = build_template(segments, domain=domain, intent=intent, seed=seed, method="recombine")

A subclass may append fields and add methods; the class methods then return instances of it.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Any, Self

from msgspec import Struct

from ..schemas.example import Example, Slot
from ..schemas.schema import Template


class Segment(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Plain text, or the value of `slot`. Generators store it as an array, so the field order is fixed."""

    text: str
    slot: str | None = None
    group: str | None = None
    canonical: str | None = None

    @classmethod
    def from_slots(cls, slots: Sequence[Slot], groups: Sequence[str | None]) -> list[Self]:
        """Return one segment per slot. `groups` is empty, or has each slot's value group."""
        return [
            cls(slot.value, slot.name, group, slot.canonical_text)
            for slot, group in zip_longest(slots, groups)
        ]

    @classmethod
    def from_example(
        cls,
        example: Example,
        groups: Sequence[str | None],
        tokenize: Callable[[str], Iterable[str]] | None = None,
    ) -> list[Self]:
        """Split `example` at its slots, which take `groups`; `tokenize` splits the text between them."""
        slots, pieces = iter(cls.from_slots(example.slots, groups)), example.split_pieces()
        if tokenize:
            pieces = [token for p in pieces for token in (tokenize(p) if isinstance(p, str) else [p])]
        return [cls(piece) if isinstance(piece, str) else next(slots) for piece in pieces]


def join_segments(segments: Iterable[Segment], **fields: Any) -> Example:
    """Concatenate `segments` into an example. `fields` are its other attributes, such as `intent`."""
    pieces = [Slot(s.slot, s.text, 0, 0, s.canonical) if s.slot else s.text for s in segments]
    return Example.from_pieces(pieces, **fields)


def build_template(segments: Sequence[Segment], **fields: Any) -> Template:
    """Return `join_segments(segments, **fields)` as a template that keeps the slots' groups."""
    groups = tuple([segment.group for segment in segments if segment.slot])
    return Template(join_segments(segments, **fields), groups)
