"""Network inputs: token ids, and binary features for lexicon and grammar matches."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..schemas.grammars import GRAMMARS, find_all
from ..schemas.lexicon import Lexicon, Match, select_outermost
from .labels import Labels
from .metadata import ModelMetadata
from .tokens import Tokens

FIRST, WITHIN, LAST = range(3)  # Offsets of the three feature columns of each slot and grammar.


class Inputs(NamedTuple):
    ids: np.ndarray  # (rows, positions) int64
    lengths: np.ndarray  # (rows,) int64, including [CLS] and [SEP]
    features: np.ndarray  # (rows, positions, features) float32, 0 or 1


def count_features(labels: Labels) -> int:
    return 3 * (len(labels.slots) + len(GRAMMARS)) + len(labels.domains)


class Featurizer:
    """Builds `Inputs`. Matches are features, so a value added to a pool later needs no retraining."""

    def __init__(self, metadata: ModelMetadata) -> None:
        self.tokenizer, labels = metadata.tokenizer, metadata.labels
        self.lexicon = Lexicon({slot: pool for slot, pool in metadata.pools.items() if slot in labels.slots})
        self._slot_columns = {slot: 3 * index for index, slot in enumerate(labels.slots)}
        self._grammar_columns = {name: 3 * index for index, name in enumerate(GRAMMARS, len(labels.slots))}
        self.feature_count = count_features(labels)
        offset = self.feature_count - len(labels.domains)
        self._domain_columns = {
            domain: index for index, domain in enumerate(labels.domains, offset) if domain
        }

    def __call__(
        self,
        texts: Sequence[str],
        tokens: Sequence[Tokens],
        drop_matches: Callable[[list[Match]], list[Match]] | None = None,
    ) -> Inputs:
        """Encode `texts` with their `tokens`. In training, `drop_matches` simulates unlisted values."""
        lengths = np.array([len(sequence.ids) for sequence in tokens], dtype=np.int64)
        width, size = int(lengths.max()), self.feature_count
        ids = np.zeros((len(texts), width), dtype=np.int64)
        features = np.zeros((len(texts), width, size), dtype=np.float32)
        flat_indexes: list[int] = []  # One assignment is much faster than one for each match.
        for row, (text, sequence) in enumerate(zip(texts, tokens, strict=True)):
            ids[row, : len(sequence.ids)] = sequence.ids
            matches = list(self.lexicon.find_matches(text))
            spans: list[tuple[int, int, int, int | None]]
            spans = [(start, end, self._grammar_columns[name], None) for start, end, name in find_all(text)]
            for start, end, slot, value in select_outermost(
                drop_matches(matches) if drop_matches else matches
            ):
                domain_column = self._domain_columns.get(value.domain or "")
                spans.append((start, end, self._slot_columns[slot], domain_column))
            for start, end, column, domain_column in spans:
                first, stop = sequence.locate_span(start, end)
                # Only a match that covers whole tokens is a feature.
                if first < stop and sequence.ends[stop - 2] == end and sequence.starts[first - 1] == start:
                    flat_start, flat_stop = (row * width + first) * size, (row * width + stop) * size
                    flat_indexes += (flat_start + column + FIRST, flat_stop - size + column + LAST)
                    flat_indexes += range(flat_start + column + WITHIN, flat_stop, size)
                    if domain_column is not None:
                        flat_indexes += range(flat_start + domain_column, flat_stop, size)
        features.reshape(-1)[flat_indexes] = 1
        return Inputs(ids, lengths, features)
