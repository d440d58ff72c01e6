"""Training and using small real generators, from Python and through the commands."""

import json
import random
import shutil

import pytest
import torch
from msgspec.structs import replace as copy_with

from augnlu.augment.replace import replace
from augnlu.generator import synonyms
from augnlu.generator.fluency import FluencyChecker
from augnlu.generator.generate import generate
from augnlu.generator.inference import GenerationRequest, read_manifest
from augnlu.generator.objective import compute_simctg_loss
from augnlu.generator.rewrite import rewrite_templates
from augnlu.generator.samples import Sample, TokenSegment
from augnlu.generator.settings import (
    PRESETS,
    DecodingConfig,
    GeneratorConfig,
    GeneratorSettings,
    GeneratorTrainingConfig,
)
from augnlu.generator.train import train_generator
from augnlu.generator.value_groups import narrow_value_groups
from augnlu.generator.variation import TemplateEditor
from augnlu.pipeline.corpus import read_stored_examples, save_augmented
from augnlu.pipeline.generator_training import run_generator_stage
from augnlu.pipeline.work_directory import WorkDirectory
from augnlu.schemas.formats import read_examples, write_examples
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.infer import infer_schema
from augnlu.schemas.schema import Pool, Value
from augnlu.schemas.storage.versioned import MANIFEST_FILE, write_versioned

LINES = {
    "rank": [
        "[保定](org)[3月](time)[售电量](indicator)排名是多少",
        "[上月](time)[邯郸](org)[用电量](indicator)排在什么位置",
        "我问一下，[唐山](org)[去年](time)[供电量](indicator)的名次",
    ],
    "total": [
        "[今年](time)[沧州](org)[售电量](indicator)一共有多少",
        "[用电量](indicator)给我查询一下，[南因供电所](org)的",
        "[城关供电所](org)和[白沟供电所](org)的[供电量](indicator)分别是多少",
        "[石家庄](org)[5月](time)[用电量](indicator)总数",
    ],
}
SEEDS = [parse_markup(line, domain="电量", intent=intent) for intent in LINES for line in LINES[intent]]
SCHEMA = infer_schema(SEEDS)
SMALL_SETTINGS = GeneratorSettings(
    architecture=GeneratorConfig(embedding_size=24, hidden_size=48),
    training=GeneratorTrainingConfig(max_steps=150, batch_size=24, learning_rate=0.03),
)
TWO_STEP_SETTINGS = copy_with(SMALL_SETTINGS, training=GeneratorTrainingConfig(max_steps=2))


@pytest.fixture(scope="module")
def trained_work(tmp_path_factory):
    work = WorkDirectory(tmp_path_factory.mktemp("work"))
    examples = list(replace(SCHEMA, 40))
    save_augmented(work, SCHEMA, examples)
    run_generator_stage(work, examples, SCHEMA, SMALL_SETTINGS)
    return work


@pytest.fixture
def work(trained_work, tmp_path, monkeypatch):
    """A copy at the default path. Commands train for two steps only."""
    monkeypatch.setitem(PRESETS, "default", TWO_STEP_SETTINGS)
    return WorkDirectory(shutil.copytree(trained_work.root, tmp_path / "aug-out"))


def parse_sample(line, intent="rank"):
    return Sample.from_example(parse_markup(line, domain="电量", intent=intent))


@pytest.mark.parametrize("method", ["contrastive", "beam", "greedy", "nucleus"])
def test_generated_examples_are_new_reproducible_and_correctly_labelled(trained_work, method):
    known, settings = (
        read_stored_examples(trained_work),
        GeneratorSettings(decoding=DecodingConfig(method=method)),
    )
    generated = generate(trained_work.generator, SCHEMA, 80, settings, known)
    assert len({example.text for example in generated.rows} - {example.text for example in known}) == 80
    for example in generated.rows:
        assert example.method == "generate"
        assert (example.intent == "rank") == any(cue in example.text for cue in ("排", "名次"))
        assert all(
            example.text[s.start : s.end] == s.value and example.text.count(s.value) == 1
            for s in example.slots
        )
    assert {example.wording() for example in generated.rows} - {example.wording() for example in SEEDS}
    assert generated.counts.rejected["keywords"] <= 0.05 * generated.counts.decoded
    assert generate(trained_work.generator, None, 80, settings, known).rows == generated.rows


def test_unguided_model_learns_literal_keywords():
    config = copy_with(SMALL_SETTINGS.architecture, guided=False)
    training = copy_with(PRESETS["paper"].training, max_steps=150, learning_rate=0.02)
    generator = train_generator(SEEDS, SCHEMA, GeneratorSettings(architecture=config, training=training))
    requests = [
        GenerationRequest(Sample.from_example(example).slots, example.domain, example.intent)
        for example in SEEDS
    ]
    requests.append(GenerationRequest([TokenSegment("拉萨", "org")], "电量", "rank"))
    *outputs, unseen = generator.decode_requests(requests, DecodingConfig(method="greedy", prefix_length=0))
    assert [(o.to_example().text, o.to_example().slots) for o in outputs] == [
        (example.text, example.slots) for example in SEEDS
    ]
    assert not unseen.slots


def test_simctg_loss_counts_only_similar_unmasked_pairs():
    hidden = torch.tensor([[[1.0, 0], [2, 0], [0, 1], [1, 0]]])
    assert compute_simctg_loss(hidden, torch.tensor([[True, True, True, False]]), 0.5) == pytest.approx(
        2 * 0.5 / 6
    )


def test_editor_moves_modifiers_and_preserves_comparisons():
    samples = [Sample.from_example(example) for example in SEEDS]
    editor, rng = TemplateEditor(samples), random.Random(0)
    modified, compared = (
        {editor.draw_variant(samples[index], rng).to_example().wording() for _ in range(200)}
        for index in (0, 5)
    )
    assert {"{time}{org}{indicator}排名是多少", "{org}{indicator}排名是多少"} <= modified
    assert "我问一下，{org}{time}{indicator}排名是多少" in modified
    assert all(template.endswith("{indicator}排名是多少") for template in modified)
    assert all("{org}和{org}" in template for template in compared)


def test_fluency_checker_rejects_ngrams_unseen_in_the_intent():
    checker = FluencyChecker(
        [parse_sample("把[保定](org)[3月](time)的名次列出来"), parse_sample("[保定](org)[3月](time)的排名")]
    )
    assert not checker.count_violations(parse_sample("[邯郸](org)[去年](time)的名次列出来"))
    assert checker.count_violations(parse_sample("把[保定](org)[3月](time)的排名"))
    assert checker.count_violations(parse_sample("[保定](org)[3月](time)的排名", intent="total"))


def test_values_are_replaced_only_within_their_category():
    template = Sample.from_example(SEEDS[4]).to_template("generate")
    values = {
        slot.value
        for example in replace(narrow_value_groups(SCHEMA, [template]), 50)
        for slot in example.slots
    }
    assert values == {"南因供电所", "城关供电所", "白沟供电所", "售电量", "用电量", "供电量"}


def test_second_run_replaces_generated_rows_without_training(aug, work):
    for random_seed in 0, 1:
        result = aug("generate", "-n", 30, "--seed", random_seed)
        assert result.code == 0 and "Training" not in result.err
        assert [example.method for example in read_stored_examples(work)] == ["replace"] * 40 + [
            "generate"
        ] * 30


def test_shortfall_warning_reports_rejection_counts(aug, work, tmp_path):
    manifest = read_manifest(work.generator)
    few_times = manifest.schema.slots | {"time": Pool((Value("3月"),))}
    write_versioned(
        work.generator / MANIFEST_FILE, copy_with(manifest, schema=copy_with(SCHEMA, slots=few_times))
    )
    result = aug("generate", "-n", 1000, "-o", "more.jsonl")
    row_count = len(list(read_examples(tmp_path / "more.jsonl")))
    assert f"Generated {row_count} rows, not the 1,000 asked for" in result.err and "duplicates" in result.err
    assert len(read_stored_examples(work)) == 40


def test_changed_corpus_retrains_unless_generator_is_pinned(aug, work, tmp_path):
    save_augmented(work, SCHEMA, replace(SCHEMA, 41))
    assert "corpus has changed" in aug("generate", "-n", 1).err
    write_examples([copy_with(example, intent="other") for example in SEEDS], tmp_path / "other.jsonl")
    assert aug("train-generator", "other.jsonl").code == 0
    assert "reused" in aug("train-generator", "other.jsonl").err
    save_augmented(work, SCHEMA, replace(SCHEMA, 42))
    result = aug("generate", "-n", 1)
    assert result.code == 2 and "such as other" in result.err and "Training" not in result.err


def test_missing_generator_is_trained(aug, work):
    shutil.rmtree(work.generator)
    assert "no generator yet" in aug("generate", "-n", 1).err
    assert sorted(path.name for path in work.generator.iterdir()) == ["manifest.json", "model.safetensors"]


@pytest.mark.parametrize(
    ("options", "intent", "slots", "word"),
    [
        (["售电量,石家庄,3月,排名"], "rank", {"售电量": "indicator", "石家庄": "org", "3月": "time"}, "排名"),
        (
            ["用电量， 拉萨，2019年8月，总数，"],
            "total",
            {"用电量": "indicator", "拉萨": "org", "2019年8月": "time"},
            "总数",
        ),
        (["indicator=线损,保定,排行"], "rank", {"线损": "indicator", "保定": "org"}, "排行"),
        (["保定,售电量", "--intent", "total"], "total", {"售电量": "indicator", "保定": "org"}, "保定"),
    ],
)
def test_keywords_give_a_labelled_question(aug, work, tmp_path, options, intent, slots, word):
    before = work.corpus.read_bytes()
    assert aug("generate", "-o", "one.jsonl", "--keywords", *options).code == 0
    (example,) = read_examples(tmp_path / "one.jsonl")
    assert (example.domain, example.intent) == ("电量", intent)
    assert {slot.value: slot.name for slot in example.slots} == slots
    assert example.text.count(word) == 1
    assert work.corpus.read_bytes() == before


def test_keywords_print_to_standard_output(aug, work):
    assert "保定" in json.loads(aug("generate", "--keywords", "保定,售电量").out)["text"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--keywords", "，"], "takes 1 to"),
        (["--keywords", "place=保定"], "indicator, org, time"),
        (["--keywords", "保定", "--intent", "diff"], "rank, total"),
        (["--intent", "rank"], "--keywords"),
        (["-o", "aug-out/corpus.jsonl"], "overwrite"),
    ],
)
def test_invalid_options_are_reported(aug, work, options, message):
    result = aug("generate", *options)
    assert result.code == 2 and message in result.err


def test_damaged_weights_are_reported(aug, work):
    (work.generator / "model.safetensors").write_bytes(b"half")
    result = aug("generate")
    assert result.code == 2 and "damaged" in result.err


def test_rewriting_changes_one_word_and_no_label(tiny_encoder, monkeypatch):
    # A random encoder scores synonyms arbitrarily, so the thresholds are disabled.
    monkeypatch.setattr(synonyms, "MIN_LOG_PROBABILITY", -100)
    monkeypatch.setattr(synonyms, "MIN_SIMILARITY", -1)
    monkeypatch.setattr(synonyms, "CANDIDATES_PER_WORD", 20)
    examples = rewrite_templates(tiny_encoder, SCHEMA, 20).rows
    assert len(examples) == 20
    sources = {template.example.seed: template.example for template in SCHEMA.wordings}
    for example in examples:
        source = sources[example.seed]
        assert (example.method, example.intent) == ("rewrite", source.intent)
        assert [slot.name for slot in example.slots] == [slot.name for slot in source.slots]
        assert 0 < sum(a != b for a, b in zip(example.wording(), source.wording(), strict=True)) <= 4


def test_rewrite_without_results_leaves_the_corpus_unchanged(aug, work, tiny_encoder):
    result = aug("rewrite", "--encoder", tiny_encoder)
    assert result.code == 2 and "0 new templates" in result.err
    assert len(read_stored_examples(work)) == 40
