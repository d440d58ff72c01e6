"""Atomic writes, and guards against overwriting an input."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError

DISK_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_BACKUP_SUFFIX = ".replaced"  # Marks the old directory while the new one is swapped in.


def validate_no_overwrite(output: Path, *inputs: Path | None) -> None:
    """Raise `InputError` if writing `output` would replace one of `inputs`, or a file inside one."""
    if any(paths_overlap(output, source) for source in filter(None, inputs)):
        raise InputError("the output path would overwrite the input. Choose another -o.", output)


def paths_overlap(first: Path, second: Path) -> bool:
    """Whether both paths exist, and are the same file or one contains the other."""
    first, second = first.resolve(), second.resolve()
    is_nested = first.is_relative_to(second) or second.is_relative_to(first)
    return first.exists() and second.exists() and (is_nested or first.samefile(second))


@contextmanager
def write_atomically(path: Path, obsolete_pattern: str | None = None) -> Iterator[Path]:
    """Yield a temporary path for a file or a directory. It replaces `path` if the block succeeds.

    Entries that only the old directory has are the user's and stay, unless they match `obsolete_pattern`.
    """
    if path.is_char_device() or path.is_fifo():  # Such as /dev/stdout: there is nothing to swap.
        yield path
        return
    with _translate_disk_full_errors(path):
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=f".{path.name}.partial-", dir=path.parent))
        try:
            temporary_path = staging / path.name
            yield temporary_path
            if path.exists():
                shutil.copymode(path, temporary_path)
            if temporary_path.is_dir() and path.is_dir():  # A rename cannot replace a non-empty directory.
                _copy_missing_entries(path, temporary_path, obsolete_pattern)
                path.rename(staging / f"{path.name}{_BACKUP_SUFFIX}")
            temporary_path.replace(path)
        finally:
            _remove_staging_directory(staging)


def _copy_missing_entries(source: Path, target: Path, obsolete_pattern: str | None) -> None:
    """Copy rather than move, so that a kill before the swap loses nothing."""
    for entry in source.iterdir():
        if not (target / entry.name).exists() and not (obsolete_pattern and entry.match(obsolete_pattern)):
            entry.copy_into(target, follow_symlinks=False, preserve_metadata=True)


def remove_temporary_paths(path: Path) -> None:
    """Clean up after each `write_atomically(path)` that was killed. The name of `path` may be `*`."""
    path = path.resolve()
    for staging in path.parent.glob(f".{path.name}.partial-*/"):
        _remove_staging_directory(staging)


def _remove_staging_directory(staging: Path) -> None:
    for backup in staging.glob(f"*{_BACKUP_SUFFIX}/"):
        path = staging.parent / backup.stem
        if (staging / backup.stem).exists() and not path.exists():  # Interrupted between the two renames.
            backup.rename(path)
    shutil.rmtree(staging)


@contextmanager
def _translate_disk_full_errors(path: Path) -> Iterator[None]:
    """Raise one OSError that names `path`. Python's names no file; safetensors and torch wrap theirs."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        for code in DISK_FULL_ERRNOS:
            if os.strerror(code) in f"{error} {error.__context__}":
                raise OSError(code, os.strerror(code), str(path)) from error
        raise
