"""Confidence calibration by Platt scaling, and the thresholds on the on-topic logit."""

import math
from collections.abc import Sequence
from statistics import fmean, median, pstdev

import torch
from msgspec.structs import replace
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ..report.accuracy import score
from ..runtime.metadata import Calibration, compute_log_odds
from ..schemas.example import Example
from ..training.batches import batch_by_length
from .data.batches import Collator
from .data.dataset import PRIOR_CALIBRATION, TrainingData, drop_long_examples
from .data.transfer_set import Mutator
from .model.joint import JointModel

PRIOR_STRENGTH = 2.0  # The L2 penalty towards PRIOR_CALIBRATION, which regularizes a small dev set.
MAX_SAMPLE_SIZE = 1000
MAX_REFUSED_FRACTION = 0.03
REFUSAL_LOGIT_FRACTION = 0.4  # Of the median on-topic logit.
MIDPOINT_LOGIT_FRACTION = 0.2  # Of the training examples' median on-topic logit.
MAX_BELOW_MIDPOINT_FRACTION = 0.1  # Of the dev examples.
MIN_DEV_EXAMPLES = 10  # Fewer do not show how low the logit of a real question can be.
MIN_SEEDS = 100  # With fewer, real questions often share no word with any seed, and get a negative logit.
OFF_TOPIC_SAMPLE_SIZE = 200
CALIBRATION_RANDOM_SEED = 2**32  # Not one that training uses, so that the sample is unseen.


def calibrate_model(model: JointModel, data: TrainingData) -> None:
    """Fit `model.metadata.calibration` to `data.dev`, or start from `data.calibration` if that is empty."""
    dev, fallback = _subsample_examples(data.dev), data.calibration
    slope, offset = _fit_platt_scaling(model, dev) if dev else (fallback.slope, fallback.offset)
    dev_logits = _compute_on_topic_logits(model, dev)
    training_logits = _compute_on_topic_logits(model, _subsample_examples(data.rows))
    threshold = _compute_refusal_threshold(dev_logits or training_logits)
    midpoint = MIDPOINT_LOGIT_FRACTION * median(training_logits)
    if not dev:
        threshold = min(threshold, fallback.refuse_below or 0.0)
        if fallback.on_topic_midpoint is not None:
            midpoint = min(midpoint, fallback.on_topic_midpoint)
    if len(dev) >= MIN_DEV_EXAMPLES:
        midpoint = min(midpoint, sorted(dev_logits)[int(MAX_BELOW_MIDPOINT_FRACTION * len(dev))])
    elif len(data.schema.list_seeds()) < MIN_SEEDS:
        mutator = Mutator(data.rows, data.schema, CALIBRATION_RANDOM_SEED)
        off_topic = mutator.generate_off_topic_examples(OFF_TOPIC_SAMPLE_SIZE)
        threshold = min(threshold, median(_compute_on_topic_logits(model, off_topic)))
    model.metadata = replace(model.metadata, calibration=Calibration(slope, offset, threshold, midpoint))


def _subsample_examples(examples: Sequence[Example]) -> list[Example]:
    return drop_long_examples(examples[:: 1 + len(examples) // MAX_SAMPLE_SIZE])


def _compute_refusal_threshold(logits: Sequence[float]) -> float:
    """Real off-topic text scores between the synthetic negatives and the on-topic `logits`."""
    ordered = sorted(logits)
    quantile = ordered[min(max(1, int(MAX_REFUSED_FRACTION * len(ordered))), len(ordered) - 1)]
    lower_tail = fmean(ordered) - 2 * pstdev(ordered)  # A dozen logits give a spread, but no 3% quantile.
    return min(REFUSAL_LOGIT_FRACTION * median(ordered), quantile, lower_tail)


def _fit_platt_scaling(model: JointModel, dev: Sequence[Example]) -> list[float]:
    """Return the slope and offset of a logistic regression of correctness on uncalibrated log-odds."""
    model.metadata = replace(model.metadata, calibration=Calibration())
    predictions = model.create_predictor().predict(example.text for example in dev)
    is_correct = torch.ones(len(dev))
    is_correct[[error.row - 1 for error in score(dev, predictions).errors]] = 0
    log_odds = torch.tensor([compute_log_odds(math.log(max(p.confidence, 1e-4))) for p in predictions])
    prior = torch.tensor([PRIOR_CALIBRATION.slope, PRIOR_CALIBRATION.offset])
    parameters = prior.clone().requires_grad_()

    def compute_loss() -> Tensor:
        parameters.grad = None
        logits = parameters[0] * log_odds + parameters[1]
        cross_entropy = binary_cross_entropy_with_logits(logits, is_correct, reduction="sum")
        loss = cross_entropy + PRIOR_STRENGTH * (parameters - prior).square().sum()
        loss.backward()
        return loss

    torch.optim.LBFGS([parameters], line_search_fn="strong_wolfe").step(compute_loss)
    return parameters.tolist()


@torch.no_grad()
def _compute_on_topic_logits(model: JointModel, examples: Sequence[Example]) -> list[float]:
    """Return one logit for each of `examples`, in no particular order."""
    collate, logits = Collator(model.metadata), []
    for indices in batch_by_length([len(example.text) for example in examples], 64):
        batch = collate([Example(text=examples[index].text, slots=()) for index in indices], model.device)
        logits += model.network(*batch.inputs)[-1].on_topic.tolist()
    return logits
