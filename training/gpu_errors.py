"""Reporting GPU memory errors. torch is not imported, since most commands run without it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ..schemas.errors import InputError

# Only torch's own allocator raises `torch.OutOfMemoryError`. The driver, cuBLAS and cuDNN differ by message.
_OUT_OF_MEMORY = re.compile(r"CUDA (error: )?out of memory|CU(BLAS|DNN)_STATUS_\w*ALLOC\w*_FAILED")


@contextmanager
def translate_gpu_memory_errors() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not _OUT_OF_MEMORY.search(str(error)):
            raise
        raise InputError(
            "the GPU is out of memory. Free some and run the command again, "
            'or set CUDA_VISIBLE_DEVICES="" to use the CPU.'
        ) from None
