"""Holding seeds out, to score a model on questions that did not influence its training."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from msgspec import Struct
from msgspec.structs import replace

from ..schemas.errors import InputError
from ..schemas.example import Example
from ..schemas.schema import Schema
from ..schemas.sources import Sources
from ..schemas.split import split_rows
from .validation import read_labelled

DEFAULT_HOLDOUT = 0.1
MAX_SCORED_EXAMPLES = 1000

type TestSets = dict[str, list[Example]]


class EvaluationOptions(Struct, frozen=True, kw_only=True):
    """What models are calibrated and scored on."""

    dev: Path | None = None
    test: Path | None = None
    holdout: float | None = None  # With no `dev`, the fraction of seeds that no model learns.

    def __post_init__(self) -> None:
        if self.dev and self.holdout:
            raise InputError(f"--holdout {self.holdout} has no use beside --dev. Leave out one of them.")

    @property
    def holdout_fraction(self) -> float:
        return 0 if self.dev else DEFAULT_HOLDOUT if self.holdout is None else self.holdout

    def read_test_sets(self) -> TestSets:
        files = {"dev": self.dev, "test": self.test}
        return {name: read_labelled(path).rows for name, path in files.items() if path}


def name_held_out_set(schema: Schema) -> str:
    """A score on templates says little about real questions, so its name tells them from seeds."""
    return "held-out seeds" if any(template.is_real for template in schema.wordings) else "held-out templates"


def hold_out_sources(sources: Sources, fraction: float, random_seed: int) -> tuple[Sources, list[Example]]:
    """Split before a schema is built, so that no template or value of a held-out seed reaches it.

    Real seeds make the better test, so a schema's own templates are held out only where there are none.
    """
    if sources.seeds:
        kept, held_out = split_rows(sources.seeds, fraction, random_seed)
        return replace(sources, seeds=kept), held_out
    examples = [template.example for template in sources.templates]
    Random(random_seed).shuffle(examples)
    _, held_out = split_rows({example.seed: example for example in examples}.values(), fraction, random_seed)
    held_out_ids = {example.seed for example in held_out}
    templates = [template for template in sources.templates if template.example.seed not in held_out_ids]
    return replace(sources, templates=templates), held_out


def hold_out_examples(
    examples: Sequence[Example], fraction: float, random_seed: int
) -> tuple[list[Example], list[Example]]:
    """Split a corpus that was never augmented into the examples to train on and a sample to score on."""
    kept, held_out = split_rows(examples, fraction, random_seed)
    return kept, held_out[:: 1 + len(held_out) // MAX_SCORED_EXAMPLES]
