"""Real CPU processes, which communicate over loopback. Each of them runs this file as a script."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from msgspec.structs import replace

from augnlu.training import loop, processes

# 17 examples give batches of 8, 8 and 1, so that one shard is sometimes empty.
CONFIG = loop.OptimizerConfig(steps=12, batch_size=8, learning_rate=0.1, averaged_fraction=0.5, bf16=False)
LENGTHS = [1] * 17
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the loopback interface is named for Linux")


class Curve(torch.nn.Module):
    """Records the example indices and the final weights of each process."""

    def __init__(self, name, noise=0.0):
        super().__init__()
        self.name, self.noise, self.batches = name, noise, []
        self.line, self.rarely_used, self.unused = (torch.nn.Parameter(torch.ones(2)) for _ in range(3))

    def forward(self, indices):
        self.batches.append(indices)
        inputs = torch.tensor(indices, device=self.line.device) / 8
        prediction = self.line[0] * inputs + self.line[1] + self.noise * torch.randn_like(inputs)
        if 3 in indices:
            prediction = prediction + self.rarely_used.sum() * (inputs == 3 / 8)
        return (prediction - inputs.square()).square().mean()

    def eval(self):
        record = {"batches": self.batches, "weights": torch.cat(list(self.parameters())).tolist()}
        Path(f"{self.name}-{processes.get_process_group().rank}.json").write_text(json.dumps(record))


def train_curves():
    loop.run_training_loop(Curve("plain"), LENGTHS, CONFIG, "curve")
    loop.run_training_loop(Curve("other seed", 0.1), LENGTHS, replace(CONFIG, random_seed=1), "curve")
    loop.SECONDS_BETWEEN_CHECKPOINTS, save = -1, torch.save

    def save_and_copy_step_9(state, file):
        save(state, file)
        if isinstance(state, dict) and state["steps"] == 9:
            save(state, "checkpoint.pt")
            save(state, "checkpoints/step-9.pt")

    torch.save = save_and_copy_step_9
    loop.run_training_loop(Curve("noisy", 0.1), LENGTHS, CONFIG, "curve", Path("checkpoints"))
    loop.run_training_loop(Curve("again", 0.1), LENGTHS, CONFIG, "curve")
    loop.run_training_loop(Curve("resumed", 0.1), LENGTHS, CONFIG, "curve", Path())


class ExitingCurve(Curve):
    """Exits at the third step, in the process whose rank is the script's argument."""

    def forward(self, indices):
        if len(self.batches) == 2 and os.environ["RANK"] == sys.argv[1]:
            os._exit(9)
        return super().forward(indices)


def train_until_exit():
    loop.run_training_loop(ExitingCurve("exiting"), LENGTHS, CONFIG, "curve")


def launch_processes(directory, *command):
    """Start two processes as torchrun does, but faster. Return each exit code and output."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "GLOO_SOCKET_IFNAME": "lo"}
    environment |= {
        "WORLD_SIZE": "2",
        "LOCAL_WORLD_SIZE": "2",
        "OMP_NUM_THREADS": "1",
        "CUDA_VISIBLE_DEVICES": "",
    }
    children = [
        subprocess.Popen(
            [sys.executable, *map(str, command)],
            cwd=directory,
            env=os.environ | environment | {"RANK": rank, "LOCAL_RANK": rank},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        for rank in "01"
    ]
    try:
        outputs = [process.communicate(timeout=300)[0] for process in children]
    finally:
        for process in children:
            process.kill()
    return [(process.returncode, output) for process, output in zip(children, outputs, strict=True)]


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    directory = tmp_path_factory.mktemp("curves")
    assert launch_processes(directory, __file__) == [(0, ""), (0, "")]
    with contextlib.chdir(directory):
        Path("checkpoints/step-9.pt").replace("checkpoint.pt")
        loop.run_training_loop(Curve("single"), LENGTHS, CONFIG, "curve", Path())
    return {path.stem: json.loads(path.read_text()) for path in directory.glob("*.json")}


def test_two_processes_shard_batches_and_match_one_process(records, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loop.run_training_loop(Curve("alone"), LENGTHS, CONFIG, "curve")
    alone, first, second = (
        json.loads(Path("alone-0.json").read_text()),
        records["plain-0"],
        records["plain-1"],
    )
    assert first["batches"] == [batch[::2] for batch in alone["batches"]]
    assert second["batches"] == [batch[1::2] or batch for batch in alone["batches"]]
    assert first["weights"] == second["weights"] == pytest.approx(alone["weights"], abs=1e-5)
    assert first["weights"][-2:] == [1, 1]


def test_seeded_run_is_reproducible_and_resumes_from_checkpoint(records):
    for name in ("noisy-1", "again-0", "again-1", "resumed-0", "resumed-1"):
        assert records[name]["weights"] == records["noisy-0"]["weights"] != records["other seed-0"]["weights"]
    assert len(records["resumed-1"]["batches"]) == len(records["single-0"]["batches"]) == 3


def test_worker_exit_raises_connection_error_in_main_process(tmp_path):
    (code, output), worker = launch_processes(tmp_path, __file__, 1)
    assert code == 1 and "ConnectionError: lost the connection" in output, output
    assert worker == (9, "")


def test_main_process_exit_stops_worker_silently(tmp_path):
    assert launch_processes(tmp_path, __file__, 0) == [(9, ""), (0, "")]


def test_run_command_executes_once_with_two_processes(tmp_path, toy_file, tiny_encoder):
    options = ("--encoder", tiny_encoder, "-n", 100, "--effort", 0.01)
    (code, output), second = launch_processes(tmp_path, "-m", "augnlu.cli", "run", toy_file, *options)
    assert code == 0 and output.count("The model is in") == 1, output
    assert output.count("shared among 2 processes") >= 3  # The generator, the teacher and the student.
    assert second == (0, "")


def test_bad_input_ends_both_processes_with_one_message(tmp_path):
    assert launch_processes(tmp_path, "-m", "augnlu.cli", "replace", "missing.jsonl") == [
        (2, "Error: missing.jsonl: there is no such file. Check the path.\n"),
        (0, ""),
    ]


def test_single_process_imports_neither_accelerate_nor_torch():
    code = "import sys; from augnlu.cli import run_in_main_process as run; run(lambda: print(*sys.modules))"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "typer" in imported and not {"accelerate", "torch"} & set(imported)


if __name__ == "__main__":
    processes.run_in_main_process(train_until_exit if sys.argv[1:] else train_curves)
