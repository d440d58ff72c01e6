"""One feature vector per text, for MAUVE to cluster."""

from collections.abc import Sequence

import numpy as np

from ..schemas.text import normalize_text

SVD_DIMENSIONS = 64
NGRAM_FEATURES = f"character 1-3-gram TF-IDF, SVD {SVD_DIMENSIONS}"


def compute_ngram_features(texts: Sequence[str]) -> np.ndarray:
    """Return (texts, SVD_DIMENSIONS) surface-form features of `texts`, which need no download."""
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

    hasher = HashingVectorizer(
        analyzer="char",
        ngram_range=(1, 3),
        preprocessor=normalize_text,
        n_features=2**13,
        alternate_sign=False,
        norm=None,
    )
    weights = TfidfTransformer().fit_transform(hasher.transform(texts))
    return TruncatedSVD(SVD_DIMENSIONS, random_state=0).fit_transform(weights)


def compute_encoder_features(texts: Sequence[str], encoder: str) -> np.ndarray:
    """Return (texts, hidden): the last layer of `encoder`, mean-pooled over each of `texts`."""
    from ..training.encoding import FrozenEncoder  # Imports torch.

    model = FrozenEncoder(encoder)
    features = np.empty((len(texts), model.hidden_size), np.float32)
    for indices, inputs, states in model.encode_batches(texts, "MAUVE features"):
        mask = inputs["attention_mask"].unsqueeze(-1)
        features[indices] = ((states * mask).sum(1) / mask.sum(1)).cpu().numpy()
    return features
