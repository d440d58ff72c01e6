"""Canonical values for a question's slots: listed values first, then times and amounts."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from ...schemas.grammars.time_directions import get_direction
from ...schemas.grammars.time_fields import parse_time, split_range
from ...schemas.lexicon import Lexicon
from ...schemas.schema import Direction, Pool
from .amounts import AMOUNT_GRAMMARS, resolve_amount_spans
from .mentions import Span, find_mentions
from .times import CACHE_SIZE, resolve_time_spans


class Resolution(NamedTuple):
    canonical: Any = None
    granularity: str | None = None


_UNRESOLVED = Resolution()


class SlotResolver:
    def __init__(self, lexicon: Lexicon, pools: Mapping[str, Pool]) -> None:
        self._lexicon, self._pools = lexicon, pools
        self._grammars = {name: pool.grammar for name, pool in pools.items()}
        self._has_time_slots = "time" in self._grammars.values()
        self._get_listed_value = lru_cache(CACHE_SIZE)(self._find_listed_value)
        self._get_direction = lru_cache(CACHE_SIZE)(self._find_direction)
        self._accepts_ranges = lru_cache(CACHE_SIZE)(self._has_range_values)

    def resolve_slots(
        self,
        text: str,
        slots: Sequence[tuple[str, int, int]],
        domain: str | None,
        intent: str | None,
        now: date,
    ) -> list[Resolution]:
        """Return a resolution for each of `slots`, which are (name, start, end) in text order."""
        spans, listed = [], {}
        for index, (name, start, end) in enumerate(slots):
            is_listed, resolution = self._get_listed_value(name, text[start:end])
            grammar = self._grammars.get(name)
            spans.append(Span(name, start, end, grammar, is_listed and grammar is None))
            if resolution:
                listed[index] = resolution
        grammars = {span.grammar for span in spans} - {None}
        resolutions: dict[int, Resolution] = {}
        absorbed_indexes: set[int] = set()
        if grammars and self._has_time_slots:
            layout = find_mentions(text, spans, self._accepts_ranges)
            absorbed_indexes = layout.absorbed_indexes
            intervals = resolve_time_spans(
                layout, lambda name: self._get_direction(name, domain, intent), now
            )
            for index, interval in intervals.items():
                if interval:
                    resolutions[index] = Resolution(interval.to_canonical(), interval.granularity)
        if not grammars.isdisjoint(AMOUNT_GRAMMARS):
            for index, value in resolve_amount_spans(text, spans, list(resolutions)).items():
                if index not in absorbed_indexes:
                    resolutions[index] = Resolution(value)
        resolutions |= listed
        return [resolutions.get(index, _UNRESOLVED) for index in range(len(slots))]

    def _find_listed_value(self, slot: str, text: str) -> tuple[bool, Resolution | None]:
        """Return whether `text` is listed, and its resolution if its entries have canonical values."""
        entries = self._lexicon.find_values(slot, text)
        canonicals = {entry.canonical for entry in entries} - {None}
        if not canonicals:
            return bool(entries), None
        return True, Resolution(canonicals.pop()) if len(canonicals) == 1 else _UNRESOLVED

    def _find_direction(self, slot: str, domain: str | None, intent: str | None) -> Direction:
        return get_direction(self._pools[slot], domain, intent)

    def _has_range_values(self, slot: str) -> bool:
        expressions = (parse_time(value.text) for value in self._pools[slot].values)
        return any(expression and split_range(expression) for expression in expressions)
