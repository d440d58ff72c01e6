"""MAUVE: how close two sets of texts are as distributions."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from ..schemas.errors import InputError
from .features import NGRAM_FEATURES, compute_encoder_features, compute_ngram_features
from .scores import SAMPLE_SIZE, Score, draw_sample

MIN_SAMPLE_SIZE = 500  # With a few hundred rows, clearly different distributions still score near 1.
RANDOM_SEED_COUNT = 3
# mauve-text's default is 10. That leaves k-means fewer than the 39 points a cluster below which faiss warns.
TEXTS_PER_BUCKET = 20


def compute_mauve(texts: Sequence[str], reference: Sequence[str], encoder: str | None) -> Score:
    """Return MAUVE, 0 to 1, on equal samples of `texts` and `reference`. `encoder=None` downloads nothing."""
    size = min(len(texts), len(reference), SAMPLE_SIZE)
    bucket_count = size // TEXTS_PER_BUCKET
    feature_name = NGRAM_FEATURES if encoder is None else f"{encoder}, mean-pooled"
    signature = f"features:{feature_name}|rows:{size} a side|buckets:{bucket_count}|seeds:{RANDOM_SEED_COUNT}"
    if size < MIN_SAMPLE_SIZE:
        reason = (
            f"MAUVE needs {MIN_SAMPLE_SIZE} rows a side, and has {len(texts):,} against {len(reference):,}"
        )
        return Score(None, signature, reason)
    sampled = draw_sample(texts, size) + draw_sample(reference, size)
    with np.errstate(divide="ignore", invalid="ignore"):  # Copies of one text have no variance to explain.
        try:
            features = (
                compute_ngram_features(sampled)
                if encoder is None
                else compute_encoder_features(sampled, encoder)
            )
        except InputError as error:
            return Score(None, signature, str(error))
        values = [_compute_divergence_area(features, bucket_count, seed) for seed in range(RANDOM_SEED_COUNT)]
    return Score(fmean(values), signature, spread=(min(values), max(values)))


def _compute_divergence_area(features: np.ndarray, bucket_count: int, random_seed: int) -> float:
    """`features` is (2 * sample size, dimensions): the texts, then the reference."""
    import mauve

    q, p = np.split(features, 2)
    result = mauve.compute_mauve(p_features=p, q_features=q, num_buckets=bucket_count, seed=random_seed)
    # `result.mauve` sorts the curve's points first, and their ties make it 0.75 for equal distributions.
    x, y = result.divergence_curve[::-1].T
    return float(np.trapezoid(y, x))
