"""Texts outside the corpus: the transfer set that the teacher labels, and off-topic negatives."""

from collections.abc import Iterable, Sequence
from random import Random

from ...augment.dictionary import is_chinese, load_dictionary, read_thesaurus_lines
from ...augment.roles import find_roles
from ...schemas.example import Example, Slot
from ...schemas.schema import Schema
from .batches import OFF_TOPIC, UNLABELLED
from .dataset import drop_long_examples
from .value_synthesis import ValueSynthesizer
from .word_sampler import WordSampler


class Mutator:
    def __init__(self, examples: Sequence[Example], schema: Schema, random_seed: int) -> None:
        self._examples, self._rng = examples, Random(random_seed)
        self._synthesizer = ValueSynthesizer(schema.slots, probability=0.8)
        self._free_slots = find_roles(schema).free
        self._is_chinese = 2 * sum(is_chinese(example.text) for example in examples) > len(examples)
        self._separator = "" if self._is_chinese else " "
        if self._is_chinese:
            self._phrases = [word for line in read_thesaurus_lines("synonyms.txt") for word in line.split()]
            self._words = WordSampler.from_dictionary(load_dictionary())
        else:
            self._phrases = [word for example in examples for word in example.text.split()]
            self._words = WordSampler(self._phrases, [1] * len(self._phrases))

    def mutate_text(self) -> Example:
        """Perturb a random example's values and edit up to three chunks, which may invalidate its labels."""
        rng = self._rng
        chunks = self._split_chunks(self._synthesizer.perturb_values(rng.choice(self._examples), rng))
        for _ in range(rng.randint(0, 3)):
            index, draw = rng.randrange(len(chunks) + 1), rng.random()
            if draw < 0.35:
                chunks[index : index + 1] = self._words.sample_words(1, rng)
            elif draw < 0.5:
                chunks[index:index] = self._words.sample_words(1, rng)
            elif draw < 0.65:
                del chunks[index : index + 1]
            elif draw < 0.85:
                chunk = rng.choice(self._split_chunks(rng.choice(self._examples)))
                chunks[index : index + rng.randint(0, 1)] = [chunk]
            else:
                donor = self._split_chunks(rng.choice(self._examples))
                chunks[index:] = donor[rng.randrange(len(donor)) :]
        text = self._separator.join(chunks).strip() or self._words.sample_words(1, rng)[0]
        return Example(text=text, slots=(), method=UNLABELLED)

    def generate_off_topic_examples(self, count: int) -> list[Example]:
        texts = (self._generate_off_topic_text() for _ in range(count))
        return drop_long_examples(Example(text=text, slots=(), method=OFF_TOPIC) for text in texts)

    def _generate_off_topic_text(self) -> str:
        """Mix random words with generic phrases, times and places, so that those do not signal the topic."""
        rng = self._rng
        chunks = self._words.sample_words(rng.randint(1, 4), rng)
        chunks += rng.choices(self._phrases, k=rng.randint(0, 2))
        slots = rng.choice(self._examples).slots
        chunks += (slot.value for slot in slots if slot.name in self._free_slots and rng.random() < 0.3)
        rng.shuffle(chunks)
        donor = self._split_chunks(rng.choice(self._examples), include_values=False)
        if len(donor) > 2:
            chunks = donor[: rng.randint(0, 1)] + chunks + donor[len(donor) - rng.randint(0, 1) :]
        return self._separator.join(chunks).strip()

    def _split_chunks(self, example: Example, include_values: bool = True) -> list[str]:
        """Split `example` into whole slot values and word-sized chunks of the remaining text."""
        chunks = []
        for piece in example.split_pieces():
            if isinstance(piece, Slot):
                chunks += [piece.value] * include_values
            elif not self._is_chinese:
                chunks += piece.split()
            else:
                while piece:
                    length = self._rng.randint(1, 3)
                    chunks.append(piece[:length])
                    piece = piece[length:]
        return chunks or [example.text]


def build_transfer_set(
    unlabelled: Iterable[str], mutator: Mutator, token_count: int, random_seed: int
) -> list[Example]:
    """Fill `token_count` tokens with `unlabelled` texts, which help most, and then from `mutator`."""
    texts = sorted(set(unlabelled))
    Random(random_seed).shuffle(texts)
    examples: list[Example] = []
    while token_count > 0 or not examples:
        example = Example(text=texts.pop(), slots=(), method=UNLABELLED) if texts else mutator.mutate_text()
        examples += drop_long_examples([example])
        token_count -= len(example.text) + 2
    return examples
