from itertools import product

import numpy as np
import pytest
import torch

from augnlu.nlu.model.crf import CRF
from augnlu.runtime.labels import BANNED, Labels
from augnlu.runtime.viterbi import find_best_paths

LABELS = Labels((None,), (None,), ("a", "b"), (), ())


def build_random_case(random_seed, sharpness, padding=0):
    """A CRF, and emissions for four tokens between [CLS] and [SEP]."""
    torch.manual_seed(random_seed)
    crf = CRF(LABELS)
    torch.nn.init.normal_(crf.scores)
    special_token = torch.tensor([[0.0, *[BANNED] * 4]])
    inner = (sharpness * torch.randn(4, 5)).log_softmax(1)
    return crf, torch.cat([special_token, inner, *[special_token] * (1 + padding)])[None]


def enumerate_paths(crf, emissions):
    paths = torch.tensor([(0, *tags, 0) for tags in product(range(5), repeat=4)])
    scores = emissions[0, torch.arange(6), paths].sum(1) + crf.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    return paths, scores.detach()


@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize("random_seed", range(3))
def test_likelihood_and_marginals_equal_brute_force(random_seed, padding):
    crf, emissions = build_random_case(random_seed, 2, padding)
    paths, scores = enumerate_paths(crf, emissions)
    probabilities = scores.softmax(0)
    gold = torch.tensor([[0, 1, 2, 0, 3, 0, *[0] * padding]])
    expected = -probabilities[(paths == gold[0, :6]).all(1)].log()
    torch.testing.assert_close(crf.compute_negative_log_likelihood(emissions, gold), expected)
    marginals = (torch.nn.functional.one_hot(paths, 5) * probabilities[:, None, None]).sum(0)
    torch.testing.assert_close(crf.compute_marginals(emissions)[0, :6], marginals)


@pytest.mark.parametrize("sharpness", [0.5, 5, 100])  # At 100, most cases take the argmax fast path.
def test_best_path_equals_brute_force(sharpness):
    for random_seed in range(40):
        crf, emissions = build_random_case(random_seed, sharpness)
        paths, scores = enumerate_paths(crf, emissions)
        best_paths = find_best_paths(emissions.numpy(), crf.transitions.detach().numpy())
        assert np.array_equal(best_paths[0], paths[scores.argmax()])


def test_longest_text_has_a_finite_loss_and_gradient():
    crf = CRF(LABELS)
    torch.nn.init.constant_(crf.scores, 4)
    emissions = torch.randn(1, 502, 5, generator=torch.manual_seed(0)).log_softmax(2)
    loss = crf.compute_negative_log_likelihood(emissions, torch.zeros(1, 502, dtype=torch.int64))
    loss.backward()
    assert loss.isfinite() and crf.scores.grad.isfinite().all()
