"""Detection of wrong slots: a wrong name, or a span that is missing, spurious, too long or too short.

Tags are BIO ids, one per word: OUTSIDE is 0, and slot n has 2n + 1 (B) and 2n + 2 (I).
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array, hstack

from ...runtime.labels import BANNED, OUTSIDE, Labels
from ...runtime.viterbi import find_best_paths
from ...schemas.example import Example, Slot
from .classifier import RidgeClassifier
from .folds import Folds
from .label_issues import LabelIssue, select_flagged_items
from .noise_model import estimate_true_labels
from .rules import Rule
from .tagger import predict_tags_out_of_fold
from .tagger_features import build_word_features
from .words import Span, split_word_spans

# Boundary noise rates are assumed, not fitted: the tagger learns some wrong boundaries, which biases a fit.
# With no encoder it makes more confident errors, so the lower rate demands more evidence.
NOISE_RATE_WITH_ENCODER, NOISE_RATE_WITHOUT_ENCODER = 0.015, 0.004


def find_slot_issues(
    examples: Sequence[Example], states: np.ndarray, folds: Folds, rule: Rule | None, random_seed: int
) -> Iterator[LabelIssue]:
    """Yield an issue for each of `examples` with a slot that `rule` flags. `states` is (words, hidden)."""
    labels = Labels.from_examples(examples)
    spans = [split_word_spans(example) for example in examples]
    word_counts = list(map(len, spans))
    example_tags = [_encode_tags(*pair, labels.slots) for pair in zip(examples, spans, strict=True)]
    tags = np.concatenate(example_tags)
    word_folds = folds.select_items(np.arange(len(examples)).repeat(word_counts))
    if not word_folds.can_validate:
        return
    features = build_word_features(examples, spans, folds)
    probabilities = predict_tags_out_of_fold(
        features, states, tags, labels.tag_count, word_folds, random_seed
    )
    supported = word_folds.has_support((tags + 1) // 2)
    name_issues = _find_name_issues(tags, features, states, supported, word_folds, rule)
    self_confidence = probabilities[np.arange(len(tags)), tags]
    if rule:
        error_scores = rule(tags, probabilities) * (1 - self_confidence)
    else:
        rate = NOISE_RATE_WITH_ENCODER if states.size else NOISE_RATE_WITHOUT_ENCODER
        noise_likelihood = rate * np.bincount(tags)[tags] / len(tags)
        error_scores = noise_likelihood / (noise_likelihood + self_confidence)

    transitions = np.where(labels.compute_allowed_transitions(), 0, BANNED)
    offsets = np.cumsum([0, *word_counts]).tolist()
    for position, observed in enumerate(example_tags):
        words = slice(offsets[position], offsets[position + 1])
        corrected, scores = observed.copy(), []
        for index, tag in enumerate(observed.tolist()):
            if name_issue := name_issues.get(words.start + index):
                score, slot_id = name_issue
                segment_ids = _assign_segment_ids(observed)
                corrected[segment_ids == segment_ids[index]] += 2 * slot_id + 1 - tag
                scores.append(score)
        if (error_scores[words] > 0.5).any():
            predicted = _decode_best_path(probabilities[words], transitions)
            for segment, differing in _find_boundary_differences(observed, predicted):
                word_scores = error_scores[words][differing]
                score = word_scores.max() if rule else word_scores.mean()
                if score > 0.5 and supported[words][segment].all():
                    corrected[segment] = predicted[segment]
                    scores.append(float(score))
        if (corrected != observed).any():
            slots = _correct_slots(examples[position], spans[position], observed, corrected, labels.slots)
            yield LabelIssue(position, "slots", max(scores), slots)


def _find_name_issues(
    tags: np.ndarray,
    features: csr_array,
    states: np.ndarray,
    mask: np.ndarray,
    folds: Folds,
    rule: Rule | None,
) -> dict[int, tuple[float, int]]:
    """Map the first word of each flagged slot within `mask` to its error probability and suggested slot id.

    Names are classified like intents, with one dummy domain: the tagger is too overconfident for them.
    """
    in_slot = (tags != OUTSIDE) & mask
    starts = np.flatnonzero(in_slot & ~_is_continuation(tags))
    ends = np.flatnonzero(in_slot & ~np.roll(_is_continuation(tags), -1))
    folds = folds.select_items(starts)
    if not folds.can_validate:
        return {}
    slot_ids, labels = np.unique(tags[starts] // 2, return_inverse=True)
    counts = hstack([features[starts], features[ends]], "csr")
    scores = RidgeClassifier(counts, states[starts] + states[ends]).predict_out_of_fold(labels, folds)
    dummy_scores = np.ones((len(labels), 1))
    _, estimate = estimate_true_labels(np.array([0 * labels, labels]), [dummy_scores, scores], folds)
    flagged = select_flagged_items(labels, estimate, rule)
    return {int(starts[index]): (score, slot_ids[label]) for index, score, label in flagged}


def _encode_tags(example: Example, spans: list[Span], names: Sequence[str]) -> np.ndarray:
    tags = np.full(len(spans), OUTSIDE)
    for slot in example.slots:
        first, stop = np.searchsorted([start for start, _ in spans], (slot.start, slot.end))
        tags[first:stop] = 2 * names.index(slot.name) + 2
        tags[first:stop][:1] -= 1
    return tags


def _decode_slots(text: str, spans: list[Span], tags: np.ndarray, names: Sequence[str]) -> Iterator[Slot]:
    segment_ids = _assign_segment_ids(tags)
    for first in np.flatnonzero(tags % 2):
        start, end = spans[first][0], spans[np.flatnonzero(segment_ids == segment_ids[first])[-1]][1]
        yield Slot(names[tags[first] // 2], text[start:end], start, end)


def _is_continuation(tags: np.ndarray) -> np.ndarray:
    return (tags != OUTSIDE) & (tags % 2 == 0)


def _assign_segment_ids(*paths: np.ndarray) -> np.ndarray:
    """Return (words,): an id that increases wherever none of the tag `paths` has an I tag."""
    return np.cumsum(~np.any([_is_continuation(path) for path in paths], 0))


def _decode_best_path(probabilities: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    emissions = np.log(probabilities + 1e-20)
    emissions[0, 2::2] = BANNED  # A path cannot start with an I tag.
    return find_best_paths(emissions[None], transitions)[0]


def _find_boundary_differences(
    left: np.ndarray, right: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield two (words,) masks per segment whose boundaries differ: its words, and its differing words."""
    differing = (left == OUTSIDE) != (right == OUTSIDE)
    differing |= _is_continuation(left) != _is_continuation(right)
    segment_ids = _assign_segment_ids(left, right)
    for segment_id in np.unique(segment_ids[differing]):
        yield segment_ids == segment_id, (segment_ids == segment_id) & differing


def _correct_slots(
    example: Example, spans: list[Span], observed: np.ndarray, corrected: np.ndarray, names: Sequence[str]
) -> tuple[Slot, ...]:
    """An unaffected slot is kept as is, with its canonical value and any whitespace at its boundaries."""
    old, new = (set(_decode_slots(example.text, spans, tags, names)) for tags in (observed, corrected))
    changed = {offset for slot in old ^ new for offset in range(slot.start, slot.end)}
    kept = [slot for slot in example.slots if changed.isdisjoint(range(slot.start, slot.end))]
    return tuple(sorted([*kept, *(new - old)], key=lambda slot: slot.start))
