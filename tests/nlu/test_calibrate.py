"""Confidence and refusal of a model with few seeds. All texts are model-written."""

import pytest

from augnlu.augment.mix import iterate_augmented
from augnlu.nlu.calibrate import _compute_refusal_threshold
from augnlu.nlu.config import RunConfig
from augnlu.nlu.data.dataset import TrainingData
from augnlu.nlu.recipes import QUICK
from augnlu.nlu.train import train_student
from augnlu.runtime.metadata import Calibration

IN_DOMAIN = {
    "啥时候能发货呀": "shipping",
    "帮我看看物流信息": "shipping",
    "快递怎么还不到": "shipping",
    "申请退货": "return",
    "质量不好我要退款": "return",
    "麻烦开张发票": "invoice",
    "人工客服": "agent",
    "你好呀": "greet",
}
OFF_TOPIC = "呀呀呀呀 哈哈哈哈 怎么减肥 我要睡觉了 退休金怎么算 什么是量子力学 能唱歌吗 怎么修改密码"


@pytest.fixture(scope="module")
def model(shop_schema):
    data = TrainingData(rows=list(iterate_augmented(shop_schema, 4000, 0)), schema=shop_schema)
    return train_student(data, QUICK, None, RunConfig(step_scale=0.3)).create_predictor()


def test_off_topic_text_gets_no_confident_prediction(model):
    predictions = model.predict(OFF_TOPIC.split())
    assert [p.text for p in predictions if not p.refused and p.confidence >= 0.6] == []


def test_paraphrased_questions_are_classified_correctly(model):
    predictions = model.predict(IN_DOMAIN)
    assert {p.text: p.intent for p in predictions if not p.refused} == IN_DOMAIN
    assert sum(p.confidence > 0.6 for p in predictions) >= len(IN_DOMAIN) - 2


@pytest.mark.parametrize(
    ("midpoint", "logit", "expected"), [(None, -9, 0.9), (2, 2, 0.5), (2, 0, 0.1192), (2, 9, 0.9)]
)
def test_the_on_topic_probability_caps_confidence(midpoint, logit, expected):
    assert Calibration(on_topic_midpoint=midpoint).cap_confidence(0.9, logit) == expected


def test_refusal_threshold_falls_with_the_variance_of_logits():
    assert _compute_refusal_threshold([6, 7, 8] * 4) > 0 > _compute_refusal_threshold([1, 4, 7] * 4)
    skewed = [-9, -8, -7, -6, -5, *[7] * 95]
    assert sum(logit < _compute_refusal_threshold(skewed) for logit in skewed) == 3
