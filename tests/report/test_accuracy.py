from types import SimpleNamespace

import pytest

from augnlu.report.accuracy import LabelScore, score
from augnlu.report.terminal import print_accuracy
from augnlu.schemas.formats.markup import parse_markup


def test_span_match_requires_name_start_and_end():
    gold = [
        parse_markup("[保定](org)[3月](time)电量", domain="电量", intent="total"),
        parse_markup("[石家庄](org)排名", domain="电量", intent="rank"),
        parse_markup("[唐山](org)线损", domain="线损", intent="total"),
        parse_markup("查一下", domain="线损", intent="total"),
    ]
    predicted = [
        gold[0],
        parse_markup("[石家](org)庄排名", domain="电量", intent="total"),
        parse_markup("[唐山](time)线损", domain="线损", intent="total"),
        parse_markup("查[一下](time)", domain="线损", intent="total"),
    ]
    result = score(gold, predicted)
    assert (result.domain_accuracy, result.intent_accuracy, result.sentence_accuracy) == (100, 75, 25)
    assert (result.slot_precision, result.slot_recall) == (40, 50)
    assert result.slot_f1 == pytest.approx(400 / 9)
    assert result.by_label["slot"]["org"] == LabelScore(50, pytest.approx(100 / 3), 40, 3)
    assert result.confusion["intent"] == {"rank": {"total": 1}, "total": {"total": 3}}
    assert [(error.row, error.wrong) for error in result.errors] == [
        (2, ("intent", "slots")),
        (3, ("slots",)),
        (4, ("slots",)),
    ]


def test_labels_absent_from_gold_are_not_scored(capsys):
    gold = [parse_markup("你好", intent="greet"), parse_markup("再见")]
    span = SimpleNamespace(name="who", start=0, end=1)
    result = score(
        gold, [SimpleNamespace(text=g.text, domain="chat", intent="greet", slots=[span]) for g in gold]
    )
    assert (result.domain_accuracy, result.slot_f1) == (None, None)
    assert (result.intent_accuracy, result.sentence_accuracy) == (100, 100)
    print_accuracy(result)
    output = capsys.readouterr().out
    assert "intent accuracy" in output and "domain" not in output


def test_unlabelled_gold_has_no_sentence_accuracy():
    assert score([parse_markup("你好")], [parse_markup("你好", intent="greet")]).sentence_accuracy is None
