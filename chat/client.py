"""Sending requests to a chat model in parallel, with retries and a cache of finished replies."""

import hashlib
import logging
import time
from collections.abc import Iterator, Sequence
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from threading import Event
from typing import Any

import msgspec
import openai
from openai.types.chat import ChatCompletionMessageParam

from ..schemas.errors import InputError
from ..schemas.storage.versioned import read_versioned, save_versioned
from .config import ChatConfig
from .errors import compute_retry_delay, describe_error
from .replies import Reply, parse_reply

log = logging.getLogger(__name__)

MAX_CONSECUTIVE_FAILURES = 10
_LONG_DELAY_SECONDS = 15
_GENERIC_HEADERS = ("Accept", "Content-Type", "User-Agent")

type Conversation = Sequence[ChatCompletionMessageParam]


class ChatClient:
    """Caches each finished reply in `cache_directory`, by model, messages and extra body fields."""

    def __init__(self, config: ChatConfig, cache_directory: Path) -> None:
        self._config, self._cache_directory = config, cache_directory
        self._response_count = 0
        self._has_logged_delay = False
        api_key = config.read_api_key()
        # The SDK has one retry count for all errors: enough for a quota is too many for a timeout.
        self._sdk = openai.OpenAI(
            base_url=config.url, api_key=api_key, timeout=config.timeout_seconds, max_retries=0
        )
        # OpenAI's newer models reject `max_tokens`, and Ollama has no `max_completion_tokens`.
        self._request_options: dict[str, Any] = {
            "model": config.model,
            "max_completion_tokens" if config.is_openai else "max_tokens": config.max_tokens,
            "extra_body": config.extra_body,
        }
        if not config.is_openai:
            # The SDK turns OPENAI_* variables into headers, which must not reach another host.
            omitted = {
                name: openai.Omit() for name in self._sdk.default_headers if name not in _GENERIC_HEADERS
            }
            self._request_options["extra_headers"] = omitted | {"Authorization": f"Bearer {api_key}"}

    def fetch_replies(self, conversations: Sequence[Conversation]) -> Iterator[Reply]:
        """Yield one reply for each conversation, in order. A rejected or unfinished one has an `error`.

        Raises `InputError` if the server is unusable, or if all replies, or MAX_CONSECUTIVE_FAILURES
        consecutive ones, have an error.
        """
        cached_count = sum(self._get_cache_path(messages).exists() for messages in conversations)
        if cached_count:
            log.info(
                "Reusing %s replies from %s. Delete that directory to request them again.",
                f"{cached_count:,}",
                self._cache_directory,
            )
        if request_count := len(conversations) - cached_count:
            log.info("Sending %s requests to %s", f"{request_count:,}", self._config.url)
        cancelled = Event()
        failure_count = 0
        # Unlike an executor's threads, these do not delay Ctrl-C until their requests end.
        with ThreadPool(self._config.parallel_requests) as pool:
            try:
                for reply in pool.imap(partial(self._fetch_reply, cancelled=cancelled), conversations):
                    # Cached replies reset the count too, since a resumed run sends only earlier failures.
                    failure_count = failure_count + 1 if reply.error else 0
                    if failure_count == min(MAX_CONSECUTIVE_FAILURES, len(conversations)):
                        raise self._build_error(
                            f"stopped after {failure_count} consecutive failed requests: {reply.error}"
                        )
                    yield reply
            finally:
                cancelled.set()

    def _get_cache_path(self, messages: Conversation) -> Path:
        # Never matches a file of release 0.1.0, whose cache may hold truncated reasoning.
        key = msgspec.json.encode([self._config.model, messages, self._config.extra_body], order="sorted")
        return self._cache_directory / f"{hashlib.sha256(key).hexdigest()}.json"

    def _fetch_reply(self, messages: Conversation, cancelled: Event) -> Reply:
        cache_path = self._get_cache_path(messages)
        if cache_path.exists():
            return read_versioned(cache_path, Reply)
        try:
            reply = parse_reply(self._post_with_retries(messages, cancelled), self._config.max_tokens)
        except openai.BadRequestError as error:  # Such as a content filter, which may pass other requests.
            return Reply("", describe_error(error, self._config))
        except (openai.APIError, msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self._build_error(describe_error(error, self._config)) from None
        if reply.text:
            save_versioned(cache_path, reply)
        return reply

    def _post_with_retries(self, messages: Conversation, cancelled: Event) -> bytes:
        retry_count, response_count = 0, self._response_count
        while True:
            try:
                response = self._sdk.chat.completions.with_raw_response.create(
                    messages=messages, **self._request_options
                )
            except openai.APIError as error:
                if isinstance(error, openai.RateLimitError) and response_count != self._response_count:
                    # Other threads are using the quota, so it does refill: restart the backoff.
                    retry_count, response_count = 0, self._response_count
                delay = compute_retry_delay(error, retry_count)
                if delay is None:
                    raise
                if delay >= _LONG_DELAY_SECONDS and not self._has_logged_delay:
                    self._has_logged_delay = True
                    log.info("The server is rate-limiting requests. Retrying in %.0f seconds.", delay)
                time.sleep(delay)
                if cancelled.is_set():
                    raise
                retry_count += 1
            else:
                self._response_count += 1
                return response.content

    def _build_error(self, message: str) -> InputError:
        return InputError(
            f"{message} Finished replies are cached, and the next run reuses them.", self._config.url
        )
