"""Beam search."""

import torch
from torch import Tensor

from ..vocabulary import END, PAD
from .stepper import NEG_INF, DecoderState, Stepper


def decode_beam(stepper: Stepper, state: DecoderState, max_steps: int, width: int) -> Tensor:
    """Return the best of `width` beams from `state`, as tokens (B, max_steps) with PAD after END.

    A finished hypothesis stays in the beam with its score. Scores only fall, so a row stops when one leads.
    """
    output = state.keywords.new_full((len(state.keywords), max_steps), PAD)
    rows = torch.arange(len(output), device=output.device)
    scores = state.hidden.new_zeros(len(rows), 1)  # (B, beams): one beam at first
    hypotheses = output[:, :0]  # (B * beams, step)
    for step in range(max_steps):
        log_probs = stepper.compute_log_probs(state)
        is_finished = (hypotheses == END).any(1)
        log_probs[is_finished] = NEG_INF
        log_probs[is_finished, PAD] = 0.0
        beam_count, token_count = scores.shape[1], log_probs.shape[1]
        candidate_scores = (scores.view(-1, 1) + log_probs).view(len(rows), -1)  # (B, beams * V)
        scores, best = candidate_scores.topk(min(width, candidate_scores.shape[1]))
        parents = best // token_count + beam_count * torch.arange(len(rows), device=output.device)[:, None]
        extended = torch.cat([hypotheses[parents], (best % token_count)[..., None]], -1)
        output[rows, : step + 1] = extended[:, 0]
        is_active = (extended[:, 0] != END).all(1)
        if not is_active.any():
            break
        rows, scores, hypotheses = rows[is_active], scores[is_active], extended[is_active].flatten(0, 1)
        state = stepper.advance_state(hypotheses[:, -1], state.select_rows(parents[is_active].flatten()))
    return output
