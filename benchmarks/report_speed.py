"""How long `aug report` takes on a large corpus, and its BLEU against sacrebleu's own loop."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace as copy_with
from processes import AUG
from sacrebleu.metrics.bleu import BLEU

from augnlu.augment.replace import replace
from augnlu.pipeline.corpus import save_augmented
from augnlu.pipeline.defaults import DEFAULT_ENCODER
from augnlu.pipeline.work_directory import WorkDirectory
from augnlu.report.bleu import Bleu
from augnlu.schemas.example import Example
from augnlu.schemas.loading import load_schema

BLEU_COUNT = 300


def time_call(function, *args, **options):
    start = time.perf_counter()
    return function(*args, **options), time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that holds power/seeds.jsonl and values.csv")
    parser.add_argument("--rows", type=int, nargs="+", default=[20_000, 100_000])
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    args = parser.parse_args()
    schema = load_schema(args.data / "power/seeds.jsonl", values=[args.data / "power/values.csv"])

    print("| examples | `--quick`, seconds | with the encoder, seconds |\n|---|---|---|")
    for count in args.rows:
        # A fifth of the examples are marked as generated, so that BLEU and MAUVE are computed.
        examples = [
            example if index % 5 else copy_with(example, method="generate")
            for index, example in enumerate(replace(schema, count))
        ]
        with tempfile.TemporaryDirectory() as directory:
            work = WorkDirectory(Path(directory))
            save_augmented(work, schema, examples)
            command = [AUG, "report", "-w", directory]
            seconds = []
            for options in (["--quick"], ["--encoder", args.encoder]):
                run, elapsed = time_call(subprocess.run, command + options, check=True, capture_output=True)
                if b"over seeds" not in run.stdout:
                    sys.exit(f"MAUVE was withheld, so the time would mislead:\n{run.stdout.decode()}")
                seconds.append(elapsed)
        print(f"| {len(examples):,} | {seconds[0]:.1f} | {seconds[1]:.1f} |")

    plain = [Example(text=example.text, slots=()) for example in examples[: 2 * BLEU_COUNT]]
    scored, reference = plain[:BLEU_COUNT], plain[BLEU_COUNT:]
    streams = [[example.text] * len(scored) for example in reference]
    ours, our_time = time_call(Bleu(reference).compute_score, scored)
    hypotheses = [example.text for example in scored]
    theirs, their_time = time_call(BLEU(tokenize="zh").corpus_score, hypotheses, streams)
    print(f"\n| {BLEU_COUNT} examples against {BLEU_COUNT} | BLEU | time, as a ratio |\n|---|---|---|")
    print(f"| pooled n-grams | {ours.value:.2f} | 1 |")
    print(f"| sacrebleu's loop | {theirs.score:.2f} | {their_time / our_time:.0f} |")


if __name__ == "__main__":
    main()
