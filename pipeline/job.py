"""`aug run`: seeds in; corpus, model and report out."""

import logging
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from ..augment.mix import augment
from ..generator.settings import PRESETS
from ..nlu.data.dataset import TrainingData
from ..nlu.recipes import QUICK
from ..schemas.check import check_loaded_corpus
from ..schemas.errors import InputError
from ..schemas.formats import write_examples
from ..schemas.infer import build_schema
from ..schemas.loading import SourceLoader
from ..training.progress import EtaEstimator
from .ablation import CORPUS_COUNT, run_ablation_stage
from .corpus import read_stored_examples, save_augmented
from .generation import run_generation_stage
from .history import ModelHistory
from .holdout import EvaluationOptions, hold_out_sources, name_held_out_set
from .outputs import validate_inputs_survive
from .promotion import TrainingResult
from .proxy_model import ProxySplit
from .reporting import report_own_corpus
from .sources import SourceFiles, record_input_paths, resolve_sources, save_sources
from .training import TrainingOptions, run_training_stages
from .validation import validate_labelled_corpus
from .work_directory import WorkDirectory

log = logging.getLogger(__name__)

DEFAULT_ROW_COUNT = 20_000
MIN_ROWS_PER_SEED = 3
GENERATED_FRACTION = 0.1  # Small, since generated rows add little accuracy to augmented ones.
MIN_SEEDS_FOR_HOLDOUT = 1000  # With fewer, only the proxy model goes without the held-out seeds.


def run_job(
    work: WorkDirectory,
    files: SourceFiles,
    options: TrainingOptions,
    evaluation: EvaluationOptions,
    row_count: int | None = None,
    ablate: bool = False,
) -> TrainingResult:
    """Make a corpus, a model and a report. Every input is read and checked before anything is written."""
    run_config, other_inputs = options.run_config, [evaluation.dev, evaluation.test, options.unlabelled]
    validate_inputs_survive(
        [*files.list_paths(), *other_inputs], [work.corpus, work.held_out, work.report_json]
    )
    resolved = resolve_sources(work, files)
    if resolved.loader and resolved.files.seeds:
        _check_seeds(resolved.loader, evaluation.test or evaluation.dev)
    sources, test_sets, unlabelled = resolved.sources, evaluation.read_test_sets(), options.read_unlabelled()
    kept, held_out = hold_out_sources(sources, evaluation.holdout_fraction, run_config.random_seed)
    proxy_split = None
    has_few_seeds = 0 < len(sources.seeds) < MIN_SEEDS_FOR_HOLDOUT
    if held_out and has_few_seeds and evaluation.holdout is None and not ablate:
        proxy_split, held_out = ProxySplit(kept, held_out), []
    schema = build_schema(sources if proxy_split else kept)
    options.validate_teacher([template.example for template in schema.wordings])
    held_out = options.drop_trained_examples(held_out)
    test_sets = ({name_held_out_set(schema): held_out} if held_out else {}) | test_sets
    if ablate and not test_sets:
        raise InputError("--ablate has nothing to score on. Give --dev or --test, or hold out some seeds.")

    row_count = row_count or max(DEFAULT_ROW_COUNT, MIN_ROWS_PER_SEED * len(schema.list_seeds()))
    generated_count = int(row_count * GENERATED_FRACTION)
    progress = EtaEstimator(_estimate_step_seconds(options, bool(proxy_split), ablate))
    with work.acquire_lock():
        if held_out:
            hint = "To train on them too, give --dev or --holdout 0."
            log.info("Seeds held out to score on: %d. %s", len(held_out), hint)
        with progress.track_step("Augment"):
            save_augmented(work, schema, augment(schema, row_count - generated_count, run_config.random_seed))
            save_sources(work, resolved)
            record_input_paths(work, other_inputs)
            if held_out:
                write_examples(held_out, work.held_out)
        with progress.track_step("Generate"):
            preset = PRESETS["quick" if options.is_offline else "default"]
            settings = preset.with_run_config(run_config.random_seed, run_config.step_scale)
            run_generation_stage(work, schema, generated_count, settings)
        data = TrainingData(
            rows=read_stored_examples(work),
            schema=schema,
            dev=test_sets.get("dev", held_out),
            unlabelled=unlabelled,
        )
        result = run_training_stages(work, data, options, test_sets, proxy_split, progress)
        if ablate:
            with progress.track_step("Ablation"):
                scores = run_ablation_stage(work, data, test_sets, run_config) | result.scores
            ModelHistory(work).save_evaluations(result.model_id, scores)
            result = replace(result, scores=scores)
        with progress.track_step("Report"):
            report_own_corpus(work, data.rows, options.encoder if options.trains_teacher else None)
    return result


def _check_seeds(loader: SourceLoader, test_path: Path | None) -> None:
    """Validate the seeds that `loader` has read, and log a summary of the warnings of `aug check`."""
    validate_labelled_corpus(loader.corpus)
    if counts := Counter(warning.kind for warning in check_loaded_corpus(loader, test_path).warnings):
        summary = ", ".join(f"{category} ({count})" for category, count in counts.items())
        log.warning("The seeds can be used, but `aug check` has warnings: %s.", summary)


def _estimate_step_seconds(options: TrainingOptions, has_proxy: bool, ablate: bool) -> dict[str, float]:
    """On two cores."""
    generation_seconds, report_seconds = (15, 6) if options.is_offline else (40, 20)
    return {
        "Augment": 3,
        "Generate": generation_seconds,
        **options.estimate_step_seconds(has_proxy),
        **({"Ablation": CORPUS_COUNT * options.estimate_seconds(QUICK.student)} if ablate else {}),
        "Report": report_seconds,
    }
