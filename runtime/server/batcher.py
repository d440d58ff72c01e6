"""Dynamic batching: requests that arrive while the model is busy share its next call."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from itertools import islice
from time import monotonic
from typing import NamedTuple

from ..prediction import Prediction

MAX_QUEUED_TEXTS = 4000
MAX_QUEUE_SECONDS = 5.0  # A slow model is overloaded long before that many texts wait.

Predict = Callable[[list[str], date | None], list[Prediction]]
Result = list[Prediction] | Exception


class OverloadError(Exception):
    """The queue is too long, or its oldest request has waited too long."""


class _PendingRequest(NamedTuple):
    texts: list[str]
    now: date | None
    arrival_time: float
    future: asyncio.Future[Result]


class Batcher:
    """A request on an idle model starts immediately, without waiting for a batch to fill."""

    def __init__(self, predict: Predict) -> None:
        self._predict = predict
        self._queue: list[_PendingRequest] = []  # Oldest first, including those in progress.
        self._queued_text_count = 0

    async def predict(self, texts: list[str], now: date | None) -> list[Prediction]:
        arrival_time = monotonic()
        if not self._queue:
            self._worker = asyncio.create_task(self._process_queue())  # The loop holds tasks only weakly.
        elif (
            self._queued_text_count + len(texts) > MAX_QUEUED_TEXTS
            or arrival_time - self._queue[0].arrival_time > MAX_QUEUE_SECONDS
        ):
            raise OverloadError
        request = _PendingRequest(texts, now, arrival_time, asyncio.get_running_loop().create_future())
        self._queue.append(request)
        self._queued_text_count += len(texts)
        result = await request.future
        if isinstance(result, Exception):
            raise result
        return result

    async def _process_queue(self) -> None:
        while self._queue:
            count = len(self._queue)
            requests_by_date = defaultdict(list)
            for request in self._queue:
                requests_by_date[request.now].append(request)
            for requests in requests_by_date.values():
                # In a thread, so that the event loop still serves health checks and 503 responses.
                results = await asyncio.to_thread(self._predict_requests, requests)
                for request, result in zip(requests, results, strict=True):
                    self._queued_text_count -= len(request.texts)
                    if not request.future.cancelled():
                        request.future.set_result(result)
            del self._queue[:count]

    def _predict_requests(self, requests: list[_PendingRequest]) -> list[Result]:
        texts = [text for request in requests for text in request.texts]
        try:
            predictions = iter(self._predict(texts, requests[0].now))
        except Exception as error:
            if len(requests) == 1:
                return [error]
        else:
            return [list(islice(predictions, len(request.texts))) for request in requests]
        # Bisection isolates the failing request, and keeps the others batched.
        middle = len(requests) // 2
        return self._predict_requests(requests[:middle]) + self._predict_requests(requests[middle:])
