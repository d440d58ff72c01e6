"""The batched forward pass of a frozen pretrained encoder."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from ..schemas.text import normalize_text
from .batches import batch_by_length
from .devices import select_device, trim_heap, use_mixed_precision
from .pretrained import load_encoder, load_tokenizer
from .progress import track_progress

BATCH_SIZE = 64
MAX_TOKENS = 128
_OPTIONS = {"padding": True, "truncation": True, "max_length": MAX_TOKENS, "split_special_tokens": True}


class FrozenEncoder:
    def __init__(self, name: str) -> None:
        """`name` is a hub name or a directory."""
        self._device = select_device()
        self._tokenizer, self._model = load_tokenizer(name), load_encoder(name).to(self._device)
        self.hidden_size: int = self._model.config.hidden_size

    def encode_batches(self, texts: Sequence[str], label: str) -> Iterator[tuple[list[int], Any, Tensor]]:
        """Yield each batch's indices in `texts`, tokenizer output and last layer (batch, tokens, hidden).

        `label` names the progress bar. Exhaust the iterator: no_grad and autocast stay on between batches,
        so that the weights are cast only once.
        """
        texts = [normalize_text(text) for text in texts]  # bert-base-chinese has no capital letters.
        trim_heap()
        with torch.no_grad(), use_mixed_precision(self._device):
            for indices in track_progress(batch_by_length(list(map(len, texts)), BATCH_SIZE), label):
                inputs = self._tokenizer([texts[index] for index in indices], return_tensors="pt", **_OPTIONS)
                yield indices, inputs, self._model(**inputs.to(self._device)).last_hidden_state.float()
