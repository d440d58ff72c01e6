"""Poolers, which reduce hidden states to one vector for each task: (batch, tasks, size).

`layers` has the states (batch, positions, size) of each layer, bottom up. `mask` is (batch, positions).
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ...runtime.labels import BANNED
from ..config import PoolerName

POOLED_LAYER_COUNT = 4


def build_pooler(name: PoolerName, sizes: Sequence[int], task_count: int) -> nn.Module:
    if name == "multi-attention":
        return MultiAttention(sizes[-POOLED_LAYER_COUNT:], task_count)
    return WordAttention(sizes[-1], task_count) if name == "attention" else FirstToken(task_count)


class FirstToken(nn.Module):
    """The state at [CLS], as in BERT."""

    def __init__(self, task_count: int) -> None:
        super().__init__()
        self.task_count = task_count

    def forward(self, layers: Sequence[Tensor], mask: Tensor) -> Tensor:
        return layers[-1][:, :1].expand(-1, self.task_count, -1)


class WordAttention(nn.Module):
    """A weighted mean of the last layer for each task, since tasks depend on different tokens."""

    def __init__(self, size: int, task_count: int) -> None:
        super().__init__()
        self.relevance = nn.Linear(size, task_count)

    def forward(self, layers: Sequence[Tensor], mask: Tensor) -> Tensor:
        weights = self.relevance(layers[-1]).masked_fill(~mask[..., None], BANNED).softmax(1)
        return weights.transpose(1, 2) @ layers[-1]


class MultiAttention(nn.Module):
    """Word attention inside each of the last layers gives p_l. Then sum_l softmax_l(u . tanh p_l) p_l."""

    def __init__(self, sizes: Sequence[int], task_count: int) -> None:
        super().__init__()
        self.words = nn.ModuleList(WordAttention(size, task_count) for size in sizes)
        # A BiLSTM on top of a transformer has a different size from the layers below it.
        self.resize = nn.ModuleList(
            nn.Identity() if size == sizes[-1] else nn.Linear(size, sizes[-1]) for size in sizes
        )
        self.query = nn.Parameter(torch.zeros(task_count, sizes[-1]))

    def forward(self, layers: Sequence[Tensor], mask: Tensor) -> Tensor:
        branches = zip(self.words, self.resize, layers[-len(self.words) :], strict=True)
        pooled = torch.stack([resize(attend([states], mask)) for attend, resize, states in branches])
        return ((pooled.tanh() * self.query).sum(3, keepdim=True).softmax(0) * pooled).sum(0)
