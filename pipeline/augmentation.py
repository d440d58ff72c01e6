"""`aug replace` and `aug augment`, and the corpus that later stages start from."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from ..augment import DEFAULT_ROW_COUNT
from ..augment.replace import replace, replace_into
from ..schemas.example import Example
from ..schemas.infer import infer_corpus_schema
from ..schemas.methods import GENERATOR_METHODS, NOISY_METHODS
from ..schemas.schema import Schema
from ..schemas.storage.atomic import write_atomically
from .corpus import read_stored_examples, save_augmented
from .outputs import validate_inputs_survive, validate_output, write_output
from .sources import SourceFiles, resolve_sources, save_sources
from .work_directory import WorkDirectory

log = logging.getLogger(__name__)


def augment_corpus(
    work: WorkDirectory,
    files: SourceFiles,
    method: Literal["replace", "augment"],
    row_count: int,
    random_seed: int,
    output: Path | None = None,
    force: bool = False,
) -> None:
    """Write `row_count` examples to `output`, or else in place of the corpus's earlier augmented ones."""
    input_paths = files.list_paths()
    validate_output(output, input_paths, force, work)
    validate_inputs_survive(input_paths, [] if output else [work.corpus])
    resolved = resolve_sources(work, files, use_corrections=output is None)
    schema = resolved.build_schema()
    if method == "augment":
        from ..augment.mix import augment  # Slow to import, and replacement does not need it.

        examples = augment(schema, row_count, random_seed)
    elif output and output.suffix == ".jsonl" and not output.is_dir():
        with write_atomically(output) as temporary_path, temporary_path.open("wb") as file:
            written_count = replace_into(file, schema, row_count, random_seed)
        log.info("Wrote %s rows to %s", f"{written_count:,}", output)
        return
    else:
        examples = replace(schema, row_count, random_seed)
    if output:
        write_output(examples, output)
        return
    with work.acquire_lock():
        log.info("%s now has %s rows", work.corpus, f"{save_augmented(work, schema, examples):,}")
        save_sources(work, resolved)


def load_natural_corpus(work: WorkDirectory) -> tuple[list[Example], Schema]:
    """Return the examples to make new questions from, and their schema. With none, make some first."""
    if not (examples := select_natural_examples(read_stored_examples(work))):
        log.info("%s has no corpus yet. Making one by replacement.", work.root)
        augment_corpus(work, SourceFiles(), "replace", DEFAULT_ROW_COUNT, random_seed=0)
        examples = select_natural_examples(read_stored_examples(work))
    return examples, work.read_schema() or infer_corpus_schema(examples)


def select_natural_examples(examples: Iterable[Example]) -> list[Example]:
    """The generator's own examples would teach it nothing, and noisy ones often read badly."""
    excluded_methods = GENERATOR_METHODS | NOISY_METHODS
    return [example for example in examples if example.method not in excluded_methods]
