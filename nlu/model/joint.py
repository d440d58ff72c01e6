"""The torch model: a network with its metadata, saved as a directory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import torch
from msgspec.structs import replace
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from ...runtime.metadata import ModelMetadata, read_metadata
from ...runtime.model import Model
from ...schemas.errors import InputError
from ...schemas.storage.atomic import write_atomically
from ...schemas.storage.versioned import MANIFEST_FILE, read_versioned, write_versioned
from ...training.devices import select_device
from .network import Architecture, Network

ARCHITECTURE_FILE = "architecture.json"
WEIGHTS_FILE = "weights.safetensors"


@dataclass
class JointModel:
    metadata: ModelMetadata
    network: Network

    @property
    def device(self) -> torch.device:
        return self.network.crf.scores.device

    def build_metadata(self) -> ModelMetadata:
        """Return the metadata with the current CRF transitions and stage count, which decoding needs."""
        transitions = self.network.crf.transitions.tolist()
        return replace(self.metadata, transitions=transitions, stages=len(self.network.stages))

    def create_predictor(self) -> Model:
        stages = [partial(self._run_stage, index) for index in range(len(self.network.eval().stages))]
        return Model(self.build_metadata(), stages)

    @torch.inference_mode()
    def _run_stage(self, index: int, *arrays: np.ndarray) -> Sequence[np.ndarray]:
        inputs, features = (torch.from_numpy(array).to(self.device) for array in arrays)
        return [field.float().cpu().numpy() for field in self.network.run_stage(index, inputs, features)]

    def save(self, directory: Path) -> None:
        # Cloned, since cuDNN keeps an LSTM's weights in one buffer, which safetensors rejects.
        weights = {name: weight.cpu().clone() for name, weight in self.network.state_dict().items()}
        with write_atomically(directory) as temporary_path:
            temporary_path.mkdir()
            write_versioned(temporary_path / MANIFEST_FILE, self.build_metadata())
            write_versioned(temporary_path / ARCHITECTURE_FILE, self.network.architecture)
            save_file(weights, temporary_path / WEIGHTS_FILE)

    @classmethod
    def load(cls, directory: Path) -> Self:
        metadata, weights_path = read_metadata(directory), directory / WEIGHTS_FILE
        if not (directory / ARCHITECTURE_FILE).exists():
            raise InputError("the model has no torch weights. Use teacher/ or student/ instead.", directory)
        network = Network(read_versioned(directory / ARCHITECTURE_FILE, Architecture), metadata.labels)
        try:
            network.load_state_dict(load_file(weights_path))
        except SafetensorError, RuntimeError, FileNotFoundError:
            raise InputError("the file is missing or corrupt. Copy the model again.", weights_path) from None
        return cls(metadata, network.to(select_device()).eval())
