"""`aug inspect` and `aug inspect-corrections`."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from ..nlu.loading import load_model
from ..quality.inspection.audio import is_recording
from ..quality.inspection.corrections import apply_corrections, read_corrections
from ..quality.inspection.outputs import Outputs
from ..quality.inspection.rule_file import read_rules
from ..quality.inspection.run import inspect_file
from ..quality.inspection.speech import transcribe_recordings
from ..quality.inspection.summary import Summary
from ..schemas.errors import InputError
from ..schemas.formats import read_examples, write_examples
from .outputs import validate_output
from .work_directory import WorkDirectory

log = logging.getLogger(__name__)


def inspect_conversations(
    work: WorkDirectory,
    source: Path,
    rules_file: Path,
    model_directory: Path | None,
    values: Sequence[Path],
    output_directory: Path | None,
    whisper: str,
    language: str,
) -> tuple[Summary, Outputs]:
    """Score `source` by `rules_file`. Recordings are first transcribed by `whisper`, in `language`.

    `model_directory` and `output_directory` default to those of `work`. `values` extends the model's tables.
    """
    model = load_model(model_directory or work.model, values)
    rules = read_rules(rules_file, model.card.labels)
    outputs = Outputs(output_directory or work.inspection)
    with nullcontext() if output_directory else work.acquire_lock():
        if is_recording(source):
            if not rules.channels:
                message = "recordings need the speaker of each channel. Add `channels: [LEFT, RIGHT]`."
                raise InputError(message, rules_file)
            source = transcribe_recordings(source, rules.channels, whisper, language, outputs)
            log.info("The transcript is %s. Inspect that to try other rules.", source)
        return inspect_file(source, rules, model, outputs), outputs


def merge_corrections(sheet: Path, seeds: Path | None, output: Path, force: bool) -> None:
    """Write the examples of `seeds`, updated with the reviewed rows of `sheet`, to `output`."""
    validate_output(output, [sheet, seeds], force)
    seed_examples = list(read_examples(seeds)) if seeds else []
    corrections = read_corrections(sheet, seed_examples)
    row_count = write_examples(apply_corrections(seed_examples, corrections), output)
    log.info("Wrote %d rows to %s, %d of them from the sheet", row_count, output, len(corrections))
