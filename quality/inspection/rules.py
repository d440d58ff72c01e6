"""The contents of a rules file. Rules are data: no code is executed, and no pattern can backtrack."""

import re
from typing import NamedTuple

from msgspec import Struct

from ...schemas.grammars import GRAMMARS
from ...schemas.text import normalize_text

FULL_SCORE = 100


class Amount(NamedTuple):
    unit: str | None
    size: float


class Condition(Struct, frozen=True, kw_only=True):
    """A predicate on a message. Every field that is set must match, by any one of its items."""

    speaker: frozenset[str] = frozenset()
    first: int | None = None  # Among the messages of those speakers.
    last: int | None = None
    contains: frozenset[str] = frozenset()  # Normalized, without separators.
    domain: frozenset[str] = frozenset()
    intent: frozenset[str] = frozenset()
    slot: frozenset[str] = frozenset()
    value: frozenset[str] = frozenset()  # Normalized.
    above: Amount | None = None
    below: Amount | None = None


class OrderConstraint(Struct, frozen=True, kw_only=True):
    """Another message that must, or must not, occur before or after a match of `said`."""

    condition: Condition
    after: bool
    present: bool
    within_messages: int | None = None
    within_seconds: float | None = None


class Rule(Struct, frozen=True, kw_only=True):
    name: str
    points: int
    category: str | None = None
    said: Condition | None = None
    constraints: tuple[OrderConstraint, ...] = ()
    at_least: int = 1
    never: Condition | None = None


class Rules(Struct, frozen=True, kw_only=True):
    speakers: dict[str, list[str]]  # Each name in rules, with its aliases in conversations.
    rules: list[Rule]
    channels: tuple[str, ...] = ()  # The speaker on each channel of a recording.
    min_confidence: float = 0.5
    pass_score: int = 60

    @property
    def has_time_window(self) -> bool:
        return any(link.within_seconds is not None for rule in self.rules for link in rule.constraints)


def normalize_phrase(text: str) -> str:
    """Normalize `text`, and remove whitespace and clause punctuation, which vary between transcripts."""
    return re.sub(r"[\s,。、;]+", "", normalize_text(text))


def parse_bound(text: str) -> Amount | None:
    """Parse `text` as a number or a quantity, in digits or Chinese numerals."""
    if number := GRAMMARS["number"].get_sort_key(text):
        return Amount(None, number[1])
    quantity = GRAMMARS["quantity"].get_sort_key(text)
    return Amount(*quantity) if quantity else None
