"""From a torch model to an exported one: export, pruning and the scores of the result."""

import tempfile
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ..nlu.compress.export import export_onnx
from ..nlu.config import PruningConfig, RunConfig
from ..nlu.data.dataset import TrainingData, drop_long_examples
from ..nlu.model.joint import JointModel
from ..nlu.train import prune_and_recover
from ..runtime.graphs import Precision, compute_model_id, is_intact
from ..schemas.errors import InputError
from ..schemas.example import Example
from ..schemas.infer import infer_schema
from ..schemas.storage.versioned import read_versioned, validate_replaceable
from .evaluation import evaluate_models
from .history import ModelHistory, copy_model
from .outputs import validate_output
from .promotion import TrainingResult, promote_model
from .validation import read_labelled, validate_known_labels
from .work_directory import WorkDirectory

MAX_EXPORT_CHECK_EXAMPLES = 2000
MIN_EXPORT_CHECK_EXAMPLES = 400  # With fewer, two changed predictions would decide against int8.


def run_export_stage(work: WorkDirectory, history: ModelHistory, data: TrainingData) -> str:
    """Export the student into the history, and return the model's id."""
    export_student = partial(_export_to_history, work, history, work.student, data)
    inputs = (work.student, _select_check_examples(data))
    model_id = work.compute_cached("model", inputs, str, export_student)
    return model_id if is_intact(history.get_directory(model_id)) else export_student()


def export_model(
    work: WorkDirectory,
    source: Path,
    output: Path | None,
    dev: Path | None,
    precision: Precision,
    force: bool,
) -> TrainingResult:
    """Export the torch model in `source` to `output`, or else as the work directory's model."""
    if output and output.resolve() == work.model.resolve():
        output = None
    if output:
        validate_output(output, [source], force, work)
        validate_replaceable(output)
        if any(output.glob("*")) and not compute_model_id(output):
            raise InputError("the directory holds a model that is not an export. Choose another -o.", output)
    with work.acquire_lock():
        history = ModelHistory(work)
        if precision == "float32" and not dev and not work.training_data.exists():
            data = TrainingData(rows=(), schema=infer_schema([]))  # float32 needs no accuracy check.
        else:
            data = _load_training_data(work, source, dev)
        model_id = _export_to_history(work, history, source, data, precision)
        directory = history.get_directory(model_id)
        scores = history.read_record(model_id).evaluations
        if data.dev and (dev or not scores):
            scores |= evaluate_models({"model": directory}, {"dev": data.dev})
            history.save_evaluations(model_id, scores)
        if output is None:
            return promote_model(work, history, model_id, data, force)
        copy_model(directory, output)
    return TrainingResult(model_id=model_id, model_directory=output, is_current=False, scores=scores)


def prune_model(
    work: WorkDirectory,
    source: Path,
    pruning: PruningConfig,
    dev: Path | None,
    run_config: RunConfig,
    force: bool,
) -> TrainingResult:
    """Write a pruned copy of `source` to `pruned/`, and export it as the work directory's model."""
    if source.resolve() == work.pruned.resolve():
        raise InputError("the result would replace --model. Copy it elsewhere, and name the copy.", source)
    if not work.training_data.exists():
        raise InputError(
            "no model was trained here, so there are no rows to recover on. Check -w.", work.root
        )
    with work.acquire_lock():
        history = ModelHistory(work)
        data = _load_training_data(work, source, dev)
        prune_and_recover(JointModel.load(source), data, pruning, run_config).save(work.pruned)
        model_id = _export_to_history(work, history, work.pruned, data)
        directories = {"unpruned": source, "model": history.get_directory(model_id)}
        history.save_evaluations(
            model_id, evaluate_models(directories, {"dev": data.dev} if data.dev else {})
        )
        return promote_model(work, history, model_id, data, force)


def _load_training_data(work: WorkDirectory, model_directory: Path, dev: Path | None) -> TrainingData:
    """Return what the work directory's models were trained on, with `dev` in place of its dev set."""
    dev_examples = read_labelled(dev).rows if dev else []
    if work.training_data.exists():
        data = read_versioned(work.training_data, TrainingData)
        validate_known_labels(model_directory, data.rows)
        return replace(data, dev=dev_examples or data.dev)
    if not dev_examples:
        raise InputError(
            "there are no rows here to measure on. Give --dev, or the run's directory as -w.", work.root
        )
    return TrainingData(rows=(), schema=infer_schema(dev_examples), dev=dev_examples)


def _select_check_examples(data: TrainingData) -> list[Example]:
    filler = data.rows[:: max(1, len(data.rows) // MIN_EXPORT_CHECK_EXAMPLES)][len(data.dev) :]
    return drop_long_examples([*data.dev[:MAX_EXPORT_CHECK_EXAMPLES], *filler])


def _export_to_history(
    work: WorkDirectory,
    history: ModelHistory,
    source: Path,
    data: TrainingData,
    precision: Precision = "int8",
) -> str:
    # The name of an atomic write's scratch directory, so that the next lock removes it after a kill.
    with tempfile.TemporaryDirectory(prefix=".export.partial-", dir=work.state) as scratch:
        exported = Path(scratch, "model")
        export_onnx(JointModel.load(source), exported, _select_check_examples(data), precision)
        return history.add_model(exported, data.list_examples())
