"""The training loop that every model uses."""

import logging
import math
import time
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from msgspec import Struct
from torch import nn
from torch.optim.lr_scheduler import LambdaLR
from torch.optim.swa_utils import AveragedModel, get_swa_multi_avg_fn

from ..schemas.storage.atomic import write_atomically
from .batches import iterate_batches
from .devices import select_device, trim_heap, use_mixed_precision
from .processes import get_process_group, run_in_all_processes, wrap_data_parallel
from .progress import track_progress

log = logging.getLogger(__name__)

SECONDS_BETWEEN_CHECKPOINTS = 60
STEPS_BETWEEN_HEAP_TRIMS = 100
STEPS_BETWEEN_AVERAGING = 5  # Consecutive steps have nearly the same weights.


class OptimizerConfig(Struct, frozen=True, kw_only=True):
    """AdamW and its schedule. The duration is in steps, so it does not grow with the corpus."""

    steps: int
    batch_size: int
    learning_rate: float
    warmup: float = 0.1  # The fraction of steps of linear warmup. The rate then decays linearly to zero.
    weight_decay: float = 0.01
    max_gradient_norm: float = 5.0
    averaged_fraction: float = 0.0  # The weights are averaged over this final fraction of the steps.
    bf16: bool = True  # Applies only with hardware support.
    random_seed: int = 0

    def compute_rate_factor(self, step: int) -> float:
        """Return the learning rate at `step`, as a fraction of its peak."""
        warmup_steps = max(1, math.ceil(self.warmup * self.steps))
        return min((step + 1) / warmup_steps, (self.steps - step) / max(1, self.steps - warmup_steps))


def run_training_loop(
    objective: nn.Module,
    lengths: Sequence[int],
    config: OptimizerConfig,
    label: str,
    checkpoint_directory: Path | None = None,
    learning_rates: Mapping[str, float] | None = None,
) -> None:
    """Minimize `objective(example_indices)`, and leave it in evaluation mode on the selected device.

    `lengths` has each example's length, and `label` names the run in messages. `learning_rates` sets the
    learning rate in `config` by parameter name prefix. A run that resumes from `checkpoint_directory`
    equals an uninterrupted one, provided that `objective` draws random numbers only from torch.
    For data parallelism, `objective` must be picklable and return the mean loss over its examples.
    """
    trainer = _Trainer(objective.to(select_device()).train(), config, learning_rates or {})
    checkpoint_path = checkpoint_directory / "checkpoint.pt" if checkpoint_directory else None
    if checkpoint_path and checkpoint_path.exists():
        trainer.load_checkpoint(checkpoint_path)
        log.info("%s: resuming from step %d of %d", label, trainer.first_step, config.steps)
    if get_process_group().size > 1:
        log.info("%s: shared among %d processes", label, get_process_group().size)
    run_in_all_processes(trainer.run_steps, lengths, label, checkpoint_path)


class _Trainer:
    def __init__(self, objective: nn.Module, config: OptimizerConfig, rates: Mapping[str, float]) -> None:
        self.objective, self.config, self.first_step = objective, config, 0
        self.weights = {name: weight for name, weight in objective.named_parameters() if weight.requires_grad}
        groups: dict[float, list[nn.Parameter]] = {}
        for name, weight in self.weights.items():
            rate = next((rates[prefix] for prefix in rates if name.startswith(prefix)), config.learning_rate)
            groups.setdefault(rate, []).append(weight)
        self.optimizer = torch.optim.AdamW(
            [{"params": group, "initial_lr": rate} for rate, group in groups.items()],
            weight_decay=config.weight_decay,
            fused=True,
        )
        final_steps = range(config.steps)[::-1][: round(config.averaged_fraction * config.steps)]
        self.averaged_steps = final_steps[::STEPS_BETWEEN_AVERAGING]
        self.mean: dict[str, torch.Tensor] = {}  # Empty until averaging starts.

    def run_steps(self, lengths: Sequence[int], label: str, checkpoint_path: Path | None) -> None:
        config, group = self.config, get_process_group()
        # `to` flattens an unpickled LSTM's weights for cuDNN.
        model = wrap_data_parallel(self.objective.to(select_device()))
        scheduler = LambdaLR(self.optimizer, config.compute_rate_factor, last_epoch=self.first_step - 1)
        rng = np.random.default_rng(config.random_seed)
        batches = islice(iterate_batches(lengths, config.batch_size, rng), self.first_step, None)
        save_time, average = time.monotonic(), None
        for step in track_progress(range(self.first_step, config.steps), label):
            if step == self.first_step or step % STEPS_BETWEEN_HEAP_TRIMS == 0:
                trim_heap()
            torch.manual_seed((config.random_seed * 1_000_003 + step) * group.size + group.rank)
            batch = next(batches)
            # accelerate's loader pads shards with repeats (5 examples become 8), which biases the gradient.
            shard = batch[group.rank :: group.size]
            with use_mixed_precision(select_device(), config.bf16):
                loss = model(shard or batch[:1])  # An empty shard joins the all-reduce with zero weight.
            (loss * (group.size * len(shard) / len(batch))).backward()
            nn.utils.clip_grad_norm_(self.weights.values(), config.max_gradient_norm, foreach=True)
            self.optimizer.step()
            self.optimizer.zero_grad()
            scheduler.step()
            if step in self.averaged_steps:
                average = average or self.start_average(step)
                average.update_parameters(nn.ParameterList(self.weights.values()))
            is_due = time.monotonic() - save_time > SECONDS_BETWEEN_CHECKPOINTS
            if checkpoint_path and is_due and group.rank == 0:
                self.save_checkpoint(checkpoint_path, step + 1)
                save_time = time.monotonic()
        self.objective.load_state_dict(self.mean, strict=False)
        self.objective.eval()

    def start_average(self, step: int) -> AveragedModel:
        """Return the running average before `step`, which updates `self.mean` in place."""
        # AveragedModel deep-copies its argument, and `objective` contains the dataset and frozen weights.
        weights = nn.ParameterList((self.mean or self.weights).values())
        average = AveragedModel(weights, multi_avg_fn=get_swa_multi_avg_fn())
        average.n_averaged.fill_(sum(earlier < step for earlier in self.averaged_steps))
        self.mean = dict(zip(self.weights, average.parameters(), strict=True))
        return average

    def save_checkpoint(self, path: Path, step_count: int) -> None:
        state = {"weights": self.weights, "mean": self.mean, "steps": step_count}
        # Given a path, torch.save reports a full disk as a generic RuntimeError.
        with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
            torch.save(state | {"optimizer": self.optimizer.state_dict()}, file)

    def load_checkpoint(self, path: Path) -> None:
        state = torch.load(path, map_location=select_device(), weights_only=True)
        self.first_step, self.mean = state["steps"], state["mean"]
        self.objective.load_state_dict(state["weights"], strict=False)
        # Only the moments: the parameter groups of an older checkpoint have no `initial_lr`.
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state["optimizer"]["state"]})
