"""In-context synonyms from a masked language model.

The encoder's input is the sentence followed by a copy with the word masked, so its predictions are close to
the word in meaning. A prediction is accepted if the two words' contextual embeddings are similar.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..augment.dictionary import is_chinese, load_dictionary
from ..schemas.grammars import GRAMMARS
from ..training.batches import batch_by_length
from ..training.devices import select_device, use_mixed_precision
from ..training.pretrained import load_encoder, load_tokenizer
from ..training.progress import track_progress

WORD_LENGTHS = (2, 3, 4)  # Single characters are mostly particles, which have no synonyms.
MIN_WORD_FREQUENCY = 100
CANDIDATES_PER_WORD = 4
MIN_LOG_PROBABILITY = -12.0  # Of the new word, given the unmasked sentence.
MIN_SIMILARITY = 0.915  # A cosine, chosen by inspecting bert-base-chinese's candidates.
LAYER_FRACTION = 2 / 3  # The last layers encode the word's identity, and so separate synonyms.
CONTEXT_CHARACTERS = 16  # On each side.
BATCH_SIZE = 32


class WordContext(NamedTuple):
    before: str
    word: str
    after: str

    def to_window(self, mask_token: str) -> WordContext:
        """Truncate the context. A final full stop keeps the encoder from predicting one for the word."""
        before, after = self.before[-CONTEXT_CHARACTERS:], self.after[:CONTEXT_CHARACTERS]
        return WordContext(before.replace(mask_token, ""), self.word, after.replace(mask_token, "") or "。")


class SynonymFinder:
    def __init__(self, encoder_name: str) -> None:
        self._tokenizer = load_tokenizer(encoder_name)
        self._device = select_device()
        self._model = load_encoder(encoder_name, masked_lm=True).to(self._device)
        self._token_ids = self._tokenizer.get_vocab()
        self._pos_tags = {word.text: word.tag for word in load_dictionary(MIN_WORD_FREQUENCY)}
        # Candidates are whole dictionary words: the most probable characters seldom form one.
        usable = [word for word in self._pos_tags if self.is_supported(word) and len(set(word)) == len(word)]
        self._words = {length: [word for word in usable if len(word) == length] for length in WORD_LENGTHS}
        self._character_ids = {  # (length, words of that length)
            length: torch.tensor([[self._token_ids[word[i]] for word in words] for i in range(length)]).long()
            for length, words in self._words.items()
        }

    def is_supported(self, word: str) -> bool:
        is_known = word in self._pos_tags and all(is_chinese(c) and c in self._token_ids for c in word)
        return is_known and len(word) in WORD_LENGTHS

    def propose_synonyms(self, contexts: Sequence[WordContext]) -> list[tuple[int, str]]:
        """Return pairs of an index into `contexts` and a replacement word, the most probable first."""
        proposals = []
        for index, log_probs in self._map_batches(contexts, self._predict_masked, "finding synonyms"):
            old = contexts[index].word
            scores = log_probs.gather(1, self._character_ids[len(old)]).sum(0)
            best, word_indices = scores.topk(min(CANDIDATES_PER_WORD + 1, len(scores)))
            for score, word_index in zip(best.tolist(), word_indices.tolist(), strict=True):
                new = self._words[len(old)][word_index]
                if score > MIN_LOG_PROBABILITY and self._is_valid_replacement(old, new):
                    proposals.append((-score, index, new))
        return [(index, new) for _, index, new in sorted(proposals)]

    def verify_synonyms(self, proposals: Sequence[tuple[WordContext, str]]) -> list[bool]:
        """Return whether each of `proposals` has an embedding similar to that of the word it replaces."""
        pairs = [(context, context._replace(word=word)) for context, word in proposals]
        contexts = list(dict.fromkeys(context for pair in pairs for context in pair))
        results = self._map_batches(contexts, self._embed_words, "verifying synonyms")
        vectors = {contexts[index]: vector for index, vector in results}
        return [bool(torch.cosine_similarity(vectors[a], vectors[b], 0) > MIN_SIMILARITY) for a, b in pairs]

    def _is_valid_replacement(self, old: str, new: str) -> bool:
        # A numeral would answer the question: 第几 and 第一 are otherwise very similar.
        adds_numeral = any(GRAMMARS["number"].can_parse(char) for char in set(new) - set(old))
        return new != old and self._pos_tags[new][0] == self._pos_tags[old][0] and not adds_numeral

    def _map_batches(
        self, contexts: Sequence[WordContext], encode: Callable[..., Sequence[Tensor]], description: str
    ) -> Iterator[tuple[int, Tensor]]:
        windows = [context.to_window(self._tokenizer.mask_token) for context in contexts]
        batches = batch_by_length([len("".join(window)) for window in windows], BATCH_SIZE)
        for batch in track_progress(batches, description):
            with torch.inference_mode(), use_mixed_precision(self._device):
                results = encode([windows[index] for index in batch])
            yield from zip(batch, results, strict=True)

    def _predict_masked(self, windows: list[WordContext]) -> Sequence[Tensor]:
        """Return log-probabilities (word length, vocabulary) for each window's word."""
        mask = self._tokenizer.mask_token
        pairs = [
            (before + word + after, before + mask * len(word) + after) for before, word, after in windows
        ]
        inputs = self._tokenizer(pairs, padding=True, return_tensors="pt").to(self._device)
        is_masked = inputs["input_ids"] == self._tokenizer.mask_token_id
        # The hook projects only the masked positions onto the vocabulary, whatever the head is named.
        with self._model.get_output_embeddings().register_forward_pre_hook(lambda _, x: x[0][is_masked]):
            logits = self._model(**inputs).logits
        return logits.float().log_softmax(-1).cpu().split([len(window.word) for window in windows])

    def _embed_words(self, windows: list[WordContext]) -> Sequence[Tensor]:
        """Return the mean hidden state (hidden size,) of each window's word."""
        inputs = self._tokenizer(["".join(window) for window in windows], padding=True, return_tensors="pt")
        layers = self._model.base_model(**inputs.to(self._device), output_hidden_states=True).hidden_states
        hidden = layers[round(LAYER_FRACTION * (len(layers) - 1))].float().cpu()
        starts = [inputs.char_to_token(row, len(window.before)) for row, window in enumerate(windows)]
        return [
            hidden[row, start : start + len(windows[row].word)].mean(0) for row, start in enumerate(starts)
        ]
