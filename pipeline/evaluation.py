"""Scoring models on labelled questions."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

from ..nlu.loading import load_model
from ..report.accuracy import Accuracy, score
from ..runtime.model import Model
from ..schemas.example import Example


def evaluate_models(
    directories: Mapping[str, Path], test_sets: Mapping[str, Sequence[Example]]
) -> dict[str, Accuracy]:
    """Score each model on each test set, under names such as "model on dev"."""
    models = {name: load_model(directory) for name, directory in directories.items() if test_sets}
    return {
        f"{model_name} on {set_name}": score_model(model, examples)
        for set_name, examples in test_sets.items()
        for model_name, model in models.items()
    }


def score_model(model: Model, examples: Sequence[Example], now: date | str | None = None) -> Accuracy:
    """Relative times count from an example's own `now` key, or else from `now`, or else from today."""
    days = [(example.extra or {}).get("now") for example in examples]
    reference = [day or now or date.today() for day in days] if any(days) else now
    return score(examples, model.predict([example.text for example in examples], reference))
