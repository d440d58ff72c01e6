"""Decoding network scores to label ids, with penalties for combinations unseen in training."""

from typing import NamedTuple

import numpy as np

from .labels import Labels
from .repeat_penalty import RepeatPenalty
from .viterbi import find_best_paths

# Finite, since a hundred seed examples do not cover every valid combination.
UNSEEN_INTENT_PENALTY = 4.0
UNSEEN_TAG_PENALTY = 4.0


class Scores(NamedTuple):
    """Log-probabilities. Emissions allow only the outside tag at [CLS], [SEP] and padding."""

    domain: np.ndarray  # (rows, domains)
    intent: np.ndarray  # (rows, intents)
    emissions: np.ndarray  # (rows, positions, tags)
    on_topic: np.ndarray  # (rows,), a logit


class DecodedLabels(NamedTuple):
    domain: np.ndarray  # (rows,)
    intent: np.ndarray  # (rows,)
    tags: np.ndarray  # (rows, positions)
    label_score: np.ndarray  # (rows,): the log-probability of the domain and the intent
    tag_scores: np.ndarray  # (rows, positions)
    on_topic: np.ndarray  # (rows,)


class Decoder:
    def __init__(self, labels: Labels, transitions: np.ndarray) -> None:
        # The search is fastest when common transitions score highest. Moving each tag's best outgoing score
        # into its emission ensures that, and keeps the ranking of paths, which all end on the outside tag.
        best_next = transitions.max(1)
        self._transitions = transitions - best_next[:, None]
        self._intent_penalty = labels.compute_unseen_intent_mask() * np.float32(UNSEEN_INTENT_PENALTY)
        self._tag_penalty = labels.compute_unseen_tag_mask() * np.float32(UNSEEN_TAG_PENALTY) - best_next
        self._repeat_penalty = RepeatPenalty(labels, self._transitions)

    def __call__(self, scores: Scores) -> DecodedLabels:
        row_count, length, _ = scores.emissions.shape
        row = np.arange(row_count)
        pairs = scores.domain[:, :, None] + scores.intent[:, None, :] - self._intent_penalty
        domain, intent = np.divmod(pairs.reshape(row_count, -1).argmax(1), pairs.shape[2])
        emissions = scores.emissions - self._tag_penalty[domain][:, None]
        tags = self._repeat_penalty.apply_penalty(find_best_paths(emissions, self._transitions), emissions)
        label_score = scores.domain[row, domain] + scores.intent[row, intent]
        tag_scores = scores.emissions[row[:, None], np.arange(length), tags]
        return DecodedLabels(domain, intent, tags, label_score, tag_scores, scores.on_topic)
