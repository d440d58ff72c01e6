"""Decorators that add the options of `ReadOptions` to a command. Put them under `@app.command()`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

type Command = Callable[..., None]


def _define_option(flag: str, description: str, value_type: Any = str) -> Any:
    return Annotated[value_type | None, typer.Option(flag, metavar="<name>", help=description)]


_OPTIONS = {  # By field of `ReadOptions`.
    "encoding": _define_option("--encoding", "The encoding of input files that are not UTF-8, such as big5."),
    "text_column": _define_option("--text-column", "The column or JSON key that holds the text."),
    "intent_column": _define_option("--intent-column", "The column or JSON key that holds the intent."),
    "domain_column": _define_option("--domain-column", "The column or JSON key that holds the domain."),
    "slot_columns": _define_option(
        "--slot-column", "A column that holds one slot's values. Repeat it for several slots.", list[str]
    ),
}


def with_read_options(command: Command) -> Command:
    """Add --encoding and the column options. `command` runs inside `use_read_options`."""
    return _add_options(command, _OPTIONS)


def with_encoding_option(command: Command) -> Command:
    """Add only --encoding."""
    return _add_options(command, {"encoding": _OPTIONS["encoding"]})


def _add_options(command: Command, annotations: dict[str, Any]) -> Command:
    @wraps(command)
    def run_command(*args: Any, **kwargs: Any) -> None:
        from ..schemas.read_options import ReadOptions, use_read_options  # msgspec would slow down --help.

        fields = {name: value for name in annotations if (value := kwargs.pop(name, None))}
        if "slot_columns" in fields:
            fields["slot_columns"] = tuple(fields["slot_columns"])
        with use_read_options(ReadOptions(**fields)):
            command(*args, **kwargs)

    # Typer builds the options from the signature and the annotations.
    signature = inspect.signature(command)
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in annotations.items()
    ]
    vars(run_command)["__signature__"] = signature.replace(
        parameters=[*signature.parameters.values(), *added]
    )
    run_command.__annotations__ = command.__annotations__ | annotations
    return run_command
