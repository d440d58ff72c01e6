"""Time, memory and sentence accuracy of `aug run`. Options that are not named here are passed on to it."""

import argparse
import resource
import subprocess
import time
from pathlib import Path

from processes import AUG

import augnlu
from augnlu.report.accuracy import score
from augnlu.report.tables import format_percent
from augnlu.schemas.formats import read_examples, read_texts

# The arguments of `aug run`, and the files to score on, within the data directory.
INPUTS = {
    "bundled": ([], ["power/seeds.jsonl", "power/dev.jsonl"]),
    "power": (["power/seeds.jsonl", "--values", "power/values.csv"], ["power/dev.jsonl"]),
    "smp2019": (["smp2019/train.jsonl", "--dev", "smp2019/dev.jsonl"], ["smp2019/test.jsonl"]),
    "massive_zh": (["massive_zh/seeds.jsonl"], ["massive_zh/test.jsonl"]),
    "snips": (["snips/train.jsonl", "--dev", "snips/dev.jsonl"], ["snips/test.jsonl"]),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("input", choices=INPUTS)
    parser.add_argument("work", type=Path, help="a new work directory")
    args, options = parser.parse_known_args()
    arguments, tests = INPUTS[args.input]
    arguments = [word if word.startswith("--") else args.data / word for word in arguments]
    started = time.perf_counter()
    subprocess.run([AUG, "run", *arguments, "-w", args.work, *options], check=True)
    minutes = (time.perf_counter() - started) / 60
    gigabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    print(f"{args.input} {' '.join(options)}: {minutes:.1f} minutes, {gigabytes:.1f} GB\n")

    examples = [example for name in tests for example in read_examples(args.data / name)]
    off_topic = list(read_texts(args.data / "power/offtopic.txt")) if tests[0].startswith("power") else []
    print("| model | sentence | domain | intent | slot F1 | mean confidence | refused | off-topic refused |")
    print("|---" * 8 + "|")
    for directory in filter(Path.exists, (args.work / "teacher", args.work / "model")):
        model = augnlu.load(directory)
        predictions = model.predict(example.text for example in examples)
        scores = score(examples, predictions)
        figures = [scores.sentence_accuracy, scores.domain_accuracy, scores.intent_accuracy, scores.slot_f1]
        figures.append(100 * sum(prediction.confidence for prediction in predictions) / len(predictions))
        for group in filter(None, (predictions, model.predict(off_topic))):
            figures.append(100 * sum(prediction.refused for prediction in group) / len(group))
        print(f"| {directory.name} |", " | ".join(map(format_percent, figures)), "|")


if __name__ == "__main__":
    main()
