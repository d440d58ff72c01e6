"""Writing to -o, and which existing files it overwrites only with --force."""

import logging
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..schemas.errors import InputError
from ..schemas.example import Example
from ..schemas.formats import jsonl, write_examples
from ..schemas.formats.tables import is_workbook
from ..schemas.formats.workbooks import list_sheet_names
from ..schemas.storage.atomic import paths_overlap
from ..schemas.storage.layout import STATE_DIRECTORY
from .defaults import STANDARD_OUTPUT
from .sources import read_input_paths
from .work_directory import WorkDirectory

log = logging.getLogger(__name__)


def write_output(examples: Iterable[Example], output: Path) -> None:
    """Write `examples` in the format of `output`'s suffix, or as JSON Lines to standard output."""
    if output == STANDARD_OUTPUT:
        jsonl.stream_jsonl(sys.stdout.buffer, examples)
    else:
        log.info("Wrote %s rows to %s", f"{write_examples(examples, output):,}", output)


def validate_inputs_survive(inputs: Iterable[Path | None], outputs: Sequence[Path]) -> None:
    """Raise InputError if one of `inputs` is among the work directory's `outputs` that a command rewrites."""
    for path in filter(None, inputs):
        if any(paths_overlap(output, path) for output in outputs):
            raise InputError("the command would overwrite this input. Move it, or use another -w.", path)


def validate_output(
    output: Path | None, inputs: Iterable[Path | None], force: bool, work: WorkDirectory | None = None
) -> None:
    """Raise InputError if writing `output` would lose data that the user is unlikely to expect to lose."""
    if force or output is None or not (output.is_file() or output.is_dir()):
        return
    if description := _describe_protected(output.resolve(), filter(None, inputs), work):
        raise InputError(
            f"the output would overwrite {description}. Choose another -o, or add --force.", output
        )


def _describe_protected(output: Path, inputs: Iterable[Path], work: WorkDirectory | None) -> str | None:
    if any(paths_overlap(output, path) for path in inputs):
        return "an input"
    for candidate in [*filter(None, [work]), *_find_work_directories(output)]:
        if candidate.state.exists() and any(paths_overlap(output, path) for path in candidate.own_paths):
            return f"a file of the work directory {candidate.root}"
        if any(paths_overlap(output, path) for path in read_input_paths(candidate)):
            return f"a source of the work directory {candidate.root}"
    if output.is_file() and is_workbook(output) and len(names := list_sheet_names(output)) > 1:
        return f"a workbook with {len(names)} sheets ({', '.join(names)})"
    return None


def _find_work_directories(output: Path) -> list[WorkDirectory]:
    """Return those that hold `output`, lie beside it or lie in the current directory."""
    roots = [*output.parents, *output.parent.glob("*/"), *Path().glob("*/")]
    return [WorkDirectory(root) for root in roots if (root / STATE_DIRECTORY).is_dir()]
