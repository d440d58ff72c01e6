"""Synthetic slot values, so that a model learns a slot's context instead of memorizing its values."""

from collections import defaultdict
from collections.abc import Mapping
from random import Random

from ...augment.dictionary import NAME_TAGS, is_chinese, load_dictionary
from ...runtime.metadata import MAX_CHARACTERS
from ...schemas.example import Example, Slot
from ...schemas.schema import Pool

MAX_NAME_LENGTH = 4
NAME_SWAP_PROBABILITY = 0.3
CONTENT_TAG_PREFIXES = "nvail"  # Part-of-speech tags of nouns, verbs, adjectives and idioms.


class ValueSynthesizer:
    def __init__(self, pools: Mapping[str, Pool], probability: float) -> None:
        """A value is synthesized with `probability` times its pool's estimated fraction of unseen values."""
        words = [word for word in load_dictionary() if len(word.text) > 1]
        self._words = [word.text for word in words if word.tag[0] in CONTENT_TAG_PREFIXES]
        self._name_tags = {word.text: word.tag for word in words if word.tag.startswith(NAME_TAGS)}
        self._names_by_tag = defaultdict(list)
        for name, tag in self._name_tags.items():
            self._names_by_tag[tag].append(name)
        self._probabilities: dict[str, float] = {}
        self._values: dict[tuple[str, str | None], list[str]] = defaultdict(list)
        for slot, pool in pools.items():
            self._probabilities[slot] = 0 if pool.grammar else probability * pool.estimate_unseen_fraction()
            for value in pool.values:
                self._values[slot, value.domain].append(value.text)

    def perturb_values(self, example: Example, rng: Random) -> Example:
        """Return `example` with some slot values replaced. Its labels stay valid."""
        perturbed = example.with_pieces(
            Slot(p.name, self._sample_value(p, example.domain, rng), 0, 0) if isinstance(p, Slot) else p
            for p in example.split_pieces()
        )
        return perturbed if len(perturbed.text) <= MAX_CHARACTERS else example

    def _sample_value(self, slot: Slot, domain: str | None, rng: Random) -> str:
        value = slot.value
        if not is_chinese(value):
            return value
        if rng.random() < NAME_SWAP_PROBABILITY and (swapped := self._swap_name(value, rng)):
            return swapped
        if rng.random() >= self._probabilities.get(slot.name, 0):
            return value
        donor = rng.choice(self._values[slot.name, domain] or self._values[slot.name, None] or [value])
        word, cut = rng.choice(self._words), rng.randrange(len(value))
        spliced = value[: cut + 1] + donor[rng.randrange(len(donor)) :]
        return rng.choice((spliced, value[:cut] + word + value[cut + 2 :], word + value[max(cut, 1) :], word))

    def _swap_name(self, value: str, rng: Random) -> str | None:
        """Swap a proper noun in `value` for one with the same tag: 保定公司 becomes 襄阳公司."""
        for length in range(min(len(value), MAX_NAME_LENGTH), 1, -1):
            for start in range(len(value) - length + 1):
                if tag := self._name_tags.get(value[start : start + length]):
                    return value[:start] + rng.choice(self._names_by_tag[tag]) + value[start + length :]
        return None
