"""The Python API, which the package exports. Only `train_model` imports torch.

Labelled data may be one path or several, a DataFrame, or a list of `Example`s or dicts.
"""

from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ..augment import DEFAULT_ROW_COUNT
from ..nlu.config import PoolerName, Recipe
from ..schemas import loading
from ..schemas.errors import InputError
from ..schemas.example import Example
from ..schemas.read_options import ReadOptions, get_read_options, use_read_options
from ..schemas.schema import Schema
from .defaults import DEFAULT_ENCODER, DEFAULT_WORK_DIRECTORY, OPTION_RANGES
from .inputs import AnyPath, Data, open_input_files
from .work_directory import WorkDirectory, find_model_directory

if TYPE_CHECKING:
    from ..report.accuracy import Accuracy
    from ..runtime.model import Model
    from .promotion import TrainingResult


def train_model(
    seeds: Data | None = None,
    *,
    schema: AnyPath | None = None,
    values: Data | None = None,
    dev: Data | None = None,
    test: Data | None = None,
    quick: bool = False,
    rows: int | None = None,
    recipe: str | Recipe | None = None,
    pooler: PoolerName | None = None,
    encoder: AnyPath = DEFAULT_ENCODER,
    teacher: AnyPath | None = None,
    unlabelled: Data | None = None,
    ablate: bool = False,
    holdout: float | None = None,
    effort: float = 1.0,
    seed: int = 0,
    force: bool = False,
    work: AnyPath = DEFAULT_WORK_DIRECTORY,
    read_options: ReadOptions | None = None,
) -> TrainingResult:
    """Make a corpus, a model and a report in the directory `work`, as `aug run` does.

    `seeds`, `dev` and `test` are labelled data, `values` tables of slot values, and `unlabelled` a file or a
    list of texts. `recipe` is a name or a `Recipe`. `read_options` holds --encoding and the column options.
    The other parameters are the options of `aug run` with their names.
    """
    from .holdout import EvaluationOptions
    from .job import run_job
    from .sources import SourceFiles
    from .training import build_training_options

    for name, value in {"rows": rows, "holdout": holdout, "effort": effort, "seed": seed}.items():
        minimum, maximum = OPTION_RANGES[name]
        if value is not None and not minimum <= value <= maximum:
            raise InputError(f"{name} is {value}. Give a value from {minimum} to {maximum}.")
    with use_read_options(read_options or get_read_options()), open_input_files() as inputs:
        files = SourceFiles(
            seeds=inputs.store_examples(seeds, "seeds"),
            schema=_to_path(schema),
            values=inputs.store_values(values),
        )
        if seeds is not None and not files.has_examples:
            raise InputError("seeds is empty. Pass labelled questions, or None for the work directory's own.")
        texts = inputs.store_single(unlabelled, "unlabelled")
        options = build_training_options(
            recipe, quick, pooler, str(encoder), _to_path(teacher), texts, effort, seed, force
        )
        evaluation = EvaluationOptions(
            dev=inputs.store_single(dev, "dev"), test=inputs.store_single(test, "test"), holdout=holdout
        )
        return run_job(WorkDirectory(work), files, options, evaluation, rows, ablate)


def evaluate_model(model: Model | AnyPath, examples: Data, now: date | str | None = None) -> Accuracy:
    """Score `model`, or the one in that directory, on the labelled `examples`, as `aug evaluate` does.

    Relative times count from `now`, as in `model.predict`, unless an example has a `now` key.
    """
    from ..nlu.loading import load_model
    from .evaluation import score_model
    from .validation import read_labelled

    with open_input_files() as inputs:
        paths = inputs.store_examples(examples, "examples")
        if not paths:
            raise InputError("examples is empty. Pass labelled questions.")
        labelled = read_labelled(paths).rows
    if isinstance(model, str | PathLike):
        model = load_model(find_model_directory(model))
    return score_model(model, labelled, now)


def load_schema(
    seeds: Data | None = None, schema: AnyPath | None = None, values: Data | None = None
) -> Schema:
    """Build the schema of labelled `seeds`, a YAML `schema` and tables of `values`, or the bundled one."""
    with open_input_files() as inputs:
        seed_paths = inputs.store_examples(seeds, "seeds")
        if seeds is not None and not seed_paths and not schema:
            raise InputError("seeds is empty. Pass labelled questions, or None for the bundled schema.")
        return loading.load_schema(seed_paths, _to_path(schema), inputs.store_values(values))


def replace_slots(
    source: Schema | Data, n: int = DEFAULT_ROW_COUNT, seed: int = 0, *, values: Data | None = None
) -> list[Example]:
    """Return `n` examples with other slot values, as `aug replace` does.

    `source` is a schema, or seeds with optional tables of `values`. `seed` seeds the random draws.
    """
    from ..augment.replace import replace

    return list(replace(_ensure_schema(source, values), n, seed))


def augment_examples(
    source: Schema | Data, n: int = DEFAULT_ROW_COUNT, seed: int = 0, *, values: Data | None = None
) -> list[Example]:
    """Return `n` examples by replacement, recombination and noise. The parameters are `replace_slots`'s."""
    from ..augment.mix import augment

    return list(augment(_ensure_schema(source, values), n, seed))


def _ensure_schema(source: Schema | Data, values: Data | None) -> Schema:
    if not isinstance(source, Schema):
        return load_schema(source, values=values)
    if values is not None:
        raise InputError("values cannot be added to a built schema. Pass them to load_schema.")
    return source


def _to_path(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)
