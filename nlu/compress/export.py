"""Export of a torch model to a directory of ONNX graphs, one for each stage."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from ...report.accuracy import score
from ...runtime.decode import Scores
from ...runtime.graphs import GRAPH_PATTERN, INPUT_NAMES, Precision, get_stage_path, write_checksums
from ...runtime.onnx_model import load_onnx_model
from ...schemas.example import Example
from ...schemas.storage.atomic import write_atomically
from ...schemas.storage.versioned import MANIFEST_FILE, write_versioned
from ..model.joint import JointModel
from ..model.network import Network
from .fusion import fuse_modules
from .quantize import quantize_graph

log = logging.getLogger(__name__)

MAX_ACCURACY_DROP = 0.5  # Percentage points of sentence accuracy.


class _Stage(nn.Module):
    """One stage with float32 inputs and outputs, which computes in `dtype`."""

    def __init__(self, network: Network, index: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.network, self.index, self.dtype = network, index, dtype

    def forward(self, inputs: Tensor, features: Tensor) -> tuple[Tensor, ...]:
        inputs = inputs.to(self.dtype) if self.index else inputs
        output = self.network.run_stage(self.index, inputs, features.to(self.dtype))
        is_last = self.index == len(self.network.stages) - 1
        return tuple(field.float() for field in (output[: len(Scores._fields)] if is_last else output))


def export_onnx(
    model: JointModel, directory: Path, examples: Sequence[Example], precision: Precision = "int8"
) -> None:
    """Write `model` to `directory` in `precision`, or in float32 if that is clearly better on `examples`."""
    with write_atomically(directory, GRAPH_PATTERN) as temporary_path:
        temporary_path.mkdir()
        write_versioned(temporary_path / MANIFEST_FILE, model.build_metadata())
        _write_graphs(model.network, temporary_path, "float32")
        if precision == "float32":
            return
        baseline = _measure_accuracy(temporary_path, examples)
        if precision == "int8":
            _quantize_graphs(temporary_path, len(model.network.stages))
        else:
            _write_graphs(model.network, temporary_path, precision)
        change = _measure_accuracy(temporary_path, examples) - baseline
        # The absolute accuracy would mislead, since these are mostly training examples.
        log.info("%s changes accuracy by %+.1f points on %d examples", precision, change, len(examples))
        if change < -MAX_ACCURACY_DROP:
            log.info("%s loses over %.1f points, so the export is in float32", precision, MAX_ACCURACY_DROP)
            _write_graphs(model.network, temporary_path, "float32")


def _measure_accuracy(directory: Path, examples: Sequence[Example]) -> float:
    predictions = load_onnx_model(directory).predict(example.text for example in examples)
    return score(examples, predictions).sentence_accuracy or 0.0


def _write_graphs(network: Network, directory: Path, precision: Precision) -> None:
    dtype = getattr(torch, precision)
    network = fuse_modules(network).to(dtype)
    inputs = torch.ones(2, 5, dtype=torch.int64)  # For tracing: (batch, positions).
    features = torch.zeros(2, 5, network.architecture.feature_size)
    for index in range(len(network.stages)):
        stage = _Stage(network, index, dtype).eval()
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            outputs = stage(inputs, features)
            torch.onnx.export(
                stage,
                (inputs, features),
                get_stage_path(directory, index),
                input_names=list(INPUT_NAMES),
                output_names=[*Scores._fields, "states"][: len(outputs)],
                dynamic_axes={name: {0: "rows", 1: "positions"} for name in INPUT_NAMES},
                dynamo=False,  # The dynamo exporter fails on the second LSTM that one process exports.
            )
        inputs = outputs[-1]
    write_checksums(directory, len(network.stages), precision)


def _quantize_graphs(directory: Path, stage_count: int) -> None:
    for path in (get_stage_path(directory, index) for index in range(stage_count)):
        onnx.save(quantize_graph(onnx.load(path)), path)
    write_checksums(directory, stage_count, "int8")
