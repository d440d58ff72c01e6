"""The stages from a corpus to a model: teacher, student, export and scores."""

import logging
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ..nlu.config import PoolerName, Recipe, RunConfig, TrainingConfig
from ..nlu.data.dataset import TrainingData
from ..nlu.model.joint import JointModel
from ..nlu.recipes import QUICK, RECIPES
from ..nlu.train import train_student, train_teacher
from ..report.accuracy import Accuracy
from ..schemas.errors import InputError
from ..schemas.example import Example
from ..schemas.formats import read_texts
from ..schemas.storage.atomic import write_atomically
from ..schemas.storage.fingerprint import compute_text_checksum
from ..schemas.storage.layout import TRAINED_CHECKSUMS_FILE
from ..schemas.storage.versioned import read_versioned, write_versioned
from ..training.devices import estimate_slowdown
from ..training.pretrained import load_tokenizer
from ..training.progress import EtaEstimator
from .defaults import DEFAULT_ENCODER
from .evaluation import evaluate_models
from .history import ModelHistory
from .promotion import TrainingResult, promote_model
from .proxy_model import PROXY_SCORE_NAME, PROXY_STEP_SCALE, ProxySplit, run_proxy_stage
from .publishing import run_export_stage
from .validation import validate_known_labels
from .work_directory import WorkDirectory

log = logging.getLogger(__name__)

PROXY_STEP = "Train the proxy model"
TEACHER_STEP = "Train the teacher"
STUDENT_STEP = "Train the student"
EXPORT_STEP = "Export and score"
EXPORT_SECONDS = 10


class TrainingOptions(Struct, frozen=True, kw_only=True):
    recipe: Recipe
    encoder: str
    teacher: Path | None = None  # A trained teacher, to use instead of training one.
    unlabelled: Path | None = None  # Texts for the teacher to label.
    run_config: RunConfig = RunConfig()
    force: bool = False  # Make the new model current even if it is clearly worse.

    def __post_init__(self) -> None:
        for option, value in (("--teacher", self.teacher), ("--unlabelled", self.unlabelled)):
            if value and self.is_offline:
                raise InputError(
                    f"{option} {value} needs a recipe with a teacher, and the quick recipe has none. "
                    f"Leave out {option}, or choose another recipe."
                )

    @property
    def is_offline(self) -> bool:
        return self.recipe.teacher is None

    @property
    def trains_teacher(self) -> bool:
        return not self.is_offline and not self.teacher

    def validate_teacher(self, examples: Collection[Example]) -> None:
        """Fail before any work if the encoder cannot be loaded, or the given teacher does not suit."""
        if self.trains_teacher:
            load_tokenizer(self.encoder)
        elif self.teacher:
            validate_known_labels(self.teacher, examples)
            if not (self.teacher / TRAINED_CHECKSUMS_FILE).exists():
                raise InputError(
                    "--teacher is not a teacher. Name the teacher/ directory of an earlier run.", self.teacher
                )

    def read_unlabelled(self) -> list[str]:
        return list(read_texts(self.unlabelled)) if self.unlabelled else []

    def drop_trained_examples(self, held_out: Sequence[Example]) -> list[Example]:
        """Drop the held-out examples that the given teacher was trained on in a run with another split."""
        trained = read_versioned(self.teacher / TRAINED_CHECKSUMS_FILE, set[int]) if self.teacher else set()
        unseen = [example for example in held_out if compute_text_checksum(example.text) not in trained]
        if dropped_count := len(held_out) - len(unseen):
            log.warning("The teacher was trained on %d held-out rows, which are not scored.", dropped_count)
        return unseen

    def estimate_seconds(self, config: TrainingConfig) -> float:
        return config.estimated_seconds * self.run_config.step_scale * estimate_slowdown()

    def estimate_step_seconds(self, has_proxy: bool) -> dict[str, float]:
        """Return the usual duration of each step of `run_training_stages`."""
        seconds = {PROXY_STEP: PROXY_STEP_SCALE * self.estimate_seconds(QUICK.student)} if has_proxy else {}
        if self.recipe.teacher and not self.teacher:
            seconds[TEACHER_STEP] = self.estimate_seconds(self.recipe.teacher)
        return seconds | {
            STUDENT_STEP: self.estimate_seconds(self.recipe.student),
            EXPORT_STEP: EXPORT_SECONDS,
        }


def build_training_options(
    recipe: str | Recipe | None,
    quick: bool,
    pooler: PoolerName | None,
    encoder: str,
    teacher: Path | None,
    unlabelled: Path | None,
    step_scale: float,
    random_seed: int,
    force: bool,
) -> TrainingOptions:
    """Combine the options that `aug run` and `aug train-nlu` share."""
    if quick and recipe not in (None, "quick"):
        raise InputError(f"--quick is a recipe of its own. Leave out either it or --recipe {recipe}.")
    recipe = recipe or ("quick" if quick else "default")
    if isinstance(recipe, str):
        if recipe not in RECIPES:
            raise InputError(f"recipe {recipe!r} is not known. Choose from {', '.join(RECIPES)}.")
        recipe = RECIPES[recipe]
    options = TrainingOptions(
        recipe=recipe.with_pooler(pooler) if pooler else recipe,
        encoder=encoder,
        teacher=teacher,
        unlabelled=unlabelled,
        run_config=RunConfig(random_seed, step_scale),
        force=force,
    )
    if encoder != DEFAULT_ENCODER and not options.trains_teacher:
        log.warning("Warning: --encoder is not used, since no teacher is trained.")
    return options


def run_training_stages(
    work: WorkDirectory,
    data: TrainingData,
    options: TrainingOptions,
    test_sets: Mapping[str, Sequence[Example]],
    proxy_split: ProxySplit | None,
    progress: EtaEstimator,
) -> TrainingResult:
    """Train, export and score a model, and make it the current one unless it is clearly worse."""
    history, teacher, scores = ModelHistory(work), options.teacher, {}
    if proxy_split:
        with progress.track_step(PROXY_STEP):
            proxy = run_proxy_stage(work, proxy_split, len(data.rows), options.run_config)
        scores, data = {PROXY_SCORE_NAME: proxy.accuracy}, replace(data, calibration=proxy.calibration)
    if options.trains_teacher:
        with progress.track_step(TEACHER_STEP):
            _run_teacher_stage(work, data, options)
        teacher = work.teacher
    with progress.track_step(STUDENT_STEP):
        _run_student_stage(work, data, options, teacher)
    with progress.track_step(EXPORT_STEP):
        model_id = run_export_stage(work, history, data)
        models = ({"teacher": teacher} if teacher else {}) | {"model": history.get_directory(model_id)}
        scores |= work.compute_cached(
            "scores", (models, test_sets), dict[str, Accuracy], lambda: evaluate_models(models, test_sets)
        )
        history.save_evaluations(model_id, scores)
        return promote_model(work, history, model_id, data, options.force)


def _run_teacher_stage(work: WorkDirectory, data: TrainingData, options: TrainingOptions) -> None:
    config, data = options.recipe.teacher, replace(data, unlabelled=())
    assert config

    def build_teacher(checkpoint_directory: Path) -> None:
        teacher = train_teacher(data, config, options.encoder, options.run_config, checkpoint_directory)
        checksums = {compute_text_checksum(example.text) for example in data.list_examples()}
        with write_atomically(work.teacher) as temporary_path:
            teacher.save(temporary_path)
            write_versioned(temporary_path / TRAINED_CHECKSUMS_FILE, sorted(checksums))

    # An encoder's directory counts by its content. For a hub name the path adds nothing.
    encoder = (options.encoder, Path(options.encoder))
    work.run_stage("teacher", (data, config, encoder, options.run_config), work.teacher, build_teacher)


def _run_student_stage(
    work: WorkDirectory, data: TrainingData, options: TrainingOptions, teacher_directory: Path | None
) -> None:
    def build_student(checkpoint_directory: Path) -> None:
        teacher = JointModel.load(teacher_directory) if teacher_directory else None
        student = train_student(data, options.recipe, teacher, options.run_config, checkpoint_directory)
        with write_atomically(work.training_data) as temporary_path:  # For `aug prune` and `aug export`.
            write_versioned(temporary_path, data)
            student.save(work.student)  # Inside, so that a full disk leaves both as they were.

    inputs = (data, options.recipe, teacher_directory, options.run_config)
    work.run_stage("student", inputs, work.student, build_student)
