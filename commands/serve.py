"""`aug serve`."""

from typing import Annotated

import typer

from .options import DEFAULT_WORK, ModelFolder, Values, Work, resolve_model_directory
from .read_options import with_encoding_option

app = typer.Typer()


@app.command()
@with_encoding_option
def serve(
    model: ModelFolder = None,
    values: Values = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs a token in AUG_SERVE_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port. 0 picks a free one.")] = 5005,
    work: Work = DEFAULT_WORK,
) -> None:
    """Answer questions over HTTP, in Rasa's format too, with a page to try them on."""
    from ..nlu.loading import load_model
    from ..runtime.server import listen

    listen.run_server(lambda: load_model(resolve_model_directory(model, work), values or ()), host, port)
