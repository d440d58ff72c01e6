"""Tables 1 to 3 of the CSTG paper, for four decoders and both presets, on power and massive_zh.

    python benchmarks/decoders.py DATA                                   # in full: over an hour on 2 cores
    python benchmarks/decoders.py DATA --max-steps 1000 --rows 1000 --encoder none

Each held-out question gives its slot values as keywords, and is the reference for the output. Outputs
are scored as decoded: no filter, and no sampled opening. Power is 17,500 + 3,420 examples from replacement
from the bundled schema, so both share templates, as in the paper. massive_zh is its train and dev files.
"""

import argparse
import logging
import random
from pathlib import Path
from statistics import fmean
from typing import get_args

from msgspec.structs import replace as copy_with

from augnlu.augment.replace import replace
from augnlu.generator.filters import has_all_keywords
from augnlu.generator.inference import GenerationRequest
from augnlu.generator.samples import GroupResolver, TokenSegment
from augnlu.generator.settings import PRESETS, DecoderName, DecodingConfig
from augnlu.generator.train import train_generator
from augnlu.pipeline.defaults import DEFAULT_ENCODER
from augnlu.report.bleu import compute_aligned_bleu
from augnlu.report.mauve import compute_mauve
from augnlu.report.repetition import compute_repetition
from augnlu.schemas.formats import read_examples
from augnlu.schemas.infer import infer_schema
from augnlu.schemas.loading import load_schema

TRAIN_COUNT, HELD_OUT_COUNT = 17_500, 3_420
REPETITION = ["rep-2", "rep-3", "rep-4", "diversity"]


def load_power(_):
    schema = load_schema()
    examples = list(replace(schema, TRAIN_COUNT + HELD_OUT_COUNT))
    random.Random(0).shuffle(examples)
    return schema, examples[:TRAIN_COUNT], examples[TRAIN_COUNT:]


def load_massive_zh(data):
    train, dev = (list(read_examples(data / "massive_zh" / f"{part}.jsonl")) for part in ("train", "dev"))
    return infer_schema(train), train, dev


def format_repetition(texts):
    return [f"{score.value:.3f}" for score in compute_repetition(texts).values()]


def measure_decoders(dataset, load_dataset, options, tables):
    schema, train, held_out = load_dataset(options.data)
    max_slots = min(settings.architecture.max_slots for settings in PRESETS.values())
    held_out = [example for example in held_out if 0 < len(example.slots) <= max_slots]
    held_out = random.Random(0).sample(held_out, min(options.rows, len(held_out)))
    held_out.sort(key=lambda example: len(example.text))
    references = [example.text for example in held_out]
    groups = GroupResolver(schema)
    requests = [
        GenerationRequest(
            TokenSegment.from_slots(example.slots, groups(example)), example.domain, example.intent
        )
        for example in held_out
    ]
    halves = slice(len(held_out) // 2), slice(len(held_out) // 2, None)
    tables[1].append([dataset, "", "the references", *format_repetition(references), ""])

    for preset in ("paper", "default"):
        settings = PRESETS[preset]
        steps = min(settings.training.max_steps, options.max_steps or settings.training.max_steps)
        settings = copy_with(settings, training=copy_with(settings.training, max_steps=steps))
        generator = train_generator(train, schema, settings)
        for method in get_args(DecoderName):
            outputs = generator.decode_requests(requests, DecodingConfig(method=method, prefix_length=0))
            candidates = list(map(generator.build_candidate, outputs, requests, strict=False))
            texts = [candidate.example.text for candidate in candidates]
            name = [dataset, preset, method]
            bleu = compute_aligned_bleu(texts, references)
            mauve = compute_mauve(texts, references, options.encoder)
            tables[0].append([*name, f"{bleu.value:.1f}", f"{fmean(map(has_all_keywords, candidates)):.1%}"])
            mauve_cell = mauve.withheld or "{:.3f} ({:.3f} to {:.3f})".format(mauve.value, *mauve.spread)
            tables[1].append([*name, *format_repetition(texts), mauve_cell])
            for half in halves:
                length = f"{fmean(map(len, references[half])):.1f}"
                tables[2].append([*name, length, *format_repetition(texts[half])])
    print(f"{dataset}: {len(train):,} training examples")
    print(f"- BLEU {bleu.signature}\n- MAUVE {mauve.signature}\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the directory that holds massive_zh/")
    parser.add_argument("--max-steps", type=int, help="cap on each model's training steps")
    parser.add_argument("--rows", type=int, default=HELD_OUT_COUNT, help="cap on held-out examples")
    parser.add_argument(
        "--encoder",
        default=DEFAULT_ENCODER,
        type=lambda name: None if name == "none" else name,
        help="MAUVE's features; `none` for character n-grams",
    )
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("augnlu").setLevel(logging.INFO)
    print(f"Caps: {options.max_steps or 'none on'} training steps, {options.rows:,} held-out examples.\n")
    tables = [], [], []
    measure_decoders("power", load_power, options, tables)
    measure_decoders("massive_zh", load_massive_zh, options, tables)
    headings = {
        "Table 1. Quality": ["BLEU", "keywords kept"],
        "Table 2. Repetition": [*REPETITION, "MAUVE"],
        "Table 3. Repetition by length": ["reference's characters", *REPETITION],
    }
    for (title, columns), rows in zip(headings.items(), tables, strict=True):
        header = ["data", "preset", "decoder", *columns]
        lines = (f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))
        print(f"{title}\n", *lines, "", sep="\n")


if __name__ == "__main__":
    main()
