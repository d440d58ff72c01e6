"""Parsing a chat completion into its text, or into an error message."""

import msgspec
from msgspec import Struct, field

DISABLE_REASONING_HINT = (
    """turn reasoning off with --extra-body, such as '{"enable_thinking": false}' (DashScope), """
    """'{"chat_template_kwargs": {"enable_thinking": false}}' (vLLM) """
    """or '{"reasoning_effort": "none"}' (Ollama)"""
)


class Reply(Struct, frozen=True):
    text: str
    error: str | None = field(default=None, name="problem")  # The cause and the remedy, if `text` is empty.


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message | None = None
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_Choice] | None


def parse_reply(body: bytes, max_tokens: int) -> Reply:
    """Return the text without reasoning. Raises `msgspec.DecodeError` if `body` is not a completion."""
    choices = msgspec.json.decode(body, type=_Completion).choices
    if not choices:
        return Reply("", "the reply is empty: `choices` is empty or null. Check the server's log.")
    choice = choices[0]
    # If the chat template opens <think>, truncated reasoning has no tag at all and looks like an answer.
    if choice.finish_reason == "length":
        return Reply(
            "",
            f"the reply was truncated at --max-tokens {max_tokens}. Raise it, or {DISABLE_REASONING_HINT}.",
        )
    if choice.finish_reason != "stop":
        reason = msgspec.json.encode(choice.finish_reason).decode()
        return Reply("", f'finish_reason is {reason}, not "stop". Run again, or try another --model.')
    content = (choice.message and choice.message.content) or ""
    if text := content.rpartition("</think>")[2].partition("<think>")[0].strip():
        return Reply(text)
    return Reply(
        "", f"the reply is empty, or only reasoning. Try another --model, or {DISABLE_REASONING_HINT}."
    )
