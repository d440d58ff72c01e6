"""The generator's tokens: words, slot placeholders and conditions."""

from collections.abc import Sequence

import torch
from torch import Tensor

PAD, START, END, UNKNOWN = range(4)
SPECIAL_TOKENS = ("<pad>", "<start>", "<end>", "<unknown>")


def format_conditions(domain: str | None, intent: str | None) -> list[str]:
    return [f"<domain {domain}>", f"<intent {intent}>"]


def is_word(token: str) -> bool:
    """Segmentation makes a bracket a word of its own, so no word looks like a placeholder or condition."""
    return len(token) == 1 or token[0] not in "{<"


class Vocabulary:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.ids = {token: token_id for token_id, token in enumerate(tokens)}

    def encode_batch(self, rows: Sequence[Sequence[str]]) -> Tensor:
        """Return the padded ids of `rows`, (B, longest row), with at least one column."""
        width = max(1, *map(len, rows))
        return torch.tensor(
            [[self.ids.get(token, UNKNOWN) for token in row] + [PAD] * (width - len(row)) for row in rows]
        )
