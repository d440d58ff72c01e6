"""Every model that was exported in a work directory, kept under its id until the user removes it."""

import shutil
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ..report.accuracy import Accuracy
from ..runtime.graphs import (
    GRAPH_PATTERN,
    GRAPH_RECORD_FILE,
    compute_model_id,
    is_exported_file,
    is_intact,
    read_precision,
)
from ..schemas.errors import InputError
from ..schemas.example import Example
from ..schemas.storage.atomic import write_atomically
from ..schemas.storage.fingerprint import compute_text_checksum
from ..schemas.storage.versioned import read_versioned, save_versioned
from .work_directory import WorkDirectory


class ModelRecord(Struct, frozen=True, kw_only=True):
    sequence: int  # Orders the models, which file times would not survive a copy to do.
    evaluations: dict[str, Accuracy] = {}
    trained_checksums: list[int] = []  # Of its training texts, which a comparison must leave out.


class ModelSummary(Struct, frozen=True, kw_only=True):
    """A line of `aug models`."""

    id: str
    current: bool
    exported: datetime
    precision: str
    size_bytes: int
    sentence_accuracy: dict[str, float | None]
    directory: str


class ModelHistory:
    def __init__(self, work: WorkDirectory) -> None:
        """Take in `model/` and `model.previous/` where an earlier release or the user put them there."""
        self._work = work
        for directory in (work.previous_model, work.model):
            model_id = compute_model_id(directory)
            if model_id and not self.get_directory(model_id).exists():
                with work.acquire_lock():
                    self._import_model(directory)

    @property
    def current_id(self) -> str | None:
        return compute_model_id(self._work.model)

    def get_directory(self, model_id: str) -> Path:
        return self._work.models / model_id

    def read_record(self, model_id: str) -> ModelRecord:
        path = self._get_record_path(model_id)
        return read_versioned(path, ModelRecord) if path.exists() else ModelRecord(sequence=0)

    def list_ids(self) -> list[str]:
        """Return the ids, oldest first."""
        ids = [path.parent.name for path in self._work.models.glob(f"[!.]*/{GRAPH_RECORD_FILE}")]
        return sorted(ids, key=lambda model_id: (self.read_record(model_id).sequence, model_id))

    def summarize_model(self, model_id: str) -> ModelSummary:
        directory, evaluations = self.get_directory(model_id), self.read_record(model_id).evaluations
        return ModelSummary(
            id=model_id,
            current=model_id == self.current_id,
            exported=datetime.fromtimestamp(
                int((directory / GRAPH_RECORD_FILE).stat().st_mtime)
            ).astimezone(),
            precision=read_precision(directory),
            size_bytes=sum(path.stat().st_size for path in _list_model_files(directory)),
            sentence_accuracy={name: accuracy.sentence_accuracy for name, accuracy in evaluations.items()},
            directory=str(directory),
        )

    def resolve_id(self, prefix: str) -> str:
        ids = self.list_ids()
        matches = [model_id for model_id in ids if model_id.startswith(prefix.lower())]
        if len(matches) != 1:
            problem = f"{len(matches)} models have" if matches else "no model has"
            raise InputError(f"{problem} the id {prefix!r}. `aug models` lists the ids.", self._work.root)
        return matches[0]

    def add_model(self, directory: Path, trained_examples: Iterable[Example]) -> str:
        """Copy the exported model in `directory` into the history, and return its id."""
        model_id = compute_model_id(directory)
        assert model_id
        if not self._get_record_path(model_id).exists():
            sequence = 1 + max((self.read_record(other).sequence for other in self.list_ids()), default=0)
            checksums = sorted({compute_text_checksum(example.text) for example in trained_examples})
            record = ModelRecord(sequence=sequence, trained_checksums=checksums)
            save_versioned(self._get_record_path(model_id), record)
        copy_model(directory, self.get_directory(model_id))
        return model_id

    def save_evaluations(self, model_id: str, evaluations: Mapping[str, Accuracy]) -> None:
        record = replace(self.read_record(model_id), evaluations=dict(evaluations))
        save_versioned(self._get_record_path(model_id), record)

    def activate_model(self, model_id: str) -> None:
        """Make the model `model/`, and the one that it replaces `model.previous/`."""
        directory, current_id = self.get_directory(model_id), self.current_id
        if not is_intact(directory):
            raise InputError(
                "the stored model is damaged. Restore another one, or export it again.", directory
            )
        if current_id not in (None, model_id):
            copy_model(self._work.model, self._work.previous_model)
        copy_model(directory, self._work.model)

    def remove_model(self, model_id: str) -> None:
        """Delete the model's own files, and none that the user put beside them."""
        for directory in (self._work.previous_model, self.get_directory(model_id)):
            if compute_model_id(directory) == model_id:
                for path in _list_model_files(directory):
                    path.unlink()
                if not any(directory.iterdir()):
                    directory.rmdir()
        self._get_record_path(model_id).unlink(missing_ok=True)

    def _get_record_path(self, model_id: str) -> Path:
        return self._work.model_records / f"{model_id}.json"

    def _import_model(self, directory: Path) -> None:
        """The first release stored the training data and the scores of `model/` alone."""
        from ..nlu.data.dataset import TrainingData  # Slow to import, and seldom needed.

        work, is_current = self._work, directory == self._work.model
        has_data = is_current and work.training_data.exists()
        model_id = self.add_model(
            directory, read_versioned(work.training_data, TrainingData).rows if has_data else ()
        )
        evaluations_path = work.state / "evaluations.json"
        if is_current and evaluations_path.exists():
            self.save_evaluations(model_id, read_versioned(evaluations_path, dict[str, Accuracy]))
            evaluations_path.unlink()


def copy_model(source: Path, target: Path) -> None:
    """Put the exported model of `source` in `target`. The user's files in either stay where they are."""
    if compute_model_id(target) == compute_model_id(source) and is_intact(target):
        return
    with write_atomically(target, obsolete_pattern=GRAPH_PATTERN) as temporary_path:
        temporary_path.mkdir()
        for path in _list_model_files(source):
            shutil.copy2(path, temporary_path)


def _list_model_files(directory: Path) -> list[Path]:
    return list(filter(is_exported_file, directory.iterdir()))
