"""The generator's training samples: a corpus's distinct templates, segmented into words."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import count
from typing import Self

from msgspec import Struct

from ..augment.segments import Segment, join_segments
from ..schemas.example import Example
from ..schemas.lexicon import Lexicon
from ..schemas.schema import FIXED_GROUP, Schema, Template
from .segmentation import split_words
from .settings import GeneratorConfig


class TokenSegment(Segment, frozen=True):
    """A word or a slot: one token of the generator."""

    proxy_word: str | None = None  # A vocabulary word that the model emits for an out-of-vocabulary `text`.

    @property
    def token(self) -> str:
        """A slot's placeholder includes its group, so that the model learns which values fit which words."""
        if not self.slot:
            return self.proxy_word or self.text
        group = f"={self.text}" if self.group == FIXED_GROUP else self.group
        return f"{{{self.slot}@{group}}}" if group else f"{{{self.slot}}}"


class Sample(Struct, frozen=True, array_like=True):
    """A segmented template. Manifests store it as an array, so the field order is fixed."""

    segments: tuple[TokenSegment, ...]
    domain: str | None
    intent: str | None
    seed: int | str | None = None

    @classmethod
    def from_example(cls, example: Example, groups: Sequence[str | None] = ()) -> Self:
        """`groups` is empty, or has the value group of each slot of `example`."""
        segments = TokenSegment.from_example(example, groups, split_words)
        return cls(tuple(segments), example.domain, example.intent, example.seed)

    @property
    def slots(self) -> list[TokenSegment]:
        return [segment for segment in self.segments if segment.slot]

    def is_within_limits(self, config: GeneratorConfig) -> bool:
        return 0 < len(self.segments) <= config.max_tokens and len(self.slots) <= config.max_slots

    def to_tokens(self, literal: bool = False) -> tuple[str, ...]:
        """Slots become placeholders or, if `literal`, their values."""
        return tuple(segment.text if literal else segment.token for segment in self.segments)

    def to_example(self, method: str | None = None) -> Example:
        return join_segments(
            self.segments, domain=self.domain, intent=self.intent, seed=self.seed, method=method
        )

    def to_template(self, method: str) -> Template:
        return Template(self.to_example(method), tuple(segment.group for segment in self.slots))


class GroupResolver:
    """Recovers the value group of each slot of an example, which only templates record."""

    def __init__(self, schema: Schema) -> None:
        self._declared = {get_template_key(template.example): template.groups for template in schema.wordings}
        self._lexicon = Lexicon(schema.slots)

    def __call__(self, example: Example) -> Sequence[str | None]:
        if (declared := self._declared.get(get_template_key(example))) is not None:
            return declared
        # A template that is not in the schema keeps the groups of its own values.
        entries = (self._lexicon.find_values(slot.name, slot.value) for slot in example.slots)
        domains = (None, example.domain)
        return [
            next((value.group for value in values if value.domain in domains), None) for values in entries
        ]


def build_samples(
    examples: Iterable[Example], schema: Schema, limit: int, rng: random.Random, literal: bool = False
) -> list[Sample]:
    """Return at most `limit` samples: one for each template in `examples` or, if `literal`, each text."""
    by_key = {example.text if literal else get_template_key(example): example for example in examples}
    if not literal:  # A template's own values suit it better than drawn ones.
        own = {get_template_key(template.example): template.example for template in schema.wordings}
        by_key = {key: own.get(key, example) for key, example in by_key.items()}
    distinct = list(by_key.values())
    rng.shuffle(distinct)
    # Round-robin over seed examples, or a template with hundreds of alternatives would fill `limit`.
    ranks: dict[object, Iterator[int]] = defaultdict(count)
    distinct.sort(key=lambda example: 0 if example.seed is None else next(ranks[example.seed]))
    resolve_groups = GroupResolver(schema)
    return [Sample.from_example(example, resolve_groups(example)) for example in distinct[:limit]]


def get_template_key(example: Example) -> Hashable:
    """Return a key that is equal for examples that differ only in their slot values."""
    return example.wording(), example.domain, example.intent
