"""`aug init`, `aug replace` and `aug augment`."""

import logging
import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..augment import DEFAULT_ROW_COUNT
from .options import DEFAULT_WORK, ForceOutput, Output, RandomSeed, SchemaFile, Seeds, Values, Work
from .read_options import with_read_options

log = logging.getLogger(__name__)
app = typer.Typer()

Rows = Annotated[int, typer.Option("-n", "--rows", min=1, help="How many distinct rows to make.")]


@app.command()
def init(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="The directory to write in.")],
) -> None:
    """Start a schema: write a small commented one, with seeds and a table of values."""
    from ..schemas.init import write_starter

    schema, seeds, values = (shlex.quote(str(path)) for path in write_starter(directory))
    log.info("Wrote %s, %s and %s. Try:", schema, seeds, values)
    log.info("  aug replace %s --schema %s --values %s -n 20 -o -", seeds, schema, values)


def _register_augmenter(method: Literal["replace", "augment"], summary: str) -> None:
    @with_read_options
    def run_augmenter(
        seeds: Seeds = None,
        schema: SchemaFile = None,
        values: Values = None,
        row_count: Rows = DEFAULT_ROW_COUNT,
        random_seed: RandomSeed = 0,
        output: Output = None,
        force: ForceOutput = False,
        work: Work = DEFAULT_WORK,
    ) -> None:
        from ..pipeline.augmentation import augment_corpus
        from ..pipeline.sources import SourceFiles

        files = SourceFiles(seeds=seeds or (), schema=schema, values=values or ())
        augment_corpus(work, files, method, row_count, random_seed, output, force)

    run_augmenter.__doc__ = f"{summary} They go to the work directory, or to -o."
    app.command(method)(run_augmenter)


_register_augmenter("replace", "Make rows by putting other slot values into the templates.")
_register_augmenter("augment", "Make rows by replacement, recombination and noise.")
