"""The content of corpus files: examples and, in Rasa's formats, synonyms and lookups."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from ..example import Example
from ..schema import Value
from .names import strip_quotes

ROLE_MARK = "/"


def build_slot_name(entity: str, role: object) -> str:
    """Join Rasa's `entity` and `role`. Each role is a separate slot, so that a model learns it."""
    entity = strip_quotes(entity)
    return f"{entity}{ROLE_MARK}{strip_quotes(str(role))}" if role else entity


class Location(NamedTuple):
    path: Path
    row: int | None = None

    def describe_from(self, other: Location) -> str:
        """Return the row number, with the path if it differs from that of `other`."""
        return f"row {self.row}" if self.path == other.path else f"{self.path}, row {self.row}"


class Vocabulary(Struct):
    synonyms: dict[str, str] = field(default_factory=dict)  # Text to its canonical value.
    lookups: dict[str, list[str]] = field(default_factory=dict)  # Entity to its texts.
    synonym_locations: dict[str, dict[str, Location]] = field(default_factory=dict)  # By text and canonical.
    lookup_locations: dict[str, Location] = field(default_factory=dict)

    def add_synonym(self, text: str, canonical: str, location: Location) -> None:
        """Map `text` to `canonical`. A text with several canonical values gets none."""
        locations = self.synonym_locations.setdefault(text, {})
        locations.setdefault(canonical, location)
        if len(locations) == 1:
            self.synonyms[text] = canonical
        else:
            self.synonyms.pop(text, None)

    def add_lookup(self, entity: str, texts: Iterable[str], location: Location) -> None:
        entity = strip_quotes(entity)
        self.lookups.setdefault(entity, []).extend(texts)
        self.lookup_locations.setdefault(entity, location)

    def update(self, other: Vocabulary) -> None:
        for text, locations in other.synonym_locations.items():
            for canonical, location in locations.items():
                self.add_synonym(text, canonical, location)
        for entity, location in other.lookup_locations.items():
            self.add_lookup(entity, other.lookups[entity], location)

    def group_synonyms(self) -> dict[str, list[str]]:
        """Map each canonical value to its synonyms."""
        groups: dict[str, list[str]] = {}
        for text, canonical in self.synonyms.items():
            groups.setdefault(canonical, []).append(text)
        return groups

    def assign_canonicals(self, example: Example, previous: Vocabulary | None = None) -> Example:
        """Fill in the canonical values that `example` lacks, and replace those that `previous` assigned."""
        inherited = previous.synonyms if previous else {}
        slots = (
            replace(slot, canonical=self.synonyms.get(slot.value))
            if slot.canonical in (None, "", inherited.get(slot.value))
            else slot
            for slot in example.slots
        )
        return replace(example, slots=tuple(slots))

    def list_values(
        self, examples: Sequence[Example], slot_names: Iterable[str] = ()
    ) -> list[tuple[str, Value]]:
        """List (slot name, value) from the lookups and synonyms, for `examples`' slots and `slot_names`.

        A synonym names no entity, so it applies to every slot that uses a member of its group.
        """
        if not self.synonyms and not self.lookups:
            return []
        groups = {canonical: [canonical, *texts] for canonical, texts in self.group_synonyms().items()}
        slots = [slot for example in examples for slot in example.slots]
        used_texts: dict[str, list[str]] = defaultdict(list)
        for slot in slots:
            used_texts[slot.name.partition(ROLE_MARK)[0]].append(slot.canonical_text or slot.value)
        values = []
        for name in dict.fromkeys([*(slot.name for slot in slots), *slot_names]):
            entity = name.partition(ROLE_MARK)[0]
            lookup = self.lookups.get(entity, [])
            canonicals = dict.fromkeys(self.synonyms.get(text, text) for text in lookup + used_texts[entity])
            texts = dict.fromkeys(lookup + [text for key in canonicals for text in groups.get(key, ())])
            values += [(name, Value(text, canonical=self.synonyms.get(text))) for text in texts]
        return values


class Corpus(Struct, frozen=True):
    rows: list[Example]
    locations: list[Location]  # Each example's file, and its row there, from 1.
    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    @property
    def values(self) -> list[tuple[str, Value]]:
        """The values that synonyms and lookups give to the slots of the examples."""
        return self.vocabulary.list_values(self.rows)


def merge_corpora(corpora: Sequence[Corpus]) -> Corpus:
    """Concatenate `corpora`. Synonyms and lookups apply to all examples; colliding seed ids are renamed."""
    if len(corpora) == 1:
        return corpora[0]
    merged = Corpus([], [])
    for corpus in corpora:
        merged.vocabulary.update(corpus.vocabulary)
    all_ids = {example.seed for corpus in corpora for example in corpus.rows}
    free_ids = (seed_id for seed_id in count(1) if seed_id not in all_ids)
    for corpus in corpora:
        earlier_ids = {example.seed for example in merged.rows} - {None}
        own_ids = dict.fromkeys(example.seed for example in corpus.rows)
        new_ids = {seed_id: next(free_ids) if seed_id in earlier_ids else seed_id for seed_id in own_ids}
        for example in corpus.rows:
            renumbered = replace(example, seed=new_ids[example.seed])
            merged.rows.append(merged.vocabulary.assign_canonicals(renumbered, previous=corpus.vocabulary))
        merged.locations.extend(corpus.locations)
    return merged
