"""The time and peak memory of `aug predict`: for one question from a cold start, and for long files."""

import argparse
import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from processes import AUG, measure_process

from augnlu.schemas.formats import read_texts


def count_lines(stream):
    return sum(block.count(b"\n") for block in iter(lambda: stream.read(2**20), b""))


def measure_predict(directory, *arguments):
    """Return the seconds, peak megabytes and output line count of `aug predict`."""
    usage = measure_process(AUG, "predict", "--model", directory, *arguments, read_output=count_lines)
    return usage.seconds, usage.mebibytes * 2**20 / 1e6, usage.output


def print_row(directory, seconds, megabytes, lines):
    print(f"| {directory} | {lines:,} | {seconds:.2f} | {megabytes:.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, help="plain lines, or any corpus file")
    parser.add_argument("models", type=Path, nargs="+", help="model directories; the first gets --lines")
    parser.add_argument("--lines", type=int, default=1_000_000)
    args = parser.parse_args()
    texts = list(read_texts(args.questions))
    print("| Model | Questions | Seconds | Peak MB |\n|---|--:|--:|--:|")
    for directory in args.models:
        runs = [measure_predict(directory, texts[0]) for _ in range(5)]
        print_row(directory, *map(median, zip(*runs, strict=True)))
    for count in (args.lines // 10, args.lines):
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".txt") as file:
            file.writelines(f"{text}\n" for text in islice(cycle(texts), count))
            file.flush()
            print_row(args.models[0], *measure_predict(args.models[0], "--input", file.name))


if __name__ == "__main__":
    main()
