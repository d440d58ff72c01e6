"""The augmentation mix of `aug run`: seed examples, replacement, recombination, distractors and noise."""

import logging
from collections.abc import Iterator
from itertools import islice
from math import ceil
from random import Random

from msgspec import Struct
from msgspec.structs import replace as copy_with

from ..schemas.example import Example
from ..schemas.schema import Schema
from .distract import Distractor
from .noise import add_noise
from .recombine import Recombiner
from .replace import fill_templates, warn_of_shortfall
from .value_expansion import expand_values

log = logging.getLogger(__name__)

MAX_NEW_TEMPLATES = 10_000
MAX_SURPLUS_EXAMPLES = 5_000


class Mix(Struct, frozen=True, kw_only=True):
    """Fractions of the examples. Plain replacement generates the rest; noise applies to every method."""

    recombine: float = 0.35
    distract: float = 0.35
    noise: float = 0.1


DEFAULT_MIX = Mix()


def augment(schema: Schema, n: int, seed: int = 0, mix: Mix = DEFAULT_MIX) -> Iterator[Example]:
    """Yield `n` examples with distinct texts (or all that exist), in the proportions of `mix`.

    Every real seed of `schema` is included, even beyond `n`. `seed` is the random seed.
    """
    count = 0
    for example in iterate_augmented(schema, n, seed, mix):
        count += 1
        yield example
    if count > n:
        log.info("The %s seeds outnumber the %s examples requested. All are kept.", f"{count:,}", f"{n:,}")
    warn_of_shortfall(count, n)


def iterate_augmented(schema: Schema, n: int, seed: int, mix: Mix = DEFAULT_MIX) -> Iterator[Example]:
    """Yield the examples of `augment`, with no warning if there are fewer than `n`."""
    rng = Random(seed)
    expanded = expand_values(schema)
    recombiner, distractor = Recombiner(expanded, rng), Distractor(expanded, rng)
    counts = [min(ceil(n * fraction), MAX_NEW_TEMPLATES) for fraction in (mix.recombine, mix.distract)]
    recombined = tuple(recombiner.generate_templates(counts[0]))
    distracted = tuple(map(distractor, recombiner.generate_templates(counts[1])))
    seen: set[int] = set()  # Hashes, which take a third of the memory of texts.

    def fill_to_total(source: Schema, total: float, surplus: int = 0) -> Iterator[Example]:
        """`total` is cumulative, so that each method makes up for the shortfall of those before it."""
        count = max(0, round(total) - len(seen))
        drawn = fill_templates(source, count and count + surplus, rng.getrandbits(32), balance_labels=False)
        for example in islice((example for example in drawn if hash(example.text) not in seen), count):
            if rng.random() < mix.noise and hash((noisy := add_noise(example, rng)).text) not in seen:
                example = noisy
            seen.add(hash(example.text))
            yield example

    for example in _select_seeds(schema, n, rng):
        seen.add(hash(example.text))
        yield copy_with(example, method="seed")
    yield from fill_to_total(schema, n * (1 - mix.recombine - mix.distract))
    yield from fill_to_total(copy_with(expanded, wordings=recombined), n * (1 - mix.distract))
    yield from fill_to_total(copy_with(expanded, wordings=distracted), n)
    # Two methods can generate the same text, so a few examples are often still missing.
    combined = copy_with(expanded, wordings=schema.wordings + recombined + distracted)
    yield from fill_to_total(combined, n, surplus=min(n, MAX_SURPLUS_EXAMPLES))


def _select_seeds(schema: Schema, n: int, rng: Random) -> list[Example]:
    """Return every real seed, and as many of the written templates' examples as `n` leaves room for."""
    seeds = list({example.text: example for example in schema.list_seeds()}.values())
    if len(seeds) <= n:
        return seeds
    real_texts = {template.example.text for template in schema.wordings if template.is_real}
    real = [example for example in seeds if example.text in real_texts]
    return real + rng.sample([each for each in seeds if each.text not in real_texts], max(0, n - len(real)))
