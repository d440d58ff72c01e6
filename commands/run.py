"""`aug run` and `aug train-nlu`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..nlu.config import PoolerName
from ..nlu.recipes import RECIPES
from ..pipeline.defaults import DEFAULT_ENCODER
from .options import (
    DEFAULT_WORK,
    Corpus,
    Encoder,
    ForceModel,
    RandomSeed,
    SchemaFile,
    Seeds,
    Values,
    Work,
    get_range,
)
from .read_options import with_read_options

if TYPE_CHECKING:
    from ..pipeline.promotion import TrainingResult

log = logging.getLogger(__name__)
app = typer.Typer()

RecipeName = Annotated[
    str | None, typer.Option("--recipe", help=f"Which teacher and student to train: {', '.join(RECIPES)}.")
]
Pooler = Annotated[
    PoolerName | None,
    typer.Option(help="What the domain and the intent are read from. Default: the recipe's."),
]
Quick = Annotated[bool, typer.Option("--quick", help="Download nothing, and train the small model directly.")]
Dev = Annotated[
    Path | None, typer.Option(help="Labelled questions to calibrate and score on. Default: held-out seeds.")
]
Test = Annotated[Path | None, typer.Option(help="Labelled questions that are only scored.")]
Holdout = Annotated[
    float | None,
    typer.Option(
        **get_range("holdout"),
        help="With no --dev, the fraction of seeds that no model learns. Default: 0.1, but with under 1,000 "
        "seeds, `aug run` holds them out of a proxy model alone.",
    ),
]
Unlabelled = Annotated[
    Path | None, typer.Option(help="Real questions with no labels, for the teacher to label.")
]
Teacher = Annotated[
    Path | None, typer.Option(help="The teacher/ directory of an earlier run, to use as it is.")
]
Effort = Annotated[float, typer.Option(**get_range("effort"), help="Multiplies the length of training.")]


@app.command()
@with_read_options
def run(
    seeds: Seeds = None,
    schema: SchemaFile = None,
    values: Values = None,
    dev: Dev = None,
    test: Test = None,
    quick: Quick = False,
    n: Annotated[
        int | None,
        typer.Option("-n", "--rows", **get_range("rows"), help="Default: 20,000, or 3 for each seed."),
    ] = None,
    recipe: RecipeName = None,
    pooler: Pooler = None,
    encoder: Encoder = DEFAULT_ENCODER,
    teacher: Teacher = None,
    unlabelled: Unlabelled = None,
    ablate: Annotated[bool, typer.Option("--ablate", help="Also score what each stage added.")] = False,
    holdout: Holdout = None,
    effort: Effort = 1.0,
    random_seed: RandomSeed = 0,
    force: ForceModel = False,
    work: Work = DEFAULT_WORK,
) -> None:
    """The whole job: a corpus, a small model and a report. Run it again to resume after an interruption."""
    from ..pipeline.api import train_model

    result = train_model(
        seeds,
        schema=schema,
        values=values,
        dev=dev,
        test=test,
        quick=quick,
        rows=n,
        recipe=recipe,
        pooler=pooler,
        encoder=encoder,
        teacher=teacher,
        unlabelled=unlabelled,
        ablate=ablate,
        holdout=holdout,
        effort=effort,
        seed=random_seed,
        force=force,
        work=work,
    )
    log_result(result)
    log.info("The corpus is %s, and the report is %s", work.corpus, work.report_html)


@app.command()
@with_read_options
def train_nlu(
    corpus: Corpus = None,
    dev: Dev = None,
    test: Test = None,
    quick: Quick = False,
    recipe: RecipeName = None,
    pooler: Pooler = None,
    encoder: Encoder = DEFAULT_ENCODER,
    teacher: Teacher = None,
    unlabelled: Unlabelled = None,
    holdout: Holdout = None,
    effort: Effort = 1.0,
    random_seed: RandomSeed = 0,
    force: ForceModel = False,
    work: Work = DEFAULT_WORK,
) -> None:
    """Train a teacher on a corpus, and distil a small model from it."""
    from ..pipeline.corpus_job import train_on_corpus
    from ..pipeline.holdout import EvaluationOptions
    from ..pipeline.training import build_training_options

    options = build_training_options(
        recipe, quick, pooler, encoder, teacher, unlabelled, effort, random_seed, force
    )
    evaluation = EvaluationOptions(dev=dev, test=test, holdout=holdout)
    log_result(train_on_corpus(work, corpus, options, evaluation))


def log_result(result: TrainingResult) -> None:
    for name, accuracy in result.scores.items():
        log.info(
            "Sentence accuracy, %s (%d questions): %.1f%%", name, accuracy.rows, accuracy.sentence_accuracy
        )
        if accuracy.slot_f1 is None:  # A classifier.
            for label_type, macro in accuracy.macro.items():
                log.info(
                    "  %s: macro precision %.1f, recall %.1f, F1 %.1f",
                    *(label_type, macro.precision, macro.recall, macro.f1),
                )
    log.info("The model is in %s", result.model_directory)
