"""The schema of a domain's questions: labels, value pools and templates."""

from typing import Literal

from msgspec import Struct

from .example import Example

MAX_SLOTS = 200  # In one template. Every pair of them may need a rule.
FIXED_GROUP = "!"  # The group of a slot that is never replaced.

Direction = Literal["past", "future", "current"]  # Where a date with no year, month or week lies.


class Value(Struct, frozen=True, omit_defaults=True, gc=False):
    """One way to fill a slot."""

    text: str
    domain: str | None = None  # None: any domain.
    canonical: str | None = None
    weight: float | None = None  # None: the user gave none.
    parent: str | None = None  # A value that this one belongs under, as a station under its county.
    group: str | None = None  # Values of one group fit the same template positions.
    listed: bool = True  # False: known only from seeds, not from a table or a schema.
    seen: int = 0  # The count of seeds that have it. Like `listed`, the same on every entry of one text.
    intent: str | None = None  # None: any intent.
    units: tuple[str, ...] | None = None  # Those that a quantity in the same question may have. None: any.
    from_table: bool = False  # Only a values table lists it, so it counts as rare.


class DirectionRule(Struct, frozen=True, omit_defaults=True):
    """The direction of incomplete dates in questions with these labels. None matches any label."""

    direction: Direction
    domain: str | None = None
    intent: str | None = None


class Pool(Struct, frozen=True, omit_defaults=True):
    """The values of one slot: those listed, and those that a grammar produces."""

    values: tuple[Value, ...] = ()
    grammar: str | None = None
    measures: str | None = None  # The slot whose values' `units` this slot's quantities must match.
    directions: tuple[DirectionRule, ...] = ()  # For a time slot. The first rule that matches applies.

    def estimate_unseen_fraction(self) -> float:
        """Return the Good-Turing probability that a new question's value is not in the pool."""
        values = {value.text: value for value in self.values if value.seen}.values()
        singleton_count = sum(value.seen == 1 and not value.listed for value in values)
        return singleton_count / max(1, sum(value.seen for value in values))


class Template(Struct, frozen=True, omit_defaults=True):
    """A question whose slots may take other values.

    `groups` is empty, or has the group that each slot samples from (None: any; FIXED_GROUP: no replacement).
    The alternatives of one YAML template are separate templates that share `example.seed`.
    """

    example: Example
    groups: tuple[str | None, ...] = ()
    is_real: bool = False  # From a seed, whose words and values occurred together, and not from YAML.


class Schema(Struct, frozen=True, kw_only=True):
    domains: tuple[str, ...]
    intents: tuple[str, ...]
    slots: dict[str, Pool]
    wordings: tuple[Template, ...]

    def list_seeds(self) -> list[Example]:
        """Return one example for each seed or YAML template."""
        return list({template.example.seed: template.example for template in self.wordings}.values())
