"""Defaults that the commands and the Python API share. Imports nothing, so that --help starts quickly."""

from pathlib import Path

DEFAULT_WORK_DIRECTORY = Path("aug-out")
DEFAULT_ENCODER = "google-bert/bert-base-chinese"
STANDARD_OUTPUT = Path("-")
OPTION_RANGES = {"rows": (10, 2_000_000), "holdout": (0, 0.5), "effort": (0.001, 100), "seed": (0, 2**32 - 1)}
