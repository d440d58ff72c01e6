"""Out-of-fold probabilities of each word's BIO tag, from a network with one hidden layer."""

import math

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array
from torch import Tensor, nn

from ...training.loop import OptimizerConfig, run_training_loop
from .folds import Folds

HIDDEN_SIZE = 64
EPOCHS = 4
STEPS = 200
MIN_BATCH_SIZE = 64
LEARNING_RATE = 0.01
INFERENCE_BATCH_SIZE = 20_000


def predict_tags_out_of_fold(
    features: csr_array, states: np.ndarray, tags: np.ndarray, tag_count: int, folds: Folds, random_seed: int
) -> np.ndarray:
    """Return (words, `tag_count`). `features`, `states`, `tags` and `folds` have one row per word."""
    logits = torch.empty(len(tags), tag_count)
    for fold_number, test in enumerate(folds.iterate_test_masks(), 1):
        torch.manual_seed(random_seed)
        tagger = _Tagger(features, states, tags, tag_count, np.flatnonzero(~test))
        word_count = int((~test).sum())
        size = max(MIN_BATCH_SIZE, math.ceil(EPOCHS * word_count / STEPS))
        config = OptimizerConfig(
            steps=STEPS, batch_size=size, learning_rate=LEARNING_RATE, bf16=False, random_seed=random_seed
        )
        rates = {"state_projection": LEARNING_RATE / 10}
        run_training_loop(
            tagger, [1] * word_count, config, f"Slots, fold {fold_number}", learning_rates=rates
        )
        with torch.no_grad():
            for indices in torch.from_numpy(np.flatnonzero(test)).split(INFERENCE_BATCH_SIZE):
                logits[indices] = tagger.compute_logits(indices.numpy()).cpu()
    return _apply_temperature_scaling(logits, torch.from_numpy(tags)).numpy()


def _apply_temperature_scaling(logits: Tensor, tags: Tensor) -> Tensor:
    sample = slice(None, None, 1 + len(tags) // INFERENCE_BATCH_SIZE)
    scale = minimize_scalar(
        lambda scale: nn.functional.cross_entropy(scale * logits[sample], tags[sample]).item(),
        bounds=(0.05, 3),
        options={"xatol": 0.01},
    ).x
    return (scale * logits).softmax(1)


class _Tagger(nn.Module):
    def __init__(
        self, features: csr_array, states: np.ndarray, tags: np.ndarray, tag_count: int, train: np.ndarray
    ) -> None:
        super().__init__()
        self._features, self._states, self._tags, self._train_indices = features, states, tags, train
        self.embeddings = nn.Parameter(torch.zeros(features.shape[1], HIDDEN_SIZE))
        self.state_projection = nn.Parameter(torch.zeros(states.shape[1], HIDDEN_SIZE))
        self.head = nn.Sequential(nn.Dropout(0.2), nn.GELU(), nn.Linear(HIDDEN_SIZE, tag_count))

    def forward(self, batch: list[int]) -> Tensor:
        indices = self._train_indices[batch]
        return nn.functional.cross_entropy(self.compute_logits(indices), self._to_tensor(self._tags[indices]))

    def compute_logits(self, indices: np.ndarray) -> Tensor:
        features = self._features[indices]
        feature_ids, offsets = self._to_tensor(features.indices), self._to_tensor(features.indptr[:-1])
        hidden = nn.functional.embedding_bag(feature_ids, self.embeddings, offsets, mode="sum")
        return self.head(hidden + self._to_tensor(self._states[indices]).float() @ self.state_projection)

    def _to_tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.embeddings.device)
