"""`aug report`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from ..pipeline.defaults import DEFAULT_ENCODER
from .options import DEFAULT_WORK, AsJson, Corpus, Encoder, Work
from .parsing import warn_unused
from .read_options import with_read_options

log = logging.getLogger(__name__)

app = typer.Typer()


@app.command()
@with_read_options
def report(
    corpus: Corpus = None,
    reference: Annotated[
        Path | None,
        typer.Option(
            help="Questions for BLEU and MAUVE to compare with. Default: the corpus's own source rows."
        ),
    ] = None,
    encoder: Encoder = DEFAULT_ENCODER,
    quick: Annotated[
        bool, typer.Option("--quick", help="Download nothing: MAUVE uses character n-grams, not the encoder.")
    ] = False,
    as_json: AsJson = False,
    work: Work = DEFAULT_WORK,
) -> None:
    """Score a corpus: rep-n, diversity, BLEU, MAUVE and more. Leaves report.html and report.json."""
    from ..pipeline.reporting import create_report
    from ..report.terminal import print_report

    warn_unused("--encoder", quick and encoder != DEFAULT_ENCODER, "with --quick")
    result = create_report(work, corpus, reference, None if quick else encoder)
    if as_json:
        typer.echo(result.to_json().encode())
    else:
        print_report(result)
    log.info("Wrote %s and %s", work.report_html, work.report_json)
