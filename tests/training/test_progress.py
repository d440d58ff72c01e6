import builtins
import logging
import re

import pytest

from augnlu.training import progress


def collect_reported_minutes(caplog, monkeypatch, step_seconds):
    clock = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])
    estimator = progress.EtaEstimator({"first": 240, "second": 600})
    monkeypatch.setattr(progress.log, "handlers", [caplog.handler])
    monkeypatch.setattr(progress.log, "propagate", False)
    with caplog.at_level(logging.INFO, progress.log.name):
        for name in ("first", "second"):
            with estimator.track_step(name):
                clock[0] += step_seconds
    return [int(minutes) for minutes in re.findall(r"about (\d+) min", caplog.text)]


def test_eta_scales_with_measured_speed(caplog, monkeypatch):
    assert collect_reported_minutes(caplog, monkeypatch, 540) == [14, 20]


def test_cached_step_does_not_affect_eta(caplog, monkeypatch):
    assert collect_reported_minutes(caplog, monkeypatch, 1) == [14, 10]


@pytest.fixture
def notebook(monkeypatch):
    """Define `get_ipython` as a Jupyter kernel does."""
    monkeypatch.setattr(builtins, "get_ipython", type("ZMQInteractiveShell", (), {}), raising=False)


def run_tracked_job(caplog, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])
    estimator = progress.EtaEstimator({"Train": 120})
    with caplog.at_level(logging.WARNING, progress.log.name), estimator.track_step("Train"):
        for _ in progress.track_progress(range(2), "Teacher"):
            clock[0] += 30


def test_notebook_shows_progress_without_logging_configuration(notebook, caplog, monkeypatch, capsys):
    run_tracked_job(caplog, monkeypatch)
    output = capsys.readouterr().out
    assert output.count("\n") == 2
    assert [update.strip() for update in output.split("\r")] == [
        "[1/1] Train (about 2 min left in all)",
        "Teacher: 50%, about 0:00:30 left",
        "Teacher: 100%, about 0:00:00 left",
        "Teacher: 100%",
    ]


def test_script_shows_no_progress_without_logging_configuration(caplog, monkeypatch, capsys):
    run_tracked_job(caplog, monkeypatch)
    assert capsys.readouterr() == ("", "")
