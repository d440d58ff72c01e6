"""Exact Viterbi decoding of a linear-chain CRF over BIO tags, with lossless pruning."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

import numpy as np

from .labels import BANNED, OUTSIDE

_ROUNDING_TOLERANCE = 1e-3
_Path = tuple[float, int, "_Path | None"]  # A linked list: score, last tag, predecessor.


def find_best_paths(emissions: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Decode `emissions` (rows, positions, tags) with `transitions` (tags, tags) to (rows, positions).

    Starts from the greedy path. Replacing a tag gains at most the difference in emissions, plus the gaps
    between its two transitions and the best transition. If no replacement gains, the greedy path is optimal.
    Otherwise the search covers only the tags whose loss adjacent positions could offset.
    """
    row_count, length, _ = emissions.shape
    paths = _decode_greedily(emissions)
    greedy_index = np.arange(row_count)[:, None], np.arange(length), paths
    transition_gap = transitions.max() - transitions[paths[:, :-1], paths[:, 1:]]
    thresholds = emissions[greedy_index]
    thresholds[:, 1:] -= transition_gap
    thresholds[:, :-1] -= transition_gap
    gains = emissions - thresholds[..., None]
    gains[greedy_index] = -np.inf
    improvable = (gains > 0).any((1, 2)).nonzero()[0]
    if not improvable.size:
        return paths
    spread = float(np.ptp(transitions[transitions > BANNED / 2]))
    for row, is_candidate in zip(improvable.tolist(), _select_candidates(gains[improvable]), strict=True):
        contested = is_candidate.any(1).nonzero()[0]
        window = slice(max(contested[0] - 1, 0), contested[-1] + 2)
        is_candidate[greedy_index[1], paths[row]] = True
        positions, tags = is_candidate[window].nonzero()
        scores = emissions[row, window][positions, tags]
        candidates = zip(positions.tolist(), tags.tolist(), scores.tolist(), strict=True)
        paths[row, window] = _run_viterbi(candidates, transitions, spread)
    return paths


def _select_candidates(gains: np.ndarray) -> np.ndarray:
    """Mask the tags in `gains` that can lie in a run of replacements whose total gain is non-negative."""
    max_gains = gains.max(2)
    sums = max_gains.cumsum(1, dtype=np.float64)
    best_run = np.maximum.accumulate(sums[:, ::-1], 1)[:, ::-1] - np.minimum.accumulate(sums - max_gains, 1)
    return gains >= (max_gains - best_run - _ROUNDING_TOLERANCE)[..., None]


def _decode_greedily(emissions: np.ndarray) -> np.ndarray:
    """Take the argmax at each position, and turn an inside tag that starts a span into a begin tag."""
    paths = emissions.argmax(2)
    slots = (paths + 1) // 2
    paths[:, 1:] -= (slots[:, 1:] != slots[:, :-1]) & (paths[:, 1:] % 2 == 0) & (paths[:, 1:] != OUTSIDE)
    return paths


def _run_viterbi(
    candidates: Iterable[tuple[int, int, float]], transitions: np.ndarray, spread: float
) -> list[int]:
    """Return the best path over `candidates`, sorted (position, tag, emission) triples, in linear time.

    An inside tag follows one of two tags. Any other follows a path that is within `spread` of the best.
    """
    get_transition = transitions.item
    steps = groupby(candidates, itemgetter(0))
    paths_by_tag: dict[int, _Path] = {tag: (emission, tag, None) for _, tag, emission in next(steps)[1]}
    for _, step in steps:
        threshold = max(paths_by_tag.values())[0] - spread
        beam = [path for path in paths_by_tag.values() if path[0] >= threshold]
        previous_paths, paths_by_tag = paths_by_tag, {}
        for _, tag, emission in step:
            is_inside = tag != OUTSIDE and tag % 2 == 0
            best_score, predecessor = -np.inf, None
            for path in (previous_paths.get(tag - 1), previous_paths.get(tag)) if is_inside else beam:
                if path and (score := path[0] + get_transition(path[1], tag)) > best_score:
                    best_score, predecessor = score, path
            if predecessor:
                paths_by_tag[tag] = best_score + emission, tag, predecessor
    tags = []
    path = max(paths_by_tag.values())
    while path:
        _, tag, path = path
        tags.append(tag)
    return tags[::-1]
