"""Bulk generation of examples with a trained generator."""

import logging
import random
from collections.abc import Iterable, Iterator
from itertools import islice, permutations
from pathlib import Path

from msgspec.structs import replace

from ..augment.replace import fill_templates
from ..schemas.example import Example
from ..schemas.methods import GENERATE_METHOD
from ..schemas.schema import Schema
from ..training.progress import track_progress
from .filters import CandidateFilter, GenerationResult, LabelVerifier
from .inference import GenerationRequest, QuestionGenerator
from .samples import GroupResolver, TokenSegment
from .settings import GeneratorSettings
from .value_groups import narrow_value_groups
from .variation import TemplateEditor

log = logging.getLogger(__name__)

CHUNK_SIZE = 1024  # Outputs that are decoded and filtered together.
MIN_ATTEMPTS = 256


def generate(
    directory: Path,
    schema: Schema | None,
    row_count: int,
    settings: GeneratorSettings,
    known: Iterable[Example] = (),
    verifier: LabelVerifier | None = None,
) -> GenerationResult:
    """Return `row_count` examples from the generator in `directory`, or fewer with a warning.

    Values come from `schema`, or if it is None from the schema that the generator was trained with.
    Outputs are rejected if they duplicate `known`, or if `verifier` predicts other labels.
    """
    generator = QuestionGenerator.load(directory)
    schema = schema or generator.manifest.schema
    filters = CandidateFilter(schema, known, verifier)
    attempt_count = max(row_count * settings.attempts_per_row, MIN_ATTEMPTS)
    random_seed = settings.decoding.random_seed
    requests = plan_requests(generator, schema, attempt_count, random_seed)
    examples: list[Example] = []
    # Progress counts accepted examples, since the number of attempts is not known in advance.
    for target_count in track_progress([*range(CHUNK_SIZE, row_count, CHUNK_SIZE), row_count], "generating"):
        while len(examples) < target_count and (
            chunk := list(islice(requests, min(CHUNK_SIZE, 2 * (row_count - len(examples)) + 16)))
        ):
            decoding = replace(settings.decoding, random_seed=random_seed + filters.counts.decoded)
            outputs = generator.decode_requests(chunk, decoding)
            examples += filters.select_examples(map(generator.build_candidate, outputs, chunk, strict=True))
    if len(examples) < row_count:
        shortfall = f"{len(examples):,} rows, not the {row_count:,} asked for"
        log.warning("Generated %s: %s. Add templates or values for more.", shortfall, filters.counts)
    return GenerationResult(examples[:row_count], filters.counts)


def plan_requests(
    generator: QuestionGenerator, schema: Schema, count: int, random_seed: int
) -> Iterator[GenerationRequest]:
    """Yield up to `count` keyword sets: the slots of training templates and of new variants, refilled.

    `fill_templates` draws the values from `schema`, so its constraints between slots apply here too.
    """
    manifest, rng = generator.manifest, random.Random(random_seed)
    samples = manifest.samples + manifest.variants
    if manifest.config.guided:
        editor = TemplateEditor(manifest.samples)
        samples += (editor.draw_variant(sample, rng) for sample in manifest.samples)
    distinct = {
        (s.to_tokens(), s.domain, s.intent): s for s in samples if s.is_within_limits(manifest.config)
    }
    templates = tuple(sample.to_template(GENERATE_METHOD) for sample in distinct.values())
    resolve_groups = GroupResolver(replace(schema, wordings=templates))
    narrowed = narrow_value_groups(schema, templates)
    # A derived random seed, since the corpus was probably drawn with the given one.
    for example in fill_templates(narrowed, count, rng.getrandbits(32), balance_labels=False):
        # A keyword that is a substring of another cannot occur exactly once.
        if not any(inner.value in outer.value for inner, outer in permutations(example.slots, 2)):
            keywords = TokenSegment.from_slots(example.slots, resolve_groups(example))
            yield GenerationRequest(keywords, example.domain, example.intent, example.seed)
