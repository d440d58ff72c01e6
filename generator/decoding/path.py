"""Decoders that keep one hypothesis for each row. Each returns tokens (B, max_steps), with PAD after END."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import normalize

from ..vocabulary import END, PAD
from .stepper import NEG_INF, DecoderState, Stepper

# (state of the unfinished rows, their indices in the batch, step index) -> their next tokens
TokenSelector = Callable[[DecoderState, Tensor, int], Tensor]


def decode_greedy(stepper: Stepper, start: DecoderState, max_steps: int) -> Tensor:
    return _decode_path(stepper, start, max_steps, lambda s, *_: stepper.compute_log_probs(s).argmax(-1))


def decode_nucleus(
    stepper: Stepper, start: DecoderState, max_steps: int, top_p: float, rng: torch.Generator
) -> Tensor:
    """Sample with `rng` from the smallest set of tokens whose total probability reaches `top_p`."""

    def select_tokens(state: DecoderState, *_: object) -> Tensor:
        probs, tokens = stepper.compute_log_probs(state).exp().sort(-1, descending=True)
        cumulative = probs.cumsum(-1)
        cutoff = (cumulative < top_p * cumulative[:, -1:]).sum(-1, keepdim=True)
        draws = torch.rand(cutoff.shape, generator=rng, device=rng.device) * cumulative.gather(1, cutoff)
        return tokens.gather(1, torch.searchsorted(cumulative, draws))[:, 0]

    return _decode_path(stepper, start, max_steps, select_tokens)


def decode_contrastive(stepper: Stepper, start: DecoderState, max_steps: int, k: int, alpha: float) -> Tensor:
    """y_t = argmax over z in the top `k` of (1 - alpha) P(z) - alpha max_(i<t) cos(h_z, h_i)."""
    history = start.hidden.new_empty(max_steps, *start.hidden.shape)  # (T, B, H)

    def select_tokens(state: DecoderState, rows: Tensor, step: int) -> Tensor:
        history[step, rows] = normalize(state.hidden, dim=-1)
        log_probs = stepper.compute_log_probs(state)
        best, candidates = log_probs.topk(min(k, log_probs.shape[1]))  # (B, k)
        hidden = normalize(stepper.compute_next_hidden(candidates, state), dim=-1)
        similarity = (hidden @ history[: step + 1].index_select(1, rows).permute(1, 2, 0)).amax(-1)
        scores = ((1 - alpha) * best.exp() - alpha * similarity).masked_fill(best == NEG_INF, NEG_INF)
        # END wins if it is the top candidate: it repeats nothing, and skipping it starts a run-on sentence.
        scores[candidates[:, 0] == END, 1:] = NEG_INF
        return candidates.gather(1, scores.argmax(-1, keepdim=True))[:, 0]

    return _decode_path(stepper, start, max_steps, select_tokens)


def _decode_path(stepper: Stepper, state: DecoderState, max_steps: int, selector: TokenSelector) -> Tensor:
    output = state.keywords.new_full((len(state.keywords), max_steps), PAD)
    rows = torch.arange(len(output), device=output.device)
    for step in range(max_steps):
        output[rows, step] = tokens = selector(state, rows, step)
        active = (tokens != END).nonzero()[:, 0]
        if not len(active):
            break
        if len(active) < len(rows):
            rows, tokens, state = rows[active], tokens[active], state.select_rows(active)
        state = stepper.advance_state(tokens, state)
    return output
