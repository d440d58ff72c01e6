import asyncio
import threading
from datetime import date

import pytest

from augnlu.runtime.server import batcher as batcher_module
from augnlu.runtime.server.batcher import Batcher, OverloadError

DAY = date(2024, 6, 15)


def predict_uppercase(texts, now):
    if "bad" in texts:
        raise ValueError("bad")
    return [(text.upper(), now) for text in texts]


def predict_concurrently(predict, *requests):
    async def run_requests():
        batcher = Batcher(predict)
        return await asyncio.gather(
            *(batcher.predict(*request) for request in requests), return_exceptions=True
        )

    return asyncio.run(run_requests())


def test_queued_requests_share_one_call_per_date():
    calls = []

    def record_call(texts, now):
        calls.append((texts, now))
        return predict_uppercase(texts, now)

    results = predict_concurrently(record_call, (["a", "b"], None), (["c"], DAY), ([], None), (["d"], None))
    assert results == [[("A", None), ("B", None)], [("C", DAY)], [], [("D", None)]]
    assert calls == [(["a", "b", "d"], None), (["c"], DAY)]


@pytest.mark.parametrize("index", range(5))
def test_invalid_text_fails_only_its_own_request(index):
    texts = list("abcd")
    texts.insert(index, "bad")
    results = predict_concurrently(predict_uppercase, *(([text], None) for text in texts))
    assert isinstance(results.pop(index), ValueError)
    assert results == [[(text, None)] for text in "ABCD"]


@pytest.mark.parametrize(("limit", "value"), [("MAX_QUEUED_TEXTS", 1), ("MAX_QUEUE_SECONDS", -1)])
def test_overload_rejects_requests_until_the_queue_drains(monkeypatch, limit, value):
    monkeypatch.setattr(batcher_module, limit, value)
    release = threading.Event()

    async def run_requests():
        batcher = Batcher(lambda texts, now: release.wait(10) and predict_uppercase(texts, now))
        first = asyncio.create_task(batcher.predict(["a"], None))
        await asyncio.sleep(0)
        with pytest.raises(OverloadError):
            await batcher.predict(["b"], None)
        release.set()
        return await first + await batcher.predict(["c"], None)

    assert asyncio.run(run_requests()) == [("A", None), ("C", None)]


def test_cancelled_request_does_not_affect_others():
    async def run_requests():
        batcher = Batcher(predict_uppercase)
        cancelled, remaining = (asyncio.create_task(batcher.predict([text], None)) for text in "ab")
        await asyncio.sleep(0)
        cancelled.cancel()
        return await asyncio.wait_for(remaining, 10)

    assert asyncio.run(run_requests()) == [("B", None)]
