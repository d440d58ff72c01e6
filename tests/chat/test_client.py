import time
from email.utils import formatdate
from queue import Queue

import pytest

from augnlu.chat.client import ChatClient
from augnlu.chat.config import ChatConfig
from augnlu.schemas.errors import InputError

TRUNCATED = {"content": "1. 想一想\n2. 再", "finish_reason": "length"}
RATE_LIMITED = {"status": 429}


@pytest.fixture
def fetch_replies(server, tmp_path, delays):
    def send_prompts(prompts, parallel_requests=1, **options):
        config = ChatConfig(server.url, "m", parallel_requests=parallel_requests, **options)
        conversations = [[{"role": "user", "content": str(prompt)}] for prompt in prompts]
        return list(ChatClient(config, tmp_path / "cache").fetch_replies(conversations))

    return send_prompts


def test_replies_keep_their_order_and_are_cached_by_extra_body(fetch_replies, server):
    replies = fetch_replies(range(12), parallel_requests=4, extra_body={"a": 1, "b": 2})
    assert [reply.text for reply in replies] == [f"re: {index}" for index in range(12)]
    assert fetch_replies(range(12), extra_body={"b": 2, "a": 1}, max_tokens=9000) == replies
    assert len(server.prompts) == 12
    fetch_replies([0], extra_body={"a": 2})
    assert len(server.prompts) == 13


@pytest.mark.parametrize("content", ["<think>想</think>\n答", "想\n</think>答", "答<think>想"])
def test_reasoning_is_removed(fetch_replies, server, content):
    server.script = [{"content": content}]
    assert fetch_replies("a")[0].text == "答"


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (TRUNCATED, "--max-tokens 2048"),
        ({"content": None, "finish_reason": "length"}, "--max-tokens 2048"),
        ({"content": "答\n案", "finish_reason": "content_filter"}, "content_filter"),
        ({"content": "答\n案", "finish_reason": "insufficient_system_resource"}, "insufficient_system"),
        ({"content": "答\n案", "finish_reason": None}, "finish_reason is null"),
        ({"content": None}, "empty"),
        ({"content": "<think>想</think> \n"}, "empty"),
        ({"body": {"choices": []}}, "empty"),
        ({"body": {"choices": [{"message": None, "finish_reason": "stop"}]}}, "empty"),
        ({"status": 400, "body": {"error": {"message": "filtered"}}}, "filtered"),
    ],
)
def test_an_unfinished_reply_has_no_text_and_is_not_cached(fetch_replies, server, response, message):
    server.script = [response]
    failed, finished = fetch_replies("ab")
    assert failed.text == "" and message in failed.error and finished.text == "re: b"
    assert [reply.text for reply in fetch_replies("ab")] == ["re: a", "re: b"]
    assert server.prompts == ["a", "b", "a"]


@pytest.mark.parametrize(
    "headers", [{}, {"Retry-After": "1"}, {"Retry-After": "soon"}, {"Retry-After": "nan"}]
)
def test_backoff_outlasts_a_per_minute_quota(fetch_replies, server, delays, headers):
    server.default_response = lambda _: (
        {"content": "答"} if sum(delays) > 61 else RATE_LIMITED | {"headers": headers}
    )
    assert fetch_replies("a")[0].text == "答"
    assert delays == [1, 2, 4, 8, 16, 32]


def test_retry_after_is_honoured_as_seconds_and_as_a_date(fetch_replies, server, delays):
    server.script = [
        {"status": 429, "headers": {"Retry-After": "150"}},
        {"status": 503, "headers": {"Retry-After": formatdate(time.time() + 240, usegmt=True)}},
    ]
    assert fetch_replies("a")[0].text == "re: a"
    assert delays == [150, pytest.approx(240, abs=60)]


def test_a_request_is_retried_while_others_use_the_quota(fetch_replies, server):
    permits = Queue()

    def build_response(prompt):
        if prompt != "0":
            permits.get(timeout=60)
        elif server.prompts.count("0") <= 20:  # Far more than the retries of one backoff.
            request_count = len(server.prompts)
            permits.put(None)
            while len(server.prompts) == request_count:  # Until the other thread sends its next request.
                server.closed.wait(0.001)
            return RATE_LIMITED
        else:
            for _ in range(30):
                permits.put(None)
        return {"content": "答"}

    server.default_response = build_response
    assert [reply.text for reply in fetch_replies(range(30), parallel_requests=2)] == ["答"] * 30


def test_timeouts_and_server_errors_are_retried(fetch_replies, server):
    server.script = [{"hang": True}, {"status": 500}, {"status": 408}]
    assert fetch_replies("a", timeout_seconds=1)[0].text == "re: a"


@pytest.mark.parametrize(
    ("response", "message", "total_delay"),
    [
        (RATE_LIMITED, "quota", 95),
        ({"status": 429, "body": {"error": {"code": "insufficient_quota"}}}, "quota", 0),
        ({"status": 429, "headers": {"Retry-After": "3600"}}, "Retry-After is 3600 seconds", 0),
        ({"status": 503}, "503", 7.5),
        ({"status": 401}, "AUG_API_KEY", 0),
        ({"status": 404}, "--model", 0),
        ({"body": "<html>"}, "not a chat completion", 0),
    ],
)
def test_an_unusable_server_is_reported(fetch_replies, server, delays, response, message, total_delay):
    server.default_response = response
    with pytest.raises(InputError, match=message):
        fetch_replies("a")
    assert sum(delays) == total_delay


def test_a_server_that_never_responds_is_reported(fetch_replies, server):
    server.default_response = {"hang": True}
    with pytest.raises(InputError, match=r"--timeout 0\.1"):
        fetch_replies("a", timeout_seconds=0.1)


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (TRUNCATED, "--max-tokens 2048.*--extra-body"),
        ({"status": 400, "body": {"message": "set enable_thinking"}}, "enable_thinking.*--extra-body"),
    ],
)
def test_a_run_stops_early_when_every_request_fails(fetch_replies, server, response, message):
    server.default_response = response
    with pytest.raises(InputError, match=f"10 consecutive failed requests.*{message}"):
        fetch_replies(range(500), parallel_requests=4)
    assert len(server.prompts) < 50


def test_scattered_failures_do_not_stop_a_resumed_run(fetch_replies, server):
    server.default_response = lambda prompt: {"content": "答"} if int(prompt) % 2 else {"status": 400}
    for _ in range(2):
        assert [reply.text for reply in fetch_replies(range(24))] == ["", "答"] * 12
