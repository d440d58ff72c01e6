"""Options for reading input files. They live in a context variable, since every reader may need them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from msgspec import Struct

from .errors import InputError


class ReadOptions(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A column option names a table's header or a JSON key. A file without it uses the standard names."""

    encoding: str | None = None  # For files that are not valid UTF-8.
    text_column: str | None = None
    intent_column: str | None = None
    domain_column: str | None = None
    slot_columns: tuple[str, ...] = ()  # Each holds values of the slot that has its name, or JSON spans.

    def __post_init__(self) -> None:
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)  # Unlike `codecs.lookup`, this rejects base64 and the like.
            except LookupError, ValueError:
                message = f"--encoding {self.encoding!r} is not a text encoding. Use one such as gbk or big5."
                raise InputError(message) from None
        columns = [self.text_column, self.intent_column, self.domain_column, *self.slot_columns]
        for column in filter(None, columns):
            if columns.count(column) > 1:
                raise InputError(f"the column {column!r} is given to two options. Name each column once.")


_DEFAULTS = ReadOptions()
_current = ContextVar("read_options", default=_DEFAULTS)


def get_read_options() -> ReadOptions:
    return _current.get()


@contextmanager
def use_read_options(options: ReadOptions) -> Iterator[None]:
    """Apply `options` to every file read in the block. Consume lazy readers inside it."""
    token = _current.set(options)
    try:
        yield
    finally:
        _current.reset(token)
