import numpy as np
import pytest
from msgspec.structs import replace

from augnlu.runtime.decode import UNSEEN_TAG_PENALTY, Decoder, Scores
from augnlu.runtime.labels import BANNED, Labels
from augnlu.runtime.viterbi import find_best_paths


@pytest.mark.parametrize("random_seed", range(5))
def test_transition_normalization_preserves_best_paths(toy_seeds, random_seed):
    rng, labels = (
        np.random.default_rng(random_seed),
        replace(Labels.from_examples(toy_seeds), repeat_fractions={}),
    )

    def draw_normal(*shape):
        return rng.normal(0, 3, shape).astype(np.float32)

    transitions = np.where(
        labels.compute_allowed_transitions(), draw_normal(labels.tag_count, labels.tag_count), BANNED
    )
    emissions = draw_normal(20, 8, labels.tag_count)
    emissions[:, [0, -1], 1:] = BANNED
    scores = Scores(
        draw_normal(20, len(labels.domains)), draw_normal(20, len(labels.intents)), emissions, draw_normal(20)
    )
    decoded = Decoder(labels, transitions)(scores)
    penalised = emissions - UNSEEN_TAG_PENALTY * labels.compute_unseen_tag_mask()[decoded.domain][:, None]
    assert decoded.tags.any() and (decoded.tags == find_best_paths(penalised, transitions)).all()
