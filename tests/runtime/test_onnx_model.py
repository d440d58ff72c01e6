import os

import onnxruntime
import pytest

from augnlu.runtime import onnx_model


@pytest.mark.parametrize(
    ("min_multithread_bytes", "cpu_count", "thread_count", "worker_count"),
    [(0, 1, 1, 1), (0, 3, 3, 1), (10**9, 1, 1, 1), (10**9, 2, 1, 2), (10**9, 64, 1, 4)],
)
def test_thread_count_respects_cpu_affinity(
    tiny_model, monkeypatch, min_multithread_bytes, cpu_count, thread_count, worker_count
):
    sessions, create_session = [], onnxruntime.InferenceSession

    def record_session(*args, **options):
        sessions.append(create_session(*args, **options))
        return sessions[-1]

    monkeypatch.setattr(onnxruntime, "InferenceSession", record_session)
    monkeypatch.setattr(onnx_model, "MIN_MULTITHREAD_BYTES", min_multithread_bytes)
    monkeypatch.setattr(os, "process_cpu_count", lambda: cpu_count)
    model = onnx_model.load_onnx_model(tiny_model)
    assert [session.get_session_options().intra_op_num_threads for session in sessions] == [thread_count]
    assert model._worker_count == worker_count
