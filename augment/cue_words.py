"""Cue words: words that several seed examples use, none of them with a given label.

Substituting such a word into a text could change the text's label, as 关 does in a request to switch on.

    cue_words = CueWords()
    cue_words.add_words(words, example.intent, example.seed)  # Once for each template.
    is_unsafe = bool(cue_words.find_other_labels(word, intent))
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable

MIN_CUE_SEEDS = 2


class CueWords:
    """An index from each word to the labels and seed examples that it occurs with."""

    def __init__(self) -> None:
        self._occurrences: dict[str, set[tuple[Hashable, Hashable]]] = defaultdict(set)

    def add_words(self, words: Iterable[str], label: Hashable, seed_id: Hashable) -> None:
        """Record that `words` occur with `label` in a template of the seed example `seed_id`."""
        for word in words:
            self._occurrences[word].add((label, seed_id))

    def find_other_labels(self, word: str, label: Hashable) -> set[Hashable]:
        """Return the labels that `word` is a cue for: none if it is rare, or also occurs with `label`."""
        occurrences = self._occurrences[word]
        labels = {other for other, _ in occurrences}
        return labels if len(occurrences) >= MIN_CUE_SEEDS and label not in labels else set()
