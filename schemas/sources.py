"""The inputs of schema inference, and the resolution of the names in them."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from msgspec import Struct

from .errors import MAX_ERRORS_SHOWN, DiagnosticCollector
from .example import Example
from .schema import DirectionRule, Template, Value
from .text import build_match_key

_MAX_NAMES_SHOWN = 12


class Sources(Struct, kw_only=True):
    seeds: list[Example] = []  # Each has its `seed` set.
    templates: list[Template] = []  # Those of the YAML schema.
    values: dict[str, list[Value]] = {}  # Listed in the schema or in a table.
    grammars: dict[str, str] = {}
    directions: list[tuple[str | None, DirectionRule]] = []  # Each with its slot. None: every time slot.
    # The lists that the YAML schema declares. Empty where it has none.
    domains: list[str] = []
    intents: list[str] = []
    slots: list[str] = []

    def create_resolvers(self, collector: DiagnosticCollector) -> dict[str, NameResolver]:
        """Return resolvers of the declared "domain", "intent" and "slot" names that report to `collector`."""
        return {
            category: NameResolver(category, names, collector, f"Or add it to the schema's `{category}s`.")
            for category, names in (("domain", self.domains), ("intent", self.intents), ("slot", self.slots))
        }


class NameResolver:
    """Resolves `names` whatever their case, width and spaces. Reports each unknown name once per file."""

    def __init__(
        self, kind: str, names: Iterable[str], collector: DiagnosticCollector, hint: str = ""
    ) -> None:
        self._kind, self._collector, self._hint = kind, collector, hint
        self._known = {name: name for name in names}
        self._by_key = {build_match_key(name): name for name in self._known}
        self._reported: set[tuple[str, Path]] = set()

    def resolve_name(self, name: str, path: Path, row: int | None) -> str:
        """Return the known spelling of `name`, found at `row` of `path`. With none known, any is valid."""
        if not self._known:
            return str(name)
        if known_name := self._known.get(name) or self._by_key.get(build_match_key(name)):
            return known_name
        if (name, path) not in self._reported:
            self._reported.add((name, path))
            # Suggestions are slow, so compute only those that are shown.
            suggestion = self._suggest_name(name) if len(self._reported) <= MAX_ERRORS_SHOWN else ""
            message = f"unknown {self._kind} {name[:60]!r}. {suggestion} {self._hint}".strip()
            self._collector.add_error(message, path, row, kind="unknown label")
        return str(name)

    def _suggest_name(self, name: str) -> str:
        if matches := get_close_matches(build_match_key(name)[:60], self._by_key, 1, 0.5):
            return f"Did you mean {self._by_key[matches[0]]!r}?"
        shown = ", ".join(list(self._known)[:_MAX_NAMES_SHOWN])
        return f"Use one of: {shown}{', …' if len(self._known) > _MAX_NAMES_SHOWN else '.'}"
