"""`aug inspect`, `aug inspect-corrections` and `aug inspect-example`."""

import logging
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..schemas.text import escape_control_characters
from .options import DEFAULT_WORK, ForceOutput, ModelFolder, Values, Work
from .parsing import warn_unused
from .read_options import with_encoding_option, with_read_options

if TYPE_CHECKING:
    from ..quality.inspection.summary import Summary

log = logging.getLogger(__name__)
app = typer.Typer()

DEFAULT_WHISPER = "openai/whisper-large-v3-turbo"


@app.command()
@with_encoding_option
def inspect(
    file: Annotated[
        Path, typer.Argument(help="Conversations in JSON Lines or a table, or a recording or its directory.")
    ],
    rules_file: Annotated[Path, typer.Option("--rules", help="A YAML file of rules.")],
    model: ModelFolder = None,
    values: Values = None,
    whisper: Annotated[str, typer.Option(help="For recordings: a hub name or a path.")] = DEFAULT_WHISPER,
    language: Annotated[str, typer.Option(help="For recordings: the code of the language spoken.")] = "zh",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The output directory. Default: inspection/ under --work."),
    ] = None,
    work: Work = DEFAULT_WORK,
) -> None:
    """Score conversations by rules over model predictions. Writes a summary page and a review sheet."""
    from ..pipeline.inspection import inspect_conversations
    from ..quality.inspection.audio import is_recording

    is_unused = (whisper != DEFAULT_WHISPER or language != "zh") and not is_recording(file)
    warn_unused("--whisper or --language", is_unused, "with text, only with recordings")
    summary, outputs = inspect_conversations(
        work, file, rules_file, model, values or (), output, whisper, language
    )
    _print_summary(summary)
    log.info("Wrote %s, %s and %s", *outputs.reports)


def _print_summary(summary: Summary) -> None:
    print(
        f"conversations {summary.conversation_count:,}, messages {summary.message_count:,}, "
        f"mean score {summary.mean_score:.1f}, failed {summary.failed_count:,}"
    )
    print(f"{'events':>8}{'doubtful':>10}  rule")
    for name, _, _, events, doubtful in summary.build_rule_table().rows:
        print(escape_control_characters(f"{events:>8}{doubtful:>10}  {name}"))
    for description, count in (
        ("Messages with an uncertain prediction", summary.uncertain_count),
        ("Long messages, read sentence by sentence", summary.long_count),
        ("Empty messages, left out", summary.empty_count),
        ("Texts to review beyond the sheet's row limit", summary.omitted_review_count),
    ):
        if count:
            log.info("%s: %s", description, f"{count:,}")


@app.command()
@with_read_options
def inspect_corrections(
    sheet: Annotated[Path, typer.Argument(help="A review sheet of `aug inspect`, corrected.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The corpus file to write.")],
    seeds: Annotated[
        Path | None, typer.Option(help="Seed examples to add the corrections to. They are not changed.")
    ] = None,
    force: ForceOutput = False,
) -> None:
    """Turn the corrected and confirmed rows of a review sheet into training examples."""
    from ..pipeline.inspection import merge_corrections

    merge_corrections(sheet, seeds, output, force)


@app.command()
def inspect_example(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="The directory to create.")],
) -> None:
    """Write a small example to inspect: seeds, rules and conversations."""
    from ..quality.inspection.example import write_example

    write_example(directory)
    log.info("Wrote %s. Try:", directory)
    log.info("  cd %s", shlex.quote(str(directory)))
    log.info("  aug run seeds.csv --quick -n 4000 --effort 0.3")
    log.info("  aug inspect conversations.csv --rules rules.yaml")
