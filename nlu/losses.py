"""Loss terms. Each is a scalar, summed over the batch."""

import torch
from torch import Tensor
from torch.nn import functional

from ..runtime.labels import BANNED
from .data.batches import NO_LABEL
from .model.crf import CRF

CONTRASTIVE_TEMPERATURE = 0.1


def compute_class_weights(labels: Tensor, class_count: int) -> Tensor:
    """Return total / (class_count * count) for each class, or ones if `labels` (examples,) is empty."""
    counts = torch.bincount(labels[labels != NO_LABEL], minlength=class_count).clamp(min=1)
    return counts.sum() / (class_count * counts)


def compute_classification_loss(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy of `logits` (batch, classes) to `labels` (batch,), with class `weights` (classes,).

    The weighted optimum is w * p, which favours rare classes. Adding log w makes `logits` still learn p.
    """
    return functional.cross_entropy(logits + weights.log(), labels, weights, reduction="sum")


def compute_tagging_loss(crf: CRF, emissions: Tensor, tags: Tensor) -> Tensor:
    """Average the CRF's loss with the per-token loss, which keeps `emissions` usable as slot confidence."""
    token_loss = functional.nll_loss(emissions.flatten(0, 1), tags.flatten(), reduction="sum")
    return (crf.compute_negative_log_likelihood(emissions, tags).sum() + token_loss) / 2


def compute_distillation_loss(student: Tensor, teacher: Tensor, temperature: float) -> Tensor:
    """T^2 * KL(teacher || student), with both logits (batch, classes) divided by T = `temperature`."""
    student, teacher = (student / temperature).log_softmax(1), (teacher / temperature).log_softmax(1)
    return temperature**2 * functional.kl_div(student, teacher, reduction="sum", log_target=True)


def compute_squared_error(student: Tensor, teacher: Tensor) -> Tensor:
    """Both are (tokens, size). The error is averaged over `size`."""
    return (student.float() - teacher.float()).square().mean(-1).sum()


def compute_centred_squared_error(student: Tensor, teacher: Tensor) -> Tensor:
    """For emissions (tokens, tags): the CRF is invariant to a constant added at any position."""
    return compute_squared_error(*(scores - scores.mean(-1, keepdim=True) for scores in (student, teacher)))


def compute_contrastive_loss(vectors: Tensor, classes: Tensor) -> Tensor:
    """Supervised contrastive loss of `vectors` (batch, size), whose positives share `classes` (batch,).

    SimCSE is the case in which each class is two views of one example.
    """
    unit = functional.normalize(vectors.float(), dim=1)
    diagonal = torch.eye(len(unit), dtype=torch.bool, device=unit.device)
    logits = ((unit @ unit.T).float() / CONTRASTIVE_TEMPERATURE).masked_fill(diagonal, BANNED)
    positives = (classes[:, None] == classes) & ~diagonal & (classes != NO_LABEL)
    return -((logits.log_softmax(1) * positives).sum(1) / positives.sum(1).clamp(min=1)).sum()
