from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from augnlu.schemas.formats import read_corpus, write_examples
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.split import split_rows

EXAMPLES = st.lists(
    st.builds(
        parse_markup,
        st.builds(
            "[{}]({})问{}".format, st.sampled_from("甲乙丙"), st.sampled_from("xyz"), st.integers(0, 9)
        ),
        domain=st.sampled_from("de"),
        intent=st.sampled_from("abc"),
        seed=st.none() | st.integers(0, 9),
    ),
    max_size=30,
)


def collect_labels(examples):
    return {
        label for example in examples for label in (example.domain, example.intent, example.slots[0].name)
    }


@given(EXAMPLES, st.floats(0, 0.9), st.sampled_from(["seed", "wording"]))
def test_split_is_a_partition_without_leakage(examples, fraction, by):
    kept, held_out = split_rows(examples, fraction, 0, by)
    assert Counter(kept + held_out) == Counter(examples)
    assert collect_labels(kept) == collect_labels(examples)
    for key in (
        lambda example: example.seed,
        lambda example: example.wording() if by == "wording" else example.text,
    ):
        assert set(map(key, kept)) & set(map(key, held_out)) <= {None}


def build_examples(count):
    return [parse_markup(f"问{n}", intent="rare" if n % 5 == 0 else "common") for n in range(count)]


@pytest.mark.parametrize("random_seed", range(5))
def test_split_is_stratified_by_intent(random_seed):
    _, held_out = split_rows(build_examples(100), 0.2, random_seed)
    assert Counter(example.intent for example in held_out) == {"common": 16, "rare": 4}


def test_random_seed_determines_split():
    assert (
        split_rows(build_examples(50), 0.2, 1)
        == split_rows(build_examples(50), 0.2, 1)
        != split_rows(build_examples(50), 0.2, 2)
    )


def test_command_writes_three_files_without_overwriting(aug):
    write_examples(build_examples(100), "all.jsonl")
    assert aug("split", "all.jsonl").code == aug("split", "all.jsonl").code == 0
    parts = {path: read_corpus(path).rows for path in Path("all-split").iterdir()}
    assert {path.stem: len(examples) for path, examples in parts.items()} == {
        "train": 80,
        "dev": 10,
        "test": 10,
    }
    result = aug("split", "all.jsonl", "--seed", 1)
    assert result.code == 2 and "holds other rows" in result.err
    assert aug("split", "all-split/train.jsonl", "-o", "all-split").code == 2
    assert {path: read_corpus(path).rows for path in parts} == parts


@pytest.mark.parametrize(("options", "message"), [([], "too few"), (["--dev", 10], "must be fractions")])
def test_command_rejects_impossible_split(aug, options, message):
    write_examples(build_examples(2), "all.jsonl")
    result = aug("split", "all.jsonl", *options)
    assert result.code == 2 and message in result.err
    assert not Path("all-split").exists()
