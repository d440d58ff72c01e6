"""Grammars that generate, match and parse Chinese times, numbers and quantities."""

from collections.abc import Sequence
from datetime import date
from random import Random
from typing import Any, Protocol

from .amounts import NumberGrammar, QuantityGrammar
from .finding import find_all
from .inference import infer_grammar
from .times import TimeGrammar

__all__ = ["GRAMMARS", "Grammar", "find_all", "infer_grammar"]


class Grammar(Protocol):
    def produce(self, rng: Random, count: int, like: Sequence[str] = ()) -> list[str]:
        """Sample up to `count` distinct values, common forms first, resembling `like` (with repeats)."""

    def can_parse(self, text: str) -> bool:
        """Whether all of `text` is one value."""

    def canonical(self, text: str, now: date) -> Any:
        """Return the JSON value of `text` on the date `now`, or None if it is invalid or ambiguous."""

    def get_sort_key(self, text: str) -> tuple[str, float] | None:
        """Return the category and position of `text`. Values of one category can be a range's ends."""


GRAMMARS: dict[str, Grammar] = {
    "time": TimeGrammar(),
    "number": NumberGrammar(),
    "quantity": QuantityGrammar(),
}
