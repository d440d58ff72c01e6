"""Structured pruning of attention heads and feed-forward units, by first-order Taylor importance."""

import copy
from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn

from ...schemas.errors import InputError
from ...schemas.example import Example
from ...training.batches import iterate_batches
from ...training.devices import select_device, use_mixed_precision
from ..config import LossWeights, PerturbationConfig, PruningConfig
from ..data.batches import Collator
from ..data.teacher_outputs import DistillationDataset
from ..model.encoders import Transformer
from ..model.joint import JointModel
from ..objective import Objective
from .refit import refit_projections

IMPORTANCE_BATCH_COUNT, BATCH_SIZE = 64, 24
REFIT_TOKEN_COUNT = 24_000  # About 15 for each input of the widest refitted projection.


def can_prune(model: JointModel) -> bool:
    """ALBERT's layers share their weights, and a BiLSTM has no transformer layers."""
    return isinstance(model.network.encoder, Transformer) and not model.network.encoder.shares_layers


def prune_model(
    model: JointModel, examples: Sequence[Example], kept: PruningConfig, random_seed: int
) -> None:
    """Prune `model` in place to the fractions in `kept`, and refit the remaining weights on `examples`."""
    if not can_prune(model):
        raise InputError("only a model with BERT layers has heads and units to prune.")
    network, transformer, device = model.network, model.network.transformer, select_device()
    unpruned = copy.deepcopy(network).to(device).eval()
    dataset = DistillationDataset.from_examples(examples)
    objective = Objective(model, dataset, LossWeights(), PerturbationConfig()).to(device).eval()
    if network.lstm:
        network.lstm.train()  # cuDNN computes gradients only in training mode. The LSTM has no dropout.
    lengths = [len(example.text) for example in examples]
    batches = iterate_batches(lengths, BATCH_SIZE, np.random.default_rng(random_seed))
    layers = [transformer.get_layer(index).requires_grad_(True) for index in range(transformer.depth)]
    head_count, unit_count = transformer.get_widths()
    head_scores = torch.zeros(len(layers), head_count, device=device)
    unit_scores = torch.zeros(len(layers), unit_count, device=device)
    torch.manual_seed(random_seed)
    for indices in islice(batches, IMPORTANCE_BATCH_COUNT):
        with use_mixed_precision(device):
            loss = objective(indices)
        loss.backward()
        head_scores += torch.stack([_score_heads(layer, head_count) for layer in layers])
        unit_scores += torch.stack([_score_units(layer) for layer in layers])
        objective.zero_grad()
    transformer.prune_layers(_select_top(head_scores, kept.heads), _select_top(unit_scores, kept.units))
    network.architecture = replace(network.architecture, widths=transformer.get_widths())
    collate, refit_batches, token_count = Collator(model.metadata), [], 0
    while token_count < REFIT_TOKEN_COUNT:
        refit_batches.append(collate([examples[index] for index in next(batches)], device))
        token_count += int(refit_batches[-1].lengths.sum())
    refit_projections(network, unpruned, refit_batches)


def _compute_sensitivity(layer: nn.Module, parameter_name: str) -> Tensor:
    """Return w * dL/dw: the first-order change in the loss when a weight is zeroed."""
    weight = layer.get_parameter(parameter_name)
    assert weight.grad is not None
    return weight.detach() * weight.grad


def _score_heads(layer: nn.Module, head_count: int) -> Tensor:
    columns = _compute_sensitivity(layer, "attention.output.dense.weight").sum(0)
    return columns.unflatten(0, (head_count, -1)).sum(1).abs()


def _score_units(layer: nn.Module) -> Tensor:
    weight, bias = (_compute_sensitivity(layer, f"intermediate.dense.{name}") for name in ("weight", "bias"))
    return (weight.sum(1) + bias).abs() + _compute_sensitivity(layer, "output.dense.weight").sum(0).abs()


def _select_top(scores: Tensor, fraction: float) -> Tensor:
    """Return the sorted indices of the top `fraction` of each row of `scores` (layers, width)."""
    return scores.topk(max(1, round(scores.shape[1] * fraction)), dim=1).indices.sort(1).values
