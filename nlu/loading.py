"""Loading an ONNX or a torch model directory. Torch is imported only for the latter."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from ..runtime import onnx_model
from ..runtime.model import Model
from ..schemas.errors import InputError


def load_model(directory: Path, values: Sequence[Path] = ()) -> Model:
    """Load the model in `directory`. It recognizes the values in the tables `values` with no retraining."""
    if any(directory.glob("*.safetensors")):
        if not find_spec("torch"):
            raise InputError(
                "the model needs torch. Load the exported model/, or install all of augnlu.", directory
            )
        from .model.joint import JointModel

        model = JointModel.load(directory).create_predictor()
    else:
        model = onnx_model.load_onnx_model(directory)
    return model.with_values(values) if values else model
