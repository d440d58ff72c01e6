"""Splitting a corpus so that no held-out example has a near duplicate in training."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

from .errors import InputError
from .example import Example
from .formats import read_corpus, read_examples, write_examples
from .text import build_match_key


def build_text_key(text: str) -> str:
    """Return a key that ignores the case, width, spaces and closing punctuation of `text`."""
    return build_match_key(text).rstrip("?!.。") or text


def list_labels(example: Example) -> Iterable[tuple[str, str | None]]:
    """Return the distinct labels of `example`, each as a category and a name."""
    slots = [("slot", slot.name) for slot in example.slots]
    return dict.fromkeys([("domain", example.domain), ("intent", example.intent), *slots])


def split_rows(
    rows: Iterable[Example], share: float, seed: int, by: str = "seed"
) -> tuple[list[Example], list[Example]]:
    """Return the kept and the held-out `rows`, both in input order.

    The fraction `share` is held out, stratified by domain and intent, and every label keeps an example.
    `seed` is the random seed. `by` selects the groups of `group_related_examples`, which are never split.
    """
    if by not in ("seed", "wording"):
        raise InputError(f"cannot split by {by!r}. Choose seed or wording.")
    if not 0 <= share < 1:
        raise InputError(f"cannot hold out a fraction of {share}. Give one from 0 to below 1, such as 0.1.")
    examples = list(rows)
    remaining = Counter(label for example in examples for label in list_labels(example))
    held_out: set[int] = set()
    for group in _shuffle_stratified(examples, group_related_examples(examples, by), random.Random(seed)):
        if len(held_out) + len(group) / 2 > share * len(examples):  # The group would overshoot the target.
            continue
        label_counts = Counter(label for index in group for label in list_labels(examples[index]))
        if all(remaining[label] > count for label, count in label_counts.items()):
            remaining.subtract(label_counts)
            held_out.update(group)
    kept = [example for index, example in enumerate(examples) if index not in held_out]
    return kept, [examples[index] for index in sorted(held_out)]


def split_file(
    path: Path, directory: Path, dev: float = 0.1, test: float = 0.1, random_seed: int = 0, by: str = "seed"
) -> dict[Path, int]:
    """Split `path` into train, dev and test files in `directory`, and return their example counts.

    `dev` and `test` are fractions of the corpus. `by` is as in `split_rows`.
    """
    if not (dev >= 0 and test >= 0 and 0 < dev + test < 1):
        raise InputError(f"--dev {dev:g} and --test {test:g} must be fractions with a sum between 0 and 1.")
    rest, test_examples = split_rows(read_corpus(path).rows, test, random_seed, by)
    train_examples, dev_examples = split_rows(rest, dev / (1 - test), random_seed, by)
    parts = {"train": train_examples, "dev": dev_examples, "test": test_examples}
    for name, fraction in (("dev", dev), ("test", test)):
        if fraction and not parts[name]:
            problem = f"too few unrelated rows to hold any out for {name} and still train every label."
            raise InputError(f"{problem} Add rows, raise --{name}, or set it to 0.", path)
    files = {directory / f"{name}.jsonl": examples for name, examples in parts.items()}
    # An existing file is never replaced, nor left beside a new split that it may overlap.
    for file, examples in files.items():
        if file.exists() and list(read_examples(file)) != examples:
            raise InputError("the file exists and holds other rows. Remove it, or choose another -o.", file)
    return {
        file: len(examples) if file.exists() else write_examples(examples, file)
        for file, examples in files.items()
        if examples
    }


def group_related_examples(examples: Sequence[Example], by: str) -> list[list[int]]:
    """Group the indices of `examples` that share a seed or a text or, with `by="wording"`, a template."""
    # Not scipy's DisjointSet: its import takes 1.1 s, and all of `aug split` takes 1.0 s on 20,000 examples.
    parents = list(range(len(examples)))

    def find_root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    first_index: dict[Hashable, int] = {}
    for index, example in enumerate(examples):
        template = build_text_key(example.wording()) if by == "wording" else None
        for key in (("text", build_text_key(example.text)), ("seed", example.seed), ("template", template)):
            if key[1] is not None:
                parents[find_root(index)] = find_root(first_index.setdefault(key, index))
    groups = defaultdict(list)
    for index in range(len(examples)):
        groups[find_root(index)].append(index)
    return list(groups.values())


def _shuffle_stratified(
    examples: Sequence[Example], groups: list[list[int]], rng: random.Random
) -> list[list[int]]:
    """Shuffle `groups` so that every prefix holds about the same fraction of each domain and intent."""
    rng.shuffle(groups)
    strata = defaultdict(list)
    for group in groups:
        strata[examples[group[0]].domain, examples[group[0]].intent].append(group)
    ranked = []
    for stratum in strata.values():
        offset = rng.random()
        ranked += [((rank + offset) / len(stratum), group) for rank, group in enumerate(stratum)]
    return [group for _, group in sorted(ranked)]
