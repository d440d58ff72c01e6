"""The input of training, and the resampling of its examples."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import cycle, islice

from msgspec import Struct

from ...augment.value_expansion import expand_values
from ...runtime.labels import Labels
from ...runtime.metadata import MAX_CHARACTERS, Calibration
from ...schemas.example import Example
from ...schemas.schema import Pool, Schema

SEED_EPOCHS = 10
MAX_SEED_FRACTION = 0.7
PRIOR_CALIBRATION = Calibration(slope=0.5, offset=0.0, refuse_below=0.0)  # Networks are overconfident.


class TrainingData(Struct, frozen=True, kw_only=True):
    """Stored in the work directory, under these field names."""

    rows: Sequence[Example]  # The corpus.
    schema: Schema
    dev: Sequence[Example] = ()  # Used for calibration, never for training.
    unlabelled: Sequence[str] = ()
    # Used if `dev` is empty. Its thresholds are upper bounds, since the corpus would set them too high.
    calibration: Calibration = PRIOR_CALIBRATION

    def list_examples(self) -> list[Example]:
        """Return the corpus, and the example of each template that augmentation can fill."""
        return [*self.rows, *(template.example for template in self.schema.wordings)]

    def collect_labels(self) -> Labels:
        return Labels.from_examples(self.list_examples())

    def build_pools(self) -> dict[str, Pool]:
        return expand_values(self.schema).slots


def balance_by_seed(examples: Sequence[Example]) -> list[Example]:
    """Repeat each seed's `examples` up to the mean count per seed. A seed with no slots yields few."""
    groups = defaultdict(list)
    for index, example in enumerate(examples):
        groups[(index,) if example.seed is None else example.seed].append(example)
    size = len(examples) // len(groups)
    return [example for group in groups.values() for example in islice(cycle(group), max(size, len(group)))]


def oversample_seeds(examples: list[Example], schema: Schema, token_budget: int) -> list[Example]:
    """Add the real seeds of `schema` to `examples`, for about SEED_EPOCHS passes within `token_budget`."""
    seeds = drop_long_examples(template.example for template in schema.wordings if template.is_real)
    fraction = min(SEED_EPOCHS * sum(len(seed.text) + 2 for seed in seeds) / token_budget, MAX_SEED_FRACTION)
    return examples + seeds * compute_repeat_count(fraction, len(seeds), len(examples)) if seeds else examples


def compute_repeat_count(target_fraction: float, example_count: int, other_count: int) -> int:
    """Return the repeats that make `example_count` examples `target_fraction` of all examples."""
    return max(1, round(target_fraction / (1 - target_fraction) * other_count / example_count))


def drop_long_examples(examples: Iterable[Example]) -> list[Example]:
    """Drop `examples` over MAX_CHARACTERS; replacement can lengthen a text."""
    return [example for example in examples if len(example.text) <= MAX_CHARACTERS]
