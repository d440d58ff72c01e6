"""Stored file names that both the pipeline and the explainer need."""

from pathlib import Path

STATE_DIRECTORY = Path(".aug")
TRAINING_DATA_FILE = STATE_DIRECTORY / "material.json"
TRAINED_CHECKSUMS_FILE = "learnt.json"  # In a teacher's directory: a checksum of each training text.
