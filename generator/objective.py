"""The generator's training loss. Shapes are named as in `model.py`, with N training samples."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .model import KeywordLSTM, LSTMOutput
from .settings import GeneratorTrainingConfig
from .vocabulary import END, PAD

WORD_KEYWORD_PROBABILITY = 0.35  # That one of a template's own words is given as a keyword too.


class TrainingTensors(NamedTuple):
    targets: Tensor  # (N, T): each ends with END
    keywords: Tensor  # (N, K)
    conditions: Tensor  # (N, 2)
    is_eligible: Tensor  # (N, T): the target words that may be drawn as a keyword


class GeneratorObjective(nn.Module):
    """Token cross-entropy, plus the coverage and SimCTG losses, for a batch of indices into `dataset`."""

    def __init__(self, model: KeywordLSTM, config: GeneratorTrainingConfig, dataset: TrainingTensors) -> None:
        super().__init__()
        self.model, self.config, self.dataset = model, config, dataset

    def forward(self, rows: list[int]) -> Tensor:
        device, index = self.model.output.weight.device, torch.tensor(rows)
        targets, keywords, conditions, is_eligible = (column[index].to(device) for column in self.dataset)
        keywords = _trim_padding(keywords)
        if self.model.config.guided:
            keywords = torch.cat([keywords, _draw_word_keywords(targets, is_eligible)], 1)
        targets = _trim_padding(targets)
        mask = targets != PAD
        output = self.model(keywords, conditions, targets)
        loss = functional.cross_entropy(self.model.output(output.hidden[mask]), targets[mask])
        if weight := self.config.coverage_weight:
            # MTA-LSTM weighs this against cross-entropy summed over steps, so it too is averaged per token.
            loss = loss + weight * compute_coverage_loss(output, targets == END, keywords != PAD) / mask.sum()
        if margin := self.config.simctg_margin:
            loss = loss + compute_simctg_loss(output.hidden, mask, margin)
        return loss


def compute_coverage_loss(output: LSTMOutput, is_last_step: Tensor, is_keyword: Tensor) -> Tensor:
    """sum_j (phi_j - sum_t a_tj)^2 = sum_j (phi_j c_Tj)^2. The masks are (B, T) and (B, K)."""
    return ((output.budget * output.coverage[is_last_step]).square() * is_keyword).sum()


def compute_simctg_loss(hidden: Tensor, mask: Tensor, margin: float) -> Tensor:
    """The mean of max(0, margin - 1 + cos(h_i, h_j)) for i != j in `hidden` (B, T, H) under `mask` (B, T)."""
    normalized = functional.normalize(hidden, dim=-1)
    pairs = mask[:, :, None] & mask[:, None] & ~torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)
    return ((margin - 1 + normalized @ normalized.mT).relu() * pairs).sum() / pairs.sum()


def _trim_padding(tokens: Tensor) -> Tensor:
    return tokens[:, : max(1, int((tokens != PAD).sum(1).max()))]


def _draw_word_keywords(targets: Tensor, is_eligible: Tensor) -> Tensor:
    """Return (B, 1): a random eligible word with WORD_KEYWORD_PROBABILITY, and otherwise PAD."""
    positions = (torch.rand_like(is_eligible.float()) * is_eligible).argmax(1, keepdim=True)
    words = (targets * is_eligible).gather(1, positions)
    return words * (torch.rand_like(words.float()) < WORD_KEYWORD_PROBABILITY)
