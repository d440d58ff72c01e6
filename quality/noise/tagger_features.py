"""The tagger's sparse features: each word's context window, and how other folds label the text around it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer

from ...schemas.example import Example
from ...schemas.grammars import find_all
from ...schemas.lexicon import Lexicon, select_outermost
from ...schemas.schema import Pool, Value
from ...schemas.text import normalize_text
from .folds import Folds
from .words import Span

MAX_FEATURES = 50_000
SpanFeature = tuple[int, int, str]  # Start, end and feature name.


def build_word_features(examples: Sequence[Example], spans: Sequence[list[Span]], folds: Folds) -> csr_array:
    """Return (words of all `examples`, features), binary. `spans` holds each example's word spans."""
    matches: list[list[SpanFeature]] = [[] for _ in examples]
    for test in folds.iterate_test_masks():
        train_examples = [examples[index] for index in np.flatnonzero(~test).tolist()]
        gazetteer = _Gazetteer(train_examples, folds.group_ids[~test].tolist())
        for index in np.flatnonzero(test).tolist():
            matches[index] = gazetteer.find_span_features(examples[index].text)
    features = chain.from_iterable(map(_extract_features, examples, spans, matches, strict=True))
    vectorizer = CountVectorizer(
        analyzer=list, binary=True, min_df=2, max_features=MAX_FEATURES, dtype=np.float32
    )
    return csr_array(vectorizer.fit_transform(features))


class _Gazetteer:
    """The slot values of the training folds, with the numbers of groups that contain and that label each."""

    def __init__(self, examples: Sequence[Example], group_ids: Sequence[int]) -> None:
        pairs = list(zip(examples, group_ids, strict=True))
        labelled = {
            (slot.name, normalize_text(slot.value), group)
            for example, group in pairs
            for slot in example.slots
        }
        self._label_counts = Counter((name, value) for name, value, _ in labelled)
        values: dict[str, list[Value]] = {}
        for name, value in sorted(self._label_counts):
            values.setdefault(name, []).append(Value(value))
        self._lexicon = Lexicon({name: Pool(tuple(slot_values)) for name, slot_values in values.items()})
        matched = {
            (match.value.text, group)
            for example, group in pairs
            for match in select_outermost(self._lexicon.find_matches(example.text))
        }
        self._match_counts = Counter(value for value, _ in matched)

    def find_span_features(self, text: str) -> list[SpanFeature]:
        matches = list(self._lexicon.find_matches(text))
        outermost = {match[:2] for match in select_outermost(matches)}
        features = list(find_all(text))
        for start, end, slot, value in matches:
            label_count, match_count = self._label_counts[slot, value.text], self._match_counts[value.text]
            quartile = min(3, 4 * label_count // (match_count + 1))
            prefix = f"{quartile}{(start, end) in outermost}"
            features += (start, end, f"{prefix} {slot}"), (start, end, f"{prefix}{min(end - start, 3)}")
        return features


def _extract_features(example: Example, spans: list[Span], matches: list[SpanFeature]) -> Iterator[list[str]]:
    text = normalize_text(example.text)
    words = ["", "", *(text[start:end] for start, end in spans), "", ""]
    starts = {start: index for index, (start, _) in enumerate(spans)}
    ends = {end: index for index, (_, end) in enumerate(spans)}
    match_features: list[list[str]] = [[] for _ in spans]
    for start, end, name in matches:
        if start in starts and end in ends:
            for index in range(starts[start], ends[end] + 1):
                match_features[index].append(f"{'first' if index == starts[start] else 'within'} {name}")
    for index, features in enumerate(match_features):
        window = words[index : index + 5]
        unigrams = (f"word{offset} {word}" for offset, word in enumerate(window))
        bigrams = (f"pair{offset} {window[offset]} {window[offset + 1]}" for offset in range(4))
        yield [*unigrams, *bigrams, f"domain {example.domain}", f"intent {example.intent}", *features]
