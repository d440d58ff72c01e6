"""Data augmentation from a schema: slot replacement, recombination and noise."""

DEFAULT_ROW_COUNT = 16_000  # The default of `-n`.
