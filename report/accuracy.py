"""Accuracy, precision, recall and F1 of predictions against gold examples."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from ..runtime.prediction import Prediction
from ..schemas.example import Example, Slot

NO_LABEL = "(none)"
SIGNATURE = "spans:strict|average:micro|sentence:domain+intent+all spans"

type Labelled = Example | Prediction


class LabelScore(Struct, frozen=True):
    precision: float
    recall: float
    f1: float
    support: int  # The label's count in the gold examples.


class PredictionError(Struct, frozen=True):
    row: int  # The 1-based position among the gold examples.
    wrong: tuple[str, ...]  # A subset of "domain", "intent" and "slots".
    gold: Example
    predicted: Example


class CanonicalError(Struct, frozen=True):
    row: int  # As in `PredictionError`.
    slot: str
    value: str
    expected: Any
    predicted: Any


class Accuracy(Struct, frozen=True, kw_only=True):
    """Percentages. None: no gold example has that type of label."""

    rows: int
    domain_accuracy: float | None
    intent_accuracy: float | None
    slot_precision: float | None
    slot_recall: float | None
    slot_f1: float | None
    sentence_accuracy: float | None
    macro: dict[str, LabelScore] = {}  # "domain" or "intent": the unweighted means of its labels' scores.
    signature: str = SIGNATURE
    by_label: dict[str, dict[str, LabelScore]]  # "domain", "intent" or "slot"; then the label.
    confusion: dict[str, dict[str, dict[str, int]]]  # "domain" or "intent"; gold label; predicted label.
    errors: list[PredictionError]
    canonical_accuracy: float | None = None  # Over the gold slots that have a canonical value.
    canonical_errors: list[CanonicalError] = []


_ClassPairs = list[tuple[int, str, str]]  # Example index, gold label, predicted label.
_Annotations = set[tuple[str, Hashable]]  # A label and its location.


def score(gold: Sequence[Example], predicted: Sequence[Labelled]) -> Accuracy:
    """Score `predicted` against `gold`, paired by position.

    A span is correct if its name, start and end match. A sentence is correct if all its gold labels are.
    """
    pairs = list(zip(gold, map(_to_example, predicted), strict=True))
    classes = {kind: found for kind in ("domain", "intent") if (found := _pair_labels(pairs, kind))}
    by_label = {
        kind: _score_labels({(label, i) for i, label, _ in labels}, {(label, i) for i, _, label in labels})
        for kind, labels in classes.items()
    }
    gold_spans, predicted_spans = _collect_spans(gold), _collect_spans(actual for _, actual in pairs)
    slots = None
    if gold_spans:
        by_label["slot"] = _score_labels(gold_spans, predicted_spans)
        slots = _score_counts(len(gold_spans & predicted_spans), len(gold_spans), len(predicted_spans))
    errors = [
        PredictionError(row, wrong, expected, actual)
        for row, (expected, actual) in enumerate(pairs, 1)
        if (wrong := _find_wrong_fields(expected, actual, compare_slots=slots is not None))
    ]
    scored_count = sum(bool(slots) or (example.domain, example.intent) != (None, None) for example in gold)
    canonical_count = sum(slot.canonical is not None for example in gold for slot in example.slots)
    canonical_errors = list(_find_canonical_errors(gold, predicted))
    accuracies = {
        kind: _compute_accuracy(sum(expected != actual for _, expected, actual in labels), len(labels))
        for kind, labels in classes.items()
    }
    return Accuracy(
        rows=len(pairs),
        domain_accuracy=accuracies.get("domain"),
        intent_accuracy=accuracies.get("intent"),
        slot_precision=slots.precision if slots else None,
        slot_recall=slots.recall if slots else None,
        slot_f1=slots.f1 if slots else None,
        sentence_accuracy=_compute_accuracy(len(errors), scored_count),
        macro={kind: _compute_macro_average(by_label[kind]) for kind in classes},
        by_label=by_label,
        confusion={kind: _count_confusions(labels) for kind, labels in classes.items()},
        errors=errors,
        canonical_accuracy=_compute_accuracy(len(canonical_errors), canonical_count),
        canonical_errors=canonical_errors,
    )


def _find_canonical_errors(
    gold: Sequence[Example], predicted: Sequence[Labelled]
) -> Iterator[CanonicalError]:
    """Any overlapping slot of the same name counts, since a truncated span may still resolve correctly."""
    for row, (example, prediction) in enumerate(zip(gold, predicted, strict=True), 1):
        for slot in example.slots:
            if slot.canonical is None:
                continue
            values = [
                other.value if other.canonical is None else other.canonical
                for other in prediction.slots
                if other.name == slot.name and other.start < slot.end and slot.start < other.end
            ]
            if slot.canonical not in values:
                yield CanonicalError(row, slot.name, slot.value, slot.canonical, next(iter(values), None))


def _to_example(item: Labelled) -> Example:
    slots = tuple(Slot(s.name, item.text[s.start : s.end], s.start, s.end) for s in item.slots)
    return Example(text=item.text, domain=item.domain, intent=item.intent, slots=slots)


def _pair_labels(pairs: Sequence[tuple[Example, Example]], kind: str) -> _ClassPairs:
    return [
        (index, getattr(expected, kind), getattr(actual, kind) or NO_LABEL)
        for index, (expected, actual) in enumerate(pairs)
        if getattr(expected, kind) is not None
    ]


def _collect_spans(examples: Iterable[Example]) -> _Annotations:
    return {(s.name, (i, s.start, s.end)) for i, example in enumerate(examples) for s in example.slots}


def _find_wrong_fields(expected: Example, actual: Example, compare_slots: bool) -> tuple[str, ...]:
    mismatches = {
        "domain": expected.domain not in (None, actual.domain),
        "intent": expected.intent not in (None, actual.intent),
        "slots": compare_slots and _collect_spans([expected]) != _collect_spans([actual]),
    }
    return tuple(field for field, is_wrong in mismatches.items() if is_wrong)


def _score_labels(gold: _Annotations, predicted: _Annotations) -> dict[str, LabelScore]:
    """Return the scores of each label, by descending support."""
    correct, expected, actual = (
        Counter(label for label, _ in annotations) for annotations in (gold & predicted, gold, predicted)
    )
    labels = sorted(expected | actual, key=lambda label: (-expected[label], label))
    return {label: _score_counts(correct[label], expected[label], actual[label]) for label in labels}


def _score_counts(correct_count: int, gold_count: int, predicted_count: int) -> LabelScore:
    totals = predicted_count, gold_count, (gold_count + predicted_count) / 2
    precision, recall, f1 = (100 * correct_count / total if total else 0.0 for total in totals)
    return LabelScore(precision, recall, f1, gold_count)


def _compute_macro_average(by_label: dict[str, LabelScore]) -> LabelScore:
    precisions, recalls, f1s, supports = zip(*map(astuple, by_label.values()), strict=True)
    return LabelScore(fmean(precisions), fmean(recalls), fmean(f1s), sum(supports))


def _count_confusions(labels: _ClassPairs) -> dict[str, dict[str, int]]:
    matrix: dict[str, dict[str, int]] = {}
    for (expected, actual), count in sorted(Counter(pair[1:] for pair in labels).items()):
        matrix.setdefault(expected, {})[actual] = count
    return matrix


def _compute_accuracy(error_count: int, total: int) -> float | None:
    return 100 * (total - error_count) / total if total else None
