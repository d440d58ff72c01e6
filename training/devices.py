"""Device and precision selection."""

import ctypes
import logging
import platform
import warnings
from functools import cache

import torch

log = logging.getLogger(__name__)

FLOAT32_SLOWDOWN = 3  # Of training on a CPU with AVX2 alone, against one with bfloat16.


@cache
def select_device() -> torch.device:
    """Return the GPU if it runs a kernel. `is_available` is also true for one that torch is not built for."""
    with warnings.catch_warnings(action="ignore"):  # torch reports the same cause at length.
        if not torch.cuda.is_available():
            return torch.device("cpu")
        try:
            matrix = torch.ones(2, 2, device="cuda")
            (matrix @ matrix).sum().item()  # `item` waits for the kernels, whose errors are asynchronous.
        except Exception as error:  # The type depends on which part of CUDA fails.
            log.warning("The GPU is unusable (%s), so the CPU is used.", str(error).partition("\n")[0])
            # Optimizers call this at every step, even on the CPU, and then open a CUDA stream.
            torch.cuda.is_available = lambda: False
            return torch.device("cpu")
    return torch.device("cuda")


def has_bf16(device: torch.device) -> bool:
    """Whether `device` has native bfloat16. Emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def estimate_slowdown() -> float:
    """Return the expected training time on this machine, as a multiple of the typical time."""
    device = select_device()
    return FLOAT32_SLOWDOWN if device.type == "cpu" and not has_bf16(device) else 1


def use_mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and has_bf16(device))


def trim_heap() -> None:
    """Return freed memory to the system now, and stop glibc from doing so after every step.

    By default glibc returns each step's tensors and faults them in again at the next, which takes a fifth
    of the time when BERT is trained on a CPU. Never trimming would fragment the heap.
    """
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # From malloc.h.
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**30)
        libc.mallopt(mmap_threshold, 2**25)
        libc.malloc_trim(0)
