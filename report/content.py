"""The report's data model. Its field names are the keys of report.json."""

import msgspec
from msgspec import Struct

from ..schemas.example import Example
from .accuracy import Accuracy
from .balance import Coverage
from .scores import Score


class GroupScores(Struct, frozen=True):
    """The scores of a subset of the corpus."""

    rows: int
    mean_length: float
    scores: dict[str, Score]


class Report(Struct, frozen=True, kw_only=True):
    rows: int
    mean_length: float  # In characters.
    comparison: str | None  # What BLEU and MAUVE compare.
    scores: dict[str, Score]
    by_method: dict[str, GroupScores]
    by_length: dict[str, GroupScores]
    lengths: dict[int, int]  # The example count for each length.
    labels: dict[str, dict[str, int]]
    values: dict[str, Coverage]
    samples: dict[str, list[Example]]  # By method.
    generation: dict[str, int]
    evaluations: dict[str, Accuracy]
    model_id: str | None = None  # The work directory's current model, which `evaluations` describe.

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self)).decode()
