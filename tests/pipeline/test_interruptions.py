"""`aug run` when it is killed, stopped or out of room."""

import json
import os
import shutil
import signal
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import onnx
import pytest
import torch

from augnlu.nlu.model import joint
from augnlu.pipeline import job
from augnlu.pipeline.corpus import read_corrections
from augnlu.pipeline.work_directory import WorkDirectory
from augnlu.schemas.storage.atomic import write_atomically
from augnlu.schemas.storage.fingerprint import compute_fingerprint
from augnlu.training import loop

resource = pytest.importorskip("resource")

WORK = Path("aug-out")
SHORT_RUN = ("--quick", "-n", 60, "--effort", 0.01, "--holdout", 0.1, "--force")


@pytest.fixture
def finished_work(aug, tiny_work, monkeypatch):
    """A finished work directory, in which every step of the next run saves a checkpoint."""
    shutil.copytree(tiny_work, WORK)
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", -1)


def fingerprint_outputs(root):
    return {path.name: compute_fingerprint(path) for path in root.glob("[!.]*")}


def list_temporary_paths(root):
    return [*root.rglob("*.partial-*"), *root.glob(".aug/*.schema")]


def test_a_kill_at_any_rename_leaves_each_output_whole(aug, finished_work, toy_file, monkeypatch):
    numbers = count()

    def wrap_with_snapshots(rename):
        def rename_between_copies(source, target):
            shutil.copytree(WORK, f"killed/{next(numbers)}")  # What SIGKILL would leave.
            rename(source, target)

        return rename_between_copies

    old, old_schema = fingerprint_outputs(WORK), WorkDirectory(WORK).read_schema()
    with monkeypatch.context() as patch:
        patch.setattr(os, "rename", wrap_with_snapshots(os.rename))
        patch.setattr(os, "replace", wrap_with_snapshots(os.replace))
        assert aug("run", toy_file, *SHORT_RUN).code == 0
    new = fingerprint_outputs(WORK)

    killed = sorted(Path("killed").iterdir(), key=lambda root: int(root.name))
    between_renames = [root for root in killed if not (root / "model").exists()]
    assert between_renames
    for root in killed:
        work = WorkDirectory(root)
        with work.acquire_lock():
            left = fingerprint_outputs(root)
        assert not list_temporary_paths(root)
        for name in old.keys() - {"corpus.jsonl", "report.json", "report.html"}:
            assert left[name] in (old[name], new[name]), (root, name)
        assert json.loads(work.report_json.read_bytes())["rows"]
        assert not read_corrections(work)
        assert (work.read_schema() == old_schema) == (left["corpus.jsonl"] == old["corpus.jsonl"])

    just_swapped = next(root for root in killed if fingerprint_outputs(root)["model"] == new["model"])
    for root in (between_renames[0], just_swapped):
        assert aug("run", toy_file, *SHORT_RUN, "-w", root).code == 0
        assert fingerprint_outputs(root) == new


def test_ctrl_c_between_the_two_renames_keeps_the_directory(tmp_path, monkeypatch):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    (tmp_path / "model" / "good").mkdir(parents=True)
    monkeypatch.setattr(os, "replace", raise_interrupt)
    with pytest.raises(KeyboardInterrupt), write_atomically(tmp_path / "model") as temporary_path:
        temporary_path.mkdir()
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "good"]


def test_a_finished_stage_keeps_no_checkpoint_and_other_temporary_paths_stay(tmp_path):
    work, left = WorkDirectory(tmp_path), []
    with write_atomically(tmp_path / "answers.jsonl") as temporary_path, work.acquire_lock():
        temporary_path.touch()
        work.run_stage("step", 1, work.corpus, left.append)
        left[0].mkdir(parents=True)  # As after a kill just before it was removed.
        work.run_stage("step", 1, work.corpus, left.append)
    assert len(left) == 1 and not left[0].exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_write_leaves_no_temporary_path(
    aug, finished_work, toy_file, tiny_model, monkeypatch, stop
):
    monkeypatch.setattr(torch, "save", lambda *_: signal.raise_signal(stop))
    previous_handler = signal.signal(
        signal.SIGINT, signal.default_int_handler
    )  # A background job ignores it.
    result = aug("run", toy_file, *SHORT_RUN)
    signal.signal(signal.SIGINT, previous_handler)
    assert result.code == 128 + stop and result.err.splitlines()[-1].startswith("Stopped.")
    assert not list_temporary_paths(WORK) and compute_fingerprint(WORK / "model") == compute_fingerprint(
        tiny_model
    )


@contextmanager
def limit_file_size():
    """Writes fail in the system, so each library raises what it really does."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_full_disk_is_named_whichever_library_meets_it(
    aug, finished_work, toy_file, tiny_model, monkeypatch
):
    for owner, writer, output in [
        (job, "save_augmented", "corpus.jsonl"),
        (torch, "save", "checkpoint.pt"),
        (joint, "save_file", "material.json"),
        (torch.onnx, "export", "model"),
        (onnx, "save", "model"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(owner, writer, limit_file_size()(getattr(owner, writer)))
            result = aug("run", toy_file, *SHORT_RUN)
        assert result.code == 2 and f"{output}: File too large. Free some space" in result.err
        assert not list_temporary_paths(WORK) and compute_fingerprint(WORK / "model") == compute_fingerprint(
            tiny_model
        )
    assert aug("run", toy_file, *SHORT_RUN).code == 0
    assert compute_fingerprint(WORK / "model.previous") == compute_fingerprint(tiny_model)
    assert not list(WORK.rglob("checkpoint.pt"))
