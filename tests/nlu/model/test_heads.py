"""Poolers, and the penalty on unlisted values."""

import pytest
import torch

from augnlu.nlu.model.heads import Heads
from augnlu.nlu.model.poolers import build_pooler
from augnlu.runtime.inputs import FIRST, count_features
from augnlu.runtime.labels import Labels
from augnlu.schemas.formats.markup import parse_markup


@pytest.mark.parametrize(
    ("name", "expected_layers"), [("multi-attention", [2, 3, 4, 5]), ("attention", [5]), ("first", [5])]
)
def test_pooler_uses_its_layers_and_ignores_padding(name, expected_layers):
    torch.manual_seed(0)
    sizes = [8, 8, 8, 8, 8, 6]
    layers = [torch.randn(1, 4, size, requires_grad=True) for size in sizes]
    pooled = build_pooler(name, sizes, task_count=3)(layers, torch.tensor([[True, True, True, False]]))
    assert pooled.shape == (1, 3, 6)
    pooled.sum().backward()
    assert [index for index, layer in enumerate(layers) if layer.grad is not None] == expected_layers
    assert not any(layers[index].grad[0, 3].any() for index in expected_layers)


def test_unlisted_penalty_applies_only_to_begin_tags_without_a_match():
    labels = Labels.from_examples([parse_markup("[a](closed)[b](open)")])
    heads = Heads([4], count_features(labels), labels, "attention", {"closed": 5.0})
    features = torch.zeros(1, 4, count_features(labels))
    features[0, 1, FIRST] = 1
    inputs = [torch.randn(1, 4, 4)], torch.ones(1, 4, dtype=torch.bool), features
    change = (heads.eval()(*inputs).emissions - heads.train()(*inputs).emissions)[0, 1:3]
    expected = torch.tensor([[0, 0, 0, 0, 0.0], [0, -5, 0, 0, 0]])
    torch.testing.assert_close(change - change[:, :1], expected)
