"""The labelled question that passes between all packages."""

from collections.abc import Iterable
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace


class Slot(Struct, frozen=True, omit_defaults=True, gc=False):
    """`text[start:end] == value`, counted in code points."""

    name: str
    value: str
    start: int
    end: int
    canonical: Any = None  # A JSON value: a string, or a number or an object as `aug predict` writes.

    @property
    def canonical_text(self) -> str | None:
        """`canonical` if it is a string. Only a string can serve as a slot value."""
        return self.canonical if isinstance(self.canonical, str) else None

    def __hash__(self) -> int:
        return hash((self.name, self.value, self.start))  # `canonical` may be a dict.


class Example(Struct, frozen=True, omit_defaults=True, kw_only=True, gc=False):
    """A question and its labels. Slots are in text order and never overlap."""

    text: str
    domain: str | None = None
    intent: str | None = None
    slots: tuple[Slot, ...]
    seed: int | str | None = None  # The id of the source seed. A split keeps equal ids together.
    method: str | None = None  # The augmentation or generation method. None: the user's own.
    extra: dict[str, Any] | None = None  # Further keys of the user's file, carried through untouched.

    @classmethod
    def from_pieces(cls, pieces: Iterable[str | Slot], **labels: Any) -> Self:
        """Concatenate `pieces`, recomputing the offsets. `labels` are the other fields."""
        text = ""
        slots = []
        for piece in pieces:
            if isinstance(piece, str):
                text += piece
            else:
                start = len(text)
                text += piece.value
                slots.append(Slot(piece.name, piece.value, start, len(text), piece.canonical))
        return cls(text=text, slots=tuple(slots), **labels)

    def with_pieces(self, pieces: Iterable[str | Slot], **labels: Any) -> Self:
        """Return a copy with the text and slots of `pieces`. Fields not in `labels` are kept."""
        joined = self.from_pieces(pieces)
        return replace(self, text=joined.text, slots=joined.slots, **labels)

    def split_pieces(self) -> list[str | Slot]:
        """Return the slots and the non-empty text between them, in order."""
        pieces: list[str | Slot] = []
        position = 0
        for slot in self.slots:
            pieces += (self.text[position : slot.start], slot)
            position = slot.end
        pieces.append(self.text[position:])
        return [piece for piece in pieces if piece != ""]

    def list_plain_texts(self) -> list[str]:
        return [piece for piece in self.split_pieces() if isinstance(piece, str)]

    def wording(self) -> str:
        """Return the template string: the text with `{name}` in place of each slot."""
        return "".join(
            piece if isinstance(piece, str) else f"{{{piece.name}}}" for piece in self.split_pieces()
        )
