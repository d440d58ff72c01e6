"""Distractors: common words inserted between slots, so that a model learns to tag unknown words as O."""

from random import Random

from ..schemas.grammars import find_all
from ..schemas.lexicon import Lexicon
from ..schemas.schema import Schema, Template
from .dictionary import COMMON, NAME_TAGS, is_chinese, load_dictionary
from .segments import Segment, build_template

CHARACTERS_PER_DISTRACTOR = 7  # Limits the number of distractors in a text.
MAX_UNSEEN_FRACTION = 0.3  # Above it, a slot has an open vocabulary.


class Distractor:
    def __init__(self, schema: Schema, rng: Random) -> None:
        self._rng = rng
        lexicon = Lexicon(schema.slots)
        self._open_slots = {
            slot
            for slot, pool in schema.slots.items()
            if not pool.grammar and pool.estimate_unseen_fraction() > MAX_UNSEEN_FRACTION
        }
        # A word that could be a slot value would be mislabelled outside a slot.
        self._words = [
            word.text
            for word in load_dictionary(COMMON)
            if not word.tag.startswith(NAME_TAGS)
            and not any(find_all(word.text))
            and not any(lexicon.find_matches(word.text))
        ]

    def __call__(self, template: Template) -> Template:
        """Return `template` with distractors inserted, or unchanged if it is not Chinese."""
        source, rng = template.example, self._rng
        if not (self._words and is_chinese(source.text)):
            return template
        segments = Segment.from_example(source, template.groups)
        for _ in range(rng.randint(1, max(1, len(source.text) // CHARACTERS_PER_DISTRACTOR))):
            # Squaring favours the more frequent words, which come first.
            word = self._words[int(rng.random() ** 2 * len(self._words))]
            if positions := self._find_insert_positions(segments):
                segments.insert(rng.choice(positions), Segment(word))
        return build_template(
            segments, domain=source.domain, intent=source.intent, seed=source.seed, method="distract"
        )

    def _find_insert_positions(self, segments: list[Segment]) -> list[int]:
        """Exclude positions next to an open-vocabulary slot, where an unknown word is probably the value."""
        excluded = {i + side for i, s in enumerate(segments) if s.slot in self._open_slots for side in (0, 1)}
        return [position for position in range(len(segments) + 1) if position not in excluded]
