"""Out-of-fold class scores for examples or slots, from ridge regression on n-grams and encoder states.

Squared loss bounds the influence of one wrong label, and all classes are solved together in seconds.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize, scale

from ...schemas.example import Example
from ...schemas.text import normalize_text
from .folds import Folds
from .words import WORD

L2_PENALTY = 2.0
SOLVER_TOLERANCE = 0.01


class RidgeClassifier:
    def __init__(self, counts: csr_array, states: np.ndarray) -> None:
        """`counts` is (items, n-grams), and `states` is (items, hidden)."""
        self._tfidf = csr_array(TfidfTransformer().fit_transform(counts))
        self._states = (normalize(scale(states.astype(float))) if states.size else states).astype(np.float32)

    def predict_out_of_fold(self, labels: np.ndarray, folds: Folds) -> np.ndarray:
        """Return (items, classes): a regression on the one-hot `labels` (items,) of the other `folds`."""
        targets = np.zeros((len(labels), labels.max() + 1), np.float32)
        targets[np.arange(len(labels)), labels] = 1
        scores = np.empty_like(targets)
        weights = np.sqrt(folds.sample_weights)  # A seed's n variants weigh sqrt(n) in total.
        for test in folds.iterate_test_masks():
            mean = np.average(targets[~test], 0, weights[~test]).astype(np.float32)
            tfidf, states = self._tfidf[~test], self._states[~test]
            dual = _solve_dual(tfidf, states, targets[~test] - mean, weights[~test])
            scores[test] = (
                self._tfidf[test] @ (tfidf.T @ dual) + self._states[test] @ (states.T @ dual) + mean
            )
        return scores


def _solve_dual(tfidf: csr_array, states: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return R (R K R + L2_PENALTY)^-1 R `targets`, with R = sqrt(`weights`). K, the kernel, is implicit."""
    roots = np.sqrt(weights, dtype=np.float32)[:, None]

    def multiply_vector(flat: np.ndarray) -> np.ndarray:
        dual = roots * flat.reshape(targets.shape)
        return (roots * (tfidf @ (tfidf.T @ dual) + states @ (states.T @ dual))).ravel() + L2_PENALTY * flat

    system = LinearOperator((targets.size, targets.size), multiply_vector, dtype=np.float32)
    return roots * cg(system, (roots * targets).ravel(), rtol=SOLVER_TOLERANCE)[0].reshape(targets.shape)


def count_ngrams(examples: Sequence[Example]) -> csr_array:
    """Return (examples, n-grams), binary: word unigrams and bigrams of each text and of its template."""
    vectorizer = CountVectorizer(analyzer=_extract_ngrams, binary=True, dtype=np.float32)
    return csr_array(vectorizer.fit_transform(examples))


def _extract_ngrams(example: Example) -> list[str]:
    template: list[str] = []
    for piece in example.split_pieces():
        template += WORD.findall(normalize_text(piece)) if isinstance(piece, str) else [f"{{{piece.name}}}"]
    ngrams = []
    for words in (WORD.findall(normalize_text(example.text)), template):
        ngrams += [*words, *map(" ".join, pairwise(["^^", *words, "$$"]))]
    return ngrams
