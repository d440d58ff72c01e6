"""From a hundred labelled Chinese questions to a small domain, intent and slot model.

Names are imported on first use, so that `import augnlu` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .pipeline.api import augment_examples, evaluate_model, load_schema, replace_slots, train_model
    from .pipeline.inputs import AnyPath, Data
    from .runtime.model import Model
    from .runtime.prediction import Prediction, to_dataframe
    from .schemas.errors import InputError
    from .schemas.example import Example, Slot
    from .schemas.formats import read_examples, write_examples
    from .schemas.formats.markup import parse_markup
    from .schemas.read_options import ReadOptions

__all__ = [
    "Example",
    "InputError",
    "Prediction",
    "ReadOptions",
    "Slot",
    "augment_examples",
    "evaluate_model",
    "load",
    "load_schema",
    "parse_markup",
    "read_examples",
    "replace_slots",
    "to_dataframe",
    "train_model",
    "write_examples",
]
_MODULES = {  # The other names are in pipeline.api.
    ".runtime.prediction": ("Prediction", "to_dataframe"),
    ".schemas.errors": ("InputError",),
    ".schemas.example": ("Example", "Slot"),
    ".schemas.formats": ("read_examples", "write_examples"),
    ".schemas.formats.markup": ("parse_markup",),
    ".schemas.read_options": ("ReadOptions",),
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = next((module for module, names in _MODULES.items() if name in names), ".pipeline.api")
    return getattr(import_module(module, __name__), name)


def __dir__() -> list[str]:
    return __all__


def load(folder: AnyPath, values: Data | None = ()) -> Model:
    """Load the model in `folder`, or the current model of a work directory.

    `values` are tables of further slot values, which the model recognises with no retraining.
    """
    from .nlu.loading import load_model
    from .pipeline.work_directory import find_model_directory

    if isinstance(values, tuple | list) and not values:
        return load_model(find_model_directory(folder))
    from .pipeline.inputs import open_input_files  # Imports every file format.

    with open_input_files() as inputs:
        return load_model(find_model_directory(folder), inputs.store_values(values))
