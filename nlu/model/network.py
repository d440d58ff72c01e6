"""The joint network: embeddings or a transformer, then an optional BiLSTM, then heads and a CRF."""

from typing import Any

import torch
from msgspec import Struct, field
from torch import Tensor, nn

from ...runtime.labels import Labels
from ..config import PoolerName
from .crf import CRF
from .encoders import BiLSTM, Embeddings, Transformer
from .heads import Heads, StageOutput


class Architecture(Struct, frozen=True, kw_only=True):
    """Stored as architecture.json."""

    feature_size: int
    transformer: dict[str, Any] | None = None  # A Hugging Face configuration. None: embeddings only.
    frozen_layers: int = 0  # Features are added above these layers, so backpropagation can skip them.
    widths: tuple[int, int] | None = None  # Attention heads and feed-forward units per layer, if pruned.
    exits: bool = False  # Heads after every transformer layer, not only the last.
    vocabulary_size: int = field(name="vocabulary", default=0)
    pretrained_size: int = 0
    embedding_size: int = 0
    lstm_layers: int = 0
    lstm_size: int = 0
    dropout: float = 0.0
    pooler: PoolerName = "attention"
    unlisted_penalties: dict[str, float] = {}  # By slot.


class Network(nn.Module):
    def __init__(self, architecture: Architecture, labels: Labels, pretrained: Any = None) -> None:
        """`pretrained` is a Hugging Face model. If it is None, a transformer gets random weights."""
        super().__init__()
        self.architecture = architecture
        self.encoder: nn.Module
        if architecture.transformer:
            self.encoder = Transformer(pretrained or _build_random_transformer(architecture.transformer))
            size, depth = architecture.transformer["hidden_size"], self.encoder.depth
            if architecture.widths and not pretrained:
                self.encoder.prune_layers(*(torch.arange(n).expand(depth, -1) for n in architecture.widths))
        else:
            size, depth = architecture.embedding_size, 0
            self.encoder = Embeddings(architecture.vocabulary_size, architecture.pretrained_size, size)
        self.features = nn.Linear(architecture.feature_size, size, bias=False)
        # The transformer layers that each stage runs before its heads.
        self.stages = [range(n, n + 1) for n in range(depth)] if architecture.exits else [range(depth)]
        sizes = [size] * (1 + len(self.stages[0]))  # Of a stage's input, and of each of its layers.
        self.lstm = None
        if architecture.lstm_layers:
            self.lstm = BiLSTM(size, architecture.lstm_size, architecture.lstm_layers)
            sizes.append(2 * architecture.lstm_size)
        self.hidden_size: int = sizes[-1]
        arguments = architecture.feature_size, labels, architecture.pooler, architecture.unlisted_penalties
        self.heads = nn.ModuleList(Heads(sizes, *arguments) for _ in self.stages)
        self.crf = CRF(labels)

    @property
    def transformer(self) -> Transformer:
        assert isinstance(self.encoder, Transformer)
        return self.encoder

    def forward(self, ids: Tensor, lengths: Tensor, features: Tensor) -> list[StageOutput]:
        """Return every stage's output for `ids` (batch, positions). `run_stage` gives the other shapes."""
        outputs = [self.run_stage(0, ids, features, lengths)]
        for index in range(1, len(self.stages)):
            outputs.append(self.run_stage(index, outputs[-1].states, features, lengths))
        return outputs

    def run_stage(
        self, index: int, inputs: Tensor, features: Tensor, lengths: Tensor | None = None
    ) -> StageOutput:
        """Run stage `index` on `inputs`: token ids for stage 0, and then the previous stage's states.

        `features` is (batch, positions, features). `lengths` is (batch,), or None if there is no padding.
        """
        if lengths is None:
            lengths = torch.full((inputs.shape[0],), inputs.shape[1], dtype=torch.int64, device=inputs.device)
        mask = torch.arange(inputs.shape[1], device=inputs.device) < lengths[:, None]
        layers = [inputs if index else self.encoder(inputs)]
        if isinstance(self.encoder, Transformer):
            for layer_index in self.stages[index]:
                layers[-1] = self.add_features(layer_index, layers[-1], features)
                layers.append(self.encoder.run_layer(layer_index, layers[-1], mask))
        else:
            layers[-1] = layers[-1] + self.features(features)
        if self.lstm:
            layers.append(self.lstm(self._apply_dropout(layers[-1]), lengths))
        return self.heads[index]([*layers[:-1], self._apply_dropout(layers[-1])], mask, features)

    def add_features(self, layer_index: int, states: Tensor, features: Tensor) -> Tensor:
        """Return the input of layer `layer_index`. Only the first trainable layer gets `features`."""
        return states + self.features(features) if layer_index == self.architecture.frozen_layers else states

    def _apply_dropout(self, states: Tensor) -> Tensor:
        """Use one mask for all positions of a sequence, since random numbers are slow on a CPU."""
        if not self.training:
            return states
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), self.architecture.dropout)


def _build_random_transformer(config: dict[str, Any]) -> Any:
    from transformers import AutoConfig, AutoModel

    return AutoModel.from_config(AutoConfig.for_model(**config))
