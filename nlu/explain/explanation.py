"""The structs of an explanation. Their field names are the keys of `aug explain --json`."""

from typing import Literal

from msgspec import Struct

from ...runtime.prediction import Prediction
from ...schemas.example import Example

Head = Literal["domain", "intent"]


class Attribution(Struct, frozen=True, kw_only=True):
    """Scores are log-odds. `characters` sum to `score - baseline`, within `gap`."""

    score: float
    baseline: float  # The score with every token unknown, and no matches.
    characters: list[float]  # One for each code point of the text.
    from_matches: float  # The part of their sum that is due to listed values and grammars.
    gap: float  # The completeness error, as a fraction of `score - baseline`.
    steps: int


class Contribution(Struct, frozen=True):
    """One training example's term in a label's logit."""

    value: float
    row: Example


class Evidence(Struct, frozen=True, kw_only=True):
    supporting: list[Contribution]
    opposing: list[Contribution]
    refit_label: str | None  # The refitted head's prediction, which rarely differs from the model's.
    rows_searched: int


class Part(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The domain, the intent or one slot of a prediction."""

    kind: Head | Literal["slot"]
    label: str
    span: tuple[int, int] | None = None
    attribution: Attribution
    evidence: Evidence | None = None


class Explanation(Struct, frozen=True, kw_only=True):
    answer: Prediction
    weights: str  # The directory of the torch model.
    exit: int  # The exit that made the prediction, counted from 1.
    exits: int
    parts: list[Part]
