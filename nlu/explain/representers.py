"""Representer points (Yeh, Kim, Yen and Ravikumar, 2018): a logit as a sum over training examples.

A head's last layer W is refitted to its own probabilities q. Its inputs are centred, so that their common
component does not count as similarity, and extended with a constant 1 to give f:

    minimize   mean_i CE(q_i, softmax(W f_i)) + L2 * |W|^2
    alpha_i  = (q_i - softmax(W f_i)) / (2 * L2 * n)

At the optimum W = sum_i alpha_i f_i, so example i contributes alpha_ic * (f_i . f) to logit c at f.
"""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

import torch
from torch import Tensor

from ...runtime.inputs import Featurizer
from ...runtime.labels import Labels
from ...schemas.example import Example
from ...training.batches import batch_by_length
from ...training.devices import use_mixed_precision
from ...training.progress import track_progress
from ..model.joint import JointModel
from ..model.network import Network
from .explanation import Contribution, Evidence, Head

L2 = 0.003
CURVATURE = 0.01  # A typical p(1 - p). It affects only the speed of convergence.
MAX_ITERATIONS = 2000
BATCH_SIZE = 32
NEAREST_SEED_COUNT = 20

type HeadKey = tuple[int, Head]  # With the index of its stage.


def get_head_classes(labels: Labels) -> dict[Head, tuple[str | None, ...]]:
    """Return the class names of each head that has more than one."""
    heads: dict[Head, tuple[str | None, ...]] = {"domain": labels.domains, "intent": labels.intents}
    return {head: names for head, names in heads.items() if len(names) > 1}


@torch.no_grad()
def compute_pooled_features(
    network: Network, featurize: Featurizer, texts: Sequence[str], heads: Iterable[Head]
) -> dict[HeadKey, Tensor]:
    """Return the input of the last layer of `heads` at every stage, each (texts, hidden)."""
    captured = {(stage, head): list[Tensor]() for head in heads for stage in range(len(network.stages))}
    encodings = [featurize.tokenizer.encode(text) for text in texts]
    batches = batch_by_length([len(tokens.ids) for tokens in encodings], BATCH_SIZE)
    with ExitStack() as hooks:
        for (stage, head), chunks in captured.items():
            layer = getattr(network.heads[stage], head)
            hooks.enter_context(layer.register_forward_pre_hook(lambda _, x, out=chunks: out.append(x[0])))
        for indices in track_progress(batches, "Training examples") if len(batches) > 1 else batches:
            inputs = featurize([texts[index] for index in indices], [encodings[index] for index in indices])
            network(*map(torch.from_numpy, inputs))
    order = torch.tensor([index for indices in batches for index in indices]).argsort()
    return {key: torch.cat(chunks)[order].float() for key, chunks in captured.items()}


class Refit(NamedTuple):
    features: Tensor  # (examples, hidden)
    alphas: Tensor  # (examples, classes)

    def compute_similarities(self, features: Tensor) -> Tensor:
        """Map `features` (..., hidden) to (..., examples)."""
        mean = self.features.double().mean(0)
        return (features - mean) @ (self.features - mean).T + 1

    def compute_logits(self, features: Tensor) -> Tensor:
        """Map `features` (..., hidden) to (..., classes)."""
        return self.compute_similarities(features) @ self.alphas


def refit_head(features: Tensor, probabilities: Tensor) -> Refit:
    """Fit a linear layer from `features` (examples, hidden) to `probabilities` (examples, classes)."""
    inputs = torch.nn.functional.pad(features - features.double().mean(0), (0, 1), value=1)
    targets = probabilities.double()
    # The features are strongly correlated, so L-BFGS needs far fewer steps after preconditioning.
    eigenvalues, eigenvectors = torch.linalg.eigh(inputs.T @ inputs / len(inputs))
    scales = (CURVATURE * eigenvalues + 2 * L2).rsqrt()
    inputs = inputs @ eigenvectors * scales
    weights = inputs.new_zeros(inputs.shape[1], targets.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS(
        [weights],
        max_iter=MAX_ITERATIONS,
        tolerance_grad=1e-8,
        tolerance_change=0,
        history_size=20,
        line_search_fn="strong_wolfe",
    )

    def compute_loss() -> Tensor:
        optimizer.zero_grad()
        cross_entropy = torch.nn.functional.cross_entropy(inputs @ weights, targets)
        loss = cross_entropy + L2 * (weights * scales[:, None]).square().sum()
        loss.backward()
        return loss

    optimizer.step(compute_loss)
    return Refit(features, (targets - (inputs @ weights.detach()).softmax(1)) / (2 * L2 * len(inputs)))


class Representers(NamedTuple):
    examples: list[Example]
    refits: dict[HeadKey, Refit]

    def find_evidence(
        self, stage: int, head: Head, features: Tensor, names: Sequence[str | None], label_id: int, count: int
    ) -> Evidence:
        """Return the `count` largest contributions of each sign to `label_id`, near `features` (hidden,).

        The largest over all examples would be the same few hard examples for every text of a label.
        """
        refit = self.refits[stage, head]
        # An example of another label also raises this logit by being dissimilar, which explains nothing.
        values = (refit.alphas[:, label_id] * refit.compute_similarities(features).clamp(min=0)).tolist()
        order = (refit.features - features).norm(dim=1).argsort(stable=True).tolist()
        nearest = [Contribution(values[index], self.examples[index]) for index in order]
        supporting = (c for c in nearest if c.value > 0 and getattr(c.row, head) == names[label_id])
        return Evidence(
            supporting=_select_largest(supporting, count),
            opposing=_select_largest((c for c in nearest if c.value < 0), count),
            refit_label=names[int(refit.compute_logits(features).argmax())],
            rows_searched=len(self.examples),
        )


def fit_representers(model: JointModel, examples: list[Example]) -> Representers:
    """Refit the domain and intent heads of every stage of `model` on `examples`."""
    metadata, texts = model.metadata, [example.text for example in examples]
    featurize = Featurizer(metadata)
    with use_mixed_precision(torch.device("cpu")):
        pooled = compute_pooled_features(model.network, featurize, texts, get_head_classes(metadata.labels))
    refits = {}
    for (stage, head), features in pooled.items():
        logits = getattr(model.network.heads[stage], head)(features).detach()
        refits[stage, head] = refit_head(features, logits.double().softmax(1))
    return Representers(examples, refits)


def _select_largest(nearest_first: Iterable[Contribution], count: int) -> list[Contribution]:
    """Return the `count` largest in magnitude among the nearest seeds, each with only its nearest example."""
    by_seed: dict[object, Contribution] = {}
    for contribution in nearest_first:
        example = contribution.row
        by_seed.setdefault((example.text,) if example.seed is None else example.seed, contribution)
    candidates = list(by_seed.values())[: max(NEAREST_SEED_COUNT, count)]
    return sorted(candidates, key=lambda contribution: -abs(contribution.value))[:count]
