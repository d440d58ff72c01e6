"""A YAML loader that keeps every scalar (`no`, `010`, `12:30`) a string, and records line numbers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from ..errors import InputError
from ..files import read_text
from ..limits import MAX_DEPTH

MAX_ALIASED_SIZE = 5_000_000  # Nodes and characters that aliases may repeat, in all.


class _Text(str):
    line: int
    is_unquoted_flow_item = False


class _List(list[Any]):
    line: int


class _Mapping(dict[str, Any]):
    line: int


def get_line_number(node: object) -> int | None:
    """Return the line on which `node`, a string, key, list or mapping from `read_yaml`, starts."""
    return getattr(node, "line", None)


def is_unquoted_flow_item(node: object) -> bool:
    """Whether `node` is an unquoted scalar in a flow collection such as `[a, b]`."""
    return isinstance(node, _Text) and node.is_unquoted_flow_item


def read_yaml(path: Path) -> Any:
    """Parse `path` into strings, lists and dicts, or None if it is empty. An empty value is `""`.

    The strings are of a subclass that msgspec does not encode: keep `str(node)`.
    """
    text = read_text(path)
    events = yaml.parse(text, Loader=yaml.CBaseLoader)
    builder = _NodeBuilder(events, path)
    try:
        documents = [builder.build_node(event, 0) for event in events if isinstance(event, yaml.NodeEvent)]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        hint = "Indent with spaces, and quote a text that starts with [ or { or has a colon."
        raise InputError(f"the file is not valid YAML ({error.problem}). {hint}", path, line) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise InputError("YAML allows no control characters. Remove them.", path, line) from None
    documents = [document for document in documents if document]
    if len(documents) > 1:
        line = get_line_number(documents[1])
        raise InputError("a second YAML document starts here. Join the two.", path, line)
    return documents[0] if documents else None


class _NodeBuilder:
    """Builds from events, since the C composer overflows its stack on deep nesting."""

    def __init__(self, events: Iterator[Any], path: Path) -> None:
        self.events, self.path = events, path
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = self.aliased_size = 0

    def build_node(self, event: Any, depth: int) -> Any:
        line = event.start_mark.line + 1
        if depth > MAX_DEPTH:
            raise InputError(f"the nesting is deeper than {MAX_DEPTH} levels. Flatten it.", self.path, line)
        if isinstance(event, yaml.AliasEvent):
            return self._resolve_alias(str(event.anchor), line)
        size_before = self.size
        node: _Text | _List | _Mapping
        if isinstance(event, yaml.ScalarEvent):
            node = _Text(event.value)
            line += event.style in ("|", ">")  # A block starts under its indicator.
            self.size += len(node)
        else:
            node = _List()
            while not isinstance(child := next(self.events), yaml.CollectionEndEvent):
                node.append(self.build_node(child, depth + 1))
                if isinstance(child, yaml.ScalarEvent):
                    node[-1].is_unquoted_flow_item = bool(event.flow_style) and not child.style
            if isinstance(event, yaml.MappingStartEvent):
                node = self._build_mapping(node)
        node.line = line
        self.size += 1
        if event.anchor:
            self.anchors[event.anchor] = node, self.size - size_before
        return node

    def _resolve_alias(self, anchor: str, line: int) -> Any:
        if anchor not in self.anchors:
            raise InputError(f"*{anchor} names no earlier anchor. Put the text in quotes.", self.path, line)
        node, size = self.anchors[anchor]
        self.size += size
        self.aliased_size += size
        if self.aliased_size > MAX_ALIASED_SIZE:
            message = f"the aliases repeat more than {MAX_ALIASED_SIZE:,} characters. Write the data out."
            raise InputError(message, self.path, line)
        return node

    def _build_mapping(self, keys_and_values: list[Any]) -> _Mapping:
        mapping = _Mapping()
        for key, value in zip(keys_and_values[::2], keys_and_values[1::2], strict=True):
            line = get_line_number(key)
            if not isinstance(key, str):
                raise InputError("a key must be text. Put it in quotes.", self.path, line)
            if key in mapping:
                raise InputError(f"the key {key!r} occurs twice. Join the two.", self.path, line)
            mapping[key] = value
        merged = mapping.pop("<<", [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                line = get_line_number(defaults)
                raise InputError("<< takes a mapping, as in `<<: *name`.", self.path, line)
            for key, value in defaults.items():
                mapping.setdefault(key, value)
        return mapping
