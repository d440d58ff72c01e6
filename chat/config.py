"""The endpoint, model and request options of a chat client."""

import os
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from ..schemas.errors import InputError

KEY_VARIABLE = "AUG_API_KEY"
_OPENAI_ORIGIN = ("https", "api.openai.com")
_RESERVED_FIELDS = {
    "model": "Use --model.",
    "max_tokens": "Use --max-tokens.",
    "messages": "Remove the field: aug writes the messages.",
    "stream": "Remove the field: aug does not stream.",
}
_MAX_BRACKETS = 500  # Bounds the nesting depth, for the recursive JSON encoders.


class ChatConfig(Struct, frozen=True):
    url: str
    model: str
    timeout_seconds: float = 120
    max_tokens: int = 2048
    parallel_requests: int = 4
    extra_body: dict[str, Any] = {}  # Merged into each request's JSON body.

    def __post_init__(self) -> None:
        _parse_origin(self.url)
        for field, hint in _RESERVED_FIELDS.items():
            if field in self.extra_body:
                raise InputError(f"--extra-body cannot set {field!r}. {hint}")

    @property
    def is_openai(self) -> bool:
        return _parse_origin(self.url) == _OPENAI_ORIGIN

    def read_api_key(self) -> str:
        """Return the key from the environment. OPENAI_API_KEY is used for OpenAI's own host only."""
        for variable in (KEY_VARIABLE, "OPENAI_API_KEY") if self.is_openai else (KEY_VARIABLE,):
            if key := os.environ.get(variable, "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise InputError(f"{variable} holds non-ASCII or control characters. Set it again.")
                return key
        return "none"  # The SDK requires a key, and local servers ignore it.


def parse_extra_body(text: str) -> dict[str, Any]:
    """Parse the value of --extra-body."""
    if text.count("{") + text.count("[") > _MAX_BRACKETS:
        raise InputError(f"--extra-body has more than {_MAX_BRACKETS} opening brackets. Send fewer fields.")
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(
            f"--extra-body {text!r} is not a JSON object ({error}). "
            """Write it as '{"enable_thinking": false}'."""
        ) from None


def _parse_origin(url: str) -> tuple[str, str]:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return parts.scheme, parts.hostname
    except ValueError:
        pass
    raise InputError(f"--endpoint {url!r} is not an HTTP URL. Write it as http://localhost:8000/v1.")
