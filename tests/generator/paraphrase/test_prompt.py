"""Prompts and reply lines. The command's tests are in tests/chat, beside the mock server."""

import pytest

from augnlu.generator.paraphrase.prompt import ParaphraseRequest
from augnlu.schemas.formats.markup import to_markup
from augnlu.schemas.templates import expand_template


def test_reordered_slots_keep_their_groups():
    request = ParaphraseRequest(expand_template("[保定](org@city)[3月](time)比[全省](org!)高多少")[0])
    assert request.prompt.endswith("{org#1}{time}比{org#2}高多少")
    template = request.parse_line("{time}{org#2}比{org#1}低多少")
    assert to_markup(template.example) == "[3月](time)[全省](org)比[保定](org)低多少"
    assert template.groups == (None, "!", "city")


@pytest.mark.parametrize(
    "line",
    [
        "有多少电",
        "{org}和{org}的电",
        "{org}{time}的电",
        "{org}用了多少（口语）",
        "How much for {org}",
        "{org}" + "用电" * 40,
    ],
)
def test_malformed_lines_are_rejected(line):
    assert ParaphraseRequest(expand_template("[保定](org)用了多少电")[0]).parse_line(line) is None


def test_refusal_and_prompt_echo_are_ignored_for_template_without_slots():
    request = ParaphraseRequest(expand_template("讲个笑话")[0])
    assert request.extract_lines("抱歉，我做不到。") == []
    assert request.extract_lines(request.prompt) == []
    assert request.extract_lines("好的\n1、“来个笑话”\n- 逗我笑笑") == ["来个笑话", "逗我笑笑"]
