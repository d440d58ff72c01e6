"""Penalises a repeated slot by the negative log of its repeat fraction in the training data.

A CRF sees only neighbouring tags, so it may tag two destinations and no origin, or split one value.
"""

import numpy as np

from .labels import Labels
from .viterbi import find_best_paths

MIN_REPEAT_FRACTION = 0.003  # Keeps the penalty finite, since seed examples are incomplete.
MAX_EXHAUSTIVE_SPANS = 16  # Per row. Each costs one search, so trying all would be quadratic.
MAX_CHUNK_ELEMENTS = 2**19  # Limits the emissions that are copied for one search.


class RepeatPenalty:
    def __init__(self, labels: Labels, transitions: np.ndarray) -> None:
        fractions = [labels.repeat_fractions.get(slot, 1.0) for slot in labels.slots]
        self._penalties = np.zeros(labels.tag_count, np.float32)  # By tag. Only begin tags have one.
        self._penalties[1::2] = -np.log(np.maximum(fractions, MIN_REPEAT_FRACTION))
        self._transitions = transitions

    def apply_penalty(self, paths: np.ndarray, emissions: np.ndarray) -> np.ndarray:
        """Update unpenalised `paths` (rows, positions) in place. `emissions`: (rows, positions, tags).

        Each span of a repeated slot is tried as the one that is exempt from the penalty.
        """
        costs = self._compute_costs(paths)
        if not costs.any():
            return paths
        rows, positions = costs.nonzero()
        repeated = np.zeros((len(paths), len(self._penalties)), bool)
        repeated[rows, np.sort(paths)[rows, positions]] = True
        is_candidate = np.take_along_axis(repeated, paths, 1)
        if np.count_nonzero(is_candidate) > MAX_EXHAUSTIVE_SPANS:
            for row in (is_candidate.sum(1) > MAX_EXHAUSTIVE_SPANS).nonzero()[0]:
                _keep_strongest_spans(is_candidate[row], paths[row], emissions[row])
        rows, positions = is_candidate.nonzero()
        tags = paths[rows, positions]
        candidates = np.empty((len(rows), paths.shape[1]), paths.dtype)
        chunk_size = max(1, MAX_CHUNK_ELEMENTS // emissions[0].size)
        for start in range(0, len(rows), chunk_size):
            chunk = slice(start, start + chunk_size)
            candidates[chunk] = self._search_paths(emissions[rows[chunk]], positions[chunk], tags[chunk])
        gains = self._score_paths(candidates, emissions, rows)
        gains -= self._score_paths(paths[rows], emissions, rows)
        for index in gains.argsort()[np.sort(gains) > 0]:  # A row's best candidate is assigned last.
            paths[rows[index]] = candidates[index]
        return paths

    def _search_paths(self, emissions: np.ndarray, positions: np.ndarray, tags: np.ndarray) -> np.ndarray:
        """Penalise each row's begin tag in `emissions`, in place, except at its position, and decode."""
        rows = np.arange(len(emissions))
        emissions[rows, :, tags] -= self._penalties[tags, None]
        emissions[rows, positions, tags] += self._penalties[tags]
        return find_best_paths(emissions, self._transitions)

    def _compute_costs(self, paths: np.ndarray) -> np.ndarray:
        """Return the penalties of the sorted tags of `paths`: (rows, positions - 1)."""
        ordered = np.sort(paths)
        return self._penalties[ordered[:, 1:]] * (ordered[:, 1:] == ordered[:, :-1])

    def _score_paths(self, paths: np.ndarray, emissions: np.ndarray, rows: np.ndarray) -> np.ndarray:
        emitted = emissions[rows[:, None], np.arange(paths.shape[1]), paths].sum(1)
        return (
            emitted
            + self._transitions[paths[:, :-1], paths[:, 1:]].sum(1)
            - self._compute_costs(paths).sum(1)
        )


def _keep_strongest_spans(is_candidate: np.ndarray, path: np.ndarray, emissions: np.ndarray) -> None:
    """Reduce `is_candidate`, in place, to the span of each slot whose begin tag has the largest margin.

    That span would survive the penalty if any did, so exempting it is nearly always best.
    """
    positions = is_candidate.nonzero()[0]
    tags, alternatives = path[positions], emissions[positions]
    alternatives[np.arange(len(tags)), tags] = -np.inf
    order = (alternatives.max(1) - emissions[positions, tags]).argsort()
    is_candidate[:] = False
    is_candidate[positions[order[np.unique(tags[order], return_index=True)[1]]]] = True
