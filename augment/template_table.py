"""A schema's templates compiled to arrays, so that all of them are filled and validated in one batch."""

from math import gcd

import numpy as np

from ..schemas.schema import Schema, Template
from .example_builder import Batch, ExampleBuilder
from .piece_hashing import PieceHasher
from .piece_table import PieceTable
from .ragged import Ints, Mask, compute_offsets, concatenate_ranges, group_indices
from .rules import MembershipRule
from .slot_constraints import Constraint, ConstraintFinder, InternedTemplate, RuleSpec

MAX_COMBINATIONS = 2**31  # A template's combination count saturates here.
_NONE = -1
_GOLDEN_RATIO = 0.618


class TemplateTable:
    """A template is a sequence of cells, one per plain text or slot. Each cell has:

    piece: the id of the template's original text or value.
    sampler: the id of its sampler, if it is a slot.
    radix, divisor: its digit in the mixed-radix index of a combination of values.
    depth, source, rule: if it is drawn conditionally on another cell, the length of that dependency chain,
        the offset to that cell, and the rule between them. With no rule, it copies its source.
    """

    def __init__(self, schema: Schema, grammar_value_count: int, random_seed: int) -> None:
        self._table = table = PieceTable(schema, grammar_value_count, random_seed)
        self._finder = ConstraintFinder(table)
        self._rule_ids: dict[RuleSpec, int] = {}
        cells: list[tuple[int, ...]] = []
        checks: list[tuple[int, int, int]] = []  # A rule id, and the positions of its two cells.
        counts = [self._compile_template(template, cells, checks) for template in schema.wordings]
        self.lengths, self._check_counts, self.combination_counts = np.array(counts).T.copy()
        self._starts, self._check_starts = compute_offsets(self.lengths), compute_offsets(self._check_counts)
        self._piece, self._sampler, self._radix, self._divisor, *dependency = np.array(cells).T.copy()
        self._depth, self._source, self._rule = dependency
        self._checks = np.array(checks, np.int64).reshape(-1, 3)
        self._rules = [build(*arguments) for build, *arguments in self._rule_ids]
        self._strides = np.array([_find_coprime_stride(count) for count in self.combination_counts.tolist()])

        self.hasher = PieceHasher([value.text for value in table.values])
        examples = [template.example for template in schema.wordings]
        is_user_written = np.repeat([example.method is None for example in examples], self.lengths)
        # An overlap that the user wrote is intentional.
        self._forbids_overlap = ~(self.hasher.find_overlaps(self._piece) & is_user_written)
        self._forbids_overlap[self._starts + self.lengths - 1] = False
        self.is_used = np.zeros(len(table.values), bool)  # By piece id. Unused values are drawn first.
        self.builder = ExampleBuilder(table, examples, self.hasher.lengths)

    def _compile_template(
        self, template: Template, cells: list[tuple[int, ...]], checks: list[tuple[int, int, int]]
    ) -> tuple[int, int, int]:
        """Append to `cells` and `checks`. Return the numbers of cells, checks and combinations."""
        table, example = self._table, template.example
        groups = template.groups or (None,) * len(example.slots)
        value_ids = [table.intern_piece(slot.value, slot.name, example.domain) for slot in example.slots]
        constraints = self._finder.find_constraints(InternedTemplate(example, groups, value_ids))
        dependencies = _select_dependencies(constraints)

        row: list[tuple[int, ...]] = []
        positions: list[int] = []  # Of each slot in `row`.
        for piece in example.split_pieces():
            if isinstance(piece, str):
                row.append((table.intern_piece(piece), _NONE, 1, 1, 0, 0, _NONE))
            else:
                positions.append(len(row))
                row.append(())
        size = 1  # The number of combinations.
        for index, slot in enumerate(example.slots):
            key = example.domain, example.intent, groups[index]
            sampler_id = table.get_sampler_id(slot.name, key, value_ids[index])
            radix, depth, source, rule = len(table.samplers[sampler_id].ids), 0, 0, _NONE
            if dependency := dependencies.get(index):
                depth = len(_list_sources(dependencies, index))
                source = positions[dependency.first] - positions[index]
                radix, rule = (radix, self._intern_rule(dependency.spec)) if dependency.spec else (1, _NONE)
            row[positions[index]] = (value_ids[index], sampler_id, radix, size, depth, source, rule)
            size = min(size * radix, MAX_COMBINATIONS)
        cells += row
        rules = [(self._intern_rule(s), positions[i], positions[j]) for i, j, s, _ in constraints if s]
        checks += rules
        return len(row), len(rules), size

    def _intern_rule(self, spec: RuleSpec) -> int:
        return self._rule_ids.setdefault(spec, len(self._rule_ids))

    def fill_slots(
        self, template_ids: Ints, cursors: Ints, for_coverage: Mask, rng: np.random.Generator
    ) -> Batch:
        """Fill each of `template_ids` with its combination number `cursors`, or at -1 with random values.

        All three arrays are (examples,). `WeightedSampler.draw_ids` describes `for_coverage`.
        """
        lengths = self.lengths[template_ids]
        cells = concatenate_ranges(self._starts[template_ids], lengths)
        pieces = self._piece[cells]
        slot_positions = np.flatnonzero(self._sampler[cells] != _NONE)
        rows = np.repeat(np.arange(len(template_ids)), lengths)
        # A stride coprime to the count visits every combination once, in a scattered order.
        scattered = cursors * self._strides[template_ids] % self.combination_counts[template_ids]
        combinations = np.where(cursors < 0, -1, scattered)
        is_used = self.is_used.copy()
        for depth, depth_indices in group_indices(self._depth[cells[slot_positions]]):
            positions = slot_positions[depth_indices]
            cell, combination = cells[positions], combinations[rows[positions]]
            sampler_ids = self._sampler[cell]
            if depth:
                pieces[positions] = sources = pieces[positions + self._source[cell]]
                for key, indices in group_indices(self._rule[cell] + 1):
                    if (rule := self._rules[key - 1] if key else None) is None:
                        sampler_ids[indices] = _NONE
                    elif isinstance(rule, MembershipRule) and len(drawn := indices[combination[indices] < 0]):
                        sampler_ids[drawn] = rule.restrict_samplers(sources[drawn], sampler_ids[drawn])
            for key, indices in group_indices(2 * (sampler_ids + 1) + (combination >= 0)):
                sampler_id, is_enumerated = key // 2 - 1, key % 2
                if sampler_id == _NONE:
                    continue
                sampler, targets = self._table.samplers[sampler_id], positions[indices]
                if is_enumerated:
                    digits = combination[indices] // self._divisor[cell[indices]] % self._radix[cell[indices]]
                    pieces[targets] = sampler.ids[digits]
                else:
                    pieces[targets] = sampler.draw_ids(rng, for_coverage[rows[targets]], is_used)
        return Batch(template_ids, lengths, pieces)

    def is_valid(self, batch: Batch) -> Mask:
        """Whether each example of `batch` satisfies its rules and has no overlap between adjacent pieces."""
        template_ids, lengths, pieces = batch
        starts, check_counts = compute_offsets(lengths), self._check_counts[template_ids]
        is_forbidden = self._forbids_overlap[concatenate_ranges(self._starts[template_ids], lengths)]
        is_valid = ~np.logical_or.reduceat(self.hasher.find_overlaps(pieces) & is_forbidden, starts)
        checks = concatenate_ranges(self._check_starts[template_ids], check_counts)
        rule_ids, firsts, seconds = self._checks[checks].T
        rows = np.repeat(np.arange(len(template_ids)), check_counts)
        for rule_id, indices in group_indices(rule_ids):
            start = starts[rows[indices]]
            first, second = pieces[start + firsts[indices]], pieces[start + seconds[indices]]
            is_valid[rows[indices[~self._rules[rule_id].is_satisfied(first, second)]]] = False
        return is_valid


def _select_dependencies(constraints: list[Constraint]) -> dict[int, Constraint]:
    """Select, without cycles, the constraint that each slot is drawn under. The others are only checked."""
    selected = {c.second: c for c in reversed(constraints) if c.spec is None}
    for c in constraints:
        if c.conditional and c.second not in (*selected, c.first, *_list_sources(selected, c.first)):
            selected[c.second] = c
    return selected


def _list_sources(dependencies: dict[int, Constraint], index: int) -> list[int]:
    """Return the slots that the slot `index` depends on, transitively."""
    sources = []
    while index in dependencies:
        index = dependencies[index].first
        sources.append(index)
    return sources


def _find_coprime_stride(count: int) -> int:
    stride = int(count * _GOLDEN_RATIO) | 1
    while gcd(stride, count) > 1:
        stride += 2
    return stride
