import json
import os
import re
from pathlib import Path

import pytest

from augnlu.schemas.formats import read_examples
from augnlu.schemas.loading import load_schema
from augnlu.schemas.storage.fingerprint import compute_fingerprint

SCHEMA = """
values:
  org: [保定, 唐山, 邢台, 沧州, 廊坊, 衡水]
  indicator: [售电量, 线损率, 电费]
wordings:
  - intent: total
    examples: ["[保定](org)的[售电量](indicator)是多少"]
  - intent: rank
    examples: ["[唐山](org)[线损率](indicator){排第几|排名}"]
  - intent: diff
    examples: ["[邢台](org)比[全省](org!)高多少"]
"""
CORPUS = Path("aug-out/corpus.jsonl")
TEMPLATES = Path("aug-out/paraphrases.yaml")


def build_completion(content, finish_reason="stop"):
    return {"content": content, "finish_reason": finish_reason}


def get_template(prompt):
    return prompt.rpartition("问句：")[2]


def write_paraphrases(prompt):
    template = get_template(prompt)
    return build_completion(f"好的：\n1. 请问{template}\n2. 麻烦看看{template}\n3. 没有占位符")


@pytest.fixture
def corpus(aug):
    Path("schema.yaml").write_text(SCHEMA, encoding="utf-8")
    assert aug("replace", "--schema", "schema.yaml", "-n", 12).code == 0
    return CORPUS.read_bytes()


@pytest.fixture
def paraphrase(aug, server, corpus):
    server.default_response = write_paraphrases
    return lambda *args, model="m": aug(
        "paraphrase", "--endpoint", server.url, "--model", model, "-n", 30, "--parallel", 1, *args
    )


def read_paraphrases(path=CORPUS):
    return [example for example in read_examples(path) if example.method == "paraphrase"]


def test_paraphrases_are_labelled_and_no_slot_value_is_sent(paraphrase, server, corpus):
    assert paraphrase().code == 0
    seeds = {example.intent: example.seed for example in read_examples(CORPUS) if example.method == "replace"}
    assert len(read_paraphrases()) == 30 and CORPUS.read_bytes().startswith(corpus)
    assert all(
        example.text.startswith(("请问", "麻烦看看")) and len(example.slots) == 2
        for example in read_paraphrases()
    )
    assert {example.intent: example.seed for example in read_paraphrases()} == seeds
    assert len(server.prompts) == 3
    assert not re.search("保定|唐山|邢台|全省|售电量|线损率", "".join(server.prompts))


def test_second_run_uses_the_cache_and_adds_no_rows(paraphrase, server):
    paraphrase()
    first = CORPUS.read_bytes()
    assert paraphrase().code == 0
    assert CORPUS.read_bytes() == first and len(server.prompts) == 3
    paraphrase(model="another")
    assert len(server.prompts) == 6


def test_output_option_writes_a_file_and_rejects_the_corpus_path(paraphrase, corpus):
    assert paraphrase("-o", "new.jsonl").code == 0
    assert paraphrase("-o", CORPUS).code == 2
    assert read_paraphrases(Path("new.jsonl")) and CORPUS.read_bytes() == corpus


def test_a_dash_is_standard_output(paraphrase):
    assert '"method":"paraphrase"' in paraphrase("-o", "-").out
    assert not Path("-").exists()


def test_templates_are_saved_as_a_schema(paraphrase):
    paraphrase()
    templates = load_schema(schema=Path("aug-out/paraphrases.yaml")).wordings
    assert {template.example.wording() for template in templates} == {
        example.wording() for example in read_paraphrases()
    }
    assert {template.groups for template in templates if template.example.intent == "diff"} == {(None, "!")}


def test_a_failure_keeps_finished_replies_and_the_corpus(paraphrase, server, corpus):
    server.script = [write_paraphrases, write_paraphrases, {"status": 404}]
    result = paraphrase()
    assert result.code == 2 and "404" in result.err
    assert CORPUS.read_bytes() == corpus
    assert paraphrase().code == 0
    assert server.prompts[3:] == [server.prompts[2]]


def test_truncated_reasoning_without_a_tag_gives_no_rows_and_is_requested_again(paraphrase, server, corpus):
    server.script = [
        lambda prompt: build_completion(f"用户要改写。\n1. 也许{get_template(prompt)}\n等等", "length")
    ] * 4
    result = paraphrase()
    assert result.code == 2 and "--max-tokens 2048" in result.err and "--extra-body" in result.err
    assert CORPUS.read_bytes() == corpus
    result = paraphrase()
    assert result.code == 0 and "1 of 3 replies" in result.err
    assert len({example.intent for example in read_paraphrases()}) == 2
    assert {example.text[:2] for example in read_paraphrases()} == {"请问", "麻烦"}


def test_reasoning_and_unlabelled_values_are_dropped(paraphrase, server):
    def build_response(prompt):
        template = get_template(prompt)
        return build_completion(
            f"1. 也许{template}\n</think>\n1. 请问{template}\n2. 沧州{template}\n3. {template}"
        )

    server.default_response = build_response
    assert paraphrase().code == 0
    assert {example.text[:2] for example in read_paraphrases()} == {"请问"}


def test_replies_cached_by_release_0_1_are_neither_used_nor_changed(paraphrase, server):
    paraphrase("-o", "other.jsonl", model="another")
    old_files = {
        Path(f"aug-out/.aug/replies/{compute_fingerprint('m', prompt)}.json"): json.dumps(
            {"format_version": 1, "content": {"text": f"1. 也许{get_template(prompt)}", "problem": None}}
        )
        for prompt in server.prompts
    }
    for path, content in old_files.items():
        path.write_text(content)
    assert paraphrase().code == 0
    assert {example.text[:2] for example in read_paraphrases()} == {"请问", "麻烦"}
    assert {path: path.read_text() for path in old_files} == old_files


def test_a_failed_run_keeps_earlier_paraphrases(paraphrase, server):
    paraphrase()
    expected = CORPUS.read_bytes(), TEMPLATES.read_bytes()
    server.script = [build_completion("1. 想", "length")] * 3
    assert paraphrase(model="another").code == 2
    Path("file").touch()
    server.default_response = lambda prompt: build_completion(f"1. 帮忙查{get_template(prompt)}")
    assert paraphrase("-o", "file/rows.jsonl", model="another").code == 2
    assert (CORPUS.read_bytes(), TEMPLATES.read_bytes()) == expected


@pytest.mark.parametrize(
    "failure", [build_completion("1. 想", "length"), build_completion("抱歉"), {"status": 400}]
)
def test_a_seed_without_new_templates_keeps_its_earlier_rows(paraphrase, server, failure):
    paraphrase()
    expected_examples = [example for example in read_paraphrases() if example.intent == "diff"]
    server.default_response = lambda prompt: (
        failure if "diff" in prompt else build_completion(f"1. 帮忙查{get_template(prompt)}")
    )
    for _ in range(2):
        assert paraphrase(model="another").code == 0
        assert (
            expected_examples
            and [example for example in read_paraphrases() if example.intent == "diff"] == expected_examples
        )
        assert {example.text[:3] for example in read_paraphrases() if example.intent != "diff"} == {"帮忙查"}
        templates = load_schema(schema=TEMPLATES).wordings
        assert {template.example.wording() for template in templates} == {
            example.wording() for example in read_paraphrases()
        }


def test_extra_body_fields_are_sent(paraphrase, server):
    assert paraphrase("--extra-body", '{"chat_template_kwargs": {"enable_thinking": false}}').code == 0
    assert [body["chat_template_kwargs"] for body in server.bodies] == [{"enable_thinking": False}] * 3


@pytest.mark.parametrize(
    ("extra_body", "message"),
    [
        ("{enable_thinking: false}", "is not a JSON object"),
        ("[1]", "is not a JSON object"),
        ('{"stream": true}', "cannot set 'stream'"),
        ('{"max_tokens": 9}', "Use --max-tokens"),
        pytest.param('{"a":' + "[" * 10_000, "more than 500", id="nested"),
    ],
)
def test_an_invalid_extra_body_is_rejected_before_any_request(paraphrase, server, extra_body, message):
    result = paraphrase("--extra-body", extra_body)
    assert result.code == 2 and message in result.err and not server.bodies


def test_only_aug_api_key_is_sent_to_other_hosts(paraphrase, server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: secret\nauthorization: Bearer secret")
    monkeypatch.delenv("AUG_API_KEY", raising=False)
    assert paraphrase().code == 0
    monkeypatch.setenv("AUG_API_KEY", "ours")
    assert paraphrase(model="another").code == 0
    assert "secret" not in str(server.headers)
    assert "Bearer ours" in dict(server.headers).values()


def test_endpoint_is_required_and_must_be_a_url(aug):
    assert aug("paraphrase", "--model", "m").code == 2
    result = aug("paraphrase", "--model", "m", "--endpoint", "not an address")
    assert result.code == 2 and "'not an address' is not an HTTP URL" in result.err


@pytest.mark.skipif("AUG_TEST_ENDPOINT" not in os.environ, reason="opt in: see docs/paraphrase.md")
def test_real_server_replies_are_parsed(aug, corpus):
    model = os.environ.get("AUG_TEST_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
    options = ("-n", 10, "--max-tokens", 120, "--parallel", 1)
    result = aug("paraphrase", "--endpoint", os.environ["AUG_TEST_ENDPOINT"], "--model", model, *options)
    # A tiny model seldom finishes or keeps the placeholders, but its replies must arrive and be parsed.
    assert result.code == 0 or "no usable template" in result.err or "was truncated" in result.err
