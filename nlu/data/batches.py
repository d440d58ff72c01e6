"""Collating examples into tensors, with perturbations that imitate unseen input."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...runtime.inputs import Featurizer
from ...runtime.metadata import ModelMetadata
from ...schemas.example import Example
from ...schemas.lexicon import Match

NO_LABEL = -100  # torch's `ignore_index`.
# The `method` of each type of example that exists only during training.
OFF_TOPIC = "off-topic"  # Unrelated words.
NEAR_MISS = "near-miss"  # Off topic, but similar to a seed.
KEYWORDS = "keywords"  # On topic, with no other label.
UNLABELLED = "unlabelled"  # Labelled only by the teacher.
MIN_MATCH_DROPOUT, MAX_MATCH_DROPOUT = 0.15, 0.85


class Batch(NamedTuple):
    ids: Tensor  # (batch, positions)
    lengths: Tensor  # (batch,)
    features: Tensor  # (batch, positions, features)
    domain: Tensor  # (batch,)
    intent: Tensor  # (batch,)
    tags: Tensor  # (batch, positions)
    labelled: Tensor  # (batch,) bool: `domain`, `intent` and `tags` are valid.
    on_topic: Tensor  # (batch,) bool
    off_topic: Tensor  # (batch,) bool
    near_miss: Tensor  # (batch,) bool: a subset of `off_topic`.

    @property
    def inputs(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.ids, self.lengths, self.features

    @property
    def mask(self) -> Tensor:
        """(batch, positions): False at padding."""
        return torch.arange(self.ids.shape[1], device=self.ids.device) < self.lengths[:, None]


def spawn_rng() -> Random:
    """Seed a generator from torch's, whose state checkpoints restore."""
    return Random(int(torch.randint(2**31, ())))


class Collator:
    def __init__(self, metadata: ModelMetadata, unknown_token_probability: float = 0.0) -> None:
        self._tokenizer, self._unknown_token_probability = metadata.tokenizer, unknown_token_probability
        self._featurize = Featurizer(metadata)
        self._domain_ids = {name: index for index, name in enumerate(metadata.labels.domains) if name}
        self._intent_ids = {name: index for index, name in enumerate(metadata.labels.intents) if name}
        self._begin_tags = {name: 2 * index + 1 for index, name in enumerate(metadata.labels.slots)}
        self._match_dropout = {
            slot: min(max(pool.estimate_unseen_fraction(), MIN_MATCH_DROPOUT), MAX_MATCH_DROPOUT)
            for slot, pool in metadata.pools.items()
        }

    def __call__(self, examples: Sequence[Example], device: torch.device, perturb: bool = False) -> Batch:
        """Collate `examples` on `device`. `perturb` drops lexicon matches and tokens at random."""
        texts, rng = [example.text for example in examples], spawn_rng()
        encodings = [self._tokenizer.encode(text) for text in texts]

        def drop_matches(matches: list[Match]) -> list[Match]:
            # Every value of a training example is listed, but those of a real question often are not.
            draws = {(match.start, match.end): rng.random() for match in matches}
            return [m for m in matches if draws[m.start, m.end] > self._match_dropout[m.slot]]

        inputs = self._featurize(texts, encodings, drop_matches if perturb else None)
        tags = np.zeros_like(inputs.ids)
        for row, example, tokens in zip(tags, examples, encodings, strict=True):
            for slot in reversed(example.slots):  # Keeps the tags valid where two slots share a word piece.
                start, end = tokens.locate_span(slot.start, slot.end)
                if start < end and not row[end - 1]:
                    row[start:end] = self._begin_tags[slot.name] + 1
                    row[start] -= 1
        ids, lengths, features = map(torch.from_numpy, inputs)
        if perturb:
            is_masked = torch.rand(ids.shape) < self._unknown_token_probability
            ids[:, 1:-1].masked_fill_(is_masked[:, 1:-1], self._tokenizer.unknown_id)
        methods = np.array([example.method or "" for example in examples])
        off_topic = (methods == OFF_TOPIC) | (methods == NEAR_MISS)
        on_topic = ~off_topic & (methods != UNLABELLED)
        labelled, near_miss = on_topic & (methods != KEYWORDS), methods == NEAR_MISS
        targets = *self.encode_classes(examples), tags, labelled, on_topic, off_topic, near_miss
        return Batch(*(torch.as_tensor(field, device=device) for field in (ids, lengths, features, *targets)))

    def encode_classes(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """Return the domain ids and the intent ids of `examples`, each (examples,)."""
        domains = [self._domain_ids.get(example.domain or "", NO_LABEL) for example in examples]
        intents = [self._intent_ids.get(example.intent or "", NO_LABEL) for example in examples]
        return torch.tensor(domains, dtype=torch.int64), torch.tensor(intents, dtype=torch.int64)
