"""Label-noise detection."""

import json
from itertools import product
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

from augnlu.quality.noise import rules, suspects, tagger
from augnlu.quality.noise.folds import assign_folds
from augnlu.quality.noise.suspects import find_suspects
from augnlu.quality.noise.words import encode_examples, split_word_spans
from augnlu.schemas import extras
from augnlu.schemas.errors import InputError
from augnlu.schemas.formats import write_examples
from augnlu.schemas.formats.markup import parse_markup

TEMPLATES = {
    ("weather", "forecast"): "[{city}](city)[{date}](date)天气怎么样",
    ("weather", "air"): "[{date}](date)[{city}](city)的空气质量",
    ("travel", "book"): "订[{date}](date)去[{city}](city)的机票",
    ("travel", "cancel"): "取消[{city}](city)[{date}](date)的酒店",
}
CITIES = ["北京", "上海", "广州", "成都", "杭州", "南京", "武汉", "西安", "长沙", "厦门"]
DATES = ["今天", "明天", "后天", "周一", "周末", "月底"]
EXAMPLES = [
    parse_markup(template.format(city=city, date=date), domain=domain, intent=intent)
    for ((domain, intent), template), city, date in product(TEMPLATES.items(), CITIES, DATES)
]
UNTAGGED = [replace(example, slots=()) for example in EXAMPLES]


@pytest.fixture(autouse=True)
def reduced_tagger_steps(monkeypatch):
    monkeypatch.setattr(tagger, "STEPS", 60)


def apply_changes(examples, changes):
    return [replace(example, **changes.get(index, {})) for index, example in enumerate(examples)]


def index_by_position(flagged):
    return {suspect.position: (suspect.fields, suspect.suggested) for suspect in flagged}


def test_clean_corpus_has_no_suspects():
    assert find_suspects(EXAMPLES) == []


@pytest.mark.parametrize("rule", ["noise-model", "confident-learning", "confusion"])
def test_wrong_labels_are_flagged_and_corrected(rule):
    changes = {
        3: {"intent": "book"},
        70: {"intent": "forecast"},
        130: {"domain": "weather"},
        200: {"domain": "weather", "intent": "air"},
    }
    flagged = find_suspects(apply_changes(UNTAGGED, changes), rule=rule)
    assert [suspect.score for suspect in flagged] == sorted(
        (suspect.score for suspect in flagged), reverse=True
    )
    expected = {index: (tuple(change), UNTAGGED[index]) for index, change in changes.items()}
    if rule != "noise-model":  # These rules score each label given the other, so a consistent pair passes.
        flagged = [suspect for suspect in flagged if suspect.position != 200]
        del expected[200]
    assert index_by_position(flagged) == expected


@pytest.mark.parametrize("fraction", [0.02, 0.1, 0.25])
def test_noise_model_detects_random_flips_at_any_rate(fraction):
    rng, intents = Random(0), [intent for _, intent in TEMPLATES]
    changes = {
        index: {"intent": rng.choice([name for name in intents if name != EXAMPLES[index].intent])}
        for index in rng.sample(range(len(EXAMPLES)), round(fraction * len(EXAMPLES)))
    }
    flagged = index_by_position(
        find_suspects(apply_changes([replace(example, domain=None) for example in UNTAGGED], changes))
    )
    assert len(flagged.keys() ^ changes.keys()) <= len(changes) / 10


@pytest.mark.parametrize("rule", ["noise-model", "confident-learning"])
def test_slots_are_checked_without_intents(rule):
    examples = [replace(example, domain=None, intent=None) for example in EXAMPLES]
    examples[100] = replace(
        examples[100], slots=(replace(examples[100].slots[0], canonical="kept"), examples[100].slots[1])
    )
    changes = {
        **{
            index: {"slots": (replace(examples[index].slots[0], name="date"), examples[index].slots[1])}
            for index in (7, 27, 47, 207, 227)
        },
        100: {"slots": examples[100].slots[:1]},
        150: {"slots": parse_markup("订[今](date)天去[南京](city)的机票").slots},
    }
    flagged = index_by_position(find_suspects(apply_changes(examples, changes), rule=rule))
    assert flagged == {index: (("slots",), examples[index]) for index in flagged}
    # Both boundary errors, some name errors, and no clean example.
    assert {100, 150} < flagged.keys() <= changes.keys()


def test_all_variants_of_a_mislabelled_seed_are_flagged():
    examples = [
        replace(
            example,
            text=prefix + example.text,
            seed=index,
            intent="book" if index == 0 else example.intent,
            domain=None,
        )
        for index, example in enumerate(UNTAGGED[::2])
        for prefix in ("", "请问", "你好", "那个")
    ]
    assert sorted(index_by_position(find_suspects(examples))) == [0, 1, 2, 3]


def test_folds_are_grouped_and_stratified():
    examples = [replace(example, seed=index // 3) for index, example in enumerate(EXAMPLES)]
    examples.append(replace(EXAMPLES[0], text=EXAMPLES[0].text + "？"))
    fold_ids = assign_folds(examples, 5, 0).fold_ids
    assert (fold_ids[:-1].reshape(-1, 3) == fold_ids[:-1:3, None]).all() and fold_ids[-1] == fold_ids[0]
    assert all(set(part) == set(range(5)) for part in fold_ids[:-1].reshape(len(TEMPLATES), -1))


def test_rare_labels_are_counted_and_not_flagged(aug):
    write_examples(apply_changes(UNTAGGED, {0: {"intent": "rare"}, 61: {"intent": "rare"}}), "corpus.jsonl")
    result = aug("denoise", "corpus.jsonl", "--quick")
    assert (result.code, result.out) == (0, "")
    assert "2 of 240 rows are not checked" in result.err


def test_empty_label_is_never_suggested():
    examples = [
        replace(example, domain=None) if 0 < index < 60 else example for index, example in enumerate(UNTAGGED)
    ]
    assert find_suspects(examples) == []


@pytest.mark.parametrize("count", [1, 2, 4])
def test_corpus_smaller_than_fold_count_has_no_suspects(count):
    assert find_suspects(EXAMPLES[:count]) == []


def test_threshold_rule_flags_correct_low_confidence_predictions():
    probabilities = np.array([[0.9, 0.1], [0.7, 0.3], [0.2, 0.8]])
    assert rules.flag_below_threshold(np.array([0, 0, 1]), probabilities).tolist() == [False, True, False]


def test_word_states_are_independent_of_the_batch(tiny_encoder):
    example = parse_markup("top[10](n) 的线损")
    assert split_word_spans(example) == [(0, 3), (3, 5), (6, 7), (7, 8), (8, 9)]
    single, batched = (
        encode_examples([example], tiny_encoder),
        encode_examples([parse_markup("长" * 200), example], tiny_encoder),
    )
    assert batched.words[200:] == pytest.approx(single.words, abs=0.05)
    assert len(np.unique(single.words, axis=0)) == 4  # top10 is one token.
    assert not batched.words[199].any()  # Past MAX_TOKENS.


def test_denoise_lists_suspects_with_an_encoder(aug, tiny_encoder, tmp_path):
    write_examples(apply_changes(EXAMPLES, {4: {"intent": "book", "extra": {"id": 9}}}), "corpus.jsonl")
    before = (tmp_path / "corpus.jsonl").read_bytes()
    result = aug("denoise", "corpus.jsonl", "--encoder", tiny_encoder)
    (line,) = map(json.loads, result.out.splitlines())
    assert (line["row"], line["id"], line["suspect"]) == (5, 9, ["intent"])
    assert (line["intent"], line["suggested_intent"]) == ("book", "forecast")
    assert aug("denoise", "corpus.jsonl", "--quick", "-o", "corpus.jsonl").code == 2
    assert (tmp_path / "corpus.jsonl").read_bytes() == before


def test_find_suspects_rejects_no_labels_missing_extra_and_oversized_input(monkeypatch):
    with pytest.raises(InputError, match="nothing to check"):
        find_suspects([parse_markup("你好")])
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\.\[denoise\]"):
        find_suspects(EXAMPLES, rule="confident-learning")
    monkeypatch.setattr(suspects, "MAX_SCORES", 100)
    with pytest.raises(InputError, match="rows times labels"):
        find_suspects(EXAMPLES)
