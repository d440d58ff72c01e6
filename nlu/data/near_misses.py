"""Hard examples for the on-topic head: off-topic near misses, and on-topic keywords in unknown contexts.

With only unrelated words as negatives, a model takes any text with 怎么, or with one character of a keyword,
as on topic: nothing else in a small corpus has them.
With near misses alone, it takes any unknown word as off topic.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random

from msgspec.structs import replace

from ...augment.dictionary import COMMON, is_chinese, load_dictionary
from ...augment.noise import add_noise
from ...augment.roles import find_roles
from ...schemas.example import Example, Slot
from ...schemas.schema import Schema
from .batches import KEYWORDS, NEAR_MISS
from .word_sampler import WordSampler

REPEATED_CHARACTER_PROBABILITY = 0.12
NOISE_ENDING_PROBABILITY = 0.6
NOISE_SAMPLE_SIZE = 1000
LOOKALIKE_PROBABILITY = 0.3
NOISE_PROBABILITY = 0.2  # Or a particle or a punctuation mark that only noise adds would count as on topic.
FREE_SLOT_PROBABILITY = 0.3
SHUFFLE_PROBABILITY = 0.3
MAX_WORD_LENGTH = 4


def generate_near_misses(schema: Schema, count: int, random_seed: int) -> list[Example]:
    """Return `count` near misses and `count` keyword examples, or none unless most templates are Chinese."""
    templates = [template.example for template in schema.wordings if is_chinese(template.example.text)]
    if 2 * len(templates) <= len(schema.wordings):
        return []
    generator = _NearMissGenerator(templates, find_roles(schema).free, Random(random_seed))
    methods = generator.generate_near_miss, generator.generate_keyword_example
    return [generate() for generate in methods for _ in range(count)]


class _NearMissGenerator:
    def __init__(self, templates: Sequence[Example], free_slots: frozenset[str], rng: Random) -> None:
        self._templates, self._free_slots, self._rng = templates, free_slots, rng
        self._frequencies = {word.text: word.frequency for word in load_dictionary()}
        self._all_words = WordSampler.from_dictionary(load_dictionary())
        self._common_words = WordSampler.from_dictionary(load_dictionary(COMMON))
        sample = rng.choices(templates, k=NOISE_SAMPLE_SIZE)
        noised = ((template.text, add_noise(template, rng).text) for template in sample)
        self._noise_endings = sorted({text[-1] for original, text in noised if text[:-1] == original})
        bigrams = {first + second for template in templates for first, second in pairwise(template.text)}
        lookalikes = defaultdict(list)  # By character: the two-character words with it that no template has.
        for word in load_dictionary():
            if len(word.text) == 2 and word.text not in bigrams:
                for character in word.text:
                    lookalikes[character].append(word)
        self._lookalikes = {key: WordSampler.from_dictionary(words) for key, words in lookalikes.items()}

    def generate_near_miss(self) -> Example:
        rng = self._rng
        text = ""
        if rng.random() >= REPEATED_CHARACTER_PROBABILITY:
            text = self._replace_content_words(rng.choice(self._templates))
        text = text or self._sample_character() * rng.randint(2, 6)
        example = Example(text=text, slots=())
        if rng.random() < NOISE_PROBABILITY:
            example = add_noise(example, rng)
        return replace(example, method=NEAR_MISS)

    def generate_keyword_example(self) -> Example:
        """Keep a template's slots and the rarer half of its words, and put common words around them."""
        rng = self._rng
        tokens = list(self._split_words(rng.choice(self._templates)))
        ranked = self._rank_words(tokens)
        replaceable = set(ranked[: len(ranked) // 2])
        words = self._common_words.sample_words(rng.randint(0, 2), rng)
        for token in tokens:
            if isinstance(token, Slot):
                words.append(token.value)
            elif token in replaceable:
                words += self._common_words.sample_words(rng.randint(0, 1), rng)
            else:
                words.append(token)
        words += self._common_words.sample_words(rng.randint(0, 2), rng)
        return Example(text="".join(words), slots=(), method=KEYWORDS)

    def _sample_character(self) -> str:
        """Return a particle or punctuation mark that noise appends to a template, or else any character."""
        if self._noise_endings and self._rng.random() < NOISE_ENDING_PROBABILITY:
            return self._rng.choice(self._noise_endings)
        return self._rng.choice(self._all_words.sample_words(1, self._rng)[0])

    def _rank_words(self, tokens: Sequence[str | Slot]) -> list[str]:
        """Return the distinct words outside slots, the most frequent in general text first."""
        words = {token for token in tokens if isinstance(token, str)}
        return sorted(words, key=lambda word: (-self._frequencies.get(word, 0), word))

    def _replace_content_words(self, template: Example) -> str:
        """Keep one to two thirds of the words outside slots: those most frequent in general text."""
        rng = self._rng
        tokens = list(self._split_words(template))
        ranked = self._rank_words(tokens)
        kept = set(ranked[: rng.randint(len(ranked) // 3, 2 * len(ranked) // 3)])
        words = []
        for token in tokens:
            if isinstance(token, Slot):
                is_kept = token.name in self._free_slots and rng.random() < FREE_SLOT_PROBABILITY
                words += [token.value] if is_kept else self._all_words.sample_words(rng.randint(0, 1), rng)
            elif token in kept:
                words.append(token)
            elif rng.random() < LOOKALIKE_PROBABILITY:
                words += self._lookalikes.get(rng.choice(token), self._all_words).sample_words(1, rng)
            else:
                words += self._all_words.sample_words(rng.choice((1, 1, 2)), rng)
        if rng.random() < SHUFFLE_PROBABILITY:
            rng.shuffle(words)
        return "".join(words).strip()

    def _split_words(self, template: Example) -> Iterator[str | Slot]:
        """Yield the slots, and the text between them cut at the longest dictionary word."""
        for piece in template.split_pieces():
            if isinstance(piece, Slot):
                yield piece
                continue
            while piece:
                lengths = range(MAX_WORD_LENGTH, 1, -1)
                length = next((length for length in lengths if piece[:length] in self._frequencies), 1)
                yield piece[:length]
                piece = piece[length:]
