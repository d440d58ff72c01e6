"""`aug predict` and `aug evaluate`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from ..schemas.errors import InputError
from .options import (
    DEFAULT_WORK,
    AsJson,
    ForceOutput,
    ModelFolder,
    Output,
    Values,
    Work,
    resolve_model_directory,
)
from .read_options import with_read_options

app = typer.Typer()

Now = Annotated[
    datetime | None,
    typer.Option(formats=["%Y-%m-%d"], help="The day that 上个月 counts from. Default: today."),
]


@app.command()
@with_read_options
def predict(
    texts: Annotated[list[str] | None, typer.Argument(help="Questions.")] = None,
    source: Annotated[
        Path | None, typer.Option("--input", help="Plain lines, or any corpus file. - is standard input.")
    ] = None,
    model: ModelFolder = None,
    values: Values = None,
    now: Now = None,
    output: Output = None,
    force: ForceOutput = False,
    work: Work = DEFAULT_WORK,
) -> None:
    """Label questions. Prints one JSON line for each, or writes -o in the format of its suffix."""
    from ..nlu.loading import load_model
    from ..pipeline.prediction import write_predictions
    from ..runtime.questions import STANDARD_INPUT, read_input_texts

    if bool(texts) == bool(source):
        raise InputError("give either questions or --input FILE. For standard input, give --input -.")
    if texts == ["-"]:
        source = STANDARD_INPUT
    model_directory = resolve_model_directory(model, work)
    if output:
        from ..pipeline.outputs import validate_output

        validate_output(output, [source, model_directory, *(values or ())], force, work)
    questions = read_input_texts(source) if source else texts or ()
    write_predictions(load_model(model_directory, values or ()).stream(questions, now and now.date()), output)


@app.command()
@with_read_options
def evaluate(
    file: Annotated[Path, typer.Argument(help="Labelled questions.")],
    model: ModelFolder = None,
    values: Values = None,
    now: Now = None,
    as_json: AsJson = False,
    work: Work = DEFAULT_WORK,
) -> None:
    """Score a model: domain and intent accuracy, strict span F1 and sentence accuracy."""
    from msgspec.json import encode

    from .. import load
    from ..pipeline.api import evaluate_model
    from ..report.terminal import print_accuracy

    accuracy = evaluate_model(load(resolve_model_directory(model, work), values), file, now)
    if as_json:
        print(encode(accuracy).decode())
    else:
        print_accuracy(accuracy)
