"""Patience-based early exit (PABEE): a row skips later stages once its prediction is stable."""

from collections.abc import Callable, Sequence

import numpy as np

from .decode import DecodedLabels, Decoder, Scores
from .inputs import Inputs

# Maps (token ids or previous hidden states, features) to (*Scores, hidden states). No row is padded.
Stage = Callable[[np.ndarray, np.ndarray], Sequence[np.ndarray]]
_SCORE_COUNT = len(Scores._fields)


def run_stages(
    stages: Sequence[Stage], inputs: Inputs, decoder: Decoder, patience: int, min_probability: float = 0.0
) -> DecodedLabels:
    """Run `stages` on `inputs`. A row exits once `patience` consecutive stages repeat its decoded labels.

    The labels must also reach `min_probability`, since early stages often agree on a wrong prediction.
    """
    features = inputs.features
    outputs = stages[0](inputs.ids, features)
    result = decoder(Scores(*outputs[:_SCORE_COUNT]))
    active = np.arange(len(features))
    repeat_counts = np.zeros_like(active)
    for stage in stages[1:]:
        probability = np.exp(result.label_score + result.tag_scores.min(1))[active]
        continues = (repeat_counts < patience) | (probability < min_probability)
        if not continues.any():
            break
        active, repeat_counts = active[continues], repeat_counts[continues]
        outputs = stage(outputs[_SCORE_COUNT][continues], features[active])
        decoded = decoder(Scores(*outputs[:_SCORE_COUNT]))
        is_stable = (decoded.domain == result.domain[active]) & (decoded.intent == result.intent[active])
        repeat_counts = (repeat_counts + 1) * (is_stable & (decoded.tags == result.tags[active]).all(1))
        for array, update in zip(result, decoded, strict=True):
            array[active] = update
    return result
