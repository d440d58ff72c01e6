"""A linear-chain conditional random field over BIO tags.

The score of a path y is sum_t emissions[t, y_t] + sum_t transitions[y_(t-1), y_t]. Emissions allow only
the O tag at [CLS], [SEP] and padding. That provides start and end scores, and makes padding add the same
constant to every path, so no mask is needed. Viterbi decoding is in `runtime`.
"""

import torch
from torch import Tensor, nn

from ...runtime.labels import BANNED, Labels


class CRF(nn.Module):
    def __init__(self, labels: Labels) -> None:
        super().__init__()
        self.scores = nn.Parameter(torch.zeros(labels.tag_count, labels.tag_count))
        self.allowed = nn.Buffer(torch.from_numpy(labels.compute_allowed_transitions()), persistent=False)

    @property
    def transitions(self) -> Tensor:
        """(tags, tags), indexed by the previous tag and the next."""
        return self.scores.masked_fill(~self.allowed, BANNED)

    def compute_negative_log_likelihood(self, emissions: Tensor, tags: Tensor) -> Tensor:
        """Map `emissions` (batch, positions, tags) and gold `tags` (batch, positions) to (batch,)."""
        transitions = self.transitions
        emission_score = emissions.gather(2, tags[..., None]).sum((1, 2))
        gold_score = emission_score + transitions[tags[:, :-1], tags[:, 1:]].sum(1)
        _, log_partition = _run_forward_algorithm(emissions, transitions)
        return log_partition.float() - gold_score

    def compute_marginals(self, emissions: Tensor) -> Tensor:
        """Return P(y_t = tag) by forward-backward, in the shape of `emissions` (batch, positions, tags)."""
        alphas, _ = _run_forward_algorithm(emissions, self.transitions)
        betas, _ = _run_forward_algorithm(emissions.flip(1), self.transitions.T)
        weights = alphas * emissions.double().exp() * betas.flip(1)
        return (weights / weights.sum(2, keepdim=True)).float()


def _run_forward_algorithm(emissions: Tensor, transitions: Tensor) -> tuple[Tensor, Tensor]:
    """Return the scaled forward variables before each emission (batch, positions, tags), and log Z (batch,).

    Scaling instead of working in log space makes each step one matrix product.
    """
    transition_weights = transitions.double().exp()
    alphas, scales = [torch.ones_like(emissions[:, 0], dtype=torch.float64)], []
    for emission_weights in emissions.double().exp().unbind(1):
        weights = alphas[-1] * emission_weights
        scales.append(weights.sum(1, keepdim=True))
        alphas.append(weights / scales[-1] @ transition_weights)
    return torch.stack(alphas[:-1], 1), torch.cat(scales, 1).log().sum(1)
