from augnlu.nlu.data.batches import NEAR_MISS
from augnlu.nlu.data.near_misses import generate_near_misses
from augnlu.schemas.example import Example
from augnlu.schemas.infer import infer_schema


def test_near_misses_keep_common_words_and_drop_keywords(shop_schema):
    examples = generate_near_misses(shop_schema, 500, 0)
    texts = [example.text for example in examples if example.method == NEAR_MISS]
    assert sum("怎么" in text for text in texts) > 20
    assert sum("退款" in text or "快递" in text for text in texts) < 5


def test_english_seeds_get_no_near_misses():
    assert generate_near_misses(infer_schema([Example(text="hello", intent="greet", slots=())]), 5, 0) == []
