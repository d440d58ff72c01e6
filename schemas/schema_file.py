"""Reading a YAML schema: one file, or a directory whose files are merged."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, cast, get_args

from msgspec.structs import replace

from .errors import Diagnostic, InputError
from .formats.reading import ensure_list
from .formats.values import parse_weight
from .formats.yaml_file import get_line_number, is_unquoted_flow_item, read_yaml
from .grammars import GRAMMARS
from .limits import validate_length
from .schema import Direction, DirectionRule, Template, Value
from .sources import NameResolver, Sources
from .templates import expand_template
from .yaml_validator import YamlValidator

# Totals, after alternatives and lists of domains are expanded.
MAX_COUNTS = {
    "templates": 1_000_000,
    "characters of templates": 50_000_000,
    "values": 2_000_000,
    "time directions": 10_000,
}

_TOP_LEVEL_KEYS = ("domains", "intents", "slots", "values", "grammars", "time_direction", "wordings")
# The first key of each block is required.
_VALUE_KEYS = ("values", "domain", "group", "units", "weight", "canonical", "parent")
_TEMPLATE_KEYS = ("examples", "domain", "intent")
_DIRECTION_KEYS = ("direction", "domain", "intent", "slot")
_INIT_HINT = "`aug init DIR` writes a schema to start from."


def list_schema_files(path: Path) -> list[Path]:
    """Return `path` itself or, for a directory, the YAML files under it that are not hidden."""
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() in (".yaml", ".yml")
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )


def read_schema(path: Path) -> Sources:
    """Read the file or directory `path`. One `InputError` lists all of its errors."""
    if not (files := list_schema_files(path)):
        raise InputError(f"the directory has no .yaml file. {_INIT_HINT}", path)
    return _SchemaReader(path).read_files(files)


class _SchemaReader(YamlValidator):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.sources = Sources()
        self.resolvers: dict[str, NameResolver] = {}
        self.counts: Counter[str] = Counter()
        self.template_id = 0

    def read_files(self, files: list[Path]) -> Sources:
        """Read the declared names of all `files` first, since any file may use them."""
        documents = {}
        for self.path in files:
            try:
                document = read_yaml(self.path)
            except InputError as error:
                self.collector.record_diagnostic(Diagnostic.from_error(error, self.path))
                continue
            if document is None and len(files) == 1:
                self.add_error(f"the file is empty. {_INIT_HINT}")
            documents[self.path] = document = self.parse_mapping(document, "a schema", _TOP_LEVEL_KEYS)
            for key in ("domains", "intents", "slots"):
                names = getattr(self.sources, key)
                names[:] = dict.fromkeys([*names, *map(str, self.parse_items(document.get(key), key))])
        self.resolvers = self.sources.create_resolvers(self.collector) | {
            "grammar": NameResolver("grammar", GRAMMARS, self.collector),
            "direction": NameResolver("time direction", get_args(Direction), self.collector),
        }
        for self.path, document in documents.items():
            self.merge_document(document)
        self.collector.raise_errors()
        return self.sources

    def merge_document(self, document: dict[str, Any]) -> None:
        slots = self.resolvers["slot"]
        for slot, entries in self.parse_mapping(document.get("values"), "`values`").items():
            values = self.sources.values.setdefault(self.resolve_name(slots, slot), [])
            self.validate_commas(entries)
            for entry in ensure_list(entries):
                values += self.parse_values(entry)
        for slot, node in self.parse_mapping(document.get("grammars"), "`grammars`").items():
            if text := self.parse_text(node, slot):
                grammar = self.resolve_name(self.resolvers["grammar"], text)
                if self.sources.grammars.setdefault(self.resolve_name(slots, slot), grammar) != grammar:
                    self.add_error(f"another file gives the slot {slot} another grammar. Keep one.", slot)
        for entry in ensure_list(document.get("time_direction")):
            self.sources.directions += self.parse_direction(entry)
        for entry in ensure_list(document.get("wordings")):
            self.sources.templates += self.parse_templates(entry)

    def parse_values(self, entry: Any) -> Iterator[Value]:
        block = {"values": entry}
        if isinstance(entry, dict):
            block = self.parse_block(entry, "a block of `values`", _VALUE_KEYS)
        group, canonical, parent = (
            str(self.parse_text(block.get(key), key)) or None for key in ("group", "canonical", "parent")
        )
        weight = self.parse_weight(block.get("weight"))
        units = tuple(map(str, self.parse_items(block["units"], "units"))) if "units" in block else None
        prototype = Value("", canonical=canonical, weight=weight, parent=parent, group=group, units=units)
        domains = self.parse_names(block, "domain")
        texts = self.parse_items(block.get("values"), "values")
        self.increase_count("values", len(texts) * len(domains), entry)
        for text in texts:
            validate_length("value", text, self.path, get_line_number(text))
            yield from (replace(prototype, text=str(text), domain=domain) for domain in domains)

    def parse_weight(self, node: Any) -> float | None:
        try:
            return parse_weight(text) if (text := self.parse_text(node, "weight")) else None
        except InputError as error:
            self.add_error(error.message, node)
            return None

    def parse_direction(self, entry: Any) -> Iterator[tuple[str | None, DirectionRule]]:
        """Yield the rules of one `time_direction` entry, each with its slot."""
        block = {"direction": entry}
        if isinstance(entry, dict):
            block = self.parse_block(entry, "a block of `time_direction`", _DIRECTION_KEYS)
        if direction := self.parse_name(block, "direction"):
            scopes = [self.parse_names(block, key) for key in ("slot", "domain", "intent")]
            self.increase_count("time directions", math.prod(map(len, scopes)), entry)
            for slot, domain, intent in product(*scopes):
                yield slot, DirectionRule(cast(Direction, direction), domain, intent)

    def parse_templates(self, entry: Any) -> Iterator[Template]:
        block = self.parse_block(entry, "a block of `wordings`", _TEMPLATE_KEYS)
        slots = self.resolvers["slot"]
        labels = {key: self.parse_name(block, key) for key in ("domain", "intent")}
        for node in self.parse_texts(block.get("examples"), "examples"):
            if "\n" in node.strip():
                self.add_error("a template spans several lines. Make `examples` a list, without `|`.", node)
                continue
            self.template_id += 1
            resolve_slot = partial(slots.resolve_name, path=self.path, row=get_line_number(node))
            try:
                variants = expand_template(node.strip(), resolve_slot, seed=f"w{self.template_id}", **labels)
            except InputError as error:
                self.add_error(error.message, node)
                continue
            character_count = sum(len(variant.example.text) for variant in variants)
            self.increase_count("templates", len(variants), node)
            self.increase_count("characters of templates", character_count, node)
            yield from variants

    def parse_block(self, node: Any, description: str, keys: tuple[str, ...]) -> dict[str, Any]:
        block = self.parse_mapping(node, description, keys)
        # An unknown key is probably the required one, misspelled, and has its own error.
        if isinstance(node, dict) and not block.get(keys[0]) and block.keys() <= set(keys):
            self.add_error(f"{description} has no `{keys[0]}`. Add it, or remove the block.", node)
        return block

    def parse_name(self, block: dict[str, Any], key: str) -> str | None:
        text = self.parse_text(block.get(key), key)
        return self.resolve_name(self.resolvers[key], text) if text else None

    def parse_names(self, block: dict[str, Any], key: str) -> Sequence[str | None]:
        """Return the names under `key`, or `[None]`, which matches any name."""
        texts = self.parse_items(block.get(key), key)
        return [self.resolve_name(self.resolvers[key], text) for text in texts] or [None]

    def parse_items(self, node: Any, key: str) -> list[str]:
        self.validate_commas(node)
        return self.parse_texts(node, key)

    def validate_commas(self, node: Any) -> None:
        """YAML reads [甲，乙] as one item. In quotes, or after `- `, a full-width comma is intentional."""
        for item in node if isinstance(node, list) else ():
            if is_unquoted_flow_item(item) and "，" in item:
                self.add_comma_error(item, "Or put it in quotes.")

    def increase_count(self, category: str, increment: int, node: object) -> None:
        self.counts[category] += increment
        if self.counts[category] > MAX_COUNTS[category]:
            message = f"the schema expands to more than {MAX_COUNTS[category]:,} {category}. Use fewer."
            raise InputError(message, self.path, get_line_number(node))
