"""The manifest of a torch or ONNX model directory: everything except the weights."""

import math
from pathlib import Path

from msgspec import Struct

from ..schemas.errors import InputError
from ..schemas.schema import Pool
from ..schemas.storage.versioned import MANIFEST_FILE, read_versioned
from .labels import Labels
from .tokens import Tokenizer

MAX_CHARACTERS = 500  # With [CLS] and [SEP], a text then fits BERT's 512 positions.


class Calibration(Struct, frozen=True):
    """Platt scaling, from the log-probability of a prediction to the probability that it is correct."""

    slope: float = 1.0
    offset: float = 0.0
    refuse_below: float | None = None  # Threshold on the on-topic logit. None: never refuse.
    on_topic_midpoint: float | None = None  # The on-topic logit that caps confidence at 0.5. None: no cap.

    def compute_confidence(self, log_probability: float) -> float:
        return _compute_sigmoid(self.slope * compute_log_odds(log_probability) + self.offset)

    def cap_confidence(self, confidence: float, on_topic_logit: float) -> float:
        """Limit `confidence` to the probability that a text with `on_topic_logit` is on topic."""
        if self.on_topic_midpoint is None:
            return confidence
        return min(confidence, _compute_sigmoid(on_topic_logit - self.on_topic_midpoint))


def _compute_sigmoid(logit: float) -> float:
    return round(0.5 + 0.5 * math.tanh(logit / 2), 4)  # Unlike exp, tanh cannot overflow.


def compute_log_odds(log_probability: float) -> float:
    return log_probability - math.log(max(-math.expm1(log_probability), 1e-6))


class ModelMetadata(Struct, frozen=True, kw_only=True):
    labels: Labels
    tokenizer: Tokenizer
    pools: dict[str, Pool]
    transitions: list[list[float]] = []  # CRF scores, (tags, tags).
    calibration: Calibration = Calibration()
    stages: int = 1
    patience: int = 1  # PABEE's. See `run_stages` for this and `exit_probability`.
    exit_probability: float = 0.0


def read_metadata(directory: Path) -> ModelMetadata:
    if not (directory / MANIFEST_FILE).is_file():
        raise InputError("there is no model here. Check the path, or train one with `aug run`.", directory)
    return read_versioned(directory / MANIFEST_FILE, ModelMetadata)
