"""Synonym replacement in the text between slots, from the bundled thesaurus."""

from functools import cache
from random import Random

from ..schemas.lexicon import Lexicon, select_outermost
from ..schemas.schema import Pool, Schema, Value
from .cue_words import CueWords
from .dictionary import read_thesaurus_lines

REPLACEMENT_PROBABILITY = 0.5

_Label = tuple[str | None, str | None]  # Domain, intent.


class SynonymReplacer:
    def __init__(self, schema: Schema, rng: Random, ignore_domain: bool) -> None:
        """With `ignore_domain`, the text between slots is assumed to be independent of the domain."""
        self._rng, self._ignore_domain = rng, ignore_domain
        # Each synset is a pool, named by its line of the thesaurus.
        lines = read_thesaurus_lines("synonyms.txt")
        thesaurus = Lexicon({line: Pool(tuple(map(Value, line.split()))) for line in lines})
        self._find_matches = cache(lambda text: select_outermost(thesaurus.find_matches(text)))
        self._get_candidates = cache(self._filter_synset)
        self._slot_values = Lexicon(schema.slots)
        self._cue_words = CueWords()
        for example in (template.example for template in schema.wordings):
            texts = example.list_plain_texts()
            words = (match.value.text for text in texts for match in self._find_matches(text))
            self._cue_words.add_words(words, self._build_label(example.domain, example.intent), example.seed)

    def replace_words(self, text: str, domain: str | None, intent: str | None) -> str:
        """Replace random words of `text` by synonyms that are safe for `domain` and `intent`."""
        label, output, position = self._build_label(domain, intent), "", 0
        for start, end, synset, _ in self._find_matches(text):
            if (
                start >= position
                and self._rng.random() < REPLACEMENT_PROBABILITY
                and (candidates := self._get_candidates(synset, label))
            ):
                output += text[position:start] + self._rng.choice(candidates)
                position = end
        return output + text[position:]

    def _build_label(self, domain: str | None, intent: str | None) -> _Label:
        return None if self._ignore_domain else domain, intent

    def _filter_synset(self, synset: str, label: _Label) -> list[str]:
        """Drop the words that are cues for exactly one other label, or that contain a slot value."""
        return [
            word
            for word in synset.split()
            if len(self._cue_words.find_other_labels(word, label)) != 1
            and not any(match.end - match.start > 1 for match in self._slot_values.find_matches(word))
        ]
