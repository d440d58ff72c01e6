"""The output directory. Users edit its files, so only those with their recorded fingerprint are replaced."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...schemas.errors import InputError
from ...schemas.storage.atomic import write_atomically
from ...schemas.storage.fingerprint import compute_fingerprint
from ...schemas.storage.versioned import read_versioned, save_versioned


class Outputs:
    def __init__(self, directory: Path) -> None:
        if directory.exists() and not directory.is_dir():
            raise InputError("-o is a file, and must be a directory. Choose another -o.", directory)
        self.summary = directory / "summary.html"
        self.results = directory / "results.jsonl"
        self.review = directory / "review.xlsx"
        self.transcript = directory / "transcript.jsonl"
        self.reports = (self.summary, self.results, self.review)
        self._fingerprint_path = directory / ".written.json"

    def validate_unchanged(self, *paths: Path) -> None:
        """Raise InputError if one of `paths` exists and differs from what `write_files` last wrote."""
        fingerprints = self._read_fingerprints()
        for path in paths:
            if path.exists() and fingerprints.get(path.name) != compute_fingerprint(path):
                message = "the file was changed or not written by aug. Move it, or choose another -o."
                raise InputError(message, path)

    @contextmanager
    def write_files(self, *paths: Path) -> Iterator[list[Path]]:
        """Yield a temporary path for each of `paths`, which it replaces unless the block raises."""
        self.validate_unchanged(*paths)
        with ExitStack() as stack:
            yield [stack.enter_context(write_atomically(path)) for path in paths]
            self.validate_unchanged(*paths)  # The user may have saved one during the block.
        fingerprints = self._read_fingerprints() | {path.name: compute_fingerprint(path) for path in paths}
        save_versioned(self._fingerprint_path, fingerprints)

    def _read_fingerprints(self) -> dict[str, str]:
        path = self._fingerprint_path
        return read_versioned(path, dict[str, str]) if path.exists() else {}
