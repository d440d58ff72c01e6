"""Training the work directory's question generator."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from ..generator.inference import read_manifest
from ..generator.names import PresetName
from ..generator.settings import PRESETS, GeneratorSettings
from ..generator.train import train_generator
from ..schemas.errors import InputError
from ..schemas.example import Example
from ..schemas.formats import read_examples
from ..schemas.infer import infer_corpus_schema
from ..schemas.schema import Schema
from ..schemas.storage.fingerprint import compute_fingerprint
from ..schemas.storage.versioned import MANIFEST_FILE
from .augmentation import load_natural_corpus, select_natural_examples
from .corpus import read_stored_examples
from .work_directory import WorkDirectory

log = logging.getLogger(__name__)


def train_work_generator(
    work: WorkDirectory, corpus: Path | None, preset: PresetName | None, random_seed: int
) -> None:
    """Train on `corpus`, or else on the work directory's corpus."""
    with work.acquire_lock():
        examples, schema = _read_named_corpus(corpus) if corpus else load_natural_corpus(work)
        settings = PRESETS[preset or "default"].with_run_config(random_seed)
        run_generator_stage(work, examples, schema, settings, is_pinned=bool(corpus or preset))


def run_generator_stage(
    work: WorkDirectory,
    examples: Sequence[Example],
    schema: Schema,
    settings: GeneratorSettings,
    is_pinned: bool = False,
) -> None:
    """Train into `work.generator`, unless it is up to date with `examples`, `schema` and `settings`.

    `is_pinned`: the user chose the corpus or the preset, so `ensure_generator` must not retrain it.
    """
    examples = select_natural_examples(examples)
    digest = _compute_corpus_digest(examples, schema)
    stored_digest = None if is_pinned else digest

    def build_generator(checkpoint_directory: Path) -> None:
        generator = train_generator(examples, schema, settings, checkpoint_directory, stored_digest)
        generator.save(work.generator)

    inputs = (digest, settings.architecture, settings.training, is_pinned)
    work.run_stage("generator", inputs, work.generator, build_generator)


def ensure_generator(work: WorkDirectory) -> None:
    """Train a generator if `work` has none, or if it is not pinned and the corpus has changed."""
    if (work.generator / MANIFEST_FILE).exists():
        digest = read_manifest(work.generator).corpus_digest
        if digest is None or not select_natural_examples(read_stored_examples(work)):
            return
        examples, schema = load_natural_corpus(work)
        if digest == _compute_corpus_digest(examples, schema):
            return
        log.info("The corpus has changed since the generator was trained. Training it again.")
    else:
        examples, schema = load_natural_corpus(work)
        log.info("%s has no generator yet. Training one.", work.root)
    run_generator_stage(work, examples, schema, PRESETS["default"])


def _read_named_corpus(path: Path) -> tuple[list[Example], Schema]:
    examples = select_natural_examples(read_examples(path))
    if not examples:
        raise InputError("all rows are generated or noisy. Give a corpus of natural questions.", path)
    return examples, infer_corpus_schema(examples)


def _compute_corpus_digest(examples: Iterable[Example], schema: Schema) -> str:
    """Invariant to the order of `examples`, and to storing `schema` (which turns 1 into 1.0)."""
    stored = msgspec.json.decode(msgspec.json.encode(schema), type=Schema)
    return compute_fingerprint(sorted(examples, key=lambda example: example.text), stored)
