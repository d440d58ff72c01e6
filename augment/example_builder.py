"""Conversion of piece ids to `Example`s, or directly to JSON Lines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec.json import encode
from numpy.typing import NDArray

from ..schemas.example import Example, Slot
from .piece_table import PieceTable
from .ragged import Ints, compute_offsets, compute_row_offsets, concatenate_ranges

_Objects = NDArray[np.object_]

_CACHE_SIZE = 131_071  # A prime.


class Batch(NamedTuple):
    """Examples as a ragged array of piece ids."""

    template_ids: Ints  # (examples,)
    piece_counts: Ints  # (examples,)
    pieces: Ints  # (sum of piece_counts,)


class _ArrayCache:
    """A direct-mapped cache with vectorised lookup. `factory` creates the objects for missing keys."""

    def __init__(self, factory: Callable[[Ints], Iterable[Any]]) -> None:
        self._factory = factory
        self._keys, self._objects = np.full(_CACHE_SIZE, -1), np.empty(_CACHE_SIZE, object)

    def __getitem__(self, keys: Ints) -> _Objects:
        indices = keys % _CACHE_SIZE
        objects = self._objects[indices]
        misses = np.flatnonzero(self._keys[indices] != keys)
        objects[misses] = np.fromiter(self._factory(keys[misses]), object, len(misses))
        indices, firsts = np.unique(indices[misses], return_index=True)
        self._objects[indices], self._keys[indices] = objects[misses[firsts]], keys[misses[firsts]]
        return objects


class ExampleBuilder:
    """Caches slots, since a value recurs at the same offset. `templates` supplies the labels."""

    def __init__(self, table: PieceTable, templates: Sequence[Example], piece_lengths: Ints) -> None:
        self._lengths = piece_lengths
        self._texts = np.array([value.text for value in table.values], object)
        self._canonicals = np.array([value.canonical for value in table.values], object)
        self._names = np.array(table.slots, object)
        self._is_slot = self._names != ""
        labels = [(t.domain, t.intent, t.seed, t.method or "replace") for t in templates]
        self._labels = np.array(labels, object).T.copy()  # (4, templates)
        self._slots, self._encoded_slots = _ArrayCache(self._build_slots), _ArrayCache(self._encode_slots)

    def build_examples(self, batch: Batch) -> list[Example]:
        template_ids, counts, pieces = batch
        keys, slot_counts = self._compute_slot_keys(pieces, counts)
        slots, slot_ends = tuple(self._slots[keys].tolist()), np.cumsum(slot_counts).tolist()
        text = "".join(self._texts[pieces].tolist())
        text_ends = np.cumsum(self._lengths[pieces])[np.cumsum(counts) - 1].tolist()
        labels = self._labels.take(template_ids, axis=1).tolist()
        return [
            Example(
                text=text[start:end], domain=domain, intent=intent, slots=slots[i:j], seed=seed, method=method
            )
            for start, end, i, j, domain, intent, seed, method in zip(
                [0, *text_ends], text_ends, [0, *slot_ends], slot_ends, *labels, strict=False
            )
        ]

    def encode_jsonl(self, batch: Batch) -> bytes:
        """Return `batch` as JSON Lines, concatenated from fragments that are each encoded once."""
        template_ids, counts, pieces = batch
        keys, slot_counts = self._compute_slot_keys(pieces, counts)
        sizes = counts + slot_counts + 3
        starts, fragments = compute_offsets(sizes), np.empty(sizes.sum(), object)
        middles = starts + counts + 1
        delimiters = self._delimiters.take(template_ids, axis=1)
        fragments[starts], fragments[middles], fragments[starts + sizes - 1] = delimiters
        fragments[concatenate_ranges(starts + 1, counts)] = self._encoded_texts[pieces]
        needs_comma = concatenate_ranges(0, slot_counts) > 0
        fragments[concatenate_ranges(middles + 1, slot_counts)] = self._encoded_slots[2 * keys + needs_comma]
        return b"".join(fragments.tolist())

    def _compute_slot_keys(self, pieces: Ints, counts: Ints) -> tuple[Ints, Ints]:
        """Return each slot's offset and piece id packed in one integer, and each example's slot count."""
        is_slot = self._is_slot[pieces]
        keys = compute_row_offsets(self._lengths[pieces], counts) * len(self._texts) + pieces
        slot_counts = np.add.reduceat(is_slot, compute_offsets(counts), dtype=np.int64)
        return keys[np.flatnonzero(is_slot)], slot_counts

    def _build_slots(self, keys: Ints) -> Iterator[Slot]:
        starts, pieces = np.divmod(keys, len(self._texts))
        ends = starts + self._lengths[pieces]
        columns = self._names[pieces], self._texts[pieces], starts, ends, self._canonicals[pieces]
        return map(Slot, *(column.tolist() for column in columns), strict=False)

    def _encode_slots(self, keys: Ints) -> Iterator[bytes]:
        slots = zip((keys % 2).tolist(), self._build_slots(keys // 2), strict=True)
        return (b"," * comma_count + encode(slot) for comma_count, slot in slots)

    @cached_property
    def _encoded_texts(self) -> _Objects:
        return np.array([encode(text)[1:-1] for text in self._texts], object)

    @cached_property
    def _delimiters(self) -> _Objects:
        """(3, templates): the JSON before the text, between text and slots, and after the slots."""
        delimiters = []
        for domain, intent, seed, method in self._labels.T.tolist():
            empty = encode(Example(text="", domain=domain, intent=intent, slots=(), seed=seed, method=method))
            text, slots = (empty.index(key) + len(key) for key in (b'"text":"', b'"slots":['))
            delimiters.append((empty[:text], empty[text:slots], empty[slots:] + b"\n"))
        return np.array(delimiters, object).T.copy()
