"""Failed requests: retry delays and error messages."""

import math
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import openai

from .config import KEY_VARIABLE, ChatConfig

RATE_LIMIT_DELAYS = (1, 2, 4, 8, 16, 32, 32)  # In seconds. Their sum outlasts a per-minute quota.
TRANSIENT_DELAYS = (0.5, 1, 2, 4)  # Short, so that a server that is down is reported early.
MAX_RETRY_AFTER_SECONDS = 300
_MAX_QUOTED_CHARACTERS = 300


def compute_retry_delay(error: openai.APIError, retry_count: int) -> float | None:
    """Return the seconds to wait after `retry_count` earlier retries, or None to give up."""
    delays: tuple[float, ...]
    match error:
        case openai.RateLimitError() if error.code != "insufficient_quota":  # That code means no credit.
            delays = RATE_LIMIT_DELAYS
        case (
            openai.APIConnectionError()
            | openai.InternalServerError()
            | openai.APIStatusError(status_code=408)
        ):
            delays = TRANSIENT_DELAYS
        case _:
            return None
    retry_after = _parse_retry_after(error)
    if retry_count >= len(delays) or retry_after > MAX_RETRY_AFTER_SECONDS:
        return None
    return max(delays[retry_count], retry_after)


def describe_error(error: Exception, config: ChatConfig) -> str:
    """Return the cause of `error` and the remedy, naming the options of `config`."""
    match error:
        case openai.APITimeoutError():
            return f"no reply within --timeout {config.timeout_seconds:g}. Raise it, or lower --parallel."
        case openai.APIConnectionError():
            return "could not connect. Check --endpoint, and that the server is running."
        case openai.AuthenticationError() | openai.PermissionDeniedError():
            # Omits the response body, which may quote the key.
            return f"the server denied access ({error.status_code}). Set {KEY_VARIABLE} to its key."
        case openai.APIStatusError():
            body = " ".join(error.response.text[:_MAX_QUOTED_CHARACTERS].split())
            return f"the server answered {error.status_code} ({body}). {_get_status_hint(error)}"
    return "the response is not a chat completion. Check that --endpoint ends in /v1."


def _get_status_hint(error: openai.APIStatusError) -> str:
    if (retry_after := _parse_retry_after(error)) > MAX_RETRY_AFTER_SECONDS:
        return f"Retry-After is {retry_after:.0f} seconds: run the command again after that."
    if error.status_code in (402, 429):
        return "Check the account's quota, or lower --parallel."
    if error.status_code in (400, 422):
        return "Check --model and --max-tokens, and pass the fields that the server requires in --extra-body."
    if error.status_code == 408 or error.status_code >= 500:
        return "Wait, or lower --parallel."
    return "Check --model, and that --endpoint ends in /v1."


def _parse_retry_after(error: openai.APIError) -> float:
    """Return the Retry-After header, a number or an HTTP date, in seconds. 0 if absent or malformed."""
    if isinstance(error, openai.APIStatusError):
        header = error.response.headers.get("Retry-After", "")
        with suppress(ValueError):
            return seconds if math.isfinite(seconds := float(header)) else 0
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(header).timestamp() - time.time()
    return 0
