"""The probability that each example's domain and intent are wrong, from a noise model fitted to the corpus.

An example has a true domain d and intent i, with P(d, i | text) proportional to a_d * M_di * b_i.
a and b come from the classifier's out-of-fold scores, and M from label co-occurrence in the other folds.
The observed pair g is the true one, unless its domain, its intent or both were replaced at random:

    P(g | text) = sum over d, i of P(d, i | text) * P(g | d, i)

The few parameters of a, b and M, and the three noise rates, maximise that likelihood. A clean corpus
therefore gets rates near 0, and then only very strong evidence flags an example.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from sklearn.metrics import homogeneity_score
from torch import Tensor, nn

from .folds import Folds

PMI_SMOOTHING = 0.2
MAX_COUPLING = 2.0
SCORE_FLOOR = 0.05
# A class with ANCHOR_SCORE is the true one at ANCHOR_ODDS or better. Without this constraint, a flat softmax
# would explain random label errors as well as the noise rates do, and an easy corpus would show none.
ANCHOR_SCORE, ANCHOR_ODDS = 0.9, 200
# The Dirichlet prior of the rates: unchanged, and with the domain, the intent or the pair replaced.
PSEUDO_COUNTS = (20.0, 0.2, 0.2, 0.2)
L2_PENALTY = 0.5


class LabelEstimate(NamedTuple):
    predicted: np.ndarray  # (items, classes): P(true class | text, the item's other label).
    posterior: np.ndarray  # (items, classes): also given the observed label and the noise rates.


def estimate_true_labels(
    labels: np.ndarray, scores: Sequence[np.ndarray], folds: Folds
) -> list[LabelEstimate]:
    """Return an estimate per axis: 0 for domains, 1 for intents.

    `labels` is (2, items), and `scores` holds one (items, classes) array per axis, out of fold in `folds`.
    """
    model = _NoiseModel(labels, scores, folds)
    model.fit_parameters(torch.from_numpy(folds.sample_weights))
    with torch.no_grad():
        return [
            LabelEstimate(*((joint / joint.sum(1, keepdim=True)).numpy() for joint in model(axis)))
            for axis in (0, 1)
        ]


class _NoiseModel(nn.Module):
    def __init__(self, labels: np.ndarray, scores: Sequence[np.ndarray], folds: Folds) -> None:
        super().__init__()
        self._labels = torch.from_numpy(labels)[..., None]  # (2, items, 1)
        self._scores = [torch.from_numpy(array).double() for array in scores]
        self._log_scores = [(tensor.relu() / SCORE_FLOOR).log1p() for tensor in self._scores]
        self._folds = [
            (torch.from_numpy(np.flatnonzero(test)), _compute_pmi(labels, folds.sample_weights * ~test))
            for test in folds.iterate_test_masks()
        ]
        self._inverse_order = torch.cat([indices for indices, _ in self._folds]).argsort()
        pairs = np.unique(labels, axis=1, return_inverse=True)[1]
        self._noise_priors = [_compute_noise_priors(row, folds.sample_weights) for row in (*labels, pairs)]
        # To the extent that the intent determines the domain, the coupling anchors the domain.
        self._homogeneity = homogeneity_score(*labels)
        self._min_sharpness = [
            fraction * math.log(ANCHOR_ODDS * max(1, array.shape[1] - 1))
            for fraction, array in zip((1 - self._homogeneity, 1), scores, strict=True)
        ]
        self.sharpness = nn.Parameter(torch.zeros(2))
        self.curvature = nn.Parameter(torch.zeros(2))
        self.coupling = nn.Parameter(torch.zeros(()))
        self.uniformity = nn.Parameter(torch.zeros(()))
        self.rate_logits = nn.Parameter(torch.tensor(PSEUDO_COUNTS).log())
        self.double()

    def fit_parameters(self, sample_weights: Tensor) -> None:
        optimizer = torch.optim.LBFGS(
            self.parameters(), max_iter=50, tolerance_change=1e-6, line_search_fn="strong_wolfe"
        )

        def compute_loss() -> Tensor:
            optimizer.zero_grad()
            log_likelihood = self(0)[1].sum(1).log() @ sample_weights
            log_prior = (self.rate_logits.log_softmax(0) * torch.tensor(PSEUDO_COUNTS)).sum()
            for parameter in (self.sharpness, self.curvature, self.coupling, self.uniformity):
                log_prior -= L2_PENALTY * parameter.square().sum()
            loss = -(log_likelihood + log_prior) / (1 + sample_weights.sum())
            loss.backward()
            return loss

        optimizer.step(compute_loss)

    def forward(self, axis: int) -> tuple[Tensor, Tensor]:
        """Return the unnormalised `LabelEstimate` of `axis`. A row of the posterior sums to P(g | text)."""
        other = 1 - axis
        marginal, joint = self._compute_true_probabilities(axis)
        clean_rate, *rates = self.rate_logits.softmax(0)
        priors = [
            by_count.lerp(uniform, self.uniformity.sigmoid()) for by_count, uniform in self._noise_priors
        ]
        if_kept = clean_rate * joint + rates[other] * priors[other] * marginal
        is_observed = torch.arange(marginal.shape[1]) == self._labels[axis]
        if_replaced = rates[axis] * priors[axis] * joint + rates[2] * priors[2] * marginal
        other_rate = rates[other] + rates[2]
        predicted = (1 - other_rate) * joint + other_rate * priors[other] * marginal
        return predicted, if_kept * is_observed + if_replaced

    def _compute_true_probabilities(self, axis: int) -> tuple[Tensor, Tensor]:
        """Return P(class is true) and P(class and the observed other label are true), as (items, classes)."""
        factors = [self._compute_factor(0), self._compute_factor(1)]
        coupling = MAX_COUPLING * (self._homogeneity + (1 - self._homogeneity) * self.coupling.sigmoid())
        marginals, joints = [], []
        for indices, pmi in self._folds:
            compatibility = (coupling * (pmi if axis else pmi.T)).exp()  # M: (other classes, classes)
            other_factor, observed = factors[1 - axis][indices], self._labels[1 - axis, indices]
            marginals.append(other_factor @ compatibility)
            joints.append(other_factor.gather(1, observed) * compatibility[observed[:, 0]])
        marginal, joint = (
            factors[axis] * torch.cat(rows)[self._inverse_order] for rows in (marginals, joints)
        )
        total = marginal.sum(1, keepdim=True)
        return marginal / total, joint / total

    def _compute_factor(self, axis: int) -> Tensor:
        """Return a or b, (items, classes): a softmax over a blend of the scores and their logarithms.

        Both are scaled so that a class with ANCHOR_SCORE leads by 1 if the others split the remainder evenly.
        """
        other_score = (1 - ANCHOR_SCORE) / max(1, self._scores[axis].shape[1] - 1)
        linear = self._scores[axis] / (ANCHOR_SCORE - other_score)
        log_margin = math.log((ANCHOR_SCORE + SCORE_FLOOR) / (other_score + SCORE_FLOOR))
        logits = linear.lerp(self._log_scores[axis] / log_margin, self.curvature[axis].sigmoid())
        sharpness = self._min_sharpness[axis] + 3 * nn.functional.softplus(self.sharpness[axis])
        return (sharpness * logits).softmax(1)


def _compute_noise_priors(labels: np.ndarray, weights: np.ndarray) -> tuple[Tensor, Tensor]:
    """Return the probability that noise draws each of `labels`: by frequency (items, 1), and uniformly."""
    counts = torch.from_numpy(np.bincount(labels, weights))
    return (counts / counts.sum())[labels, None], torch.tensor(1 / len(counts)).double()


def _compute_pmi(labels: np.ndarray, weights: np.ndarray) -> Tensor:
    """Return (domains, intents): the smoothed pointwise mutual information of `labels` (2, items)."""
    counts = np.zeros(labels.max(1) + 1)
    np.add.at(counts, tuple(labels), weights)
    expected = np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
    return torch.from_numpy(np.log((counts + PMI_SMOOTHING) / (expected + PMI_SMOOTHING)))
