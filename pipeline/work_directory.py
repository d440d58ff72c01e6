"""The work directory: its layout, its lock and the stage cache."""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from ..schemas.errors import InputError
from ..schemas.schema import Schema
from ..schemas.storage.atomic import remove_temporary_paths, write_atomically
from ..schemas.storage.fingerprint import compute_fingerprint
from ..schemas.storage.layout import STATE_DIRECTORY, TRAINING_DATA_FILE
from ..schemas.storage.versioned import (
    FOREIGN_PATH_MESSAGE,
    MANIFEST_FILE,
    read_versioned,
    save_versioned,
    validate_replaceable,
)

log = logging.getLogger(__name__)


class WorkDirectory:
    def __init__(self, root: str | PathLike[str]) -> None:
        self.root = root = Path(root)
        self.corpus = root / "corpus.jsonl"
        self.held_out = root / "held-out.jsonl"
        self.paraphrases = root / "paraphrases.yaml"
        self.generator = root / "generator"
        self.teacher = root / "teacher"
        self.student = root / "student"
        self.pruned = root / "pruned"
        self.model = root / "model"
        self.previous_model = root / "model.previous"
        self.models = root / "models"
        self.inspection = root / "inspection"
        self.report_html = root / "report.html"
        self.report_json = root / "report.json"
        self.state = root / STATE_DIRECTORY
        self.training_data = root / TRAINING_DATA_FILE
        self.schema = self.state / "schema.json"
        self.sources = self.state / "sources.json"
        self.input_paths = self.state / "inputs.json"
        self.corpus_checksums = self.state / "corpus.checksums"
        self.rejection_counts = self.state / "generation.json"
        self.model_records = self.state / "models"
        self._checkpoints = self.state / "checkpoints"
        self._model_directories = (
            *(self.generator, self.teacher, self.student, self.pruned),
            *(self.model, self.previous_model),
        )
        self._derived_files = (self.held_out, self.report_html, self.report_json)
        self._is_locked = False

    def __fspath__(self) -> str:
        return str(self.root)

    __str__ = __fspath__

    @property
    def own_paths(self) -> tuple[Path, ...]:
        """The files and directories that commands write here."""
        others = (self.corpus, self.paraphrases, self.inspection, self.models, self.state)
        return (*self._model_directories, *self._derived_files, *others)

    @contextmanager
    def acquire_lock(self) -> Iterator[None]:
        """Exclude other writing commands, and clean up after one that was killed. Reentrant."""
        if self._is_locked:
            yield
            return
        from filelock import FileLock, Timeout

        for directory in self._model_directories:
            validate_replaceable(directory)
        for file in self._derived_files:
            if file.exists() and not self.state.exists():
                raise InputError(FOREIGN_PATH_MESSAGE, file)
        self.state.mkdir(parents=True, exist_ok=True)
        try:
            acquired = FileLock(self.state / "lock").acquire(blocking=False)
        except Timeout:
            raise InputError(
                "another aug command is writing here. Wait, or use another -w.", self.root
            ) from None
        with acquired:
            # By name, since a command that needs no lock may be writing its -o here.
            for output in (self.corpus, *self._model_directories, *self._derived_files):
                remove_temporary_paths(output)
            for directory in (self.state, self.models, self.model_records, *self._checkpoints.glob("*/*")):
                remove_temporary_paths(directory / "*")
            self.commit_staged_schema()
            self._is_locked = True
            try:
                yield
            except KeyboardInterrupt, SystemExit:
                log.info(
                    "Stopped. Finished stages are kept in %s: run the command again to resume.", self.root
                )
                raise
            finally:
                self._is_locked = False

    def read_schema(self) -> Schema | None:
        """Return the schema that the corpus was made from."""
        return read_versioned(self.schema, Schema) if self.schema.exists() else None

    def stage_schema(self, schema: Schema, new_corpus: Path) -> None:
        """Store `schema` under the digest of `new_corpus`, since two files cannot be swapped at once."""
        save_versioned(self.state / f"{compute_fingerprint(new_corpus)}.schema", schema)

    def commit_staged_schema(self) -> None:
        """Make a staged schema current if its corpus is, and otherwise discard it."""
        for staged in self.state.glob("*.schema"):
            if staged.stem != compute_fingerprint(self.corpus):
                staged.unlink()
                continue
            for stale in (self.held_out, self.rejection_counts):
                stale.unlink(missing_ok=True)
            staged.replace(self.schema)

    def run_stage(self, name: str, inputs: object, output: Path, build: Callable[[Path], object]) -> None:
        """Call `build(checkpoint_directory)`, unless `output` is still what it made from equal `inputs`."""
        stamp = self.state / f"{name}.done"
        key, checkpoints = compute_fingerprint(inputs), self._checkpoints / name
        if stamp.exists() and stamp.read_text() == compute_fingerprint(key, output):
            log.info("%s: unchanged, so the stored result is reused", name)
        else:
            for stale in checkpoints.glob("*"):
                if stale.name != key:
                    shutil.rmtree(stale)
            (checkpoints / key).mkdir(parents=True, exist_ok=True)
            build(checkpoints / key)
            with write_atomically(stamp) as temporary_path:
                temporary_path.write_text(compute_fingerprint(key, output))
        if checkpoints.exists():
            shutil.rmtree(checkpoints)

    def compute_cached[T](
        self, name: str, inputs: object, result_type: type[T], compute: Callable[[], T]
    ) -> T:
        """Run a stage whose result is data, stored as `name`.json."""
        path = self.state / f"{name}.json"
        self.run_stage(name, inputs, path, lambda _: save_versioned(path, compute()))
        return read_versioned(path, result_type)


def find_model_directory(path: str | PathLike[str]) -> Path:
    """Return `path` itself, or its current model if it is a work directory."""
    work = WorkDirectory(path)
    return work.model if work.model.is_dir() and not (work.root / MANIFEST_FILE).exists() else work.root
