"""Word segmentation of examples, and the encoder's states for examples and words."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...schemas.example import Example
from ...schemas.text import normalize_text
from ...training.encoding import FrozenEncoder

WORD = re.compile(r"[a-z]+|[0-9]+|\S")  # For normalized text. Each Chinese character is a word.

Span = tuple[int, int]


class EncoderStates(NamedTuple):
    """The encoder's last layer. With no encoder, hidden is 0."""

    examples: np.ndarray  # (examples, hidden), mean-pooled.
    words: np.ndarray  # (words of all examples, hidden), float16. Empty if no example has slots.


def split_word_spans(example: Example) -> list[Span]:
    """Return the character spans of the words of `example`. None crosses a slot boundary."""
    text = normalize_text(example.text)
    edges = [0, *(offset for slot in example.slots for offset in (slot.start, slot.end)), len(text)]
    return [word.span() for start, end in pairwise(edges) for word in WORD.finditer(text, start, end)]


def encode_examples(examples: Sequence[Example], encoder: str | None) -> EncoderStates:
    """Run `encoder` over `examples`. One pass serves every fold, since the encoder sees no label."""
    has_slots = any(example.slots for example in examples)
    spans = [split_word_spans(example) if has_slots else [] for example in examples]
    first_rows = np.cumsum([0, *map(len, spans)])
    model = None if encoder is None else FrozenEncoder(encoder)
    size = model.hidden_size if model else 0
    example_states = np.zeros((len(examples), size), np.float32)
    word_states = np.zeros((first_rows[-1], size), np.float16)
    texts = [example.text for example in examples]
    for indices, inputs, states in model.encode_batches(texts, "Encoding") if model else ():
        for index, encoding, vectors in zip(indices, inputs.encodings, states.cpu().numpy(), strict=True):
            example_states[index] = vectors[: sum(encoding.attention_mask)].mean(0)
            for row, (start, _) in enumerate(spans[index], first_rows[index]):
                if (token_index := encoding.char_to_token(start)) is not None:  # None past MAX_TOKENS.
                    word_states[row] = vectors[token_index]
    return EncoderStates(example_states, word_states)
