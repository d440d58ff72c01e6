"""Tokenizers that keep each token's character offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import Struct, field

from ..schemas.text import normalize_text


class Tokens(NamedTuple):
    """`ids` includes [CLS] and [SEP], so position p covers `starts[p - 1]` to `ends[p - 1]`."""

    ids: list[int]
    starts: Sequence[int]
    ends: Sequence[int]

    def locate_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the half-open range of positions that overlap the characters `start:end`."""
        if isinstance(self.starts, range):
            return start + 1, end + 1
        return bisect_right(self.ends, start) + 1, bisect_left(self.starts, end) + 1


class Characters(Struct, frozen=True, tag=True):
    """One token for each code point. Word pieces would hide boundaries, and turn all of `10kV` into [UNK]."""

    token_ids: dict[str, int] = field(name="numbers")
    unknown_id: int = field(name="unknown")
    cls_id: int = field(name="opening")
    sep_id: int = field(name="closing")

    def encode(self, text: str) -> Tokens:
        get_id, unknown_id = self.token_ids.get, self.unknown_id
        ids = [get_id(character, unknown_id) for character in normalize_text(text)]
        return Tokens([self.cls_id, *ids, self.sep_id], range(len(text)), range(1, len(text) + 1))


class WordPieces(Struct, frozen=True, tag=True, dict=True):
    """The encoder's own tokenizer, for languages that are written with spaces."""

    definition: str  # The content of a tokenizer.json.
    unknown_id: int = field(name="unknown")

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_str(self.definition)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # A literal `[SEP]` is not a special token.
        return tokenizer

    def encode(self, text: str) -> Tokens:
        encoding = self._tokenizer.encode(text)
        offsets = encoding.offsets[1:-1]
        return Tokens(encoding.ids, [start for start, _ in offsets], [end for _, end in offsets])


Tokenizer = Characters | WordPieces
