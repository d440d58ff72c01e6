"""A model's provenance: the torch weights behind an export, and its training examples."""

from pathlib import Path

import numpy as np
import onnx

from ...runtime.graphs import get_stage_path
from ...runtime.labels import Labels
from ...runtime.metadata import ModelMetadata, read_metadata
from ...schemas.errors import InputError
from ...schemas.example import Example
from ...schemas.storage.fingerprint import compute_text_checksum
from ...schemas.storage.layout import TRAINED_CHECKSUMS_FILE, TRAINING_DATA_FILE
from ...schemas.storage.versioned import read_versioned
from ..data.dataset import TrainingData, drop_long_examples
from ..model.joint import ARCHITECTURE_FILE, JointModel


def find_run_directory(model_directory: Path, default: Path) -> Path:
    """Return the parent of `model_directory` if it holds training data, and otherwise `default`."""
    parent = model_directory.resolve().parent
    return parent if parent != default.resolve() and (parent / TRAINING_DATA_FILE).exists() else default


def load_source_model(onnx_directory: Path, run_directory: Path) -> tuple[Path, JointModel]:
    """Return the torch directory in `run_directory` that was exported as `onnx_directory`, and its model."""
    metadata = read_metadata(onnx_directory)
    for source in sorted(path.parent for path in run_directory.glob(f"[!.]*/{ARCHITECTURE_FILE}")):
        if read_metadata(source) == metadata:
            model = JointModel.load(source)
            if _has_same_biases(get_stage_path(onnx_directory, 0), model):
                return source, model
    raise InputError(
        f"an ONNX model has no gradients, and its torch weights are not in {run_directory}. "
        "Give its work directory as -w, or a student/, pruned/ or teacher/ directory as --model.",
        onnx_directory,
    )


def _has_same_biases(graph_path: Path, model: JointModel) -> bool:
    """Two models can have equal metadata. Their head biases differ, and export only rounds those."""
    initializers = {tensor.name: tensor for tensor in onnx.load(graph_path).graph.initializer}
    pairs = [
        (onnx.numpy_helper.to_array(initializers[name]), bias.detach().cpu().numpy())
        for name, bias in model.network.heads.named_parameters("network.heads")
        if name.endswith(".bias") and name in initializers
    ]
    return bool(pairs) and all(np.array_equal(saved, bias.astype(saved.dtype)) for saved, bias in pairs)


def read_training_examples(source: Path, metadata: ModelMetadata, data_path: Path) -> list[Example]:
    """Return the examples in `data_path` that trained the model in `source`: none if it is another run's."""
    if not data_path.exists():
        return []
    data = read_versioned(data_path, TrainingData)
    required = Labels.from_examples(data.rows)
    has_labels = all(
        {None, *getattr(metadata.labels, name)}.issuperset(getattr(required, name))
        for name in ("domains", "intents")
    )
    has_values = all(
        slot in metadata.pools and set(pool.values) <= set(metadata.pools[slot].values)
        for slot, pool in data.schema.slots.items()
    )
    examples = drop_long_examples(data.rows) if has_labels and has_values else []
    if (source / TRAINED_CHECKSUMS_FILE).exists():
        trained = read_versioned(source / TRAINED_CHECKSUMS_FILE, set[int])
        return [example for example in examples if compute_text_checksum(example.text) in trained]
    return examples
