"""Encoders, which map token ids (batch, positions) to hidden states (batch, positions, hidden)."""

from typing import Any

import torch
from torch import Tensor, nn


class Embeddings(nn.Module):
    """A trainable table plus a projection of a frozen pretrained one, which covers unseen characters."""

    def __init__(self, vocabulary_size: int, pretrained_size: int, size: int) -> None:
        super().__init__()
        self.pretrained = nn.Buffer(torch.zeros(vocabulary_size, pretrained_size))
        projection = torch.randn(pretrained_size, size) * 0.5 / max(pretrained_size, 1) ** 0.5
        self.projection = nn.Parameter(projection)
        self.learnt = nn.Parameter(torch.randn(vocabulary_size, size) * (0.0 if pretrained_size else 0.1))

    def forward(self, ids: Tensor) -> Tensor:
        embed = nn.functional.embedding
        return embed(ids, self.learnt) + embed(ids, self.pretrained) @ self.projection

    def merge_tables(self) -> nn.Embedding:
        return nn.Embedding.from_pretrained((self.learnt + self.pretrained @ self.projection).detach())


class Transformer(nn.Module):
    """A Hugging Face encoder of the BERT or ALBERT family, whose layers can be run one at a time."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.shares_layers = hasattr(model.encoder, "albert_layer_groups")
        model.pooler = None
        model.set_attn_implementation("eager")  # The fused kernel is slower on short texts.
        self.model = model
        self.depth: int = model.config.num_hidden_layers
        # The RoBERTa family starts its position ids after `padding_idx`.
        first_position = getattr(model.embeddings, "padding_idx", -1) + 1
        self.max_positions: int = model.config.max_position_embeddings - first_position

    def get_layer(self, index: int) -> nn.Module:
        if self.shares_layers:
            groups = self.model.encoder.albert_layer_groups
            return groups[index * len(groups) // self.depth]
        return self.model.encoder.layer[index]

    def forward(self, ids: Tensor) -> Tensor:
        """Return the input of the first layer."""
        states = self.model.embeddings(input_ids=ids)
        if self.shares_layers:
            return self.model.encoder.embedding_hidden_mapping_in(states)
        return getattr(self.model, "embeddings_project", nn.Identity())(states)  # ELECTRA has one.

    def run_layer(self, index: int, states: Tensor, mask: Tensor) -> Tensor:
        """Apply layer `index` to `states`. `mask` (batch, positions) is False at padding."""
        return self.get_layer(index)(states, to_additive_mask(mask, states.dtype))

    def truncate_layers(self, count: int) -> None:
        """Remove the layers above the first `count`."""
        self.depth = self.model.config.num_hidden_layers = min(count, self.depth)
        if not self.shares_layers:
            self.model.encoder.layer = self.model.encoder.layer[:count]

    def get_widths(self) -> tuple[int, int]:
        """Return the counts of attention heads and feed-forward units, which all layers have in common."""
        layer = self.model.encoder.layer[0]
        head_count = layer.attention.self.query.out_features // layer.attention.self.attention_head_size
        return head_count, layer.intermediate.dense.out_features

    def prune_layers(self, kept_heads: Tensor, kept_units: Tensor) -> None:
        """Keep the indices in `kept_heads` (layers, heads) and `kept_units` (layers, units)."""
        from transformers.pytorch_utils import prune_linear_layer

        for layer, heads, units in zip(self.model.encoder.layer, kept_heads, kept_units, strict=True):
            head_size = layer.attention.self.attention_head_size
            columns = (heads[:, None] * head_size + torch.arange(head_size, device=heads.device)).flatten()
            for name, indices, dim in (
                *((f"attention.self.{projection}", columns, 0) for projection in ("query", "key", "value")),
                ("attention.output.dense", columns, 1),
                ("intermediate.dense", units, 0),
                ("output.dense", units, 1),
            ):
                layer.set_submodule(name, prune_linear_layer(layer.get_submodule(name), indices, dim))


def to_additive_mask(mask: Tensor, dtype: torch.dtype) -> Tensor:
    """(batch, positions) to (batch, 1, 1, positions). Eager attention silently misreads a boolean mask."""
    return (~mask)[:, None, None].to(dtype) * -1e4


class BiLSTM(nn.Module):
    """Unidirectional LSTMs over each sequence and its reverse: 3 times as fast as a packed LSTM on a CPU."""

    def __init__(self, input_size: int, size: int, layer_count: int) -> None:
        super().__init__()
        input_sizes = [input_size, *[2 * size] * (layer_count - 1)]
        self.forwards = nn.ModuleList(nn.LSTM(width, size, batch_first=True) for width in input_sizes)
        self.backwards = nn.ModuleList(nn.LSTM(width, size, batch_first=True) for width in input_sizes)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        """Map `states` (batch, positions, input_size) of `lengths` (batch,) to (batch, positions, 2 size)."""
        batch_size, width = states.shape[:2]
        positions = torch.arange(width, device=states.device)
        indices = torch.where(positions < lengths[:, None], lengths[:, None] - 1 - positions, positions)
        indices = (indices + width * torch.arange(batch_size, device=states.device)[:, None]).flatten()

        def reverse_rows(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, indices).reshape(batch_size, width, -1)

        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            states = torch.cat([forwards(states)[0], reverse_rows(backwards(reverse_rows(states))[0])], dim=2)
        return states
