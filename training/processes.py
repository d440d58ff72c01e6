"""Data parallelism in the processes that `accelerate launch` or `torchrun` starts.

Only the main process runs the command: if all did, as accelerate expects, the second would fail on the work
directory's lock. The workers receive each training job from it, so they never write, lock or print.
"""

import io
import logging
import os
import signal
from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from ..schemas.extras import import_extra
from .gpu_errors import translate_gpu_memory_errors

if TYPE_CHECKING:
    from torch import nn

JOB_TIMEOUT = timedelta(days=30)  # Between two jobs. The exit of a process is detected immediately.


class ProcessGroup(NamedTuple):
    size: int = 1
    rank: int = 0
    job_channel: Any = None  # A gloo group, since waiting on NCCL keeps a GPU busy.


_group = ProcessGroup()


def get_process_group() -> ProcessGroup:
    return _group


@translate_gpu_memory_errors()
def run_in_main_process(command: Callable[[], object]) -> None:
    """Call `command` in the main process, while any other processes serve as its workers."""
    global _group
    if "LOCAL_RANK" not in os.environ or int(os.environ.get("WORLD_SIZE", 1)) == 1:
        command()
        return
    # Read when torch is imported. Otherwise each process warns if an objective has no unused parameters.
    os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
    from torch import distributed

    from .devices import select_device

    # Without `cpu`, processes that have no GPU would each train alone.
    state = import_extra("accelerate", "distributed").PartialState(cpu=select_device().type == "cpu")
    _group = ProcessGroup(
        state.num_processes, state.process_index, distributed.new_group(backend="gloo", timeout=JOB_TIMEOUT)
    )
    # After a failure the group is not destroyed, since that could block on the other processes.
    try:
        _run_command(command) if state.is_main_process else _serve_jobs()
    except RuntimeError as error:
        # gloo reports a closed connection as a plain RuntimeError.
        if not isinstance(error, distributed.DistError) and "gloo/transport" not in str(error):
            raise
        if not state.is_main_process:
            return  # The process that failed reports the cause.
        raise ConnectionError(
            f"lost the connection to a training process. Run the command again to resume. ({error})"
        ) from error
    _group = ProcessGroup()  # A referenced group keeps threads that can abort the interpreter at exit.
    state.destroy_process_group()


def run_in_all_processes(function: Callable[..., object], *args: object) -> None:
    """Call `function` with `args` in this process, and with a copy of them in each worker."""
    if _group.size > 1:
        import torch

        # Unlike accelerate's broadcast, torch.save lets each worker map the tensors to its own GPU.
        with io.BytesIO() as job:
            torch.save((function, args), job)
            _broadcast_job(job.getvalue())
    function(*args)


def wrap_data_parallel(module: nn.Module) -> nn.Module:
    """Return a wrapper whose backward pass averages gradients over the processes, or `module` if alone."""
    if _group.size == 1:
        return module
    accelerate = import_extra("accelerate", "distributed")
    # Some parameters, such as a pooler's, receive no gradient.
    options = accelerate.DistributedDataParallelKwargs(find_unused_parameters=True)
    is_cpu = accelerate.PartialState().device.type == "cpu"
    accelerator = accelerate.Accelerator(cpu=is_cpu, mixed_precision="no", kwargs_handlers=[options])
    return accelerator.prepare_model(module)


def _run_command(command: Callable[[], object]) -> None:
    try:
        command()
    except SystemExit as exit_request:
        if exit_request.code:
            raise
    _broadcast_job(None)


def _serve_jobs() -> None:
    import torch

    logging.disable(logging.WARNING)
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, signal.SIG_DFL)  # A Python handler would not run during a broadcast.
    while job := _broadcast_job(None):
        # "cuda" with no index is the GPU of this process.
        function, args = torch.load(io.BytesIO(job), map_location={"cuda:0": "cuda"}, weights_only=False)
        del job
        function(*args)
        del function, args


def _broadcast_job(job: bytes | None) -> bytes | None:
    from torch import distributed

    objects = [job]
    distributed.broadcast_object_list(objects, src=0, group=_group.job_channel)
    return objects[0]
