"""How many predictions of a torch model change in ONNX, and how many change with their batch."""

import argparse
import sys
import tempfile
from pathlib import Path

import augnlu
from augnlu.nlu.compress.export import export_onnx
from augnlu.nlu.model.joint import JointModel
from augnlu.schemas.formats import read_texts


def extract_labels(prediction):
    return (
        prediction.domain,
        prediction.intent,
        prediction.refused,
        [(s.name, s.start, s.end) for s in prediction.slots],
    )


def compare_predictions(first, second):
    """How many predictions differ, and the largest change of confidence."""
    pairs = list(zip(first, second, strict=True))
    return (
        sum(extract_labels(left) != extract_labels(right) for left, right in pairs),
        max(abs(left.confidence - right.confidence) for left, right in pairs),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, help="plain lines, or any corpus file")
    parser.add_argument("models", type=Path, nargs="+", help="student/, pruned/ or teacher/ directories")
    args = parser.parse_args()
    texts, disagreements = list(read_texts(args.questions)), 0
    print(
        f"| Model | ONNX | Mismatches with torch, of {len(texts)} | Largest change of confidence "
        "| Predictions that change outside a batch | Largest change of confidence |"
    )
    print("|---|---" + "|--:" * 4 + "|")
    for directory in args.models:
        model = JointModel.load(directory)
        in_torch = model.create_predictor().predict(texts)
        for precision in ("float32", "int8"):
            with tempfile.TemporaryDirectory() as temporary_directory:
                export_onnx(model, Path(temporary_directory, "model"), [], precision)
                exported = augnlu.load(Path(temporary_directory, "model"))
            batched = exported.predict(texts)
            mismatches, gap = compare_predictions(in_torch, batched)
            changed, shift = compare_predictions(batched, (exported.predict([text])[0] for text in texts))
            print(f"| {directory} | {precision} | {mismatches} | {gap:.4f} | {changed} | {shift:.4f} |")
            disagreements += changed + (mismatches if precision == "float32" else 0)
    if disagreements:
        sys.exit(f"{disagreements} predictions differ that should not.")


if __name__ == "__main__":
    main()
