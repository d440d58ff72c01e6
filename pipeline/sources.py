"""Which seeds, schema and tables a command uses: those it names, or else the work directory's own."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ..schemas.example import Example
from ..schemas.formats import read_examples
from ..schemas.infer import build_schema, infer_corpus_schema
from ..schemas.loading import BUNDLED_SCHEMA, SourceLoader, add_tables, list_input_files, resolve_schema_path
from ..schemas.read_options import ReadOptions, get_read_options, use_read_options
from ..schemas.schema import Schema
from ..schemas.sources import Sources
from ..schemas.storage.versioned import read_versioned, save_versioned
from .corpus import read_corrections, read_stored_examples
from .work_directory import WorkDirectory

log = logging.getLogger(__name__)


class SourceFiles(Struct, frozen=True, kw_only=True):
    seeds: Sequence[Path] = ()
    schema: Path | None = None
    values: Sequence[Path] = ()

    @property
    def has_examples(self) -> bool:
        return bool(self.seeds or self.schema)

    def list_paths(self) -> list[Path]:
        return list_input_files(self.seeds, self.schema, self.values) if self.has_examples else [*self.values]


class ResolvedSources(Struct, frozen=True, kw_only=True):
    sources: Sources
    files: SourceFiles = SourceFiles()  # Empty if `sources` are a stored copy.
    read_options: ReadOptions = ReadOptions()
    loader: SourceLoader | None = None  # Has the row numbers and warnings of `files`.
    stored_schema: Schema | None = None  # Set while `sources` are unchanged. It omits held-out seeds.

    def build_schema(self) -> Schema:
        return self.stored_schema or build_schema(self.sources)


class _StoredSources(Struct, frozen=True, kw_only=True):
    """Paths are relative to the work directory, so that a project can be moved."""

    sources: Sources
    seeds: Sequence[str] = ()
    schema: str | None = None
    values: Sequence[str] = ()
    read_options: ReadOptions = ReadOptions()


def resolve_sources(work: WorkDirectory, files: SourceFiles, use_corrections: bool = True) -> ResolvedSources:
    """Read `files`. Without seeds and a schema, use `work`'s own sources, or else the bundled schema.

    With `use_corrections`, a seed takes the labels that the user gave it in the corpus.
    """
    stored = None if files.has_examples else _load_stored_sources(work)
    if stored:
        resolved = _refresh_sources(work, stored, files.values)
    else:
        resolved = _read_files(files if files.has_examples else replace(files, schema=BUNDLED_SCHEMA))
    if resolved.sources.seeds and (use_corrections or stored):
        corrections = read_corrections(work)
        seeds = [apply_correction(seed, corrections) for seed in resolved.sources.seeds]
        if changed_count := sum(new != old for new, old in zip(seeds, resolved.sources.seeds, strict=True)):
            log.info("Seeds that take their corrected labels from %s: %d", work.corpus, changed_count)
            resolved = replace(resolved, sources=replace(resolved.sources, seeds=seeds))
    if stored and resolved.sources == stored.sources:
        return replace(resolved, stored_schema=work.read_schema())
    return resolved


def apply_correction(seed: Example, corrections: Mapping[str, Example]) -> Example:
    corrected = corrections.get(seed.text, seed)
    return replace(seed, domain=corrected.domain, intent=corrected.intent, slots=corrected.slots)


def save_sources(work: WorkDirectory, resolved: ResolvedSources) -> None:
    """Record what the corpus was made from, for later commands that name no sources."""
    files = resolved.files
    schema = files.schema and resolve_schema_path(files.seeds, files.schema)
    stored = _StoredSources(
        sources=resolved.sources,
        seeds=[_make_relative(work, path) for path in files.seeds],
        schema=_make_relative(work, schema) if schema else None,
        values=[_make_relative(work, path) for path in files.values],
        read_options=resolved.read_options,
    )
    save_versioned(work.sources, stored)
    record_input_paths(work, files.list_paths())


def read_saved_sources(work: WorkDirectory) -> Sources | None:
    return read_versioned(work.sources, _StoredSources).sources if work.sources.exists() else None


def record_input_paths(work: WorkDirectory, paths: Iterable[Path | None]) -> None:
    """Add `paths` to the files that -o must not overwrite."""
    all_paths = [*read_input_paths(work), *filter(None, paths)]
    relative = {
        _make_relative(work, path)
        for path in all_paths
        if path.exists() and not path.is_relative_to(BUNDLED_SCHEMA)
    }
    save_versioned(work.input_paths, sorted(relative))


def read_input_paths(work: WorkDirectory) -> list[Path]:
    stored = read_versioned(work.input_paths, list[str]) if work.input_paths.exists() else []
    return [_make_absolute(work, path) for path in stored]


def _make_relative(work: WorkDirectory, path: Path) -> str:
    """The prefix tells a file named `power` from the bundled schema."""
    return (
        BUNDLED_SCHEMA.name
        if path == BUNDLED_SCHEMA
        else f"./{os.path.relpath(path.resolve(), work.root.resolve())}"
    )


def _make_absolute(work: WorkDirectory, path: str) -> Path:
    return BUNDLED_SCHEMA if path == BUNDLED_SCHEMA.name else (work.root / path).resolve()


def _read_files(files: SourceFiles) -> ResolvedSources:
    loader, options = SourceLoader.from_files(files.seeds, files.schema, files.values), get_read_options()
    return ResolvedSources(sources=loader.sources, files=files, read_options=options, loader=loader)


def _refresh_sources(
    work: WorkDirectory, stored: _StoredSources, more_values: Sequence[Path]
) -> ResolvedSources:
    """Read the recorded files again, since the user may have edited them."""
    files = SourceFiles(
        seeds=[_make_absolute(work, path) for path in stored.seeds],
        schema=_make_absolute(work, stored.schema) if stored.schema else None,
        values=[_make_absolute(work, path) for path in stored.values],
    )
    paths = [*files.seeds, *filter(None, [files.schema]), *files.values]
    if not files.has_examples or not all(map(Path.exists, paths)):
        log.info("Using the seeds and values stored in %s", work.root)
        return ResolvedSources(sources=add_tables(stored.sources, more_values))
    names = ("the bundled schema" if path == BUNDLED_SCHEMA else os.path.relpath(path) for path in paths)
    log.info("Using the sources of %s: %s", work.root, ", ".join(names))
    values = dict.fromkeys([*files.values, *map(Path.resolve, more_values)])
    with use_read_options(stored.read_options if get_read_options() == ReadOptions() else get_read_options()):
        return _read_files(replace(files, values=list(values)))


def _load_stored_sources(work: WorkDirectory) -> _StoredSources | None:
    """Where none were recorded, recover them from the schema, the corpus or the last training."""
    if work.sources.exists():
        return read_versioned(work.sources, _StoredSources)
    schema = work.read_schema()
    if schema is None and (examples := read_stored_examples(work)):
        schema = infer_corpus_schema(examples)
    if schema is None and work.training_data.exists():
        from ..nlu.data.dataset import TrainingData  # Slow to import, and seldom needed.

        schema = read_versioned(work.training_data, TrainingData).schema
    if schema is None:
        return None
    seeds = [template.example for template in schema.wordings if template.is_real]
    if seeds and work.held_out.exists():
        seeds += read_examples(work.held_out)
    sources = Sources(
        seeds=seeds,
        templates=[template for template in schema.wordings if not template.is_real],
        values={
            name: list(
                dict.fromkeys(replace(value, seen=0, intent=None) for value in pool.values if value.listed)
            )
            for name, pool in schema.slots.items()
        },
        grammars={name: pool.grammar for name, pool in schema.slots.items() if pool.grammar},
    )
    return _StoredSources(sources=sources)
