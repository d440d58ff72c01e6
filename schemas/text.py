"""Text normalization that every package needs."""

_WIDE_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20}
_NORMALIZED = {c: ord(chr(_WIDE_TO_ASCII.get(c, c)).lower()) for c in (*_WIDE_TO_ASCII, *range(65, 91))}
_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


def normalize_text(text: str) -> str:
    """Return `text` in lower case and half width. Unlike NFKC and `lower`, this preserves offsets."""
    return text.translate(_NORMALIZED)


def build_match_key(text: str) -> str:
    """Return `text` normalized and without whitespace."""
    return "".join(normalize_text(text).split())


def escape_control_characters(text: str) -> str:
    """Escape the control characters of `text`, so that a terminal does not interpret them."""
    return text.translate(_ESCAPES)
