"""Which slots of a template constrain each other, and by what rule."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from ..schemas.example import Example, Slot
from ..schemas.grammars import GRAMMARS
from ..schemas.schema import FIXED_GROUP, Pool
from ..schemas.text import normalize_text
from ..schemas.units import extract_unit, normalize_unit
from .hierarchy import Hierarchy
from .piece_table import PieceTable
from .rules import AscendingRule, DistinctRule, MembershipRule, Rule

_RANGE = re.compile(r"\s*(?:起|开始)?(?:一?直)?(?:到|至|[-~～－—–]+|to)\s*")
_CHANGE = re.compile(r"\w{1,3}[到至]")  # As in 从8%降到5%: the verb sets the direction.
_EMPTY_POOL = Pool()

# A function that builds a rule, and its arguments. The call is deferred until the piece table is complete.
RuleSpec = tuple[Callable[..., Rule], *tuple[Hashable, ...]]
_Pairs = list[tuple[int, int]]


class Constraint(NamedTuple):
    first: int  # An index into the template's slots, as is `second`.
    second: int
    spec: RuleSpec | None  # None: the second slot copies the first.
    conditional: bool = False  # A `MembershipRule`, so the second can be drawn conditionally on the first.


class InternedTemplate(NamedTuple):
    example: Example
    groups: Sequence[str | None]  # One per slot.
    value_ids: Sequence[int]  # The piece id of each slot's original value.


class ConstraintFinder:
    def __init__(self, table: PieceTable) -> None:
        self._table, self._hierarchy = table, Hierarchy(table)
        # Cached, since thousands of templates repeat the same few queries.
        self._get_sort_key = cache(lambda grammar, text: GRAMMARS[grammar].get_sort_key(text))
        get_texts = cache(lambda slot: frozenset(text for _, text in self._iterate_values(slot)))
        self._has_overlap = cache(lambda left, right: not get_texts(left).isdisjoint(get_texts(right)))
        self._is_related = cache(self._has_common_or_nested_values)
        self._get_related_pairs = cache(self._find_related_pairs)

    def find_constraints(self, template: InternedTemplate) -> list[Constraint]:
        text, slots, groups = template.example.text, template.example.slots, template.groups
        pairs, quantities = self._get_related_pairs(tuple([slot.name for slot in slots]))
        constraints = [
            Constraint(i, j, (self._build_unit_rule, slots[i].name, slots[j].name), conditional=True)
            for i, j in quantities
        ]
        ranges = set()
        for index in range(1, len(slots)):
            separator = text[slots[index - 1].end : slots[index].start]
            if separator and (found := self._constrain_range(slots, index, separator)):
                ranges.add((index - 1, index))
                constraints += found
        for first, second in pairs:
            left, right = slots[first], slots[second]
            if left.value == right.value:
                if left.name == right.name and groups[second] != FIXED_GROUP:
                    constraints.append(Constraint(first, second, None))
            elif (first, second) not in ranges:
                constrain = self._constrain_repeat if left.name == right.name else self._constrain_pair
                constraints += constrain(template, first, second)
        return [c for c in constraints if not groups[c.first] == groups[c.second] == FIXED_GROUP]

    def _get_pool(self, slot: str) -> Pool:
        return self._table.schema.slots.get(slot, _EMPTY_POOL)

    def _has_common_or_nested_values(self, one: str, other: str) -> bool:
        is_above = self._hierarchy.is_ancestor_slot
        return one == other or self._has_overlap(one, other) or is_above(one, other) or is_above(other, one)

    def _find_related_pairs(self, names: tuple[str, ...]) -> tuple[_Pairs, _Pairs]:
        """Return the index pairs that may need a rule, and the pairs of a subject and its quantity."""
        pairs = [(i, j) for (i, a), (j, b) in combinations(enumerate(names), 2) if self._is_related(a, b)]
        quantities = []
        for index, name in enumerate(names):
            if (measured := self._get_pool(name).measures) in names:
                subjects = [i for i, other in enumerate(names) if other == measured]
                quantities.append((max((i for i in subjects if i < index), default=subjects[0]), index))
        return pairs, quantities

    def _constrain_range(self, slots: Sequence[Slot], index: int, separator: str) -> list[Constraint]:
        """Constrain the slot at `index` and the previous one, if `separator` makes them a range."""
        left, right, is_range = slots[index - 1], slots[index], _RANGE.fullmatch(separator)
        if not (is_range or _CHANGE.fullmatch(separator)) or left.value == right.value:
            return []
        for grammar in GRAMMARS:
            start, end = self._get_sort_key(grammar, left.value), self._get_sort_key(grammar, right.value)
            is_declared = self._get_pool(left.name).grammar == self._get_pool(right.name).grammar == grammar
            if (start and end) or (is_range and is_declared):
                is_descending = start and end and not is_range and start[1] > end[1]
                first, second = (index, index - 1) if is_descending else (index - 1, index)
                arguments = left.name, right.name, grammar
                return [
                    Constraint(index - 1, index, (self._build_same_type_rule, *arguments), conditional=True),
                    Constraint(first, second, (self._build_ascending_rule, *arguments)),
                ]
        return []

    def _constrain_pair(self, template: InternedTemplate, first: int, second: int) -> Iterator[Constraint]:
        """Constrain two slots with different names."""
        left, right = template.example.slots[first].name, template.example.slots[second].name
        if self._hierarchy.is_ancestor_slot(left, right):
            yield self._constrain_descendant(template, first, second)
        elif self._hierarchy.is_ancestor_slot(right, left):
            yield self._constrain_descendant(template, second, first)
        if self._has_overlap(left, right):
            yield Constraint(first, second, (self._build_distinct_rule, left, right, None))

    def _constrain_repeat(self, template: InternedTemplate, first: int, second: int) -> Iterator[Constraint]:
        """Constrain two occurrences of one slot that have different values."""
        (example, groups, value_ids), hierarchy = template, self._hierarchy
        left, right = example.slots[first], example.slots[second]
        name, pool, same_group = left.name, self._get_pool(left.name), groups[first] == groups[second]
        grammar = pool.grammar or self._find_common_grammar(left.value, right.value)
        if hierarchy.is_ancestor_slot(name, name):
            depths = {i: hierarchy.get_depth(value_ids[i], groups[i]) for i in (first, second)}
            if depths[first] != depths[second]:
                yield self._constrain_descendant(template, *sorted(depths, key=depths.__getitem__))
            elif same_group:
                yield Constraint(first, second, (hierarchy.build_same_depth_rule, name), conditional=True)
        elif grammar and same_group and left.end == right.start:
            # Two parts of one expression, such as a year and a month: each keeps its type.
            for index, slot in ((first, left), (second, right)):
                value_type = self._get_type(grammar, slot.value)
                yield Constraint(index, index, (self._build_fixed_type_rule, name, grammar, value_type))
        elif grammar and same_group and not pool.measures:
            spec = (self._build_same_type_rule, name, name, grammar)
            yield Constraint(first, second, spec, conditional=True)
        yield Constraint(first, second, (self._build_distinct_rule, name, name, grammar))

    def _constrain_descendant(self, template: InternedTemplate, upper: int, lower: int) -> Constraint:
        example, groups, ids = template
        names = example.slots[upper].name, example.slots[lower].name
        # If the two slots have the same name and group, the lower one must be a child.
        allow_orphans = (names[0], groups[upper]) != (names[1], groups[lower])
        is_wildcard = example.method is None and self._hierarchy.is_wildcard(ids[upper], ids[lower])
        arguments = *names, allow_orphans, ids[upper] if is_wildcard else None
        return Constraint(upper, lower, (self._hierarchy.build_descendant_rule, *arguments), conditional=True)

    def _get_type(self, grammar: str, text: str) -> str | None:
        key = self._get_sort_key(grammar, text)
        return key[0] if key else None

    def _find_common_grammar(self, left: str, right: str) -> str | None:
        """Return the grammar in which the values `left` and `right` have the same type."""
        types = ((name, self._get_type(name, left), self._get_type(name, right)) for name in GRAMMARS)
        return next((name for name, first, second in types if first and first == second), None)

    def _iterate_values(self, *slots: str) -> Iterator[tuple[int, str]]:
        for slot in dict.fromkeys(slots):
            for piece_id in self._table.ids_by_slot[slot]:
                yield piece_id, self._table.values[piece_id].text

    def _build_distinct_rule(self, left: str, right: str, grammar: str | None) -> Rule:
        keys: dict[int, Hashable] = {}
        for piece_id, text in self._iterate_values(left, right):
            text = self._table.values[piece_id].canonical or text
            keys[piece_id] = (grammar and self._get_sort_key(grammar, text)) or normalize_text(text)
        return DistinctRule(self._table, keys)

    def _build_ascending_rule(self, left: str, right: str, grammar: str) -> Rule:
        keys = {i: self._get_sort_key(grammar, text) for i, text in self._iterate_values(left, right)}
        return AscendingRule(self._table, {i: key[1] for i, key in keys.items() if key})

    def _build_same_type_rule(self, left: str, right: str, grammar: str) -> Rule:
        types = {i: self._get_type(grammar, text) for i, text in self._iterate_values(left, right)}
        return MembershipRule(self._table, {i: (value_type,) for i, value_type in types.items()}, types)

    def _build_fixed_type_rule(self, slot: str, grammar: str, value_type: str | None) -> Rule:
        types = {i: self._get_type(grammar, text) for i, text in self._iterate_values(slot)}
        return MembershipRule(self._table, dict.fromkeys(types, (value_type,)), types)

    def _build_unit_rule(self, subject: str, quantity: str) -> Rule:
        allowed = {
            piece_id: (*map(normalize_unit, units), "") if units else ()
            for piece_id in self._table.ids_by_slot[subject]
            if (units := self._table.values[piece_id].units) is not None
        }
        keys = {piece_id: extract_unit(text) for piece_id, text in self._iterate_values(quantity)}
        return MembershipRule(self._table, allowed, keys)
