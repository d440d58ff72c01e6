"""Least-squares reconstruction after pruning, so that the remaining weights compensate for the removed.

Each sublayer, attention or feed-forward, ends in a linear projection that is added to a residual. Ridge
regression gives the projection whose sum is closest to the unpruned model's. Sublayers are refitted bottom
up on the pruned model's own states, so each also corrects the errors below it.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ...training.devices import use_mixed_precision
from ..data.batches import Batch
from ..model.encoders import to_additive_mask
from ..model.network import Network

RIDGE = 0.03  # Relative to the inputs' mean square. It shrinks the update, not the weights.


class _Sublayer(NamedTuple):
    projection: nn.Linear
    inputs: list[Tensor]  # The projection's input for each batch: (batch, positions, width).
    residuals: list[Tensor]  # (batch, positions, hidden) for each batch.

    def compute_output(self, batch_index: int) -> Tensor:
        with use_mixed_precision(self.projection.weight.device):
            return self.projection(self.inputs[batch_index]) + self.residuals[batch_index]


@torch.no_grad()
def refit_projections(pruned: Network, unpruned: Network, batches: Sequence[Batch]) -> None:
    """Update the output projections of `pruned` in place, to match `unpruned` on `batches`."""
    for sublayer, target in zip(*(_iterate_sublayers(n, batches) for n in (pruned, unpruned)), strict=True):
        weight = sublayer.projection.weight
        hidden_size, width = weight.shape
        gram, moments = weight.new_zeros(width + 1, width + 1), weight.new_zeros(width + 1, hidden_size)
        for index, batch in enumerate(batches):
            # The column of ones is for the bias.
            inputs = nn.functional.pad(sublayer.inputs[index][batch.mask].float(), (0, 1), value=1.0)
            errors = target.compute_output(index) - sublayer.compute_output(index)
            gram.addmm_(inputs.T, inputs)
            moments.addmm_(inputs.T, errors[batch.mask])
        gram.diagonal().add_(RIDGE * gram.diagonal().mean())
        update = torch.linalg.solve(gram, moments)
        weight.add_(update[:-1].T)
        sublayer.projection.bias.add_(update[-1])


def _iterate_sublayers(network: Network, batches: Sequence[Batch]) -> Iterator[_Sublayer]:
    """Yield bottom up and lazily, so that each sublayer's inputs reflect updates to the previous one."""
    states = [network.transformer(batch.ids) for batch in batches]
    device = states[0].device
    for layer_index in range(network.transformer.depth):
        layer: Any = network.transformer.get_layer(layer_index)
        for index, batch in enumerate(batches):
            states[index] = network.add_features(layer_index, states[index], batch.features)
        for output_block in (layer.attention.output, layer.output):
            with use_mixed_precision(device):
                inputs = [
                    layer.intermediate(hidden)
                    if output_block is layer.output
                    else layer.attention.self(hidden, to_additive_mask(batch.mask, hidden.dtype))[0]
                    for hidden, batch in zip(states, batches, strict=True)
                ]
            yield _Sublayer(output_block.dense, inputs, states)
            with use_mixed_precision(device):
                states = list(map(output_block, inputs, states, strict=False))
