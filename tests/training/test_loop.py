import numpy as np
import pytest
import torch
from msgspec.structs import replace

from augnlu.schemas.errors import InputError
from augnlu.training import loop
from augnlu.training.batches import iterate_batches
from augnlu.training.pretrained import load_tokenizer

CONFIG = loop.OptimizerConfig(steps=100, batch_size=8, learning_rate=0.2, bf16=False, weight_decay=0)
INPUTS = torch.linspace(-1, 1, 40)


class NoisyLine(torch.nn.Module):
    def __init__(self, interrupt_after=None):
        super().__init__()
        self.slope, self.call_count, self.interrupt_after = (
            torch.nn.Parameter(torch.zeros(())),
            0,
            interrupt_after,
        )

    def forward(self, indices):
        if self.call_count == self.interrupt_after:
            raise KeyboardInterrupt
        self.call_count += 1
        inputs = INPUTS[indices].to(self.slope.device)
        return (self.slope * inputs - 3 * inputs + 0.01 * torch.randn_like(inputs)).square().mean()


@pytest.mark.parametrize("averaged_fraction", [0, 0.9])
def test_resumed_run_matches_uninterrupted_run(tmp_path, monkeypatch, averaged_fraction):
    config = replace(CONFIG, averaged_fraction=averaged_fraction)
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    uninterrupted, resumed = NoisyLine(), NoisyLine()
    loop.run_training_loop(uninterrupted, [1] * 40, config, "line")
    with pytest.raises(KeyboardInterrupt):
        loop.run_training_loop(NoisyLine(interrupt_after=25), [1] * 40, config, "line", tmp_path)
    loop.run_training_loop(resumed, [1] * 40, config, "line", tmp_path)
    assert resumed.call_count == 75
    assert resumed.slope.item() == uninterrupted.slope.item() == pytest.approx(3, abs=0.2)


def test_checkpoint_without_initial_lr_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    with pytest.raises(KeyboardInterrupt):
        loop.run_training_loop(NoisyLine(interrupt_after=25), [1] * 40, CONFIG, "line", tmp_path)
    state = torch.load(tmp_path / "checkpoint.pt")
    for group in state["optimizer"]["param_groups"]:
        group["peak"] = group.pop("initial_lr")  # As earlier releases wrote it.
    torch.save(state, tmp_path / "checkpoint.pt")
    uninterrupted, resumed = NoisyLine(), NoisyLine()
    loop.run_training_loop(uninterrupted, [1] * 40, CONFIG, "line")
    loop.run_training_loop(resumed, [1] * 40, CONFIG, "line", tmp_path)
    assert (resumed.call_count, resumed.slope.item()) == (75, uninterrupted.slope.item())


def test_averaging_gives_the_mean_of_the_last_steps():
    plain, averaged, slopes = NoisyLine(), NoisyLine(), []
    plain.register_forward_pre_hook(lambda line, _: slopes.append(line.slope.item()))
    loop.run_training_loop(plain, [1] * 40, CONFIG, "line")
    loop.run_training_loop(averaged, [1] * 40, replace(CONFIG, averaged_fraction=0.9), "line")
    final_slopes = [*slopes, plain.slope.item()][-90:]
    assert averaged.slope.item() == pytest.approx(np.mean(final_slopes[:: -loop.STEPS_BETWEEN_AVERAGING]))
    assert averaged.slope.item() != pytest.approx(plain.slope.item())


def test_epoch_contains_each_example_once():
    batches = iterate_batches(np.arange(100) % 7, 10, np.random.default_rng(0))
    assert sorted(index for _ in range(10) for index in next(batches)) == list(range(100))


def test_download_error_lists_alternatives(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=r"(?s)HF_ENDPOINT.*--encoder DIR.*--quick"):
        load_tokenizer("nobody/no-such-encoder")


def test_missing_directory_is_not_treated_as_hub_name():
    with pytest.raises(InputError, match="no such encoder directory"):
        load_tokenizer("./models/bert")
