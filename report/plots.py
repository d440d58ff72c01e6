"""Plot data for the HTML report."""

from collections import Counter
from collections.abc import Mapping
from math import ceil
from typing import NamedTuple

MAX_BARS = 40
MAX_CONFUSED_LABELS = 30


class Bar(NamedTuple):
    label: str
    row_count: int
    fraction: float  # Of the longest bar.


class ConfusionMatrix(NamedTuple):
    labels: list[str]
    cells: list[list[tuple[int, float]]]  # The count, and its fraction of the gold label's rows.
    omitted_count: int


def build_bars(counts: Mapping[str, int]) -> list[Bar]:
    """Return bars for the first `MAX_BARS` of `counts`."""
    max_count = max(counts.values()) or 1
    return [Bar(label, count, count / max_count) for label, count in list(counts.items())[:MAX_BARS]]


def build_histogram(lengths: Mapping[int, int]) -> list[Bar]:
    """Bin `lengths`, a count for each length, into equal-width bars labelled by their lower bound."""
    low, high = min(lengths), max(lengths)
    width = ceil((high - low + 1) / MAX_BARS)
    bins = dict.fromkeys(range(low, high + 1, width), 0)
    for length, count in lengths.items():
        bins[length - (length - low) % width] += count
    return build_bars({str(start): count for start, count in bins.items()})


def build_confusion_matrix(matrix: Mapping[str, Mapping[str, int]]) -> ConfusionMatrix:
    """Make the sparse `matrix` square, keeping the `MAX_CONFUSED_LABELS` labels with the most errors."""
    errors: Counter[str] = Counter()
    for gold, row in matrix.items():
        for predicted, count in row.items():
            errors.update(dict.fromkeys((gold, predicted), count * (gold != predicted)))
    labels = sorted(label for label, _ in errors.most_common(MAX_CONFUSED_LABELS))
    cells = []
    for gold in labels:
        row = matrix.get(gold, {})
        total = sum(row.values()) or 1
        cells.append([(row.get(predicted, 0), row.get(predicted, 0) / total) for predicted in labels])
    return ConfusionMatrix(labels, cells, len(errors) - len(labels))
