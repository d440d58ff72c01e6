"""`aug inspect` on shuffled conversations, beside `aug predict` on the same texts: time and peak memory."""

import argparse
import json
import random
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from processes import AUG, measure_process

from augnlu.runtime.metadata import read_metadata

MESSAGES_A_CONVERSATION = 10


def write_messages(path, texts, count):
    """Write `count` distinct messages, fully shuffled: the worst case for grouping by conversation."""
    rng, start = random.Random(0), datetime(2024, 7, 1)
    indices = rng.sample(range(count), count)
    with path.open("w", encoding="utf-8") as file:
        for index in indices:
            message = {
                "conversation": index // MESSAGES_A_CONVERSATION,
                "speaker": ("agent", "customer")[index % 2],
                "time": str(start + timedelta(seconds=5 * index)),
                "text": f"{rng.choice(texts)} {index}",
            }
            print(json.dumps(message, ensure_ascii=False), file=file)


def write_rules(path, labels):
    """Write one rule of each type."""
    one, other = {"speaker": "customer", "intent": labels.intents[0]}, {"intent": labels.intents[-1]}
    conditions = [
        {"said": one},
        {"said": one, "at_least": 2},
        {"said": {"slot": labels.slots[0]}},
        {"said": {"speaker": "agent", "contains": ["投诉", "不知道"]}},
        {"never": other | {"speaker": "agent", "first": 1}},
        {"said": one, "followed_by": other | {"within_messages": 3}},
        {"said": one, "not_followed_by": other | {"within_seconds": 20}},
        {"said": one, "not_preceded_by": other},
    ]
    rules = [{"name": f"rule {i}", "points": 10} | condition for i, condition in enumerate(conditions)]
    content = {"speakers": ["agent", "customer"], "rules": rules}
    path.write_text(json.dumps(content, ensure_ascii=False), "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that holds power/dev.jsonl")
    parser.add_argument("model", type=Path, help="a model/ directory with intents and slots")
    parser.add_argument("--messages", type=int, nargs="+", default=[10_000, 100_000, 300_000])
    args = parser.parse_args()
    texts = [json.loads(line)["text"] for line in (args.data / "power/dev.jsonl").read_bytes().splitlines()]

    print("| messages | predict, s | inspect, s | ratio | CPU ratio | predict, MB | inspect, MB | page, kB |")
    print("|---" * 8 + "|")
    for count in args.messages:
        with tempfile.TemporaryDirectory() as directory:
            messages, rules, output = (Path(directory, name) for name in ("in.jsonl", "rules.yaml", "o"))
            write_messages(messages, texts, count)
            write_rules(rules, read_metadata(args.model).labels)
            options = "--model", args.model, "-o"
            predict = measure_process(AUG, "predict", "--input", messages, *options, f"{output}.jsonl")
            inspect = measure_process(AUG, "inspect", messages, "--rules", rules, *options, output)
            page = (output / "summary.html").stat().st_size / 1000
        print(
            f"| {count:,} | {predict.seconds:.1f} | {inspect.seconds:.1f} "
            f"| {inspect.seconds / predict.seconds:.2f} | {inspect.cpu_seconds / predict.cpu_seconds:.2f} "
            f"| {predict.mebibytes:.0f} | {inspect.mebibytes:.0f} | {page:.0f} |"
        )


if __name__ == "__main__":
    main()
