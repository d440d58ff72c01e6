"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..pipeline.defaults import DEFAULT_WORK_DIRECTORY, OPTION_RANGES
from ..pipeline.work_directory import WorkDirectory, find_model_directory
from .parsing import warn_unused

DEFAULT_WORK = WorkDirectory(DEFAULT_WORK_DIRECTORY)


def get_range(name: str) -> dict[str, Any]:
    """Return the bounds of a numeric option as keyword arguments of `typer.Option`."""
    return dict(zip(("min", "max"), OPTION_RANGES[name], strict=True))


Work = Annotated[
    WorkDirectory,
    typer.Option("--work", "-w", parser=WorkDirectory, metavar="<path>", help="The work directory."),
]
Seeds = Annotated[
    list[Path] | None,
    typer.Argument(
        help="Files of labelled questions. With none, and no --schema: the work directory's own sources, "
        "or else the bundled power schema."
    ),
]
SchemaFile = Annotated[
    Path | None,
    typer.Option("--schema", help="A YAML schema, its directory, or `power` for the bundled one."),
]
Values = Annotated[
    list[Path] | None,
    typer.Option("--values", metavar="<path>", help="A table of slot values. Repeat it for several tables."),
]
Corpus = Annotated[Path | None, typer.Argument(help="A corpus file. Default: the work directory's corpus.")]
RandomSeed = Annotated[int, typer.Option("--seed", **get_range("seed"), help="Seed of the random choices.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="The file to write, or - for standard output.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ForceOutput = Annotated[
    bool,
    typer.Option(
        "--force",
        help="Let -o overwrite a work directory's files or sources, or a workbook of several sheets.",
    ),
]
ForceModel = Annotated[
    bool, typer.Option("--force", help="Make the new model the current one, even if it is clearly worse.")
]
Encoder = Annotated[str, typer.Option("--encoder", help="A pretrained encoder: a hub name or a directory.")]
ModelFolder = Annotated[
    Path | None,
    typer.Option(
        "--model", help="A model/ or work directory or, with torch, a teacher/. Default: the current model."
    ),
]


def resolve_model_directory(model: Path | None, work: WorkDirectory) -> Path:
    """Return --model, or else the work directory's current model."""
    warn_unused("-w", bool(model) and work.root != DEFAULT_WORK_DIRECTORY, "with --model")
    return find_model_directory(model) if model else work.model
