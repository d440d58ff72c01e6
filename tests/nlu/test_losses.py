import math

import pytest
import torch

from augnlu.nlu import losses
from augnlu.nlu.data.batches import NO_LABEL


def test_class_weights_are_inverse_to_class_frequency():
    weights = losses.compute_class_weights(torch.tensor([0, 0, 0, 1, NO_LABEL]), 2)
    assert weights.tolist() == pytest.approx([4 / 6, 4 / 2])
    assert losses.compute_class_weights(torch.tensor([], dtype=torch.int64), 3).tolist() == [1, 1, 1]


def test_class_weights_do_not_shift_the_optimum():
    labels = torch.tensor([0] * 9 + [1])
    scores = torch.tensor([0.9, 0.1]).log().requires_grad_()
    weights = losses.compute_class_weights(labels, 2)
    losses.compute_classification_loss(scores.expand(10, 2), labels, weights).backward()
    assert scores.grad.tolist() == pytest.approx([0, 0], abs=1e-5)
    common, rare = (
        losses.compute_classification_loss(scores[None], torch.tensor([n]), weights) for n in (0, 1)
    )
    assert (rare / common).item() == pytest.approx(9, rel=1e-4)


def test_distillation_loss_matches_its_formula():
    teacher = torch.tensor([[2 * math.log(3), 0.0]])  # 3/4 and 1/4 at temperature 2.
    expected = 4 * (0.75 * math.log(0.75 / 0.5) + 0.25 * math.log(0.25 / 0.5))
    assert losses.compute_distillation_loss(torch.zeros(1, 2), teacher, 2).item() == pytest.approx(expected)


def test_centred_squared_error_ignores_a_constant_offset():
    emissions = torch.tensor([[1.0, 2.0, 6.0]])
    assert losses.compute_centred_squared_error(emissions + 5, emissions).item() == pytest.approx(0)
    assert losses.compute_centred_squared_error(emissions * 2, emissions).item() > 1


def test_contrastive_loss_is_lower_for_clustered_classes():
    vectors = torch.tensor([[1.0, 0], [1, 0.1], [0, 1], [0.1, 1]])
    clustered, scattered = (
        losses.compute_contrastive_loss(vectors, torch.tensor(classes))
        for classes in ([0, 0, 1, 1], [0, 1, 0, 1])
    )
    assert clustered < 0.1 < scattered
