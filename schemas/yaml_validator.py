"""Validation of the nodes of `read_yaml`, shared by the readers of schemas and of inspection rules."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from .errors import DiagnosticCollector
from .formats.reading import ensure_list, quote_value
from .formats.yaml_file import get_line_number
from .sources import NameResolver


class YamlValidator:
    """Base class of a reader of the file `path`. An invalid node adds an error, and parsing continues."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.collector = DiagnosticCollector()
        self._reported: set[tuple[str, Path, int | None]] = set()  # An alias would repeat its errors.

    def add_error(self, message: str, *nodes: object) -> None:
        """Report `message` at the line of the first of `nodes` that has one."""
        error = message, self.path, next(filter(None, map(get_line_number, nodes)), None)
        if error not in self._reported:
            self._reported.add(error)
            self.collector.add_error(*error)

    def resolve_name(self, resolver: NameResolver, node: str) -> str:
        return str(resolver.resolve_name(node, self.path, get_line_number(node)))

    def parse_mapping(
        self, node: Any, description: str, keys: Collection[str] = (), allow_empty: bool = True
    ) -> dict[str, Any]:
        """Return `node` with its keys resolved against `keys`, if given. Errors call it `description`."""
        if not isinstance(node, dict) or not node:
            if node or not allow_empty:
                first_key = next(iter(keys), "name")
                self.add_error(f"{description} must be `key: value` pairs, such as `{first_key}: …`.", node)
            return {}
        if not keys:
            return node
        resolver = NameResolver("key", keys, self.collector)
        mapping = {self.resolve_name(resolver, key): value for key, value in node.items()}
        if len(mapping) < len(node):
            self.add_error(f"a key of {description} occurs twice, spelled in two ways. Keep one.", node)
        return mapping

    def parse_text(self, node: Any, key: str) -> str:
        """Return the scalar `node`, which is the value of `key`, or "" if it is absent or invalid."""
        if self.is_text(node):
            return node or ""
        self.add_error(f"`{key}` takes plain text here. Use quotes if it has [, {{ or a colon.", node)
        return ""

    def parse_texts(self, node: Any, key: str) -> list[str]:
        """Return the non-blank scalars of `node`, with their line numbers. A scalar is a list of one."""
        return [item for item in ensure_list(node) if self.parse_text(item, key).strip()]

    def is_text(self, node: Any) -> bool:
        return not isinstance(node, list | dict)

    def add_comma_error(self, node: str, hint: str = "") -> None:
        """Report the scalar `node`, which looks like several items but has full-width separators."""
        message = f"{quote_value(node)} is read as one item. List several as [a, b], with ASCII commas."
        self.add_error(f"{message} {hint}".strip(), node)
