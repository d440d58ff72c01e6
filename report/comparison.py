"""Choosing what BLEU and MAUVE compare. The two sides are disjoint unless the user supplies a reference."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..schemas.example import Example
from ..schemas.methods import AUGMENTER_METHODS, NOISY_METHODS, SEED_METHODS, USER_METHODS
from ..schemas.schema import Schema

HUMAN_METHODS = SEED_METHODS | USER_METHODS
NO_REFERENCE_REASON = "there is nothing to compare with. Name real questions with --reference"


class Comparison(NamedTuple):
    candidates: Sequence[Example]
    reference: Sequence[Example]
    description: str
    reference_methods: Collection[str | None] = ()  # Corpus examples with these methods are never scored.


def choose_comparison(
    examples: Sequence[Example], schema: Schema | None, reference: Sequence[Example] | None
) -> Comparison | None:
    """Compare `examples` with `reference`, or else the most derived ones with their sources or `schema`."""
    if reference:
        description = f"all {len(examples):,} rows against the {len(reference):,} of the reference"
        return Comparison(examples, reference, description)
    derived = [example for example in examples if example.method not in HUMAN_METHODS]
    generated = [example for example in derived if example.method not in AUGMENTER_METHODS]
    candidates = generated or derived
    methods = HUMAN_METHODS | (AUGMENTER_METHODS - NOISY_METHODS) if generated else HUMAN_METHODS
    sources = [example for example in examples if example.method in methods]
    description = _describe_examples(sources)
    if not sources and schema:
        sources = [template.example for template in schema.wordings]
        description = f"the schema's {len(sources):,} templates"
    if not candidates or not sources:
        return None
    return Comparison(candidates, sources, f"{_describe_examples(candidates)} against {description}", methods)


def group_by_method(examples: Sequence[Example]) -> dict[str, list[Example]]:
    """Group `examples` in display order: original, seed and replaced, then generated, then noisy."""
    groups: dict[str, list[Example]] = {"original": [], "seed": [], "replace": []}
    for example in sorted(examples, key=lambda example: example.method in AUGMENTER_METHODS):
        groups.setdefault(example.method or "original", []).append(example)
    return {method: group for method, group in groups.items() if group}


def _describe_examples(examples: Sequence[Example]) -> str:
    return f"{len(examples):,} rows ({', '.join(group_by_method(examples))})"
