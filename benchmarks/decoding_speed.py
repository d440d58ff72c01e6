"""How fast the generator trains and decodes, on the bundled power schema.

    python benchmarks/decoding_speed.py [--generator aug-out/generator]

Only the decoders are timed. Drawing keywords and labelling outputs cost the same for all, and would bring the
ratios closer to 1.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import torch

from augnlu.augment import DEFAULT_ROW_COUNT
from augnlu.augment.replace import replace
from augnlu.generator.decoding.beam import decode_beam
from augnlu.generator.decoding.path import decode_contrastive, decode_greedy, decode_nucleus
from augnlu.generator.generate import plan_requests
from augnlu.generator.inference import BATCH_SIZE, QuestionGenerator, batch_requests
from augnlu.generator.settings import PRESETS, DecodingConfig
from augnlu.generator.train import train_generator
from augnlu.schemas.loading import load_schema

REPEATS = 3


def train_default_generator():
    schema = load_schema()
    examples = list(replace(schema, DEFAULT_ROW_COUNT))
    started = time.perf_counter()
    generator = train_generator(examples, schema, PRESETS["default"])
    print(f"Default training: {time.perf_counter() - started:.0f} s\n")
    return generator


@torch.inference_mode()
def measure_rate(generator, decoder, requests, batch_size):
    stepper = generator.create_stepper()
    inputs = [
        generator.encode_requests([requests[index] for index in batch])
        for batch in batch_requests(requests, batch_size)
    ]

    def time_decoding():
        started = time.perf_counter()
        for batch in inputs:
            state = stepper.create_state(*(part.to(generator.device) for part in batch))
            decoder(stepper, state, generator.max_steps).cpu()
        return time.perf_counter() - started

    return len(requests) / min(time_decoding() for _ in range(REPEATS))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--generator", type=Path, help="a trained generator; without it, one is trained")
    parser.add_argument("--rows", type=int, default=4000)
    options = parser.parse_args()
    generator = QuestionGenerator.load(options.generator) if options.generator else train_default_generator()
    requests = list(plan_requests(generator, generator.manifest.schema, options.rows, random_seed=0))
    defaults = DecodingConfig()
    search = partial(decode_contrastive, k=defaults.k, alpha=defaults.alpha)
    sample = partial(decode_nucleus, top_p=defaults.top_p, rng=torch.Generator(generator.device))
    speeds = {
        "contrastive, k=3": measure_rate(generator, search, requests, BATCH_SIZE),
        "contrastive, one example at a time": measure_rate(
            generator, search, requests[: len(requests) // 10], 1
        ),
        "greedy": measure_rate(generator, decode_greedy, requests, BATCH_SIZE),
        "beam, 3 wide": measure_rate(generator, partial(decode_beam, width=defaults.k), requests, BATCH_SIZE),
        "nucleus": measure_rate(generator, sample, requests, BATCH_SIZE),
    }
    hardware = f"{generator.device}, {torch.get_num_threads()} threads"
    print(f"{len(requests):,} examples on {hardware}, best of {REPEATS}\n")
    print("| decoder | examples a second | time against contrastive search |\n|---|---|---|")
    for name, speed in speeds.items():
        print(f"| {name} | {speed:,.0f} | {speeds['contrastive, k=3'] / speed:.2f} |")


if __name__ == "__main__":
    main()
