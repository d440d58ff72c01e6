"""Reading a YAML file of rules, and validating its names against a model's labels."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ...runtime.labels import Labels
from ...schemas.errors import InputError
from ...schemas.files import require_file
from ...schemas.formats.reading import quote_value
from ...schemas.formats.yaml_file import read_yaml
from ...schemas.sources import NameResolver
from ...schemas.text import normalize_text
from ...schemas.yaml_validator import YamlValidator
from .rules import FULL_SCORE, Amount, Condition, OrderConstraint, Rule, Rules, normalize_phrase, parse_bound

MAX_BYTES = 2**20
MAX_RULES = 1000
MAX_COUNT = 1_000_000

_LINK_KEYS = ("followed_by", "not_followed_by", "preceded_by", "not_preceded_by")

type _Parsers = Mapping[str, Callable[[Any, str], Any]]  # By key. A parser takes a node and its key.


def read_rules(path: Path, labels: Labels) -> Rules:
    """Read the rules in `path`, which may use a model's `labels`. One `InputError` lists all errors."""
    require_file(path)
    if path.stat().st_size > MAX_BYTES:
        raise InputError("the rules file is larger than 1 MB. Split it.", path)
    return _RuleReader(path, labels).parse_document(read_yaml(path))


class _RuleReader(YamlValidator):
    def __init__(self, path: Path, labels: Labels) -> None:
        super().__init__(path)
        self.rule_names: set[str] = set()
        self.resolvers: dict[str, NameResolver] = {}
        self.register_names("domain", labels.domains)
        self.register_names("intent", labels.intents)
        self.register_names("slot", labels.slots)
        self.parse_count = partial(self.parse_number, minimum=1, maximum=MAX_COUNT)
        self.parse_score = partial(self.parse_number, minimum=0, maximum=FULL_SCORE)
        self.condition_parsers: _Parsers = {
            **dict.fromkeys(("speaker", "domain", "intent", "slot"), self.parse_names),
            **dict.fromkeys(("first", "last"), self.parse_count),
            **dict.fromkeys(("above", "below"), self.parse_threshold),
            "contains": partial(self.parse_phrases, normalize=normalize_phrase),
            "value": partial(self.parse_phrases, normalize=normalize_text),
        }

    def parse_document(self, document: Any) -> Rules:
        parsers: _Parsers = {
            "speakers": self.parse_speakers,  # First, since the other keys refer to speakers.
            "channels": self.parse_channels,
            "min_confidence": partial(self.parse_number, minimum=0, maximum=1, is_integer=False),
            "pass_score": self.parse_score,
            "rules": self.parse_rules,
        }
        fields = self.parse_fields(document, "the file", parsers, required=("speakers", "rules"))
        self.collector.raise_errors()
        return Rules(**fields)

    def parse_speakers(self, node: Any, key: str) -> dict[str, list[str]]:
        if isinstance(node, dict):
            speakers = {str(name): self.parse_texts(aliases, key) for name, aliases in node.items()}
        else:
            speakers = {name: [] for name in self.parse_texts(node, key)}
        speaker_by_alias: dict[str, str] = {}
        for name, aliases in speakers.items():
            for alias in (name, *aliases):
                if speaker_by_alias.setdefault(normalize_phrase(alias), name) != name:
                    self.add_error(f"{quote_value(alias)} names two speakers. Keep it for one.", alias, node)
        self.register_names("speaker", speakers)
        return {str(name): list(map(str, aliases)) for name, aliases in speakers.items()}

    def parse_channels(self, node: Any, key: str) -> tuple[str, ...]:
        return tuple(self.parse_name(text, "speaker") for text in self.parse_texts(node, key))

    def parse_rules(self, node: Any, key: str) -> list[Rule | None]:
        if not isinstance(node, list):
            self.add_error("`rules` must be a list. Start each rule with `- name:`.", node)
        elif len(node) > MAX_RULES:
            self.add_error(f"the file has more than {MAX_RULES:,} rules. Split it.", node)
        else:
            return [self.parse_rule(item) for item in node]
        return []

    def parse_rule(self, node: Any) -> Rule | None:
        parsers: _Parsers = {
            "name": self.parse_rule_name,
            "category": self.parse_stripped_text,
            "points": self.parse_score,
            "at_least": self.parse_count,
            **dict.fromkeys(("said", "never"), self.parse_condition),
            **dict.fromkeys(_LINK_KEYS, self.parse_link),
        }
        fields = self.parse_fields(node, "a rule", parsers, required=("name", "points"))
        if fields and "said" not in fields:
            for key in fields.keys() & {"at_least", *_LINK_KEYS}:
                self.add_error(f"`{key}` applies to the messages that `said` matches. Add `said`.", node)
            if "never" not in fields and len(fields) == len(node):
                self.add_error("the rule looks for nothing. Add `said` or `never`.", node)
        links = tuple(fields.pop(key) for key in _LINK_KEYS if key in fields)
        return Rule(constraints=links, **fields) if fields.keys() >= {"name", "points"} else None

    def parse_rule_name(self, node: Any, key: str) -> str:
        name = self.parse_stripped_text(node, key)
        if name and name in self.rule_names:
            self.add_error(f"two rules are named {quote_value(name)}. Rename one.", node)
        self.rule_names.add(name)
        return name

    def parse_condition(self, node: Any, key: str) -> Condition:
        return self.build_condition(self.parse_fields(node, f"`{key}`", self.condition_parsers), node)

    def parse_link(self, node: Any, key: str) -> OrderConstraint:
        window_parsers: _Parsers = {
            "within_messages": self.parse_count,
            "within_seconds": partial(self.parse_number, minimum=0, maximum=MAX_COUNT, is_integer=False),
        }
        fields = self.parse_fields(node, f"`{key}`", {**self.condition_parsers, **window_parsers})
        window = {name: fields.pop(name) for name in window_parsers if name in fields}
        condition = self.build_condition(fields, node)
        return OrderConstraint(
            condition=condition, after="followed" in key, present="not_" not in key, **window
        )

    def build_condition(self, fields: dict[str, Any], node: Any) -> Condition:
        if "slot" not in fields:
            for key in fields.keys() & {"value", "above", "below"}:
                self.add_error(f"`{key}` applies to a slot's value. Add `slot`.", node)
        if "first" in fields and "last" in fields:
            self.add_error("`first` and `last` are mutually exclusive. Keep one.", node)
        if fields.get("above") and fields.get("below") and fields["above"].size >= fields["below"].size:
            self.add_error("`above` must be less than `below`. Swap them, or write two rules.", node)
        return Condition(**fields)

    def parse_fields(
        self, node: Any, description: str, parsers: _Parsers, required: Iterable[str] = ()
    ) -> dict[str, Any]:
        """Return the parsed values of the known keys of the mapping `node`, in the order of `parsers`."""
        nodes = self.parse_mapping(node, description, parsers, allow_empty=False)
        for key in required:
            if nodes and key not in nodes:
                self.add_error(f"{description} has no `{key}`. Add it.", node)
        fields = dict.fromkeys(key for key in parsers if key in nodes)
        for key in fields:
            if nodes[key]:
                fields[key] = parsers[key](nodes[key], key)
            else:  # Ignoring the key would make the rule match more than intended.
                self.add_error(f"`{key}` is empty. Fill it in, or remove it.", nodes[key])
        return fields

    def register_names(self, category: str, names: Iterable[str | None]) -> None:
        if known := list(filter(None, names)):
            self.resolvers[category] = NameResolver(category, known, self.collector)

    def parse_name(self, text: str, category: str) -> str:
        if category in self.resolvers:
            return self.resolve_name(self.resolvers[category], text)
        if category != "speaker":  # A missing `speakers` key has its own error.
            self.add_error(f"the model has no {category}s. Remove `{category}`, or use another model.", text)
        return text

    def parse_names(self, node: Any, key: str) -> frozenset[str]:
        return frozenset(self.parse_name(text, key) for text in self.parse_texts(node, key))

    def parse_phrases(self, node: Any, key: str, normalize: Callable[[str], str]) -> frozenset[str]:
        return frozenset(normalize(text.strip()) for text in self.parse_texts(node, key))

    def parse_texts(self, node: Any, key: str) -> list[str]:
        texts = super().parse_texts(node, key)
        for text in texts:
            if "，" in text or "、" in text:
                self.add_comma_error(text)
        return texts

    def is_text(self, node: Any) -> bool:
        """A text of only punctuation is invalid too, since it would match every message."""
        return isinstance(node, str) and bool(normalize_phrase(node))

    def parse_stripped_text(self, node: Any, key: str) -> str:
        return self.parse_text(node, key).strip()

    def parse_number(self, node: Any, key: str, minimum: int, maximum: int, is_integer: bool = True) -> float:
        try:
            number = float(node)
        except TypeError, ValueError:
            number = math.nan
        if not minimum <= number <= maximum or (is_integer and not number.is_integer()):
            expected = f"a {'whole ' * is_integer}number from {minimum} to {maximum:,}"
            self.add_error(f"`{key}` takes {expected}, not {quote_value(node)}.", node)
            return minimum
        return int(number) if is_integer else number

    def parse_threshold(self, node: Any, key: str) -> Amount | None:
        text = self.parse_stripped_text(node, key)
        amount = parse_bound(text)
        if text and amount is None:
            self.add_error(f"`{key}` takes an amount such as 500 or 500元, not {quote_value(text)}.", node)
        return amount
