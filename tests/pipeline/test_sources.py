"""Commands go on with a work directory's own sources, and keep what the user corrected."""

import json
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from augnlu.pipeline import proxy_model
from augnlu.runtime.metadata import read_metadata
from augnlu.schemas.formats import read_examples, write_examples

CORPUS = Path("aug-out/corpus.jsonl")
SHORT_RUN = ("--quick", "--effort", 0.01)


@pytest.fixture
def shop(aug):
    aug("init", "shop")
    assert aug("augment", "shop/seeds.csv", "--values", "shop/values.csv", "-n", 200).code == 0


def read_corpus():
    return list(read_examples(CORPUS))


def get_values(slot_name):
    return {slot.value for example in read_corpus() for slot in example.slots if slot.name == slot_name}


def correct_example(method, **labels):
    examples = read_corpus()
    index = next(index for index, example in enumerate(examples) if example.method == method)
    examples[index] = replace(examples[index], **labels)
    write_examples(examples, CORPUS)
    return examples[index]


@pytest.mark.parametrize(
    "command", [("augment",), ("replace",), ("run", *SHORT_RUN)], ids=lambda command: command[0]
)
@pytest.mark.parametrize("are_sources_deleted", [False, True])
def test_a_bare_command_keeps_the_domain(aug, shop, command, are_sources_deleted):
    if are_sources_deleted:
        shutil.rmtree("shop")
    assert aug(*command, "-n", 300).code == 0
    assert {example.domain for example in read_corpus()} == {"销售", "库存"}
    assert "武汉" in get_values("city")


def test_a_bare_command_reads_edited_sources_and_remembers_new_tables(aug, shop, monkeypatch):
    with Path("shop/seeds.csv").open("a", encoding="utf-8") as file:
        file.write("[西安](city)有几家店,门店,query_total\n")
    Path("more.csv").write_text("slot,value\ncity,拉萨\n", encoding="utf-8")
    assert aug("replace", "--values", "more.csv", "-n", 10).code == 0
    with monkeypatch.context() as patch:
        patch.chdir("shop")
        assert aug("replace", "-n", 500, "-w", "../aug-out").code == 0
    assert {"西安", "拉萨", "武汉"} <= get_values("city")


def test_a_bare_command_remembers_the_column_options(aug):
    Path("seeds.csv").write_text(
        "甲,乙\n查[北京](city)天气,forecast\n查[上海](city)气温,forecast\n", encoding="utf-8"
    )
    assert aug("replace", "seeds.csv", "--text-column", "甲", "--intent-column", "乙", "-n", 2).code == 0
    assert aug("replace", "-n", 4).code == 0
    assert [example.intent for example in read_corpus()] == ["forecast"] * 4


def test_a_directory_of_train_nlu_or_of_a_copied_corpus_keeps_its_domain(aug, toy_file):
    assert aug("train-nlu", toy_file, *SHORT_RUN, "-w", "trained").code == 0
    Path("copied").mkdir()
    shutil.copy(toy_file, "copied/corpus.jsonl")
    for name in ("trained", "copied"):
        assert aug("augment", "-n", 100, "-w", name).code == 0
        assert {example.domain for example in read_examples(f"{name}/corpus.jsonl")} == {"weather", "music"}


def test_held_out_seeds_stay_out_of_a_bare_augment(aug, toy_file):
    assert aug("run", toy_file, *SHORT_RUN, "-n", 100, "--holdout", 0.3).code == 0
    assert aug("augment", "-n", 100).code == 0
    held_out_ids = {example.seed for example in read_examples("aug-out/held-out.jsonl")}
    assert held_out_ids and not held_out_ids & {example.seed for example in read_corpus()}


@pytest.mark.parametrize("labels", [{"intent": "complain"}, {"slots": ()}])
def test_a_corrected_example_survives_every_command(aug, shop, labels):
    corrected = correct_example("replace", **labels)
    for command in (("augment",), ("replace",), ("augment", "shop/seeds.csv"), ("augment", "--seed", 1)):
        assert aug(*command, "-n", 200).code == 0
        examples = read_corpus()
        kept = [
            example for example in examples if example.text == corrected.text or example.method == "corrected"
        ]
        assert kept == [replace(corrected, method="corrected")] and len(examples) <= 201


def test_a_corrected_seed_relabels_its_variants(aug, shop):
    corrected = correct_example("seed", intent="complain")
    assert aug("replace", "-n", 200).code == 0
    intents = [example.intent for example in read_corpus() if example.seed == corrected.seed]
    assert len(intents) > 1 and set(intents) == {"complain"}


def test_augment_keeps_seeds_that_outnumber_the_rows(aug, toy_file, toy_seeds):
    assert aug("augment", toy_file, "-n", 5).code == 0
    assert [example.text for example in read_corpus()] == [seed.text for seed in toy_seeds]


def test_several_seed_files_are_combined(aug, shop, toy_file):
    assert aug("augment", "shop/seeds.csv", toy_file, "-n", 100).code == 0
    assert {example.domain for example in read_corpus()} == {"销售", "库存", "weather", "music"}


@pytest.mark.parametrize("is_own_corpus", [True, False])
def test_train_nlu_scores_an_augmented_corpus_on_unseen_seeds(aug, toy_file, monkeypatch, is_own_corpus):
    trained_on, train = [], proxy_model.train_student
    monkeypatch.setattr(
        proxy_model, "train_student", lambda *args: trained_on.append(args[0]) or train(*args)
    )
    corpus = [] if is_own_corpus else ["other.jsonl"]
    assert aug("augment", toy_file, "-n", 200, *(["-o", *corpus] if corpus else [])).code == 0
    assert aug("train-nlu", *corpus, *SHORT_RUN).code == 0
    (data,) = trained_on
    held_out_values = {slot.value for example in data.dev for slot in example.slots if slot.name != "date"}
    assert data.dev and not {example.seed for example in data.dev} & {example.seed for example in data.rows}
    assert not held_out_values & {value.text for pool in data.schema.slots.values() for value in pool.values}
    (model,) = json.loads(aug("models", "--json").out)
    assert list(model["sentence_accuracy"]) == ["trial BiLSTM on held-out seeds"]


def test_train_nlu_gives_no_score_without_real_questions(aug):
    aug("init", "shop")
    assert aug("replace", "--schema", "shop/schema.yaml", "-n", 200).code == 0
    result = aug("train-nlu", *SHORT_RUN)
    assert result.code == 0 and "no score" in result.err and "Sentence accuracy" not in result.err
    assert read_metadata(Path("aug-out/model")).calibration.slope < 1
