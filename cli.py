"""The `aug` command: assembles the app, and turns errors into messages."""

import gc
import logging
import signal
import sys

import typer

from .commands import (
    augment,
    compress,
    data,
    denoise,
    explain,
    generate,
    inspect,
    models,
    paraphrase,
    predict,
    report,
    run,
    serve,
)
from .commands.parsing import StrictCommand
from .schemas.errors import InputError
from .schemas.storage.atomic import DISK_FULL_ERRNOS
from .schemas.text import escape_control_characters
from .training.processes import run_in_main_process

log = logging.getLogger("augnlu")

app = typer.Typer(
    help="From a hundred labelled Chinese questions to a small domain, intent and slot model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Help shows `[value](slot)`, and rich would double the time to start.
    context_settings={"help_option_names": ["-h", "--help"]},
)
_GROUPS = (
    *(run, augment, generate, paraphrase, predict, denoise, explain, inspect),
    *(compress, models, serve, report, data),
)
for group in _GROUPS:
    app.add_typer(group.app)
    for command in group.app.registered_commands:
        command.cls = StrictCommand
        # By default, the list of commands truncates each summary.
        command.short_help = (command.callback.__doc__ or "").partition("\n")[0]


class _StandardErrorHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up at each call, since a progress bar swaps the stream to keep messages above itself.
        print(escape_control_characters(record.getMessage()), file=sys.stderr)


def main(args: list[str] | None = None) -> None:
    gc.set_threshold(100_000)  # The default scans every import and schema many times over, to free nothing.
    log.handlers = [_StandardErrorHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False
    # Unwind as on Ctrl-C, so that temporary files are removed.
    previous_handler = signal.signal(signal.SIGTERM, lambda signum, _: sys.exit(128 + signum))
    try:
        run_in_main_process(lambda: app(args, prog_name="aug"))
    except InputError as error:
        log.error("Error: %s", error)
        sys.exit(2)
    except OSError as error:
        path, is_full = error.filename2 or error.filename, error.errno in DISK_FULL_ERRNOS
        hint = "Free some space, and run the command again" if is_full else "Check the path"
        log.error("Error: %s", f"{path}: {error.strerror}. {hint}." if path else error)
        sys.exit(2)
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


if __name__ == "__main__":  # For launchers: `torchrun -m augnlu.cli run`.
    main()
