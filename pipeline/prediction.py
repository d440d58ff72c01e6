"""Writing the predictions of `aug predict`."""

import sys
from collections.abc import Iterable
from pathlib import Path

from msgspec.json import encode

from ..runtime.prediction import Prediction
from ..schemas.example import Example, Slot
from ..schemas.storage.atomic import write_atomically
from .defaults import STANDARD_OUTPUT


def write_predictions(predictions: Iterable[Prediction], output: Path | None) -> None:
    """Write in the format of `output`'s suffix. JSON Lines, the default, streams and keeps every key."""
    lines = (encode(prediction) + b"\n" for prediction in predictions)
    if output is None or output == STANDARD_OUTPUT:
        sys.stdout.buffer.writelines(lines)
        sys.stdout.flush()  # Here a closed pipe ends the command quietly. At exit it would not.
        return
    from ..schemas.formats import Corpus, labelled_table, write_examples  # Slow to import.
    from ..schemas.formats.catalog import FORMATS, get_format_by_suffix
    from ..schemas.formats.writing import resolve_output_format

    format_name = resolve_output_format(output, get_format_by_suffix(output) or "jsonl")
    file_format, examples = FORMATS[format_name], map(_convert_to_example, predictions)
    if format_name in ("jsonl", "json"):
        with write_atomically(output) as temporary_path, temporary_path.open("wb") as file:
            file.writelines(lines)
    elif file_format.write and file_format.read is labelled_table.read_labelled_table:
        # Not `write_examples`, which rejects blank texts: row n must stay the prediction for line n.
        with write_atomically(output) as temporary_path:
            file_format.write(Corpus(list(examples), []), temporary_path)
    else:
        write_examples((example for example in examples if example.text.strip()), output)


def _convert_to_example(prediction: Prediction) -> Example:
    slots = tuple(Slot(slot.name, slot.value, slot.start, slot.end) for slot in prediction.slots)
    canonical_values = [
        {"name": slot.name, "value": slot.value, "canonical": slot.canonical}
        for slot in prediction.slots
        if slot.canonical is not None
    ]
    extra = {
        "confidence": prediction.confidence,
        "refused": prediction.refused,
        "canonical values": canonical_values or None,
    }
    return Example(
        text=prediction.text, domain=prediction.domain, intent=prediction.intent, slots=slots, extra=extra
    )
