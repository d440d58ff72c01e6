"""Incremental decoding: the model one step at a time, under the keyword constraints."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding

from ..model import KeywordLSTM, KeywordMemory, apply_lstm_cell, count_required_emissions
from ..vocabulary import END, START

NEG_INF = float("-inf")


class DecoderState(NamedTuple):
    hidden: Tensor  # (B, H)
    cell: Tensor  # (B, H)
    gates: Tensor  # (B, 4H): the terms of the next step's gates that do not depend on its token
    coverage: Tensor  # (B, K)
    remaining: Tensor  # (B, K): emissions of each keyword's token that are still required
    keywords: Tensor  # (B, K)
    condition: Tensor  # (B, E)
    prefix: Tensor  # (B, P): forced next tokens
    memory: KeywordMemory

    def select_rows(self, rows: Tensor) -> DecoderState:
        # `index_select` copies whole rows, and is several times as fast as indexing.
        fields: list[Any] = [field.index_select(0, rows) for field in self[:-1]]
        memory = KeywordMemory._make(field.index_select(0, rows) for field in self.memory)
        return DecoderState._make([*fields, memory])


class Stepper:
    """`is_unconstrained` (V,) marks the tokens that a row may emit without their being its keywords."""

    def __init__(self, model: KeywordLSTM, is_unconstrained: Tensor) -> None:
        self._model = model
        self._token_gates = model.token_gates(model.embedding.weight)  # (V, 4H)
        self._logit_mask = torch.where(is_unconstrained, 0.0, NEG_INF)

    def create_state(self, keywords: Tensor, conditions: Tensor) -> DecoderState:
        """Return the state after START, for `keywords` (B, K) and `conditions` (B, 2)."""
        model, memory = self._model, self._model.encode_keywords(keywords)
        zeros = memory.values.new_zeros(len(keywords), model.config.hidden_size)
        remaining, condition = count_required_emissions(keywords), model.embedding(conditions).sum(1)
        guide = _compute_guide(memory, remaining, condition)
        gates, coverage = model.apply_attention(memory, zeros, torch.ones_like(memory.budget), guide)
        prefix = keywords[:, :0]
        state = DecoderState(zeros, zeros, gates, coverage, remaining, keywords, condition, prefix, memory)
        return self.advance_state(keywords.new_full((len(keywords),), START), state)

    def advance_state(self, tokens: Tensor, state: DecoderState) -> DecoderState:
        """Return the successor of `state` after emitting `tokens` (B,)."""
        hidden, cell = apply_lstm_cell(embedding(tokens, self._token_gates).add_(state.gates), state.cell)
        remaining = state.remaining - (state.keywords == tokens[:, None]).long()
        guide = _compute_guide(state.memory, remaining, state.condition)
        gates, coverage = self._model.apply_attention(state.memory, hidden, state.coverage, guide)
        prefix = state.prefix[:, 1:]
        return state._replace(
            hidden=hidden, cell=cell, gates=gates, coverage=coverage, remaining=remaining, prefix=prefix
        )

    def compute_next_hidden(self, candidates: Tensor, state: DecoderState) -> Tensor:
        """Return the hidden states (B, k, H) after each of `candidates` (B, k), which share one attention."""
        gates = embedding(candidates, self._token_gates).add_(state.gates[:, None])
        return apply_lstm_cell(gates, state.cell[:, None])[0]

    def compute_log_probs(self, state: DecoderState) -> Tensor:
        """Return the next token's log-probabilities (B, V), normalized over the allowed tokens."""
        logits = self._model.output(state.hidden)
        if state.prefix.shape[1]:
            return torch.full_like(logits, NEG_INF).scatter_(1, state.prefix[:, :1], 0.0)
        masked = logits + self._logit_mask
        if self._model.config.guided:
            keywords, is_pending = state.keywords, state.remaining > 0
            is_allowed = ((keywords[:, :, None] == keywords[:, None]) & is_pending[:, None]).any(-1)
            masked.scatter_(1, keywords, logits.gather(1, keywords).masked_fill(~is_allowed, NEG_INF))
            masked[:, END].masked_fill_(is_pending.any(1), NEG_INF)
        return masked.log_softmax(-1)


def _compute_guide(memory: KeywordMemory, remaining: Tensor, condition: Tensor) -> Tensor:
    return ((remaining > 0)[..., None] * memory.values).sum(1) + condition  # (B, E)
