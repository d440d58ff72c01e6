import warnings

import pytest
import torch

from augnlu.pipeline import job
from augnlu.training import devices, loop


class Quadratic(torch.nn.Linear):
    def forward(self, indices):
        return (self.weight - 3).square().sum()


@pytest.fixture
def unusable_gpu(monkeypatch):
    create_ones = torch.ones

    def fail_on_cuda(*size, device=None, **options):
        if device == "cuda":
            warnings.warn("sm_70 is not compatible with the current PyTorch installation", stacklevel=1)
            raise torch.AcceleratorError("CUDA error: no kernel image is available\nCompile with ...")
        return create_ones(*size, device=device, **options)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail_on_cuda)
    devices.select_device.cache_clear()
    yield
    devices.select_device.cache_clear()


def test_an_unusable_gpu_falls_back_to_the_cpu_with_one_message(unusable_gpu, monkeypatch, recwarn):
    messages = []
    monkeypatch.setattr(devices.log, "warning", lambda text, *values: messages.append(text % values))
    objective = Quadratic(1, 1)
    loop.run_training_loop(
        objective, [1] * 8, loop.OptimizerConfig(steps=100, batch_size=8, learning_rate=0.2), "quadratic"
    )
    assert objective.weight.device.type == "cpu"
    assert objective.weight.item() == pytest.approx(3, abs=0.2)
    assert messages == ["The GPU is unusable (CUDA error: no kernel image is available), so the CPU is used."]
    assert not recwarn


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB."),
        torch.AcceleratorError("CUDA error: out of memory"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
    ],
)
def test_gpu_memory_error_is_reported_as_input_error(aug, toy_file, monkeypatch, error):
    def raise_error(*_, **__):
        raise error

    monkeypatch.setattr(job, "run_job", raise_error)
    result = aug("run", toy_file, "--quick")
    assert result.code == 2
    assert "the GPU is out of memory" in result.err
    assert "CUDA_VISIBLE_DEVICES" in result.err
