import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from augnlu.augment.homophones import find_homophones, find_near_homophones
from augnlu.augment.noise import add_noise
from augnlu.schemas.example import Example, Slot
from augnlu.schemas.grammars import find_all
from augnlu.schemas.text import normalize_text


def build_example(*pieces):
    parts = [
        piece if isinstance(piece, str) else Slot(piece[0], piece[1], 0, 0, *piece[2:]) for piece in pieces
    ]
    return Example.from_pieces(parts, domain="d", intent="i", seed=7, extra={"id": 1})


def sample_noise(example, count=1500):
    rng = Random(0)
    return [add_noise(example, rng) for _ in range(count)]


def extract_amounts(text):
    return [normalize_text(text[start:end]) for start, end, _ in find_all(text)]


EXAMPLES = [
    build_example(
        "请查询",
        ("org", "石家庄供电公司", "石家庄"),
        ("time", "12月"),
        "的",
        ("indicator", "线损"),
        "是多少？",
    ),
    build_example(
        "去年同期和春节期间，哪些用户没有超过", ("number", "一百二十"), ("unit", "千瓦时"), "的标准"
    ),
    build_example("不要在明天早上七点半播放", ("song", "月亮代表我的心"), "，音量调到35.5%"),
    build_example("𡌶村😀查 110 kV 和5mW的", ("indicator", "设备运行情况"), "，说明一下这周天气"),
]


@pytest.mark.parametrize("example", EXAMPLES)
def test_noise_preserves_labels(example):
    for result in sample_noise(example):
        assert result.text != example.text
        assert (result.domain, result.intent, result.seed, result.extra) == ("d", "i", 7, {"id": 1})
        assert result.method == "noise"
        assert extract_amounts(result.text) == extract_amounts(example.text), result.text
        assert re.findall("[不没无非未别]", result.text) == re.findall("[不没无非未别]", example.text)
        for old, new in zip(example.slots, result.slots, strict=True):
            assert (new.name, new.value) == (old.name, result.text[new.start : new.end])
            assert new.canonical == (old.canonical or (old.value if new.value != old.value else None))
            assert abs(len(new.value) - len(old.value)) <= 1
            assert not re.search("那个|嗯|呃", new.value)
            assert len(old.value) > 2 or new.value == old.value


def test_noise_preserves_the_case_of_units():
    assert all(re.search("5mW|５ｍＷ", result.text) for result in sample_noise(EXAMPLES[3]))


def test_every_noise_type_occurs():
    texts = {result.text for result in sample_noise(build_example("查询客户名单，看app12"), 4000)}
    assert {
        "查寻客户名单，看app12",
        "询查客户名单，看app12",
        "查查询客户名单，看app12",
        "查客户名单，看app12",
        "嗯查询客户名单，看app12",
        "查询客户名单，看ａｐｐ１２",
        "查询客户名单，看APP12",
        "查询客户名单 看app12",
        "查询客户名单，看app12？",
    } <= texts


def test_english_noise_changes_only_case_and_punctuation():
    example = build_example("Play ", ("artist", "周杰伦"), " at seven, not ", ("time", "12 pm"))
    assert {result.text.lower().rstrip("?.!") for result in sample_noise(example, 300)} == {
        example.text.lower()
    }


def test_noise_is_deterministic_for_a_random_seed():
    assert sample_noise(EXAMPLES[0], 50) == sample_noise(EXAMPLES[0], 50)


def test_homophones_are_common_characters():
    assert "店" in find_homophones("电")[0]
    assert "兰" in find_near_homophones("南")[0]
    assert find_homophones("a") == find_near_homophones("😀") == ([], [])
    assert all(char.encode("gb2312") for char in find_homophones("意")[0])


WORDS = st.text("查询客户名单的12月Ａb，。？ 😀", min_size=1, max_size=6)


@given(st.lists(WORDS | st.tuples(st.just("slot"), WORDS), max_size=5))
def test_spans_stay_exact_for_any_example(pieces):
    example = build_example(*pieces)
    for result in sample_noise(example, 40):
        assert len(result.slots) == len(example.slots)
        position = 0
        for slot in result.slots:
            assert position <= slot.start < slot.end
            assert result.text[slot.start : slot.end] == slot.value
            position = slot.end
