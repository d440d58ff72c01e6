import os
import subprocess
import sys
from random import Random

import pytest

from augnlu.augment.distract import Distractor
from augnlu.augment.mix import augment
from augnlu.augment.recombine import Recombiner
from augnlu.augment.roles import find_roles
from augnlu.augment.synonyms import SynonymReplacer
from augnlu.augment.value_expansion import expand_values
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.infer import infer_schema
from augnlu.schemas.methods import AUGMENTER_METHODS

SUBJECTS = {
    "sales": ["[销量](metric)", "[营收](metric)"],
    "staff": ["[工龄](metric)", "[在职](status)[人数](metric)"],
}
TEMPLATES = {
    "total": ["[北京](city){}是多少", "查[上海](city)[3月](month)的{}", "[5月](month){}有几个"],
    "rank": ["[广州](city){}排第几", "[4月](month)[北京](city){}的名次", "给{}排个序"],
}


@pytest.fixture(scope="module")
def crossed_schema():
    """The subject decides the domain, and the template the intent."""
    return infer_schema(
        [
            parse_markup(template.format(subject), domain=domain, intent=intent)
            for domain, subjects in SUBJECTS.items()
            for subject in subjects
            for intent, templates in TEMPLATES.items()
            for template in templates
        ]
    )


def test_roles_are_inferred_from_seed_examples(crossed_schema, toy_seeds):
    roles = find_roles(crossed_schema)
    assert (roles.free, roles.subject) == ({"city", "month"}, {"metric", "status"})
    assert roles.subject_decides_domain
    assert not find_roles(infer_schema(toy_seeds)).subject_decides_domain


def test_subject_transfer_sets_the_domain(crossed_schema):
    sources = {template.example.seed: template.example for template in crossed_schema.wordings}
    examples = [example for example in augment(crossed_schema, 2000) if example.method == "recombine"]
    assert any(example.domain != sources[example.seed].domain for example in examples)
    for example in examples:
        assert example.intent == sources[example.seed].intent
        for slot in example.slots:
            if slot.name in ("metric", "status"):
                assert any(slot.value in subject for subject in SUBJECTS[example.domain])


def test_recombination_keeps_a_domain_that_plain_text_determines(toy_seeds):
    schema = infer_schema(toy_seeds)
    domains = {template.example.seed: template.example.domain for template in schema.wordings}
    assert all(
        template.example.domain == domains[template.example.seed]
        for template in Recombiner(schema, Random(0)).generate_templates(300)
    )


@pytest.mark.parametrize("n", [1, 7, 100, 3000])
def test_augment_yields_n_distinct_examples_with_exact_spans(crossed_schema, n):
    examples = list(augment(crossed_schema, n))
    expected = max(n, len(crossed_schema.list_seeds()))  # Every seed example is kept.
    assert len(examples) == len({example.text for example in examples}) == expected
    assert all(
        example.text[slot.start : slot.end] == slot.value for example in examples for slot in example.slots
    )


def test_mix_contains_every_method_and_seed_example(crossed_schema):
    examples = list(augment(crossed_schema, 1000))
    assert {example.method for example in examples} == AUGMENTER_METHODS
    assert {example.text for example in examples} >= {
        template.example.text for template in crossed_schema.wordings
    }


def test_shortfall_is_logged(aug, tmp_path):
    (tmp_path / "one.jsonl").write_text('{"text": "hello", "intent": "greet"}\n')
    assert "of the 100 examples requested" in aug("augment", "one.jsonl", "-n", 100, "-o", "out.jsonl").err


def test_output_is_independent_of_the_hash_seed(toy_file):
    command = [
        sys.executable,
        "-c",
        "from augnlu.cli import main; main()",
        "augment",
        toy_file,
        "-n",
        "500",
        "-o",
        "-",
    ]
    outputs = {
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": hash_seed}) for hash_seed in "12"
    }
    assert len(outputs) == 1


def test_distractors_are_not_adjacent_to_open_vocabulary_slots():
    schema = infer_schema(
        [parse_markup(f"请放[{song}](song)这首歌", intent="play") for song in ("晴天", "红豆", "童话")]
    )
    distractor = Distractor(schema, Random(0))
    texts = [distractor(schema.wordings[0]).example.wording() for _ in range(50)]
    assert all("请放{song}这首歌" in text and text != "请放{song}这首歌" for text in texts)


def test_synonyms_exclude_cue_words_of_another_intent():
    def sample_synonyms(lines):
        schema = infer_schema([parse_markup(text, intent=intent) for text, intent in lines])
        synonyms = SynonymReplacer(schema, Random(0), ignore_domain=True)
        return {synonyms.replace_words("占比", None, "a") for _ in range(300)}

    assert "比重" in sample_synonyms([("占比", "a")])
    assert "比重" not in sample_synonyms([("占比", "a"), ("水的比重", "b"), ("油的比重", "b")])


def test_expansion_adds_values_of_the_same_category():
    lines = [
        "价格[超过](op)一百的[苹果](item)",
        "库存[低于](op)十的[螺丝](item)",
        "[大于](op)五的[轴承](item)",
    ]
    schema = infer_schema([parse_markup(line, intent="list") for line in lines])
    expanded = expand_values(schema)
    assert "不少于" in {value.text for value in expanded.slots["op"].values}
    assert expanded.slots["item"] == schema.slots["item"]
