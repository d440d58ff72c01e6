"""Loading an exported model directory."""

import logging
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import onnxruntime

from .early_exit import Stage
from .graphs import INPUT_NAMES, get_stage_path, verify_checksums
from .metadata import read_metadata
from .model import Model

log = logging.getLogger(__name__)

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
# A smaller network gains nothing from intra-op threads, so its batches run in parallel instead.
MIN_MULTITHREAD_BYTES = 5_000_000
MAX_WORKER_COUNT = 4  # More would only wait for the GIL.


def load_onnx_model(directory: Path) -> Model:
    """Verify and load the export in `directory`. A float16 model runs on CUDA if that is available."""
    metadata = read_metadata(directory)
    is_float16 = verify_checksums(directory, metadata.stages) == "float16"  # CUDA cannot run the int8 graphs.
    paths = [get_stage_path(directory, index) for index in range(metadata.stages)]
    is_small = sum(path.stat().st_size for path in paths) < MIN_MULTITHREAD_BYTES
    cpu_count = os.process_cpu_count() or 1
    thread_count, worker_count = (1, min(MAX_WORKER_COUNT, cpu_count)) if is_small else (cpu_count, 1)
    if is_float16 and CUDA in onnxruntime.get_available_providers():
        # ONNX Runtime prints CUDA errors to stdout, which is reserved for predictions.
        with redirect_stdout(sys.stderr):
            onnxruntime.preload_dlls()  # Finds the CUDA libraries that pip installed.
            sessions = [_create_session(path, [CUDA, CPU], thread_count) for path in paths]
    else:
        sessions = [_create_session(path, [CPU], thread_count) for path in paths]
    if is_float16 and CUDA not in sessions[0].get_providers():
        log.warning("The float16 model runs on the CPU, where int8 is faster. A GPU needs onnxruntime-gpu.")
    return Model(metadata, [_create_stage(session) for session in sessions], worker_count)


def _create_session(path: Path, providers: list[str], thread_count: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # If unset, the runtime starts a thread for each core of the host and pins it outside the affinity mask.
    options.intra_op_num_threads = thread_count
    # Threads that spin after a call take CPU time from the next stage, and from Python.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # On a CPU, the fused operator takes several times as long as the sum and the norm that it replaces.
    unfused = [] if CUDA in providers else ["SkipLayerNormFusion"]
    return onnxruntime.InferenceSession(path, options, providers=providers, disabled_optimizers=unfused)


def _create_stage(session: onnxruntime.InferenceSession) -> Stage:
    session.disable_fallback()  # The fallback prints GPU errors to stdout.
    outputs = [output.name for output in session.get_outputs()]

    def run_stage(*inputs: np.ndarray) -> Sequence[np.ndarray]:
        return session.run(outputs, dict(zip(INPUT_NAMES, inputs, strict=True)))

    return run_stage
