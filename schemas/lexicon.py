"""Finding listed values in a text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from .schema import Pool, Value
from .text import normalize_text


class Match(NamedTuple):
    start: int
    end: int
    slot: str
    value: Value


class Lexicon:
    """Matches the values of `pools` in a text, ignoring case and width."""

    def __init__(self, pools: Mapping[str, Pool]) -> None:
        # Every prefix of a value is a key, so that a scan stops as soon as no value can match.
        self._entries: dict[str, tuple[tuple[str, Value], ...]] = {}
        for slot, pool in pools.items():
            for value in pool.values:
                key = normalize_text(value.text)
                for length in range(1, len(key)):
                    self._entries.setdefault(key[:length], ())
                self._entries[key] = (*self._entries.get(key, ()), (slot, value))

    def find_matches(self, text: str) -> Iterator[Match]:
        """Yield every occurrence of every value in `text`, overlapping ones included."""
        normalized, get_entries = normalize_text(text), self._entries.get
        for start, entries in enumerate(map(get_entries, normalized)):
            end = start + 1
            while entries is not None:
                for slot, value in entries:
                    yield Match(start, end, slot, value)
                end += 1
                entries = get_entries(normalized[start:end]) if end <= len(normalized) else None

    def find_values(self, slot: str, text: str) -> list[Value]:
        """Return the values of `slot` that match `text`."""
        return [value for name, value in self._entries.get(normalize_text(text), ()) if name == slot]


def select_outermost(matches: Iterable[Match]) -> list[Match]:
    """Return the `matches` that are not inside a longer match, in text order."""
    kept: list[Match] = []
    for match in sorted(matches, key=lambda match: (match.start, -match.end)):
        if not kept or match.end > kept[-1].end or match[:2] == kept[-1][:2]:
            kept.append(match)
    return kept


def index_canonicals(values: Iterable[Value]) -> dict[str, str]:
    """Map the normalized text of each of `values` to its canonical value, if it has one."""
    return {normalize_text(value.text): value.canonical for value in values if value.canonical}


def override_canonicals(values: Iterable[Value], newer_values: Sequence[Value]) -> list[Value]:
    """Return `values`, each with the canonical value that `newer_values` gives its text, if any."""
    canonicals = index_canonicals(newer_values)
    return [
        replace(value, canonical=canonical)
        if (canonical := canonicals.get(normalize_text(value.text)))
        else value
        for value in values
    ]
