"""A model's speed and accuracy before and after `aug prune`, with both exported in the same way."""

import argparse
import tempfile
from pathlib import Path

from inference_speed import measure_batch_rate, measure_latencies, measure_megabytes, read_distinct_texts

import augnlu
from augnlu.nlu.compress.export import export_onnx
from augnlu.nlu.model.joint import JointModel
from augnlu.report.accuracy import score
from augnlu.schemas.formats import read_examples


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", type=Path, help="labelled questions")
    parser.add_argument("before", type=Path, help="the student/ or teacher/ directory that was pruned")
    parser.add_argument("after", type=Path, help="the pruned/ directory")
    args = parser.parse_args()
    examples, texts = list(read_examples(args.test)), read_distinct_texts(args.test, 1000)
    with tempfile.TemporaryDirectory() as temporary_directory:
        directories = [Path(temporary_directory, "before"), Path(temporary_directory, "after")]
        for source, directory in zip((args.before, args.after), directories, strict=True):
            export_onnx(JointModel.load(source), directory, [])
        times = measure_latencies(directories, texts[:300])
        print("| int8 | MB | ms a question | Times as fast | A second, in batches | Sentence accuracy |")
        print("|---" + "|--:" * 5 + "|")
        for directory, latency in zip(directories, times, strict=True):
            predictions = augnlu.load(directory).predict(example.text for example in examples)
            accuracy = score(examples, predictions).sentence_accuracy
            print(
                f"| {directory.name} | {measure_megabytes(directory):.1f} | {1e3 * latency:.2f} "
                f"| {times[0] / latency:.2f} | {measure_batch_rate(directory, texts):,.0f} | {accuracy:.1f} |"
            )


if __name__ == "__main__":
    main()
