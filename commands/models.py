"""`aug models`."""

import logging
from typing import Annotated, Literal

import typer

from ..schemas.errors import InputError
from ..schemas.text import escape_control_characters
from .options import DEFAULT_WORK, AsJson, Work
from .parsing import warn_unused

log = logging.getLogger(__name__)
app = typer.Typer()


@app.command()
def models(
    action: Annotated[
        Literal["list", "restore", "remove"],
        typer.Argument(help="`restore ID` makes a model the current one. `remove ID...` deletes models."),
    ] = "list",
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Ids, or their prefixes.")
    ] = None,
    as_json: AsJson = False,
    work: Work = DEFAULT_WORK,
) -> None:
    """List, restore or remove the work directory's exported models. * marks the current one."""
    from msgspec.json import encode

    from ..pipeline.models import list_models, remove_models, restore_model

    warn_unused("--json", as_json and action != "list", f"with {action}")
    match action, ids or []:
        case "restore", [model_id]:
            log.info("The model in %s is now %s", work.model, restore_model(work, model_id))
        case "remove", [_, *_] as model_ids:
            log.info("Removed %s", ", ".join(remove_models(work, model_ids)))
        case "list", [] if as_json:
            print(encode(list_models(work)).decode())
        case "list", []:
            for model in list_models(work):
                scores = "; ".join(
                    f"{name} {value or 0:.1f}%" for name, value in model.sentence_accuracy.items()
                )
                columns = (
                    f"{model.exported:%Y-%m-%d %H:%M}  {model.precision:<7} {model.size_bytes / 1e6:6.1f} MB"
                )
                print(
                    escape_control_characters(
                        f"{'*' if model.current else ' '} {model.id}  {columns}  {scores or 'no score'}"
                    )
                )
        case _:
            raise InputError("use `aug models`, `aug models restore ID` or `aug models remove ID...`.")
