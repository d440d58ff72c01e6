"""Deciding whether a new model becomes the current one."""

import logging
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from scipy.stats import binomtest

from ..nlu.data.dataset import TrainingData, drop_long_examples
from ..nlu.loading import load_model
from ..report.accuracy import Accuracy
from ..runtime.graphs import is_intact
from ..schemas.example import Example
from ..schemas.storage.fingerprint import compute_text_checksum
from .evaluation import score_model
from .history import ModelHistory
from .reporting import update_report
from .work_directory import WorkDirectory

log = logging.getLogger(__name__)

SIGNIFICANCE_LEVEL = 0.05
MAX_ACCURACY_DROP = 2.0  # Points. A large dev set makes even the small loss of pruning significant.
MIN_DEV_EXAMPLES = 50  # With fewer, the seeds are compared too.
MAX_COMPARED_EXAMPLES = 2000


class TrainingResult(Struct, frozen=True, kw_only=True):
    """A newly exported model."""

    model_id: str
    model_directory: Path  # `model/`, or its place in `models/` if it did not become the current model.
    is_current: bool
    scores: dict[str, Accuracy]  # Under names such as "model on dev".


def promote_model(
    work: WorkDirectory, history: ModelHistory, model_id: str, data: TrainingData, force: bool
) -> TrainingResult:
    """Make `model_id` the current model, unless it is clearly worse and `force` is false."""
    is_promoted = force or not _detect_regression(work, history, model_id, data)
    if is_promoted:
        history.activate_model(model_id)
    update_report(work)
    return TrainingResult(
        model_id=model_id,
        model_directory=work.model if is_promoted else history.get_directory(model_id),
        is_current=is_promoted,
        scores=history.read_record(model_id).evaluations,
    )


def _detect_regression(work: WorkDirectory, history: ModelHistory, model_id: str, data: TrainingData) -> bool:
    """Compare both models on the same examples by McNemar's exact test, and warn of a regression."""
    current_id = history.current_id
    if current_id is None or current_id == model_id or not is_intact(work.model):
        return False
    examples = _select_examples(data, set(history.read_record(current_id).trained_checksums))
    old_errors = _find_errors(work.model, examples)
    new_errors = _find_errors(history.get_directory(model_id), examples)
    broken_count, fixed_count = len(new_errors - old_errors), len(old_errors - new_errors)
    if 100 * (broken_count - fixed_count) <= MAX_ACCURACY_DROP * len(examples):
        return False
    if binomtest(broken_count, broken_count + fixed_count, alternative="greater").pvalue > SIGNIFICANCE_LEVEL:
        return False
    log.warning(
        "The new model %s is clearly worse: of the same %d questions it gets %d wrong, and the current model "
        "%s gets %d wrong. So %s is unchanged. To use the new one anyway: aug models restore %s -w %s",
        *(model_id, len(examples), len(new_errors), current_id, len(old_errors)),
        *(work.model, model_id, work.root),
    )
    return True


def _select_examples(data: TrainingData, trained_checksums: set[int]) -> list[Example]:
    """Return examples that give the current model no advantage: unseen dev rows, or the new seeds."""
    examples = [row for row in data.dev if compute_text_checksum(row.text) not in trained_checksums]
    if len(examples) < MIN_DEV_EXAMPLES:
        examples += data.schema.list_seeds()
    return drop_long_examples(examples[:: 1 + len(examples) // MAX_COMPARED_EXAMPLES])


def _find_errors(model_directory: Path, examples: Sequence[Example]) -> set[int]:
    return {error.row for error in score_model(load_model(model_directory), examples).errors}
