"""Slot replacement: each example is one of the schema's templates, filled with other values."""

import logging
from collections.abc import Hashable, Iterator
from itertools import chain, compress
from typing import BinaryIO

import numpy as np
from msgspec.structs import replace as copy_with

from ..schemas.errors import InputError
from ..schemas.example import Example
from ..schemas.schema import Schema
from .example_builder import Batch, ExampleBuilder
from .quotas import QuotaTree, TreePath
from .search import ExampleSearch
from .template_table import TemplateTable

log = logging.getLogger(__name__)

MAX_EXAMPLES = 100_000_000
_MIN_GRAMMAR_VALUES, _MAX_INITIAL_GRAMMAR_VALUES, _MAX_GRAMMAR_VALUES = 300, 2_000, 50_000

_Batches = Iterator[tuple[ExampleBuilder, Batch]]


def replace(schema: Schema, n: int, seed: int = 0, *, balance_labels: bool = True) -> Iterator[Example]:
    """Yield `n` examples of `schema` with distinct texts, or all that exist. `seed` is the random seed.

    Examples are divided evenly among domains, then intents, then templates. Without `balance_labels` they are
    divided among seed examples only, which keeps the label distribution.
    """
    batches = _report_shortfall(_generate_batches(schema, _validate_count(n), seed, balance_labels), n)
    return chain.from_iterable(builder.build_examples(batch) for builder, batch in batches)


def fill_templates(
    schema: Schema, n: int, seed: int = 0, *, balance_labels: bool = True
) -> Iterator[Example]:
    """Yield the examples of `replace`, with no warning if there are fewer than `n`."""
    batches = _generate_batches(schema, _validate_count(n), seed, balance_labels)
    return chain.from_iterable(builder.build_examples(batch) for builder, batch in batches)


def replace_into(file: BinaryIO, schema: Schema, n: int, seed: int = 0) -> int:
    """Write the examples of `replace` to `file` as JSON Lines, without building objects. Return the count."""
    count = 0
    for builder, batch in _report_shortfall(_generate_batches(schema, _validate_count(n), seed, True), n):
        file.write(builder.encode_jsonl(batch))
        count += len(batch.template_ids)
    return count


def warn_of_shortfall(count: int, n: int) -> None:
    if count < n:
        log.warning(
            "Generated %s of the %s examples requested: the templates and their values give no more "
            "distinct, valid texts. Add values with --values, or more templates.",
            f"{count:,}",
            f"{n:,}",
        )


def _validate_count(n: int) -> int:
    if not 0 <= n <= MAX_EXAMPLES:
        raise InputError(f"cannot generate n={n:,} examples. Set n between 0 and {MAX_EXAMPLES:,}.")
    return n


def _report_shortfall(batches: _Batches, n: int) -> _Batches:
    count = 0
    for builder, batch in batches:
        count += len(batch.template_ids)
        yield builder, batch
    warn_of_shortfall(count, n)


def _generate_batches(schema: Schema, n: int, random_seed: int, balance_labels: bool) -> _Batches:
    if not (n and schema.wordings):
        return
    paths = _build_quota_paths(schema, balance_labels)
    if 2 * n < len(paths):
        # Compiling a template costs more than filling it, so a small `n` first tries a stratified sample.
        tree = QuotaTree(paths, np.random.default_rng(random_seed))
        indices = np.flatnonzero(tree.allocate_quotas(2 * n, np.ones(len(paths), np.int64))).tolist()
        sample = copy_with(schema, wordings=tuple(schema.wordings[index] for index in indices))
        batches = list(_run_search(sample, [paths[index] for index in indices], n, random_seed))
        if sum(len(batch.template_ids) for _, batch in batches) == n:
            yield from batches
            return
    yield from _run_search(schema, paths, n, random_seed)


def _run_search(schema: Schema, paths: list[TreePath], n: int, random_seed: int) -> _Batches:
    rng = np.random.default_rng(random_seed)
    tree, table = QuotaTree(paths, rng), _compile_templates(schema, n, n // len(set(paths)), random_seed)
    search = ExampleSearch(table, rng)
    quotas = tree.allocate_quotas(n, search.capacities)
    while (quotas > search.generated).any():
        exhausted_count = search.is_exhausted.sum()
        if batch := search.draw_batch(quotas):
            yield table.builder, batch
        if search.is_exhausted.sum() > exhausted_count:
            quotas = tree.allocate_quotas(n, search.capacities)
    usable = set(compress(paths, (search.is_satisfiable | ~search.is_exhausted).tolist()))
    unusable = {path: t.example for path, t in zip(paths, schema.wordings, strict=True) if path not in usable}
    if texts := [example.text for example in unusable.values() if example.method is None]:
        log.warning(
            "%s of the templates gave no example, such as %s: no values satisfy its units, parents or range.",
            len(texts),
            texts[0],
        )


def _compile_templates(schema: Schema, n: int, examples_per_template: int, random_seed: int) -> TemplateTable:
    """Grammars are slow, so they produce many values only if the combinations would otherwise run out."""
    count = min(max(_MIN_GRAMMAR_VALUES, 2 * examples_per_template), _MAX_INITIAL_GRAMMAR_VALUES)
    table = TemplateTable(schema, count, random_seed)
    full_count = min(2 * n, _MAX_GRAMMAR_VALUES)
    # The rules may reject nearly all combinations, as in a range.
    is_short = table.combination_counts.sum() < 100 * n and any(p.grammar for p in schema.slots.values())
    return TemplateTable(schema, full_count, random_seed) if is_short and full_count > count else table


def _build_quota_paths(schema: Schema, balance_labels: bool) -> list[TreePath]:
    """Return each template's path in the `QuotaTree`."""
    paths: list[TreePath] = []
    by_seed: dict[Hashable, TreePath] = {}
    by_pattern: dict[Hashable, TreePath] = {}
    for index, template in enumerate(schema.wordings):
        example = template.example
        seed_key = (example.domain, example.intent, (index,) if example.seed is None else example.seed)
        if balance_labels and seed_key not in by_seed:
            # Seed examples that differ only in their values count as one template.
            pattern = (*seed_key[:2], example.wording(), template.groups)
            by_seed[seed_key] = by_pattern.setdefault(pattern, (*seed_key[:2], seed_key))
        paths.append(by_seed[seed_key] if balance_labels else (seed_key,))
    return paths
