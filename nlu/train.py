"""Training a teacher, distilling a student from it, and recovery after pruning."""

import copy
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from msgspec.structs import replace

from ..augment.mix import iterate_augmented
from ..schemas.example import Example
from ..training.loop import OptimizerConfig, run_training_loop
from .calibrate import calibrate_model
from .compress.prune import can_prune, prune_model
from .config import PruningConfig, Recipe, RunConfig, TrainingConfig
from .data.dataset import (
    TrainingData,
    balance_by_seed,
    compute_repeat_count,
    drop_long_examples,
    oversample_seeds,
)
from .data.near_misses import generate_near_misses
from .data.teacher_outputs import DistillationDataset, compute_teacher_outputs
from .data.transfer_set import Mutator, build_transfer_set
from .model.build import build_scratch_model, build_student, build_teacher
from .model.joint import JointModel
from .objective import Objective
from .recipes import RECOVERY

MIN_STEPS = 200  # The optimizer needs about so many, however small the dataset.
MAX_TRANSFER_TOKENS = 2_000_000  # The teacher's cached states take 1.5 kB for each token.
WARMUP_FRACTION = 0.03  # Of the steps, run before pruning.
OFF_TOPIC_FRACTION = 0.08  # Of the corpus.
NEAR_MISS_FRACTION = 0.08  # Of a student's hard-labelled examples.
TRANSFER_FRACTION = 0.6  # Of a student's dataset. The transfer set is repeated to reach it.


def train_teacher(
    data: TrainingData, config: TrainingConfig, encoder: str, run: RunConfig, checkpoints: Path | None = None
) -> JointModel:
    """Fine-tune `encoder`, a hub name or a directory. Training resumes from the directory `checkpoints`."""
    torch.manual_seed(run.random_seed)
    teacher = build_teacher(encoder, data, config.model)
    examples = _build_labelled_examples(data.rows, Mutator(data.rows, data.schema, run.random_seed))
    dataset = DistillationDataset.from_examples(oversample_seeds(examples, data.schema, config.token_budget))
    _fit_model(teacher, dataset, config, run, "Teacher", checkpoints)
    calibrate_model(teacher, data)
    return teacher


def train_student(
    data: TrainingData,
    recipe: Recipe,
    teacher: JointModel | None,
    run: RunConfig,
    checkpoints: Path | None = None,
) -> JointModel:
    """Train `recipe.student` on `data`: distilled from `teacher`, or from scratch if that is None."""
    dataset = build_distillation_dataset(data, recipe, teacher, run)
    return train_student_on(dataset, data, recipe.student, teacher, run, checkpoints)


def train_student_on(
    dataset: DistillationDataset,
    data: TrainingData,
    config: TrainingConfig,
    teacher: JointModel | None,
    run: RunConfig,
    checkpoints: Path | None = None,
) -> JointModel:
    """`train_student` on a prebuilt `dataset`, which several students can share."""
    texts = [example.text for example in dataset.examples]
    torch.manual_seed(run.random_seed)
    build_model = partial(build_student, teacher) if teacher else build_scratch_model
    student = build_model(data, texts, config.model)
    _fit_model(student, dataset, config, run, "Student", checkpoints, teacher)
    calibrate_model(student, data)
    return student


def prune_and_recover(
    model: JointModel, data: TrainingData, pruning: PruningConfig, run: RunConfig
) -> JointModel:
    """Return a copy of `model`, pruned by `pruning` and then distilled from `model`."""
    pruned = copy.deepcopy(model)
    dataset = build_distillation_dataset(data, RECOVERY, model, run)
    prune_model(pruned, dataset.examples, pruning, run.random_seed)
    _fit_model(pruned, dataset, RECOVERY.student, run, "Recovery", teacher=model)
    calibrate_model(pruned, data)
    return pruned


def build_distillation_dataset(
    data: TrainingData, recipe: Recipe, teacher: JointModel | None, run: RunConfig
) -> DistillationDataset:
    """Return hard-labelled examples from `data`, followed by a transfer set if `teacher` is given."""
    count = round(recipe.augmented_example_count * run.step_scale)
    corpus = [*data.rows, *(iterate_augmented(data.schema, count, run.random_seed + 1) if count else ())]
    mutator = Mutator(corpus, data.schema, run.random_seed)
    examples = _build_labelled_examples(corpus, mutator)
    near_miss_count = math.ceil(NEAR_MISS_FRACTION * len(examples))
    examples += drop_long_examples(generate_near_misses(data.schema, near_miss_count, run.random_seed))
    if not teacher:
        return DistillationDataset.from_examples(examples)
    token_count = min(round(recipe.transfer_tokens * run.step_scale), MAX_TRANSFER_TOKENS)
    transfer_set = build_transfer_set(data.unlabelled, mutator, token_count, run.random_seed)
    repeat_count = compute_repeat_count(TRANSFER_FRACTION, len(transfer_set), len(examples))
    outputs = compute_teacher_outputs(teacher, transfer_set) * repeat_count
    return DistillationDataset(examples + transfer_set * repeat_count, [None] * len(examples) + outputs)


def _build_labelled_examples(corpus: Sequence[Example], mutator: Mutator) -> list[Example]:
    examples = balance_by_seed(corpus)
    off_topic_count = math.ceil(OFF_TOPIC_FRACTION * len(examples))
    return drop_long_examples(examples) + mutator.generate_off_topic_examples(off_topic_count)


def _fit_model(
    model: JointModel,
    dataset: DistillationDataset,
    config: TrainingConfig,
    run: RunConfig,
    progress_label: str,
    checkpoints: Path | None = None,
    teacher: JointModel | None = None,
) -> None:
    lengths = [len(model.metadata.tokenizer.encode(example.text).ids) for example in dataset.examples]
    epochs = min(config.token_budget / sum(lengths), config.max_epochs)
    optimizer = OptimizerConfig(
        steps=math.ceil(run.step_scale * max(MIN_STEPS, epochs * len(lengths) / config.batch_size)),
        batch_size=config.batch_size,
        learning_rate=config.learning_rate,
        max_gradient_norm=1.0,
        averaged_fraction=config.averaged_fraction,
        random_seed=run.random_seed,
    )
    build_objective = partial(Objective, model, dataset, config.loss_weights, config.perturbation, teacher)
    if config.pruning and can_prune(model):
        # Gradients through randomly initialized task heads would give meaningless importance scores.
        warmup = replace(optimizer, steps=math.ceil(WARMUP_FRACTION * optimizer.steps), averaged_fraction=0)
        rates = {"network.encoder": config.encoder_learning_rate / 30}
        run_training_loop(build_objective(), lengths, warmup, "Warm-up", learning_rates=rates)
        prune_model(model, dataset.examples, config.pruning, run.random_seed)
    rates = {"network.encoder": config.encoder_learning_rate}
    run_training_loop(
        build_objective(), lengths, optimizer, progress_label, checkpoints, learning_rates=rates
    )
