"""`aug check`, `aug convert` and `aug split`."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..schemas.text import escape_control_characters
from .options import AsJson, ForceOutput, RandomSeed, SchemaFile, Values
from .read_options import with_read_options

if TYPE_CHECKING:
    from ..schemas.check import CheckResult

app = typer.Typer()
log = logging.getLogger(__name__)

MAX_WARNINGS_SHOWN = 20  # Of each category.

File = Annotated[Path, typer.Argument(help="Labelled questions, in any format.")]


@app.command()
@with_read_options
def check(
    files: Annotated[list[Path], typer.Argument(help="Labelled questions, in one file or several.")],
    schema: SchemaFile = None,
    values: Values = None,
    test: Annotated[Path | None, typer.Option(help="A test file, which must not overlap FILES.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find all errors and warnings in a corpus. Exits with 2 on errors, and with 0 on warnings alone."""
    from msgspec.json import encode

    from ..schemas.check import check_file

    result = check_file(files, schema, values or (), test)
    if as_json:
        errors, warnings = ([diagnostic.to_json() for diagnostic in part] for part in result[1:])
        typer.echo(encode({"rows": result.rows, "errors": errors, "warnings": warnings}))
    else:
        for line in _format_diagnostics(result):
            typer.echo(escape_control_characters(line).encode())  # As UTF-8 in any locale.
    names = ", ".join(map(str, files))
    log.info("%s: rows %d, errors %d, warnings %d", names, result.rows, *map(len, result[1:]))
    if result.errors:
        raise typer.Exit(2)


def _format_diagnostics(result: CheckResult) -> Iterator[str]:
    counts: Counter[str] = Counter()
    for diagnostic in result.warnings:
        counts[diagnostic.kind] += 1
        if counts[diagnostic.kind] <= MAX_WARNINGS_SHOWN:
            yield f"Warning: {diagnostic}"
    for category, count in counts.items():
        if count > MAX_WARNINGS_SHOWN:
            yield f"Warning: {count - MAX_WARNINGS_SHOWN} more of the kind {category!r}. --json lists all."
    for diagnostic in result.errors:  # Last, so that they stay on the screen.
        yield f"Error: {diagnostic}"


@app.command()
@with_read_options
def convert(
    file: File,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file or directory to write.")],
    to: Annotated[
        str | None,
        typer.Option(
            help="jsonl, json, rasa, rasa-json, bio, bioes, bmes, jointbert, csv, tsv or xlsx. "
            "Default: from the suffix."
        ),
    ] = None,
    from_: Annotated[
        str | None, typer.Option("--from", help="The format of FILE. Default: from its suffix and content.")
    ] = None,
    force: ForceOutput = False,
) -> None:
    """Change a corpus to another format. Keeps every row, and says what it cannot carry."""
    from ..pipeline.outputs import validate_output
    from ..schemas import formats

    validate_output(output, [], force)
    log.info("Wrote %d rows to %s", formats.convert(file, output, to, from_), output)


@app.command()
@with_read_options
def split(
    file: File,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The directory to write. Default: NAME-split.")
    ] = None,
    dev: Annotated[float, typer.Option(help="The fraction of rows for dev.jsonl.")] = 0.1,
    test: Annotated[float, typer.Option(help="The fraction of rows for test.jsonl.")] = 0.1,
    by: Annotated[Literal["seed", "wording"], typer.Option(help="What must not be on two sides.")] = "seed",
    random_seed: RandomSeed = 0,
) -> None:
    """Split a corpus into train, dev and test, with no seed or text on two sides."""
    from ..schemas.split import split_file

    for path, count in split_file(
        file, output or Path(f"{file.stem}-split"), dev, test, random_seed, by
    ).items():
        log.info("Wrote %d rows to %s", count, path)
