"""Rules that flag labels from out-of-fold probabilities alone: every --rule but `noise-model`."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...schemas.extras import import_extra

# Labels (items,) and probabilities (items, classes) to a mask (items,).
Rule = Callable[[np.ndarray, np.ndarray], np.ndarray]


def flag_by_confident_learning(cleanlab: Any, labels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    if labels.min() == labels.max():  # cleanlab rejects a single class.
        return np.zeros(len(labels), bool)
    with warnings.catch_warnings(action="ignore"):  # It warns about small classes, which it skips.
        return cleanlab.find_label_issues(labels, probabilities, n_jobs=1)


def flag_misclassified(labels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    return probabilities.argmax(1) != labels


def flag_below_threshold(labels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Flag a top probability that is below its class's mean over the items labelled with that class."""
    class_count = probabilities.shape[1]
    self_confidence = probabilities[np.arange(len(labels)), labels]
    counts = np.bincount(labels, minlength=class_count).clip(1)
    thresholds = np.bincount(labels, self_confidence, class_count) / counts
    return probabilities.max(1) < thresholds[probabilities.argmax(1)] - 1e-6


def resolve_rule(name: str) -> Rule | None:
    """Return the rule for `name`, or None for `noise-model`, which uses the posterior instead."""
    if name == "confident-learning":
        return partial(flag_by_confident_learning, import_extra("cleanlab.filter", "denoise"))
    return {"noise-model": None, "confusion": flag_misclassified, "threshold": flag_below_threshold}[name]
