"""`aug denoise`."""

import logging
import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..pipeline.defaults import DEFAULT_ENCODER, STANDARD_OUTPUT
from ..schemas.errors import InputError
from .options import Encoder, ForceOutput, Output, RandomSeed
from .parsing import warn_unused
from .read_options import with_read_options

log = logging.getLogger(__name__)
app = typer.Typer()

DEFAULT_FOLD_COUNT = 5


@app.command()
@with_read_options
def denoise(
    file: Annotated[Path, typer.Argument(help="Labelled examples. The file is never changed.")],
    output: Output = None,
    review: Annotated[
        Path | None,
        typer.Option(
            "--apply", help="A review: write FILE to -o, with the accepted and edited lines applied."
        ),
    ] = None,
    apply_all: Annotated[
        bool, typer.Option("--all", help="With --apply: also apply the lines that were not reviewed.")
    ] = False,
    new_labels: Annotated[
        bool, typer.Option("--new-labels", help="With --apply: allow labels that FILE does not have.")
    ] = False,
    rule: Annotated[
        Literal["noise-model", "confident-learning", "confusion", "threshold"],
        typer.Option(help="What makes a label suspect."),
    ] = "noise-model",
    folds: Annotated[int, typer.Option(min=2, max=20, help="Cross-validation folds.")] = DEFAULT_FOLD_COUNT,
    quick: Annotated[bool, typer.Option("--quick", help="Download nothing, and use no encoder.")] = False,
    encoder: Encoder = DEFAULT_ENCODER,
    random_seed: RandomSeed = 0,
    force: ForceOutput = False,
) -> None:
    """Find wrong labels. Lists the suspect rows, worst first, as JSON Lines or a spreadsheet to correct."""
    from ..pipeline.denoising import correct_corpus, create_review

    output = None if output == STANDARD_OUTPUT else output
    if review:
        warn_unused("--rule", rule != "noise-model", "with --apply")
        warn_unused("--folds", folds != DEFAULT_FOLD_COUNT, "with --apply")
        warn_unused("--quick", quick, "with --apply")
        warn_unused("--encoder", encoder != DEFAULT_ENCODER, "with --apply")
        warn_unused("--seed", random_seed != 0, "with --apply")
        counts = correct_corpus(file, review, output, force, new_labels, apply_all)
        message = "Wrote %d rows to %s: %d corrected, %d dropped."
        log.info(message, counts.written, output, counts.changed, counts.dropped)
        if counts.unreviewed:
            hint = "Set their `action` to accept, or add --all to apply them all."
            log.warning("Unreviewed lines of %s, not applied: %d. %s", review, counts.unreviewed, hint)
        return
    if apply_all or new_labels:
        option = "--all" if apply_all else "--new-labels"
        raise InputError(f"{option} cannot be used without --apply. Add --apply REVIEW to apply a review.")
    warn_unused("--encoder", quick and encoder != DEFAULT_ENCODER, "with --quick")
    options = {"rule": rule, "fold_count": folds, "random_seed": random_seed}
    suspect_count = create_review(file, output, force, encoder=None if quick else encoder, **options)
    if output and suspect_count:
        command = shlex.join(["aug", "denoise", str(file), "--apply", str(output), "-o", "corrected.jsonl"])
        hint = "set `action` to accept, keep or drop, or edit a suggestion"
        log.info("In %s, %s. Then run: %s", output, hint, command)
