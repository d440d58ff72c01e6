import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.tokenizers.tokenizer_zh import TokenizerZh

from augnlu.report.balance import compute_balance
from augnlu.report.bleu import Bleu, compute_aligned_bleu, compute_self_bleu
from augnlu.report.diversity import compute_distinct_n, compute_duplicate_rate
from augnlu.report.features import compute_encoder_features, compute_ngram_features
from augnlu.report.mauve import MIN_SAMPLE_SIZE, compute_mauve
from augnlu.report.ngrams import tokenize_text
from augnlu.report.repetition import compute_repetition
from augnlu.schemas.formats.markup import parse_markup

SACREBLEU = BLEU(tokenize="zh", effective_order=True)
corpora = st.lists(st.text("查电量a1", min_size=1, max_size=9), min_size=2, max_size=6)


def generate_texts(alphabet, seed, count=MIN_SAMPLE_SIZE):
    rng = random.Random(seed)
    return ["".join(rng.choices(alphabet, k=rng.randint(4, 9))) for _ in range(count)]


def test_rep_n_counts_ngrams_within_each_text():
    scores = {name: score.value for name, score in compute_repetition(["电量电量电", "查"]).items()}
    assert scores == pytest.approx({"rep_2": 50, "rep_3": 100 / 3, "rep_4": 0, "diversity": 1 / 3})


def test_english_is_tokenized_into_words():
    assert compute_repetition(["banana bandana"])["rep_2"].value == 0
    assert compute_repetition(["play it play it"])["rep_2"].value == pytest.approx(100 / 3)


def test_duplicates_affect_only_cross_text_scores():
    copies = ["查询保定售电量"] * 4000
    assert compute_repetition(copies)["diversity"].value == 1
    assert compute_self_bleu(copies).value == pytest.approx(100)
    assert compute_duplicate_rate(copies).value == pytest.approx(99.975)
    assert compute_distinct_n(copies, 2).value == pytest.approx(0.1)
    assert "rows:1000 of 4000" in compute_distinct_n(copies, 2).signature


@pytest.mark.parametrize("text", ["查电量", "查"])
def test_identical_short_texts_have_bleu_100(text):
    assert Bleu([parse_markup(text)]).compute_score([parse_markup(text)]).value == 100
    assert compute_aligned_bleu([text], [text]).value == 100


@given(corpora, corpora)
def test_pooled_bleu_equals_sacrebleu(texts, references):
    expected = SACREBLEU.corpus_score(texts, [[reference] * len(texts) for reference in references]).score
    assert Bleu(list(map(parse_markup, references))).compute_score(
        list(map(parse_markup, texts))
    ).value == pytest.approx(expected)


@given(corpora)
def test_self_bleu_equals_leave_one_out_sacrebleu(texts):
    others = [texts[shift:] + texts[:shift] for shift in range(1, len(texts))]
    assert compute_self_bleu(texts).value == pytest.approx(SACREBLEU.corpus_score(texts, others).score)


def test_bleu_selects_references_by_label():
    bleu = Bleu([parse_markup("查询电量", intent="total"), parse_markup("线损排名", intent="rank")])
    assert bleu.compute_score([parse_markup("线损排名", intent="total")]).value == 0
    assert bleu.compute_score([parse_markup("线损排名")]).value == 100
    partial = bleu.compute_score(
        [parse_markup("线损排名", intent="rank"), parse_markup("你好", intent="greet")]
    )
    assert "refs:same intent" in partial.signature and "no reference:1" in partial.signature
    assert "no row has a reference" in bleu.compute_score([parse_markup("你好", intent="greet")]).withheld


def test_balance_is_one_if_uniform_and_zero_if_degenerate():
    assert compute_balance({"a": 5, "b": 5}).value == pytest.approx(1)
    assert compute_balance({"a": 5, "b": 0}).value == 0


@pytest.mark.parametrize("with_encoder", [False, True])
def test_mauve_separates_distributions_deterministically_without_warnings(with_encoder, tiny_encoder, capfd):
    encoder = tiny_encoder if with_encoder else None
    texts = generate_texts("查询保定电量", 0)
    capfd.readouterr()
    similar = compute_mauve(texts, generate_texts("查询保定电量", 1, 700), encoder)
    assert similar.spread[0] <= similar.value <= similar.spread[1]
    assert similar.value > 0.9 and f"rows:{MIN_SAMPLE_SIZE} a side" in similar.signature
    assert compute_mauve(texts, generate_texts("查询保定电量", 1, 700), encoder) == similar
    assert compute_mauve(texts, generate_texts("播放一首音乐", 1), encoder).value < 0.1
    assert capfd.readouterr().err == ""


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("texts", [["查电量"] * MIN_SAMPLE_SIZE, generate_texts("查询保定电量", 0)])
def test_mauve_of_equal_corpora_is_one(texts):
    assert compute_mauve(texts, texts, None).value == pytest.approx(1)


def test_mauve_is_withheld_with_a_reason(tmp_path):
    texts = generate_texts("查询电量", 0)
    small = compute_mauve(texts, texts[:30], None)
    assert small.value is None and "500 rows a side" in small.withheld
    missing = compute_mauve(texts, texts, str(tmp_path / "absent"))
    assert missing.value is None and "no such encoder" in missing.withheld


def test_features_do_not_depend_on_padding_or_order(tiny_encoder):
    batched = compute_encoder_features(["查询保定今年的电量" * 100, "10kV"], tiny_encoder)
    assert batched[1] == pytest.approx(compute_encoder_features(["10kv"], tiny_encoder)[0], abs=0.02)


def test_mauve_equals_library_value_without_ties():
    import mauve

    texts, reference = generate_texts("查询保定电量", 0), generate_texts("查询保定电量线", 1)
    q, p = compute_ngram_features(texts + reference).reshape(2, MIN_SAMPLE_SIZE, -1)
    expected = [
        mauve.compute_mauve(p_features=p, q_features=q, num_buckets=25, seed=seed).mauve for seed in range(3)
    ]
    assert compute_mauve(texts, reference, None).value == pytest.approx(sum(expected) / 3)


@given(st.text("一线龥龦𡌶a15.,-%，？ \u3000&", max_size=12))
def test_tokenization_equals_sacrebleu(text):
    assert tokenize_text(text) == TokenizerZh()(text).split()
