"""Max-min fair allocation of a number of examples to templates."""

from collections.abc import Hashable, Sequence
from itertools import accumulate

import numpy as np

from .ragged import Ints, compute_offsets

TreePath = tuple[Hashable, ...]


class QuotaTree:
    """Divides a total evenly down a tree, such as domain > intent > template > alternative.

    `paths` has the ancestors of each leaf. A node that cannot fill its quota passes the rest to its siblings.
    Lowering a capacity never lowers another leaf's quota, so examples already generated stay valid.
    """

    def __init__(self, paths: Sequence[TreePath], rng: np.random.Generator) -> None:
        self._parents: list[Ints] = []  # For each level from the leaves up, the parent of each node.
        while paths[0]:
            node_ids: dict[TreePath, int] = {}
            self._parents.append(np.array([node_ids.setdefault(path, len(node_ids)) for path in paths]))
            paths = [path[:-1] for path in node_ids]
        self._parents.append(np.zeros(len(paths), np.int64))
        # Nodes sorted by parent, and then in the random order in which they receive a remainder.
        self._orders = [np.lexsort((rng.random(len(level)), level)) for level in self._parents]

    def allocate_quotas(self, total: int, capacities: Ints) -> Ints:
        """Divide `total` among leaves with `capacities`. Every leaf's parent gets one before any gets two."""
        upper_bounds = self._sum_levels(_sum_children(capacities, self._parents[0]))
        minimums = np.minimum(upper_bounds[0], 1)
        if minimums.sum() > total:
            upper_bounds, minimums = self._sum_levels(minimums), np.zeros_like(minimums)
        lower_bounds = [np.zeros_like(capacities), *self._sum_levels(minimums)]
        *upper_bounds, root_capacity = capacities, *upper_bounds
        quotas = np.minimum(root_capacity, total)
        for level in reversed(range(len(self._parents))):
            bounds = lower_bounds[level], upper_bounds[level]
            quotas = _divide_evenly(quotas, self._parents[level], self._orders[level], *bounds)
        return quotas

    def _sum_levels(self, counts: Ints) -> list[Ints]:
        """Return the `counts` of the leaves' parents, then their sums at each level up to the root."""
        return list(accumulate(self._parents[1:], _sum_children, initial=counts))


def _sum_children(counts: Ints, parents: Ints) -> Ints:
    return np.bincount(parents, counts).astype(np.int64)


def _divide_evenly(totals: Ints, parents: Ints, order: Ints, lower: Ints, upper: Ints) -> Ints:
    """Divide each of `totals` among its children within their bounds: water-filling, by binary search."""
    level = np.zeros_like(totals)
    for bit in reversed(range(int(totals.max()).bit_length())):
        raised = level + (1 << bit)
        level = np.where(_sum_children(raised[parents].clip(lower, upper), parents) <= totals, raised, level)
    quotas = level[parents].clip(lower, upper)
    can_grow = ((level[parents] + 1).clip(lower, upper) - quotas)[order]
    sorted_parents, remainders = parents[order], totals - _sum_children(quotas, parents)
    starts = compute_offsets(_sum_children(can_grow, sorted_parents))
    quotas[order] += can_grow * (compute_offsets(can_grow) < (starts + remainders)[sorted_parents])
    return quotas
