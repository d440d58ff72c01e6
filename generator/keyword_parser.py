"""Parsing a keyword of --keywords as a slot value or as a plain word."""

import logging
import math
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from ..augment.dictionary import NAME_TAGS, load_dictionary
from ..schemas.errors import InputError
from ..schemas.grammars import GRAMMARS
from ..schemas.lexicon import Lexicon
from ..schemas.text import normalize_text
from .inference import Manifest
from .samples import TokenSegment
from .segmentation import split_words

log = logging.getLogger(__name__)


class ParsedKeyword(NamedTuple):
    text: str
    segments: list[TokenSegment]  # Its possible encodings, the most frequent in training first.
    domains: set[str | None]  # Where it may occur. None matches any domain.


class KeywordParser:
    def __init__(self, manifest: Manifest) -> None:
        self._pools, self._samples = manifest.schema.slots, manifest.samples
        self._lexicon = Lexicon(self._pools)
        segments = [segment for sample in self._samples for segment in sample.segments]
        self._token_counts = Counter(segment.token for segment in segments)
        self._words = sorted({segment.text for segment in segments if not segment.slot})
        self._slot_groups: dict[str, dict[str | None, None]] = defaultdict(dict)
        for segment in segments:
            if segment.slot:
                self._slot_groups[segment.slot][segment.group] = None

    def parse_keyword(self, keyword: str) -> ParsedKeyword:
        """`keyword` is a text, or `slot=value`."""
        name, *value = (side.strip() for side in re.split("[=＝]", keyword, maxsplit=1))
        if value:
            slots = [slot for slot in self._slot_groups if normalize_text(slot) == normalize_text(name)]
            if not slots or not value[0]:
                names = ", ".join(sorted(self._slot_groups))
                raise InputError(f"invalid keyword {keyword!r}. Write slot=value, with one of: {names}.")
            return self._parse_value(value[0], slots)
        if slots := [slot for slot in self._slot_groups if self._lexicon.find_values(slot, keyword)]:
            return self._parse_value(keyword, slots)
        if keyword in self._words:
            return ParsedKeyword(keyword, [TokenSegment(keyword)], {None})
        if slots := [slot for slot in self._slot_groups if self._is_grammar_value(slot, keyword)]:
            return self._parse_value(keyword, slots)
        return self._parse_phrase(keyword) or self._parse_unseen(keyword)

    def _is_grammar_value(self, slot: str, text: str) -> bool:
        grammar = self._pools[slot].grammar
        return grammar is not None and GRAMMARS[grammar].can_parse(text)

    def _parse_value(self, text: str, slots: list[str]) -> ParsedKeyword:
        segments, domains = [], set()
        for slot in slots:
            values = self._lexicon.find_values(slot, text)
            domains |= {value.domain for value in values} or {None}
            canonical = next((value.canonical for value in values), None)
            matching = self._slot_groups[slot].keys() & {None, *(value.group for value in values)}
            # An unlisted value may be of any group.
            groups = [g for g in self._slot_groups[slot] if g in matching or not (values and matching)]
            segments += [TokenSegment(text, slot, group, canonical) for group in groups]
        return ParsedKeyword(text, sorted(segments, key=lambda s: -self._token_counts[s.token]), domains)

    def _parse_phrase(self, text: str) -> ParsedKeyword | None:
        """Encode a substring of a training template by its rarest word; the model generates the rest."""
        samples = [sample for sample in self._samples if text in sample.to_example().wording()]
        words = {segment.text for sample in samples for segment in sample.segments if not segment.slot}
        matches = [word for word in split_words(text) if word in words] or sorted(
            w for w in words if text in w
        )
        rarest = min(matches, key=self._token_counts.__getitem__, default=None)
        return ParsedKeyword(text, [TokenSegment(rarest)], {None}) if rarest else None

    def _parse_unseen(self, text: str) -> ParsedKeyword:
        classes: dict[str | None, list[str]] = {None: self._words}
        classes |= {name: [value.text for value in self._pools[name].values] for name in self._slot_groups}
        if slot := _predict_slot(text, classes):
            log.info("%s is new, and is read as a value of %s. To override, write slot=%s.", text, slot, text)
            return self._parse_value(text, [slot])
        similarities = {  # Equal characters at equal positions, then closeness in length.
            word: (sum(map(str.__eq__, word, text, strict=False)), -abs(len(word) - len(text)))
            for word in self._words
        }
        best = max(similarities.values(), default=(0, 0))
        if not best[0]:
            raise InputError(
                f"the generator has no word similar to the keyword {text!r}. For a slot value, write "
                f"slot={text}; otherwise add a question that contains it to the corpus."
            )
        nearest = [word for word in self._words if similarities[word] == best]
        log.info("%s is new, and is used like %s. For a value, write slot=%s.", text, "/".join(nearest), text)
        return ParsedKeyword(text, [TokenSegment(text, proxy_word=word) for word in nearest], {None})


def _predict_slot(text: str, classes: dict[str | None, list[str]]) -> str | None:
    """Naive Bayes on characters and part of speech. `classes` has each slot's values, and None's words."""
    # The dictionary often tags a place as a person, so all proper names count as one part of speech.
    tags = {word.text: "name" if word.tag.startswith(NAME_TAGS) else word.tag for word in load_dictionary(1)}

    def extract_features(word: str) -> set[tuple[str, str | None]]:
        return {("tag", tags.get(word)), ("end", word[-1]), *(("has", char) for char in word)}

    counts = {slot: Counter(f for w in words for f in extract_features(w)) for slot, words in classes.items()}
    total_counts: Counter[tuple[str, str | None]] = sum(counts.values(), Counter())
    total_size = sum(map(len, classes.values()))
    features = extract_features(text) & total_counts.keys()

    def compute_log_posterior(slot: str | None) -> float:
        size = len(classes[slot])
        likelihoods = ((counts[slot][f] + total_counts[f] / total_size) / (size + 1) for f in features)
        return math.log(size) + sum(map(math.log, likelihoods))

    candidates = [slot for slot in classes if classes[slot] and (slot or tags.get(text) != "name")]
    return max(candidates, key=compute_log_posterior, default=None)
