"""`aug train-nlu`: a model from a finished corpus."""

import logging
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ..nlu.data.dataset import TrainingData
from ..schemas.errors import InputError
from ..schemas.example import Example
from ..schemas.formats import read_examples
from ..schemas.infer import assign_seed_ids, infer_corpus_schema
from ..schemas.methods import SEED_METHODS
from ..schemas.schema import Schema, Template
from ..schemas.sources import Sources
from ..training.progress import EtaEstimator
from .corpus import read_corrections
from .holdout import EvaluationOptions, hold_out_examples, hold_out_sources, name_held_out_set
from .promotion import TrainingResult
from .proxy_model import ProxySplit
from .sources import apply_correction, read_saved_sources, record_input_paths
from .training import TrainingOptions, run_training_stages
from .validation import read_labelled
from .work_directory import WorkDirectory

log = logging.getLogger(__name__)


def train_on_corpus(
    work: WorkDirectory, corpus: Path | None, options: TrainingOptions, evaluation: EvaluationOptions
) -> TrainingResult:
    """Train and export a model from `corpus`, or else from the work directory's corpus."""
    if corpus is None and not work.corpus.exists():
        raise InputError("there is no corpus here. Make one with `aug augment`, or name a file.", work.root)
    is_own = corpus is None or corpus.resolve() == work.corpus.resolve()
    random_seed, fraction = options.run_config.random_seed, evaluation.holdout_fraction
    # Before reading, so that the corpus, its schema and its held-out seeds are of one run.
    with work.acquire_lock():
        labelled = read_labelled(corpus or work.corpus)
        examples, schema = assign_seed_ids(labelled.rows), _read_corrected_schema(work) if is_own else None
        test_sets, unlabelled = evaluation.read_test_sets(), options.read_unlabelled()
        held_out_name, held_out, proxy_split = "held-out rows", list[Example](), None
        if fraction and schema and work.held_out.exists():
            held_out_name, held_out = name_held_out_set(schema), list(read_examples(work.held_out))
            log.info("Scoring on the %d rows that `aug run` held out, in %s", len(held_out), work.held_out)
        elif fraction and (schema or any(example.method for example in examples)):
            sources = (read_saved_sources(work) if is_own else None) or _collect_seeds(examples, schema)
            proxy_split = _split_for_proxy(sources, fraction, random_seed)
        elif fraction:
            examples, held_out = hold_out_examples(examples, fraction, random_seed)
        schema = schema or infer_corpus_schema(examples, labelled.values)
        options.validate_teacher([*examples, *(template.example for template in schema.wordings)])
        held_out = options.drop_trained_examples(held_out)
        test_sets = ({held_out_name: held_out} if held_out else {}) | test_sets
        data = TrainingData(
            rows=examples, schema=schema, dev=test_sets.get("dev", held_out), unlabelled=unlabelled
        )
        record_input_paths(
            work, [None if is_own else corpus, evaluation.dev, evaluation.test, options.unlabelled]
        )
        progress = EtaEstimator(options.estimate_step_seconds(bool(proxy_split)))
        return run_training_stages(work, data, options, test_sets, proxy_split, progress)


def _split_for_proxy(sources: Sources, fraction: float, random_seed: int) -> ProxySplit | None:
    """An augmented corpus holds every seed's values and phrases, so no part of it makes a fair test."""
    kept, held_out = hold_out_sources(sources, fraction, random_seed) if sources.seeds else (sources, [])
    if not held_out:
        log.info("The corpus has too few real questions to hold any out, so there is no score. Give --dev.")
        return None
    return ProxySplit(kept, held_out)


def _collect_seeds(examples: Sequence[Example], schema: Schema | None) -> Sources:
    """Leave out the values, since which of them came from held-out seeds is not known."""
    if schema:
        return Sources(seeds=[template.example for template in schema.wordings if template.is_real])
    return Sources(seeds=[example for example in examples if example.method in SEED_METHODS])


def _read_corrected_schema(work: WorkDirectory) -> Schema | None:
    """Training augments the seeds further, so it must see the labels that the user corrected."""
    schema, corrections = work.read_schema(), read_corrections(work)
    if schema is None or not corrections:
        return schema
    templates = (
        Template(apply_correction(template.example, corrections), is_real=True)
        if template.is_real and template.example.text in corrections
        else template
        for template in schema.wordings
    )
    return replace(schema, wordings=tuple(templates))
