"""Computing all scores of a corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, partial
from statistics import fmean

import numpy as np

from ..schemas.errors import InputError
from ..schemas.example import Example
from ..schemas.schema import Schema
from .accuracy import Accuracy
from .balance import compute_balance, compute_slot_coverage, compute_value_coverage, count_labels
from .bleu import Bleu, compute_self_bleu
from .comparison import NO_REFERENCE_REASON, Comparison, choose_comparison, group_by_method
from .content import GroupScores, Report
from .diversity import compute_copy_rate, compute_distinct_n, compute_duplicate_rate, compute_template_novelty
from .mauve import compute_mauve
from .repetition import compute_repetition, count_repeats
from .scores import Score, draw_sample

LENGTH_BUCKET_COUNT = 4
SAMPLES_PER_METHOD = 8


def build_report(
    examples: Sequence[Example],
    schema: Schema | None = None,
    reference: Sequence[Example] | None = None,
    encoder: str | None = None,
    evaluations: Mapping[str, Accuracy] | None = None,
    generation: Mapping[str, int] | None = None,
) -> Report:
    """Score the corpus `examples`. `schema` supplies the known labels, values and templates.

    BLEU and MAUVE compare with `reference`. `encoder` computes MAUVE's features; None downloads nothing.
    `evaluations` (model scores by name) and `generation` (rejection counts by filter) are only included.
    """
    if not examples:
        raise InputError("the corpus is empty. Generate one with `aug replace`, or name a corpus file.")
    comparison = choose_comparison(examples, schema, reference)
    scorer = _Scorer(schema, comparison)
    methods = group_by_method(examples)
    labels, values = count_labels(examples, schema), compute_slot_coverage(examples, schema)
    scores = scorer.compute_scores(examples, comparison.candidates if comparison else ())
    scores["mauve"] = (
        compute_mauve(_list_texts(comparison.candidates), _list_texts(comparison.reference), encoder)
        if comparison
        else Score(None, "", NO_REFERENCE_REASON)
    )
    scores |= {f"{kind}_balance": compute_balance(labels[kind]) for kind in labels if kind != "slot"}
    scores["value_coverage"] = compute_value_coverage(values)
    return Report(
        rows=len(examples),
        mean_length=_compute_mean_length(examples),
        comparison=comparison.description if comparison else None,
        scores=scores,
        by_method={name: _summarize_group(g, scorer.compute_scores(g, g)) for name, g in methods.items()},
        by_length={
            name: _summarize_group(group, scorer.score_repetition(_list_texts(group)))
            for name, group in _group_by_length(examples).items()
        },
        lengths=dict(sorted(Counter(len(example.text) for example in examples).items())),
        labels=labels,
        values=values,
        samples={name: draw_sample(group, SAMPLES_PER_METHOD) for name, group in methods.items()},
        generation=dict(generation or {}),
        evaluations=dict(evaluations or {}),
    )


class _Scorer:
    """Computes the scores that apply both to the whole corpus and to each method's examples."""

    def __init__(self, schema: Schema | None, comparison: Comparison | None) -> None:
        reference = comparison.reference if comparison else ()
        self._comparison = comparison
        # Each text is counted three times: overall, by method and by length.
        self.score_repetition = partial(compute_repetition, count=cache(count_repeats))
        self._bleu = Bleu(reference)
        self._reference_texts = set(_list_texts(reference))
        seed_examples = [template.example for template in schema.wordings] if schema else []
        self._has_seeds = bool(seed_examples)
        self._templates = {example.wording() for example in seed_examples or reference}

    def compute_scores(self, examples: Sequence[Example], candidates: Sequence[Example]) -> dict[str, Score]:
        """`candidates` is the subset of `examples` to compare with the reference."""
        texts = _list_texts(examples)
        scores = self.score_repetition(texts) | {
            "distinct_1": compute_distinct_n(texts, 1),
            "distinct_2": compute_distinct_n(texts, 2),
            "self_bleu": compute_self_bleu(texts),
            "duplicates": compute_duplicate_rate(texts),
        }
        if self._comparison and candidates[0].method not in self._comparison.reference_methods:
            scores["new_wordings"] = compute_template_novelty(candidates, self._templates, "the reference")
            scores["copied"] = compute_copy_rate(_list_texts(candidates), self._reference_texts)
            scores["bleu"] = self._bleu.compute_score(candidates)
        else:
            reason = "these rows are the reference" if self._comparison else NO_REFERENCE_REASON
            scores |= dict.fromkeys(("new_wordings", "copied", "bleu"), Score(None, "", reason))
        if self._has_seeds:
            scores["new_wordings"] = compute_template_novelty(examples, self._templates, "the seeds")
        return scores


def _group_by_length(examples: Sequence[Example]) -> dict[str, list[Example]]:
    """Split `examples` into length quantiles, shortest first, keyed by their range of lengths."""
    lengths = np.array([len(example.text) for example in examples])
    edges = np.quantile(lengths, np.arange(1, LENGTH_BUCKET_COUNT) / LENGTH_BUCKET_COUNT)
    buckets = np.searchsorted(edges, lengths)
    groups = (np.flatnonzero(buckets == bucket).tolist() for bucket in np.unique(buckets))
    return {f"{lengths[ids].min()}-{lengths[ids].max()}": [examples[i] for i in ids] for ids in groups}


def _summarize_group(examples: Sequence[Example], scores: dict[str, Score]) -> GroupScores:
    return GroupScores(len(examples), _compute_mean_length(examples), scores)


def _compute_mean_length(examples: Sequence[Example]) -> float:
    return fmean(len(example.text) for example in examples)


def _list_texts(examples: Sequence[Example]) -> list[str]:
    return [example.text for example in examples]
