import numpy as np
import pytest

from augnlu.runtime.labels import BANNED, Labels
from augnlu.runtime.viterbi import find_best_paths


def compute_best_scores(emissions, transitions):
    """Reference Viterbi, with no pruning."""
    best = emissions[:, 0]
    for step in emissions.transpose(1, 0, 2)[1:]:
        best = (best[:, :, None] + transitions).max(1) + step
    return best.max(1)


@pytest.mark.parametrize("slot_count", [0, 2, 60])
@pytest.mark.parametrize("emission_scale", [0, 0.5, 4, 30])
@pytest.mark.parametrize("spread", [0, 0.1, 2])
def test_pruned_search_equals_full_viterbi(slot_count, emission_scale, spread):
    rng = np.random.default_rng(0)
    allowed = Labels(
        (None,), (None,), tuple(map(str, range(slot_count))), (), ()
    ).compute_allowed_transitions()
    transitions = np.where(allowed, spread * rng.normal(size=allowed.shape), BANNED).astype(np.float32)
    emissions = emission_scale * rng.standard_normal((12, 9, len(allowed)), np.float32)
    emissions[:, [0, -1], 1:] = BANNED
    paths = find_best_paths(emissions, transitions)
    scores = np.take_along_axis(emissions, paths[..., None], 2).sum((1, 2))
    scores += transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    np.testing.assert_allclose(scores, compute_best_scores(emissions, transitions), 0, 1e-3)
