"""Operator fusion for export."""

import copy
from typing import Any

from torch import Tensor, nn

from ..model.encoders import BiLSTM, Embeddings
from ..model.network import Network


def fuse_modules(network: Network) -> Network:
    """Return a frozen copy of `network` with fewer operators, which is valid only on unpadded batches."""
    network = copy.deepcopy(network).cpu()
    for name, module in list(network.named_modules()):
        if isinstance(module, Embeddings):
            network.set_submodule(name, module.merge_tables())
        elif isinstance(module, BiLSTM):
            network.set_submodule(name, _FusedBiLSTM(module))
    return network.eval().requires_grad_(False)


class _FusedBiLSTM(nn.Module):
    def __init__(self, source: BiLSTM) -> None:
        super().__init__()
        first: Any = source.forwards[0]
        self.lstm = nn.LSTM(
            first.input_size, first.hidden_size, len(source.forwards), batch_first=True, bidirectional=True
        )
        weights = {
            name.replace("l0", f"l{index}{suffix}"): weight
            for layers, suffix in ((source.forwards, ""), (source.backwards, "_reverse"))
            for index, layer in enumerate(layers)
            for name, weight in layer.state_dict().items()
        }
        self.lstm.load_state_dict(weights)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        return self.lstm(states)[0]
