"""Exported models beside their teacher, in PyTorch float32 and in ONNX int8.

Times include tokenising and decoding. No model gets a question twice, since it caches values.
"""

import argparse
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

import augnlu
from augnlu.nlu.compress.export import export_onnx
from augnlu.nlu.model.joint import JointModel
from augnlu.runtime.model import Model
from augnlu.schemas.formats import read_texts

ROUND_SIZE = 20  # Questions per model in each round. Interleaving spreads machine noise over all models.


def read_distinct_texts(path, count):
    return list(islice(dict.fromkeys(read_texts(path)), count))


def time_call(call, *arguments):
    started = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - started


def load_warm_model(directory):
    model = augnlu.load(directory)
    model.predict(["1"])
    return model


def measure_latencies(directories, texts):
    """Each directory's median seconds for one question."""
    models, times = list(map(load_warm_model, directories)), [[] for _ in directories]
    for start in range(0, len(texts), ROUND_SIZE):
        for model, model_times in zip(models, times, strict=True):
            model_times += (time_call(model.predict, [text]) for text in texts[start : start + ROUND_SIZE])
    return list(map(median, times))


def measure_batch_rate(directory, texts):
    return median(len(texts) / time_call(load_warm_model(directory).predict, texts) for _ in range(3))


def measure_megabytes(directory):
    return sum(file.stat().st_size for file in directory.iterdir()) / 1e6


def format_mean_exit(directory, texts):
    model, row_counts = augnlu.load(directory), []
    if model.card.stages == 1:
        return ""

    def wrap_stage(stage):
        def run_stage(source, features):
            row_counts.append(len(source))
            return stage(source, features)

        return run_stage

    Model(model.card, list(map(wrap_stage, model.stages))).predict(texts)
    return f"{sum(row_counts) / len(texts):.2f} of {model.card.stages}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, help="real questions; the first 300 are asked one at a time")
    parser.add_argument("teacher", type=Path, help="a teacher/; the default recipe's lacks two layers")
    parser.add_argument("models", type=Path, nargs="+", help="model/ directories")
    parser.add_argument("--bulk", type=Path, help="questions for batches; default: each model's corpus.jsonl")
    args = parser.parse_args()
    texts = read_distinct_texts(args.questions, 300)
    with tempfile.TemporaryDirectory() as temporary_directory:
        exported = Path(temporary_directory, "teacher")
        export_onnx(JointModel.load(args.teacher), exported, [])
        in_torch, in_onnx, *times = measure_latencies([args.teacher, exported, *args.models], texts)
        print(
            "| Model | MB | ms a question | Times the teacher in torch | Times the teacher in ONNX "
            "| Mean exit | Questions a second, in batches |"
        )
        print("|---" + "|--:" * 6 + "|")

        def print_row(name, directory, latency, depth="", rate=""):
            ratios = f"{in_torch / latency:.1f} | {in_onnx / latency:.1f}"
            size = measure_megabytes(directory)
            print(f"| {name} | {size:.1f} | {1e3 * latency:.2f} | {ratios} | {depth} | {rate} |")

        print_row("The teacher, in PyTorch float32", args.teacher, in_torch)
        print_row("The teacher, in ONNX int8", exported, in_onnx)
    for directory, latency in zip(args.models, times, strict=True):
        bulk_texts = read_distinct_texts(args.bulk or directory.parent / "corpus.jsonl", 8192)
        rate = measure_batch_rate(directory, bulk_texts)
        print_row(directory, directory, latency, format_mean_exit(directory, texts), f"{rate:,.0f}")


if __name__ == "__main__":
    main()
