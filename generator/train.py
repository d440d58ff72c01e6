"""Training a generator."""

import math
import random
from collections.abc import Sequence
from pathlib import Path

import torch

from ..schemas.errors import InputError
from ..schemas.example import Example
from ..schemas.schema import Schema
from ..training.loop import OptimizerConfig, run_training_loop
from .inference import GenerationRequest, Manifest, QuestionGenerator
from .objective import GeneratorObjective, TrainingTensors
from .samples import Sample, build_samples
from .settings import GeneratorConfig, GeneratorSettings
from .variation import TemplateEditor
from .vocabulary import SPECIAL_TOKENS, format_conditions, is_word

VARIANT_FRACTION = 0.4  # Of `max_samples`, reserved for variants however many templates there are.
VARIANT_ATTEMPTS = 12  # For each sample, until `max_samples` is reached.
MIN_STEPS = 150


def train_generator(
    examples: Sequence[Example],
    schema: Schema,
    settings: GeneratorSettings,
    checkpoint_directory: Path | None = None,
    corpus_digest: str | None = None,
) -> QuestionGenerator:
    """Train on the distinct templates of `examples`. The manifest stores `schema` and `corpus_digest`."""
    config, training = settings.architecture, settings.training
    rng = random.Random(training.random_seed)
    limit = training.max_samples - (round(VARIANT_FRACTION * training.max_samples) if config.guided else 0)
    originals = build_samples(examples, schema, limit, rng, literal=not config.guided)
    originals = [sample for sample in originals if sample.is_within_limits(config)]
    if not originals:
        raise InputError(
            f"no example is within the generator's limits of {config.max_tokens} words "
            f"and {config.max_slots} slots. Add shorter questions."
        )
    max_variants = training.max_samples - len(originals) if config.guided else 0
    variants = _draw_variants(originals, schema, config, max_variants, rng)
    samples = originals + variants
    tokens = {token for sample in samples for token in sample.to_tokens(literal=not config.guided)}
    tokens |= {token for sample in samples for token in format_conditions(sample.domain, sample.intent)}
    manifest = Manifest(
        config=config,
        tokens=[*SPECIAL_TOKENS, *sorted(tokens - set(SPECIAL_TOKENS))],
        schema=schema,
        samples=originals,
        variants=variants,
        corpus_digest=corpus_digest,
    )
    torch.manual_seed(training.random_seed)
    generator = QuestionGenerator(manifest)

    steps = math.ceil(training.epochs * len(samples) / training.batch_size)
    optimizer_config = OptimizerConfig(
        steps=min(max(steps, MIN_STEPS), training.max_steps),
        batch_size=training.batch_size,
        learning_rate=training.learning_rate,
        max_gradient_norm=1.0,
        bf16=False,  # On matrices this small, casting costs more than it saves.
        random_seed=training.random_seed,
    )
    objective = GeneratorObjective(generator.model, training, _encode_samples(generator, samples))
    lengths = [len(sample.segments) for sample in samples]
    run_training_loop(objective, lengths, optimizer_config, "generator", checkpoint_directory)
    return generator


def _encode_samples(generator: QuestionGenerator, samples: list[Sample]) -> TrainingTensors:
    targets = generator.encode_targets(samples)
    keywords, conditions = generator.encode_requests(
        [GenerationRequest(s.slots, s.domain, s.intent) for s in samples]
    )
    occurs_once = torch.stack([(targets == column[:, None]).sum(1) == 1 for column in targets.T], 1)  # (N, T)
    is_content_word = torch.tensor([is_word(token) and len(token) > 1 for token in generator.manifest.tokens])
    return TrainingTensors(targets, keywords, conditions, occurs_once & is_content_word[targets])


def _draw_variants(
    samples: list[Sample], schema: Schema, config: GeneratorConfig, limit: int, rng: random.Random
) -> list[Sample]:
    """Return at most `limit` edited `samples` whose templates are new."""
    editor = TemplateEditor(samples)
    seen = {sample.to_example().wording() for sample in samples}
    seen.update(template.example.wording() for template in schema.wordings)
    variants: list[Sample] = []
    for sample in samples * VARIANT_ATTEMPTS:
        if len(variants) >= limit:
            break
        variant = editor.draw_variant(sample, rng)
        is_usable = variant is not sample and variant.is_within_limits(config)
        if is_usable and (template := variant.to_example().wording()) not in seen:
            seen.add(template)
            variants.append(variant)
    return variants
