"""`aug train-generator`, `aug generate` and `aug rewrite`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from ..generator.names import DecoderName, PresetName
from ..pipeline.defaults import DEFAULT_ENCODER
from ..schemas.errors import InputError
from .options import DEFAULT_WORK, Corpus, Encoder, ForceOutput, Output, RandomSeed, Work
from .parsing import warn_unused
from .read_options import with_read_options

log = logging.getLogger(__name__)
app = typer.Typer()

DEFAULT_ROWS = 4000
MAX_ROWS = 1_000_000

VerifierModel = Annotated[
    Path | None, typer.Option("--model", help="An NLU model. Rows that it labels differently are rejected.")
]


@app.command()
@with_read_options
def train_generator(
    corpus: Corpus = None,
    preset: Annotated[
        PresetName | None,
        typer.Option(help="`paper` has the published sizes and literal keywords, and takes far longer."),
    ] = None,
    random_seed: RandomSeed = 0,
    work: Work = DEFAULT_WORK,
) -> None:
    """Train the generator that turns keywords into questions."""
    from ..pipeline.generator_training import train_work_generator

    train_work_generator(work, corpus, preset, random_seed)
    log.info("The generator is in %s", work.generator)


@app.command()
def generate(
    decode: Annotated[DecoderName, typer.Option(help="The decoding strategy.")] = "contrastive",
    k: Annotated[int, typer.Option("--k", min=1, max=64, help="Candidates for each word, or beams.")] = 3,
    alpha: Annotated[
        float, typer.Option(min=0, max=1, help="Contrastive search's degeneration penalty.")
    ] = 0.6,
    row_count: Annotated[
        int | None,
        typer.Option("-n", "--rows", min=1, max=MAX_ROWS, help="Row count: 4000, or 1 with --keywords."),
    ] = None,
    keywords: Annotated[
        str | None,
        typer.Option(
            help="Print questions that contain these: values, slot=value or words, with commas between."
        ),
    ] = None,
    domain: Annotated[
        str | None, typer.Option(help="With --keywords: the domain. Default: inferred.")
    ] = None,
    intent: Annotated[
        str | None, typer.Option(help="With --keywords: the intent. Default: inferred.")
    ] = None,
    model: VerifierModel = None,
    random_seed: RandomSeed = 0,
    output: Output = None,
    force: ForceOutput = False,
    work: Work = DEFAULT_WORK,
) -> None:
    """Write new labelled questions to the corpus, or to -o. Trains the generator first if needed."""
    if keywords is None and (domain or intent):
        option = f"--domain {domain!r}" if domain else f"--intent {intent!r}"
        raise InputError(f"{option} requires --keywords. Add --keywords, or omit the option.")
    from ..generator.settings import DecodingConfig
    from ..pipeline.generation import generate_examples

    defaults = DecodingConfig()
    warn_unused("--k", k != defaults.k and decode in ("greedy", "nucleus"), f"with --decode {decode}")
    warn_unused("--alpha", alpha != defaults.alpha and decode != "contrastive", f"with --decode {decode}")
    decoding = DecodingConfig(method=decode, k=k, alpha=alpha, random_seed=random_seed)
    row_count = row_count or (DEFAULT_ROWS if keywords is None else 1)
    generate_examples(work, row_count, decoding, keywords, domain, intent, model, output, force)


@app.command()
def rewrite(
    row_count: Annotated[int, typer.Option("-n", "--rows", min=1, max=MAX_ROWS, help="Row count.")] = 1000,
    encoder: Encoder = DEFAULT_ENCODER,
    model: VerifierModel = None,
    random_seed: RandomSeed = 0,
    output: Output = None,
    force: ForceOutput = False,
    work: Work = DEFAULT_WORK,
) -> None:
    """Make new templates by replacing words outside the slots with synonyms from a masked LM."""
    from ..pipeline.generation import rewrite_examples

    rewrite_examples(work, row_count, encoder, random_seed, model, output, force)
