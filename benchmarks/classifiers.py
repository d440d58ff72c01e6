"""Multi-attention against plain BERT and the BiLSTM, on the same examples. Both BERTs take equal steps."""

import argparse
from pathlib import Path
from random import Random
from statistics import fmean

from msgspec.structs import replace

from augnlu.nlu.config import RunConfig
from augnlu.nlu.data.dataset import TrainingData
from augnlu.nlu.recipes import RECIPES
from augnlu.nlu.train import train_student, train_teacher
from augnlu.report.accuracy import score
from augnlu.schemas.formats import read_examples
from augnlu.schemas.infer import assign_seed_ids, infer_schema
from augnlu.training.devices import select_device, use_mixed_precision


def read_shuffled(path):
    examples = list(read_examples(path))
    Random(0).shuffle(examples)
    return examples


def load_thucnews(directory):
    train, test = read_shuffled(directory / "train.jsonl"), read_shuffled(directory / "test.jsonl")
    return train[:5000], test[:3000], "google-bert/bert-base-chinese", 1.0


def load_imdb_sentences(directory):
    examples = list({example.text: example for example in read_shuffled(directory / "all.jsonl")}.values())
    return examples[:600], examples[600:], "google-bert/bert-base-uncased", 0.4


DATA_SETS = {"thucnews": load_thucnews, "imdb_sentences": load_imdb_sentences}


def train_classifier(name, data, encoder, step_scale, seed):
    if name == "BiLSTM":
        return train_student(data, RECIPES["quick"], None, RunConfig(seed, 0.3))
    recipe = RECIPES["multi-attention"].with_pooler("first" if name == "plain BERT" else name)
    config = replace(recipe.teacher, token_budget=110_000, encoder_learning_rate=5e-5)
    return train_teacher(data, config, encoder, RunConfig(seed, step_scale))


def compute_macro_scores(model, test):
    with use_mixed_precision(select_device()):
        return score(test, model.predict(example.text for example in test)).macro["intent"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("name", choices=DATA_SETS)
    parser.add_argument("--seeds", type=int, default=1)
    args = parser.parse_args()
    train, test, encoder, step_scale = DATA_SETS[args.name](args.data / args.name)
    examples = assign_seed_ids(train)
    data = TrainingData(rows=examples, schema=infer_schema(examples))
    print("| Data | Model | Macro precision | Recall | F1 | F1 by seed |")
    print("|---|---" + "|--:" * 4 + "|")
    for name in ("BiLSTM", "plain BERT", "multi-attention"):
        models = (
            train_classifier(name, data, encoder, step_scale, seed).create_predictor()
            for seed in range(args.seeds)
        )
        runs = [compute_macro_scores(model, test) for model in models]
        means = (fmean(getattr(run, field) for run in runs) for field in ("precision", "recall", "f1"))
        by_seed = ", ".join(f"{run.f1:.1f}" for run in runs)
        print(f"| {args.name} | {name} |", *(f"{mean:.1f} |" for mean in means), by_seed, "|", flush=True)


if __name__ == "__main__":
    main()
