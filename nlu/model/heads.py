"""The task heads: hidden states to scores for the domain, the intent, the tags and being on topic."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ...runtime.inputs import FIRST
from ...runtime.labels import BANNED, OUTSIDE, Labels
from ..config import PoolerName
from .poolers import build_pooler


class StageOutput(NamedTuple):
    """The first four fields are those of `runtime.decode.Scores`."""

    domain: Tensor  # (batch, domains) log-probabilities
    intent: Tensor  # (batch, intents) log-probabilities
    emissions: Tensor  # (batch, positions, tags) log-probabilities
    on_topic: Tensor  # (batch,) logits
    states: Tensor  # (batch, positions, hidden)


class Heads(nn.Module):
    def __init__(
        self,
        sizes: Sequence[int],
        feature_size: int,
        labels: Labels,
        pooler: PoolerName,
        unlisted_penalties: Mapping[str, float],
    ) -> None:
        """`sizes` are the input layers' widths. `unlisted_penalties` apply to B tags that start no match."""
        super().__init__()
        size, tags = sizes[-1], torch.arange(labels.tag_count)
        self.features = nn.Linear(feature_size, size, bias=False)
        self.pooler = build_pooler(pooler, sizes, task_count=3)
        self.domain = nn.Linear(size, len(labels.domains))
        self.intent = nn.Linear(size, len(labels.intents))
        self.on_topic = nn.Linear(size, 1)
        self.tags = nn.Linear(size, labels.tag_count)
        self.only_outside = nn.Buffer(torch.where(tags == OUTSIDE, 0.0, BANNED), persistent=False)
        penalties = torch.zeros(feature_size, labels.tag_count)  # By the feature that waives each.
        for index, slot in enumerate(labels.slots):
            penalties[3 * index + FIRST, 2 * index + 1] = unlisted_penalties.get(slot, 0.0)
        self.penalties = nn.Buffer(penalties, persistent=False) if unlisted_penalties else None

    def forward(self, layers: Sequence[Tensor], mask: Tensor, features: Tensor) -> StageOutput:
        """Each of `layers` is (batch, positions, size), and `features` is (batch, positions, features)."""
        states = layers[-1] + self.features(features)
        pooled = self.pooler([*layers[:-1], states], mask)
        tags = self.tags(states).float()
        if self.penalties is not None and not self.training:  # Training drops matches, so it has no penalty.
            tags = tags + features @ self.penalties - self.penalties.sum(0)
        positions = mask.long().cumsum(1)
        is_text = (positions > 1) & (positions < positions[:, -1:])  # Not [CLS], [SEP] or padding.
        return StageOutput(
            domain=self.domain(pooled[:, 0]).float().log_softmax(1),
            intent=self.intent(pooled[:, 1]).float().log_softmax(1),
            emissions=torch.where(is_text[..., None], tags.log_softmax(2), self.only_outside),
            on_topic=self.on_topic(pooled[:, 2]).float()[:, 0],
            states=layers[-1],
        )
