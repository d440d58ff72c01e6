"""The accuracy gain of each augmentation method: a BiLSTM trained from scratch, for equal steps."""

import argparse
import csv
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import fmean

import torch

from augnlu.augment.dictionary import load_dictionary
from augnlu.augment.mix import augment
from augnlu.augment.replace import replace
from augnlu.generator.rewrite import rewrite_templates
from augnlu.generator.settings import PRESETS
from augnlu.nlu.config import RunConfig
from augnlu.nlu.data.dataset import TrainingData
from augnlu.nlu.train import train_student
from augnlu.pipeline.ablation import EQUAL_STEPS
from augnlu.pipeline.corpus import read_stored_examples, save_augmented
from augnlu.pipeline.defaults import DEFAULT_ENCODER
from augnlu.pipeline.generation import run_generation_stage
from augnlu.pipeline.work_directory import WorkDirectory
from augnlu.report.accuracy import score
from augnlu.schemas.formats import read_examples
from augnlu.schemas.loading import load_schema

EXAMPLE_COUNT, GENERATED_COUNT = 16_000, 4_000
FILES = {
    "power": ("power/seeds.jsonl", "power/dev.jsonl"),
    "massive_zh": ("massive_zh/seeds.jsonl", "massive_zh/test.jsonl"),
    "smp2019": ("smp2019/train.jsonl", "smp2019/test.jsonl"),
}
CASES = [
    ("power", True, ("none", "replace", "augment", "generate", "rewrite")),
    ("massive_zh", False, ("none", "augment", "generate", "rewrite")),
    ("massive_zh", True, ("none", "augment")),
    ("smp2019", False, ("none", "augment")),
    ("smp2019", True, ("none", "augment")),
]


def write_values_table(data, name, directory):
    """MASSIVE gets every value of its training set. SMP2019 has no more, so it gets 5,000 unrelated nouns."""
    if name == "power":
        return data / "power/values.csv"
    slots = [slot for example in read_examples(data / name / "train.jsonl") for slot in example.slots]
    if name == "massive_zh":
        known = load_schema(data / FILES[name][0]).slots
        pairs = {(slot.name, slot.value) for slot in slots if slot.name in known}
    else:
        rng = Random(0)
        nouns = [word.text for word in load_dictionary(20) if word.tag.startswith("n") and len(word.text) > 1]
        pairs = {(rng.choice(slots).name, noun) for noun in rng.sample(nouns, 5000)}
    with (directory / "values.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("slot", "value"), *sorted(pairs)])
    return directory / "values.csv"


def measure_accuracy(data, name, with_table, corpus, run_config):
    torch.set_num_threads(1)
    seeds, test = (data / file for file in FILES[name])
    random_seed = run_config.random_seed
    with tempfile.TemporaryDirectory() as directory:
        tables = [write_values_table(data, name, Path(directory))] if with_table else []
        schema = load_schema(seeds, values=tables)
        if corpus == "none":
            examples = [template.example for template in schema.wordings]
        else:
            examples = list((replace if corpus == "replace" else augment)(schema, EXAMPLE_COUNT, random_seed))
        if corpus == "generate":
            work = WorkDirectory(Path(directory))
            save_augmented(work, schema, examples)
            run_generation_stage(work, schema, GENERATED_COUNT, PRESETS["quick"].with_run_config(random_seed))
            examples = read_stored_examples(work)
        if corpus == "rewrite":
            result = rewrite_templates(DEFAULT_ENCODER, schema, GENERATED_COUNT, examples, None, random_seed)
            examples += result.rows
    training_data = TrainingData(rows=examples, schema=schema)
    model = train_student(training_data, EQUAL_STEPS, None, run_config).create_predictor()
    gold = list(read_examples(test))
    return score(gold, model.predict(example.text for example in gold)).sentence_accuracy


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--effort", type=float, default=0.25)
    parser.add_argument("--only", nargs="+", default=[], help="filter the table, such as: smp2019 yes")
    args = parser.parse_args()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        runs = {
            (name, table, corpus): [
                pool.submit(measure_accuracy, args.data, name, table, corpus, RunConfig(seed, args.effort))
                for seed in range(args.seeds)
            ]
            for name, table, corpora in CASES
            for corpus in corpora
            if set(args.only) <= {name, "yes" if table else "no", corpus}
        }
        print("| data | values table | corpus | sentence accuracy | by seed |\n|---|---|---|---|---|")
        for (name, table, corpus), futures in runs.items():
            scores = [future.result() for future in futures]
            by_seed = ", ".join(f"{accuracy:.1f}" for accuracy in scores)
            print(
                f"| {name} | {'yes' if table else 'no'} | {corpus} | {fmean(scores):.1f} | {by_seed} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
