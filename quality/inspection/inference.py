"""Predictions for the messages of conversations, in batches that span conversations."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, tee

from ...runtime.metadata import MAX_CHARACTERS
from ...runtime.model import Model
from .conversations import Conversation

_SENTENCE_END = re.compile(r"(?<=[。！？!?；;\n])(?![。！？!?；;\n])|(?<=\.\s)")
# The remainder if it fits; else the longest prefix that ends in a comma or space; else MAX_CHARACTERS.
_CHUNK = re.compile(
    rf".{{1,{MAX_CHARACTERS}}}\Z|.{{1,{MAX_CHARACTERS - 1}}}[，,、\s]|.{{{MAX_CHARACTERS}}}", re.DOTALL
)


def split_long_text(text: str) -> list[str]:
    """Return `text` whole if it is within MAX_CHARACTERS, or else by sentence. Only whitespace is dropped."""
    if len(text) <= MAX_CHARACTERS:
        return [text]
    chunks = (chunk.strip() for sentence in _SENTENCE_END.split(text) for chunk in _CHUNK.findall(sentence))
    return list(filter(None, chunks))


def attach_predictions(conversations: Iterable[Conversation], model: Model) -> Iterator[Conversation]:
    """Yield `conversations`, with each message's `predictions` set by `model`."""
    inputs, outputs = tee(conversations)
    texts = (text for _, messages in inputs for message in messages for text in split_long_text(message.text))
    predictions = model.stream(texts)
    for conversation in outputs:
        for message in conversation.messages:
            message.predictions = tuple(islice(predictions, len(split_long_text(message.text))))
        yield conversation
