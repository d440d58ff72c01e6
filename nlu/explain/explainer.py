"""A model's prediction for a text, with an explanation of each of its labels."""

import logging
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from ...runtime import onnx_model
from ...runtime.model import Model
from ...runtime.prediction import Prediction
from ...schemas.errors import InputError
from ..model.joint import ARCHITECTURE_FILE, JointModel
from .cache import load_representers
from .explanation import Evidence, Explanation, Head, Part
from .gradients import MAX_GAP, Attributor, score_label, score_slot
from .provenance import find_run_directory, load_source_model
from .representers import Representers, compute_pooled_features, get_head_classes

log = logging.getLogger(__name__)


class Explainer:
    def __init__(
        self, directory: Path, run_directory: Path | None = None, values: Sequence[Path] = ()
    ) -> None:
        """Explain the predictions of the model in `directory`, with the extra value tables `values`.

        If `directory` was moved, `run_directory` has its training examples and an export's torch weights.
        """
        self.run_directory = find_run_directory(directory, run_directory or directory.parent)
        if (directory / ARCHITECTURE_FILE).exists():
            self.source, self.model = directory, JointModel.load(directory)
            predictor = self.model.create_predictor()
        else:  # The export still predicts, since int8 can change a label.
            predictor = onnx_model.load_onnx_model(directory)
            self.source, self.model = load_source_model(directory, self.run_directory)
        self.model.network.cpu()  # cuDNN computes an LSTM's gradients only in training mode.
        metadata = (predictor.with_values(values) if values else predictor).card
        self._stages, self._last_stage = predictor.stages, 0
        self._predictor = Model(metadata, [partial(self._run_stage, i) for i in range(metadata.stages)])
        self.featurize = self._predictor.featurizer

    def _run_stage(self, stage: int, *inputs: np.ndarray) -> Sequence[np.ndarray]:
        self._last_stage = stage
        return self._stages[stage](*inputs)

    def predict_with_stage(self, text: str) -> tuple[Prediction, int]:
        """Return the prediction for `text`, and the index of the stage at which it exited."""
        (prediction,) = self._predictor.predict([text])
        return prediction, self._last_stage

    @cached_property
    def representers(self) -> Representers | None:
        return load_representers(self.model, self.source, self.run_directory)

    def explain(self, text: str, rows: int = 3) -> Explanation:
        """Explain `text`, with `rows` supporting and `rows` opposing examples for the domain and intent."""
        if not text.strip():
            raise InputError(f"the text {text!r} is empty. Give a question to explain.")
        prediction, stage = self.predict_with_stage(text)
        labels = self.model.metadata.labels
        attributor = Attributor(self.model.network, stage, self.featurize, text)
        parts = []
        for head, names in get_head_classes(labels).items():
            label = getattr(prediction, head)
            attribution = attributor.attribute_score(partial(score_label, head, names.index(label)))
            evidence = self._find_evidence(text, stage, head, names.index(label), rows) if rows else None
            parts.append(Part(kind=head, label=label, attribution=attribution, evidence=evidence))
        for slot in prediction.slots:
            span = slot.start, slot.end
            score = partial(score_slot, labels.slots.index(slot.name), *attributor.tokens.locate_span(*span))
            attribution = attributor.attribute_score(score)
            parts.append(Part(kind="slot", label=slot.name, span=span, attribution=attribution))
        for label in (part.label for part in parts if part.attribution.gap > MAX_GAP):
            log.warning("The attribution of %s is inexact: its score changes too little or abruptly.", label)
        weights, exit_count = str(self.source), len(self._stages)
        return Explanation(answer=prediction, weights=weights, exit=stage + 1, exits=exit_count, parts=parts)

    def _find_evidence(self, text: str, stage: int, head: Head, label_id: int, count: int) -> Evidence | None:
        if not self.representers:
            return None
        (features,) = compute_pooled_features(self.model.network, self.featurize, [text], [head])[stage, head]
        names = get_head_classes(self.model.metadata.labels)[head]
        return self.representers.find_evidence(stage, head, features, names, label_id, count)
