"""The files that everything.py runs on, written in the current directory."""

import csv
from pathlib import Path
from random import Random

from augnlu.schemas.formats import read_examples, read_texts, write_examples
from augnlu.schemas.formats.markup import to_markup


def write_csv(name, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def write_data(data, seed_count, value_count, text_count):
    rng = Random(0)
    examples = list(read_examples(data / "massive_zh/train.jsonl"))
    rng.shuffle(examples)
    seeds, tests = examples[:seed_count], examples[-text_count:]
    write_examples(seeds, "seeds.jsonl")
    write_examples(tests, "test.jsonl")
    write_examples(rng.sample(list(read_examples(data / "thucnews/train.jsonl")), text_count), "titles.jsonl")
    slots = [slot for example in seeds for slot in example.slots]
    synthetic = (
        (slot.name, chr(0x5600 + rng.randrange(4000)) + slot.value)
        for slot in rng.choices(slots, k=value_count)
    )
    write_csv("values.csv", [("slot", "value"), *synthetic])
    reviewed = {
        example.text: (to_markup(example), example.domain, example.intent, "yes", "") for example in tests
    }
    write_csv("reviewed.csv", [("message", "domain", "intent", "right", "predicted"), *reviewed.values()])


def write_conversations(count):
    from inspect_speed import write_messages, write_rules

    from augnlu.runtime.metadata import read_metadata

    write_messages(Path("messages.jsonl"), list(read_texts("test.jsonl")), count)
    write_rules(Path("rules.yaml"), read_metadata(Path("aug-out/model")).labels)


def train_tiny_student():
    """`--quick` leaves no BERT layers to prune, so these come from a small encoder with random weights."""
    from contextlib import suppress

    from transformers import BertConfig, BertModel, BertTokenizer

    from augnlu.cli import main

    characters = sorted(set("".join(read_texts("seeds.jsonl"))))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    sizes = {"hidden_size": 64, "num_hidden_layers": 6, "num_attention_heads": 8, "intermediate_size": 256}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained("encoder")
    BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained("encoder")
    with suppress(SystemExit):  # If it fails, `aug prune` finds no student and says so.
        main(["train-nlu", "seeds.jsonl", "--encoder", "encoder", "--effort", "0.002", "-w", "tiny"])
