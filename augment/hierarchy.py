"""The parent-child hierarchy of slot values, such as county > station, and the rules that it implies."""

from functools import cache

from .piece_table import PieceTable
from .rules import MembershipRule

_MAX_DEPTH = 20


class Hierarchy:
    def __init__(self, table: PieceTable) -> None:
        self._table = table
        self._children = {
            slot: children
            for slot, pool in table.schema.slots.items()
            if (children := [value for value in pool.values if value.parent])
        }
        self._parents = {
            slot: {name: child.parent for child in children for name in (child.canonical, child.text) if name}
            for slot, children in self._children.items()
        }
        self._get_ancestors = cache(self._find_ancestors)
        self._get_subtrees = cache(self._build_subtrees)
        self._get_group_depth = cache(self._compute_group_depth)
        self.is_ancestor_slot = cache(self._is_ancestor_slot)

    def _find_ancestors(self, slot: str, parent: str | None) -> list[str]:
        """Return `parent` and its ancestors, each looked up in the child's `slot` first."""
        ancestors: list[str] = []
        mappings = [self._parents.get(slot, {}), *self._parents.values()]
        while parent and parent not in ancestors and len(ancestors) < _MAX_DEPTH:
            ancestors.append(parent)
            parent = next((mapping[parent] for mapping in mappings if parent in mapping), None)
        return ancestors

    def _build_subtrees(self, slot: str) -> dict[str | None, list[str | None]]:
        """Map each ancestor of the values of `slot` to the direct parents in its subtree."""
        subtrees: dict[str | None, list[str | None]] = {}
        for parent in dict.fromkeys(child.parent for child in self._children.get(slot, ())):
            for ancestor in self._get_ancestors(slot, parent):
                subtrees.setdefault(ancestor, []).append(parent)
        return subtrees

    def _is_ancestor_slot(self, upper_slot: str, lower_slot: str) -> bool:
        ids = self._table.ids_by_slot[upper_slot]
        return lower_slot in self._children and any(self._get_subtree_parents(i, lower_slot) for i in ids)

    def _get_subtree_parents(self, piece_id: int, lower_slot: str) -> tuple[str | None, ...]:
        value, subtrees = self._table.values[piece_id], self._get_subtrees(lower_slot)
        return (*subtrees.get(value.text, ()), *subtrees.get(value.canonical, ()))

    def _compute_group_depth(self, slot: str, group: str) -> int:
        children = (child for child in self._children[slot] if child.group == group)
        return max((len(self._get_ancestors(slot, child.parent)) for child in children), default=0)

    def get_depth(self, piece_id: int, group: str | None = None) -> int:
        """Return the number of ancestors of `piece_id`, or of the deepest value of `group` if greater."""
        slot = self._table.slots[piece_id]
        depth = len(self._get_ancestors(slot, self._table.values[piece_id].parent))
        return max(depth, self._get_group_depth(slot, group)) if group else depth

    def is_wildcard(self, upper_id: int, lower_id: int) -> bool:
        """Whether `upper_id` has no children but is paired with the child `lower_id`, as 全省 may be."""
        is_parent = self._get_subtree_parents(upper_id, self._table.slots[lower_id])
        return not is_parent and self._table.values[lower_id].parent is not None

    def build_same_depth_rule(self, slot: str) -> MembershipRule:
        depths = {piece_id: self.get_depth(piece_id) for piece_id in self._table.ids_by_slot[slot]}
        return MembershipRule(self._table, {piece_id: (depth,) for piece_id, depth in depths.items()}, depths)

    def build_descendant_rule(
        self, upper_slot: str, lower_slot: str, allow_orphans: bool, wildcard_id: int | None
    ) -> MembershipRule:
        """`wildcard_id` accepts any child, and so do the childless values of its group."""
        values, ids_by_slot = self._table.values, self._table.ids_by_slot
        allowed = {}
        for piece_id in ids_by_slot[upper_slot]:
            parents, group = self._get_subtree_parents(piece_id, lower_slot), values[piece_id].group
            is_wildcard = wildcard_id is not None and (
                piece_id == wildcard_id or (group and group == values[wildcard_id].group)
            )
            if parents or not is_wildcard:
                allowed[piece_id] = (*parents, None) if allow_orphans else parents
        return MembershipRule(self._table, allowed, {i: values[i].parent for i in ids_by_slot[lower_slot]})
