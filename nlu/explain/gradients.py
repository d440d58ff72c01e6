"""Integrated gradients (Sundararajan, Taly and Yan, 2017) over the characters of a text.

The path runs from a baseline (alpha = 0: unknown tokens and no matches) to the text (alpha = 1). The
integral of a score's gradient along it attributes the change in that score to the inputs.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from ...runtime.inputs import Featurizer
from ...schemas.extras import import_extra
from ..model.heads import StageOutput
from ..model.network import Network
from .explanation import Attribution, Head

MAX_GAP = 0.05  # The relative completeness error.
STEPS_PER_INTERVAL = 6
MAX_INTERVALS = 128
TOKENS_PER_BATCH = 1024

type ScoreFunction = Callable[[StageOutput], Tensor]  # Returns (batch,).


def score_label(head: Head, label_id: int, output: StageOutput) -> Tensor:
    return _compute_log_odds(getattr(output, head), label_id)


def score_slot(slot_id: int, start: int, end: int, output: StageOutput) -> Tensor:
    """Return the mean log-odds of the slot's BIO tags over the token positions from `start` to `end`."""
    begin_tag = 2 * slot_id + 1
    begin = _compute_log_odds(output.emissions[:, start, None], begin_tag)
    inside = _compute_log_odds(output.emissions[:, start + 1 : end], begin_tag + 1)
    return torch.cat([begin, inside], 1).mean(1)


def _compute_log_odds(scores: Tensor, label_id: int) -> Tensor:
    """Reduce `scores` (..., classes) to (...). Unlike a log-probability, log-odds do not saturate."""
    others = torch.cat([scores[..., :label_id], scores[..., label_id + 1 :]], -1)
    return scores[..., label_id] - others.logsumexp(-1)


class _Interval(NamedTuple):
    start: float  # Alpha.
    end: float
    attributions: Tensor  # (2, positions): to the tokens, and to the matches.
    error: float


class Attributor:
    """Attributes the scores of one stage of a network to the characters of one text."""

    def __init__(self, network: Network, stage: int, featurize: Featurizer, text: str) -> None:
        self._network, self._stage, self._text_length = network, stage, len(text)
        self.tokens = featurize.tokenizer.encode(text)
        self._ids, self._lengths, features = map(torch.from_numpy, featurize([text], [self.tokens]))
        unknown_ids = self._ids.clone()
        unknown_ids[:, 1:-1] = featurize.tokenizer.unknown_id
        with torch.no_grad():
            self._baseline = network.encoder(unknown_ids), torch.zeros_like(features)
            self._inputs = network.encoder(self._ids), features
        self._outputs: dict[float, StageOutput] = {}  # By alpha. All scores share the interval ends.

    def attribute_score(self, score: ScoreFunction) -> Attribution:
        """Integrate `score` adaptively: bisect the worst interval until the total error is within MAX_GAP.

        A score changes within a small part of the path, so steps are added only there. Absolute errors
        are summed, so that two cannot cancel.
        """
        baseline, final = self._evaluate_score(score, 0), self._evaluate_score(score, 1)
        change = abs(final - baseline)
        intervals = [self._integrate_interval(score, 0, 1)]
        while sum(i.error for i in intervals) > MAX_GAP * change and len(intervals) < MAX_INTERVALS:
            intervals.sort(key=lambda interval: interval.error)
            start, end, *_ = intervals.pop()
            middle = (start + end) / 2
            intervals += (self._integrate_interval(score, *ends) for ends in ((start, middle), (middle, end)))
        attributions = torch.stack([interval.attributions for interval in intervals]).sum(0)
        characters = self._distribute_over_characters(attributions.sum(0))
        return Attribution(
            score=final,
            baseline=baseline,
            characters=characters,
            from_matches=float(attributions[1].sum()),
            gap=abs(sum(characters) - (final - baseline)) / change if change else 0.0,
            steps=STEPS_PER_INTERVAL * len(intervals),
        )

    def _integrate_interval(self, score: ScoreFunction, start: float, end: float) -> _Interval:
        captum = import_extra("captum.attr", "explain")
        by_input = captum.IntegratedGradients(lambda *inputs: score(self._run_network(*inputs))).attribute(
            self._interpolate_inputs(end),
            self._interpolate_inputs(start),
            n_steps=STEPS_PER_INTERVAL,
            internal_batch_size=max(1, TOKENS_PER_BATCH // len(self.tokens.ids)),
        )
        attributions = torch.stack([values[0].detach().double().sum(1) for values in by_input])
        change = self._evaluate_score(score, end) - self._evaluate_score(score, start)
        return _Interval(start, end, attributions, abs(float(attributions.sum()) - change))

    def _interpolate_inputs(self, alpha: float) -> tuple[Tensor, ...]:
        return tuple(torch.lerp(*ends, alpha) for ends in zip(self._baseline, self._inputs, strict=True))

    @torch.no_grad()
    def _evaluate_score(self, score: ScoreFunction, alpha: float) -> float:
        if alpha not in self._outputs:
            self._outputs[alpha] = self._run_network(*self._interpolate_inputs(alpha))
        return float(score(self._outputs[alpha]))

    def _run_network(self, embeddings: Tensor, features: Tensor) -> StageOutput:
        """Run with `embeddings` (batch, positions, hidden) as the input of the first layer."""
        ids, lengths = self._ids.expand(len(embeddings), -1), self._lengths.expand(len(embeddings))
        with self._network.encoder.register_forward_hook(lambda *_: embeddings):
            return self._network(ids, lengths, features)[self._stage]

    def _distribute_over_characters(self, attributions: Tensor) -> list[float]:
        """Split `attributions` (positions,) evenly over each token's characters. [CLS] and [SEP] get none."""
        characters = torch.zeros(self._text_length, dtype=attributions.dtype)
        for value, start, end in zip(attributions[1:-1], self.tokens.starts, self.tokens.ends, strict=True):
            span = characters[min(start, len(characters) - 1) : max(end, start + 1)]  # A token may be empty.
            span += value / len(span)
        return characters.tolist()
