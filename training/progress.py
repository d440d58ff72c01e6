"""Progress with an ETA: a bar on a terminal, a status line in a notebook, and periodic lines in a log."""

import logging
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import track as track_with_bar

log = logging.getLogger(__name__)

LOG_INTERVAL_SECONDS = 20
NOTEBOOK_INTERVAL_SECONDS = 0.5
MAX_CACHED_STEP_SECONDS = 5


def track_progress[T](items: Sequence[T], label: str) -> Iterator[T]:
    """Yield `items`, showing progress under `label` in a notebook, or if the logger is enabled for INFO."""
    console = Console(stderr=True)
    if console.is_terminal and log.isEnabledFor(logging.INFO):
        yield from track_with_bar(items, label, console=console, refresh_per_second=2)
        return
    interval = NOTEBOOK_INTERVAL_SECONDS if console.is_jupyter else LOG_INTERVAL_SECONDS
    start_time = report_time = time.monotonic()
    for count, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if now - report_time > interval:
            report_time = now
            eta = timedelta(seconds=round((now - start_time) / count * (len(items) - count)))
            status = f"{100 * count // len(items)}%, about {eta} left"
            if console.is_jupyter:  # rich's bar needs ipywidgets. The padding erases a longer status.
                print(f"\r{label}: {status:<32}", end="", flush=True)
            else:
                log.info("%s: %s", label, status)
    if console.is_jupyter:
        print(f"\r{label}: {'100%':<32}")


class EtaEstimator:
    """Reports each step of a job and the job's ETA: `typical_seconds`, scaled by the speed so far."""

    def __init__(self, typical_seconds: Mapping[str, float]) -> None:
        self._typical_seconds = typical_seconds
        # A prior of one minute at typical speed, so that one short step has little effect.
        self._expected_seconds = self._elapsed_seconds = 60.0

    @contextmanager
    def track_step(self, name: str) -> Iterator[None]:
        """Report and time the step `name`, which is a key of `typical_seconds`."""
        index, durations = list(self._typical_seconds).index(name), list(self._typical_seconds.values())
        minutes = math.ceil(sum(durations[index:]) * self._elapsed_seconds / self._expected_seconds / 60)
        report = print if Console().is_jupyter else log.info
        report(f"[{index + 1}/{len(durations)}] {name} (about {minutes} min left in all)")
        start_time = time.monotonic()
        yield
        if (elapsed := time.monotonic() - start_time) > MAX_CACHED_STEP_SECONDS:
            self._expected_seconds += durations[index]
            self._elapsed_seconds += elapsed
