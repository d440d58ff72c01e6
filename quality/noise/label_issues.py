"""Detection of wrong domains and intents."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...schemas.example import Example
from .classifier import RidgeClassifier, count_ngrams
from .folds import MIN_SUPPORT, Folds
from .noise_model import LabelEstimate, estimate_true_labels
from .rules import Rule

log = logging.getLogger(__name__)

CLASS_FIELDS = ("domain", "intent")


class LabelIssue(NamedTuple):
    position: int  # The example's index.
    field: str  # The attribute of `Example` that `suggestion` replaces.
    score: float
    suggestion: Any


def find_label_issues(
    examples: Sequence[Example], states: np.ndarray, folds: Folds, rule: Rule | None
) -> Iterator[LabelIssue]:
    """Yield the domains and intents of `examples` that `rule` flags. `states` is (examples, hidden)."""
    names = np.array([[getattr(example, key) or "" for example in examples] for key in CLASS_FIELDS], object)
    labelled = (names != "").any(0)
    supported = np.all([folds.has_support(np.unique(row, return_inverse=True)[1]) for row in names], 0)
    checked = np.flatnonzero(labelled & supported)
    folds = folds.select_items(checked)
    if unchecked_count := labelled.sum() - len(checked) * folds.can_validate:
        log.warning(
            f"Warning: the domain and intent of {unchecked_count} of {labelled.sum()} rows are not checked. "
            f"A label needs at least {MIN_SUPPORT + 1} rows that share no seed and no text."
        )
    if not folds.can_validate:
        return
    classes, labels = zip(*(np.unique(row, return_inverse=True) for row in names[:, checked]), strict=True)
    counts = count_ngrams([examples[position] for position in checked.tolist()])
    classifier = RidgeClassifier(counts, states[checked])
    scores = [classifier.predict_out_of_fold(row, folds) for row in labels]
    for axis, estimate in enumerate(estimate_true_labels(np.array(labels), scores, folds)):
        for index, score, class_id in select_flagged_items(labels[axis], estimate, rule):
            if suggestion := classes[axis][class_id]:  # Never suggest removing a label.
                yield LabelIssue(int(checked[index]), CLASS_FIELDS[axis], score, suggestion)


def select_flagged_items(
    labels: np.ndarray, estimate: LabelEstimate, rule: Rule | None
) -> Iterator[tuple[int, float, int]]:
    """Yield the index, error probability and suggested class of each of `labels` that `rule` flags."""
    probabilities = estimate.predicted if rule else estimate.posterior
    error_probabilities = 1 - probabilities[np.arange(len(labels)), labels]
    for index in np.flatnonzero(rule(labels, probabilities) if rule else error_probabilities > 0.5).tolist():
        ranking = np.argsort(-probabilities[index]).tolist()
        if not rule:  # A label with a posterior below 0.5 can still rank first.
            ranking.remove(labels[index])
        yield index, float(error_probabilities[index]), ranking[0]
