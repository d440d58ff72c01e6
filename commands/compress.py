"""`aug prune` and `aug export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..nlu.config import PruningConfig, RunConfig
from .options import DEFAULT_WORK, ForceModel, RandomSeed, Work
from .read_options import with_read_options
from .run import Dev, Effort, log_result

app = typer.Typer()

TorchModel = Annotated[
    Path | None,
    typer.Option("--model", help="A student/, pruned/ or teacher/ directory. Default: the student."),
]


@app.command()
@with_read_options
def prune(
    model: TorchModel = None,
    heads: Annotated[
        float, typer.Option(min=0.01, max=1, help="The fraction of attention heads to keep.")
    ] = 0.6,
    units: Annotated[
        float, typer.Option(min=0.01, max=1, help="The fraction of feed-forward units to keep.")
    ] = 0.5,
    dev: Dev = None,
    effort: Effort = 1.0,
    random_seed: RandomSeed = 0,
    force: ForceModel = False,
    work: Work = DEFAULT_WORK,
) -> None:
    """Make a model smaller and faster, let it recover, and export it as the work directory's model."""
    from ..pipeline.publishing import prune_model

    source, run_config = model or work.student, RunConfig(random_seed, effort)
    log_result(prune_model(work, source, PruningConfig(heads, units), dev, run_config, force))


@app.command()
@with_read_options
def export(
    model: TorchModel = None,
    precision: Annotated[
        Literal["int8", "float32", "float16"],
        typer.Option(help="float16 is for a GPU. The model stays in float32 if it loses over half a point."),
    ] = "int8",
    dev: Dev = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The directory to write. Default: the work directory's model."),
    ] = None,
    force: Annotated[
        bool,
        typer.Option(
            "--force", help="Replace the current model even with a clearly worse one, or a protected -o."
        ),
    ] = False,
    work: Work = DEFAULT_WORK,
) -> None:
    """Write a model as ONNX, which runs without torch."""
    from ..pipeline.publishing import export_model

    log_result(export_model(work, model or work.student, output, dev, precision, force))
