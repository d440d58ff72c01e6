"""Loading a schema from seeds, a YAML schema and value tables, in any combination."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from .errors import Diagnostic, DiagnosticCollector, InputError, Severity
from .example import Example
from .formats import Corpus, Paths, list_paths
from .formats.catalog import collect_files
from .formats.containers import list_rasa_files
from .formats.reading import ReadContext, list_synonym_conflicts, list_unused_lookups, log_diagnostics
from .formats.values import read_values
from .infer import assign_seed_ids, build_schema
from .lexicon import override_canonicals
from .schema import MAX_SLOTS, Schema, Value
from .schema_file import list_schema_files, read_schema
from .sources import NameResolver, Sources

BUNDLED_SCHEMA = Path(__file__).parent / "power"


def load_schema(
    seeds: Paths | None = None, schema: Path | None = None, values: Sequence[Path] = ()
) -> Schema:
    """Build a schema from `seeds`, a YAML `schema` and `values` tables. The default is the bundled schema."""
    return build_schema(read_sources(seeds, schema, values))


def read_sources(
    seeds: Paths | None = None, schema: Path | None = None, values: Sequence[Path] = ()
) -> Sources:
    """Read and validate the files of `load_schema`, so that seeds can be held out before `build_schema`."""
    return SourceLoader.from_files(seeds, schema, values).sources


def read_tables(
    paths: Sequence[Path], slots: Sequence[str], domains: Sequence[str]
) -> dict[str, list[Value]]:
    """Return the values of the tables in `paths`, by slot. They may name only `slots` and `domains`."""
    return add_tables(Sources(slots=list(slots), domains=list(domains)), paths).values


def add_tables(sources: Sources, paths: Sequence[Path]) -> Sources:
    """Return a copy of `sources` with the values of the tables in `paths`."""
    loader = SourceLoader(replace(sources, values=dict(sources.values)))
    loader.add_tables(paths)
    loader.collector.raise_errors()
    return loader.sources


def list_input_files(seeds: Paths | None, schema: Path | None, values: Sequence[Path]) -> list[Path]:
    """Return every file that `read_sources` reads for these arguments."""
    schema = resolve_schema_path(seeds, schema)
    seed_files = [
        file for path in list_paths(seeds) for file in (path.is_dir() and list_rasa_files(path)) or [path]
    ]
    return [*seed_files, *(list_schema_files(schema) if schema else []), *values]


def resolve_schema_path(seeds: Paths | None, schema: Path | None) -> Path | None:
    """Return the YAML schema to read. `power` names the bundled one, unless the user has that path."""
    if schema is None:
        return None if seeds else BUNDLED_SCHEMA
    schema = Path(schema)
    exists = schema.is_file() or (schema.is_dir() and list_schema_files(schema))
    return BUNDLED_SCHEMA if str(schema) == BUNDLED_SCHEMA.name and not exists else schema


class SourceLoader:
    """Adds seed files and value tables to `sources`, and keeps their diagnostics in `collector`.

    With `is_strict`, errors raise `InputError` and warnings are logged. Otherwise both are only collected.
    """

    def __init__(self, sources: Sources, is_strict: bool = True) -> None:
        self.sources, self.is_strict = sources, is_strict
        self.collector = DiagnosticCollector(Severity.LABEL if is_strict else Severity.ROW)
        self.seed_paths: list[Path] = []
        self.corpus = Corpus([], [])  # The seeds as the files spell them, with their row numbers.

    @classmethod
    def from_files(
        cls, seeds: Paths | None, schema: Path | None, values: Sequence[Path], is_strict: bool = True
    ) -> Self:
        """Read each file once. `seeds`, `schema` and `values` are as in `load_schema`."""
        schema = resolve_schema_path(seeds, schema)
        loader = cls(read_schema(schema) if schema else Sources(), is_strict)
        if seeds:
            loader._add_seeds(seeds)
        elif not loader.sources.templates:
            raise InputError("the schema has no templates. Add some under `wordings`, or give seeds.", schema)
        loader.add_tables(values)
        if is_strict:
            loader._normalize_seeds()
            loader.collector.raise_errors()
        return loader

    def read_corpus(self, paths: Sequence[Path], is_strict: bool) -> Corpus:
        """Read `paths` as one corpus, without adding it to the sources."""
        contexts = [ReadContext(path, Severity.WARNING if is_strict else Severity.ROW) for path in paths]
        corpus = collect_files(contexts)
        for diagnostics in (*(c.diagnostics for c in contexts), list_synonym_conflicts(corpus.vocabulary)):
            self._merge_diagnostics(diagnostics, is_strict)
        return corpus

    def _add_seeds(self, paths: Paths) -> None:
        """Add the examples, synonyms and lookups of the files in `paths`."""
        self.seed_paths = list_paths(paths)
        self.corpus = corpus = self.read_corpus(self.seed_paths, self.is_strict)
        self.sources.seeds = corpus.rows
        slot_names = self._list_slot_names()
        self._merge_diagnostics(list_unused_lookups(corpus.vocabulary, slot_names), self.is_strict)
        for slot, value in corpus.vocabulary.list_values(corpus.rows, slot_names):
            if slot in slot_names:
                self.sources.values.setdefault(slot, []).append(replace(value, from_table=True))

    def _normalize_seeds(self) -> None:
        """Give the seeds the schema's spelling of each label, and ids that no template has."""
        sources, seeds = self.sources, []
        domains, intents, slots = sources.create_resolvers(self.collector).values()
        for example, location in zip(self.corpus.rows, self.corpus.locations, strict=True):
            if len(example.slots) > MAX_SLOTS:
                message = f"the row has more than {MAX_SLOTS} slots. Split it into sentences."
                self.collector.add_error(message, *location)
            domain = example.domain and domains.resolve_name(example.domain, *location)
            intent = example.intent and intents.resolve_name(example.intent, *location)
            # Grammars compute numbers and dates, so only a string canonical can enter a value pool.
            resolved_slots = tuple(
                replace(slot, name=slots.resolve_name(slot.name, *location), canonical=slot.canonical_text)
                for slot in example.slots
            )
            seeds.append(replace(example, domain=domain, intent=intent, slots=resolved_slots))
        sources.seeds = assign_seed_ids(seeds)
        seed_ids = {example.seed for example in seeds}
        while any(template.example.seed in seed_ids for template in sources.templates):
            sources.templates = [
                replace(template, example=replace(template.example, seed=f"w{template.example.seed}"))
                for template in sources.templates
            ]

    def add_tables(self, paths: Sequence[Path]) -> None:
        """Add the values of the tables in `paths`. A later table overrides earlier canonical values."""
        slot_names, values = self._list_slot_names(), self.sources.values
        if paths and not slot_names and self.is_strict:
            message = "no seed or template has a slot for the table's values. Mark some as [value](slot)."
            raise InputError(message, paths[0])
        used_domains = dict.fromkeys(example.domain for example in self._list_examples() if example.domain)
        slots = NameResolver("slot", slot_names, self.collector)
        domains = NameResolver("domain", self.sources.domains or used_domains, self.collector)
        for path in map(Path, paths):
            table: dict[str, list[Value]] = {}
            warnings: list[Diagnostic] = []
            try:
                for slot, value, row in read_values(path, slot_names, warnings):
                    domain = value.domain and domains.resolve_name(value.domain, path, row)
                    slot_values = table.setdefault(slots.resolve_name(slot, path, row), [])
                    slot_values.append(replace(value, domain=domain, from_table=True))
            except InputError as error:
                self.collector.record_diagnostic(Diagnostic.from_error(error, path))
            self._merge_diagnostics(warnings, self.is_strict)
            for slot, slot_values in table.items():
                values[slot] = [*override_canonicals(values.get(slot, []), slot_values), *slot_values]

    def _merge_diagnostics(self, diagnostics: Sequence[Diagnostic], should_log: bool) -> None:
        self.collector.diagnostics += diagnostics
        if should_log:
            log_diagnostics(diagnostics)

    def _list_examples(self) -> list[Example]:
        return [*(template.example for template in self.sources.templates), *self.sources.seeds]

    def _list_slot_names(self) -> list[str]:
        used = (slot.name for example in self._list_examples() for slot in example.slots)
        return self.sources.slots or list(dict.fromkeys([*used, *self.sources.values]))
