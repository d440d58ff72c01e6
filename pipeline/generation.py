"""Generated and rewritten questions, written to the corpus or to -o."""

import logging
from pathlib import Path

from ..generator.filters import GenerationResult, LabelVerifier
from ..generator.generate import generate
from ..generator.inference import read_manifest
from ..generator.keywords import generate_for_keywords
from ..generator.rewrite import rewrite_templates
from ..generator.settings import DecodingConfig, GeneratorSettings
from ..nlu.loading import load_model
from ..schemas.errors import InputError
from ..schemas.methods import GENERATE_METHOD, REWRITE_METHOD
from ..schemas.schema import Schema
from ..schemas.storage.versioned import save_versioned
from .augmentation import load_natural_corpus
from .corpus import read_stored_examples, replace_examples
from .defaults import STANDARD_OUTPUT
from .generator_training import ensure_generator, run_generator_stage
from .outputs import validate_output, write_output
from .work_directory import WorkDirectory

log = logging.getLogger(__name__)


def run_generation_stage(
    work: WorkDirectory, schema: Schema, row_count: int, settings: GeneratorSettings
) -> None:
    """Train the generator on the corpus, and add `row_count` of its examples to it."""
    known = read_stored_examples(work, excluded_methods={GENERATE_METHOD})
    run_generator_stage(work, known, schema, settings)

    def generate_rows() -> GenerationResult:
        generated = generate(work.generator, schema, row_count, settings, known)
        if len(generated.rows) == row_count:  # Otherwise `generate` has logged the counts.
            log.info("%s", generated.counts)
        return generated

    inputs = (work.generator, known, row_count, settings)
    generated = work.compute_cached("generated", inputs, GenerationResult, generate_rows)
    _add_to_corpus(work, GENERATE_METHOD, generated)


def generate_examples(
    work: WorkDirectory,
    row_count: int,
    decoding: DecodingConfig,
    keywords: str | None = None,
    domain: str | None = None,
    intent: str | None = None,
    verifier_directory: Path | None = None,
    output: Path | None = None,
    force: bool = False,
) -> None:
    """Write `row_count` examples to `output` or the corpus; the model in `verifier_directory` must agree.

    Examples for `keywords`, in `domain` and `intent`, go to standard output instead of the corpus.
    """
    validate_output(output, [verifier_directory], force, work)
    verifier = _load_verifier(verifier_directory)
    with work.acquire_lock():
        ensure_generator(work)
        if keywords is None:
            if not output:
                _validate_generator_labels(work)
            known = read_stored_examples(work, excluded_methods={GENERATE_METHOD})
            settings = GeneratorSettings(decoding=decoding)
            generated = generate(work.generator, None, row_count, settings, known, verifier)
            _write_generated(work, GENERATE_METHOD, generated, output)
            return
        generated = generate_for_keywords(
            work.generator, keywords, row_count, decoding, domain, intent, verifier
        )
    write_output(generated.rows, output or STANDARD_OUTPUT)


def rewrite_examples(
    work: WorkDirectory,
    row_count: int,
    encoder: str,
    random_seed: int,
    verifier_directory: Path | None = None,
    output: Path | None = None,
    force: bool = False,
) -> None:
    """Write `row_count` examples with synonyms from `encoder` to `output`, or else to the corpus."""
    validate_output(output, [verifier_directory], force, work)
    verifier = _load_verifier(verifier_directory)
    with work.acquire_lock():
        _, schema = load_natural_corpus(work)
        known = read_stored_examples(work, excluded_methods={REWRITE_METHOD})
        rewritten = rewrite_templates(encoder, schema, row_count, known, verifier, random_seed)
        _write_generated(work, REWRITE_METHOD, rewritten, output)


def _load_verifier(model_directory: Path | None) -> LabelVerifier | None:
    return load_model(model_directory).predict if model_directory else None


def _write_generated(
    work: WorkDirectory, method: str, generated: GenerationResult, output: Path | None
) -> None:
    if not generated.rows:
        raise InputError(f"no new row was generated: {generated.counts}. Add templates or values.")
    log.info("%s", generated.counts)
    if output:
        write_output(generated.rows, output)
    else:
        _add_to_corpus(work, method, generated)
        log.info("Wrote %s rows to %s", f"{len(generated.rows):,}", work.corpus)


def _add_to_corpus(work: WorkDirectory, method: str, generated: GenerationResult) -> None:
    replace_examples(work, {method}, generated.rows)
    save_versioned(work.rejection_counts, generated.counts.rejected)


def _validate_generator_labels(work: WorkDirectory) -> None:
    """A generator trained on another corpus must not add unknown labels to this one."""
    schema, generator_schema = work.read_schema(), read_manifest(work.generator).schema
    if schema and (unknown := _collect_labels(generator_schema) - _collect_labels(schema)):
        raise InputError(
            f"the generator writes labels that the corpus does not have, such as {min(unknown)}. "
            "Write its rows elsewhere with -o, or run `aug train-generator` for one that suits the corpus.",
            work.generator,
        )


def _collect_labels(schema: Schema) -> set[str]:
    return {*schema.domains, *schema.intents, *schema.slots}
