"""Normalize slot names that users type."""

QUOTES = "\"'`“”‘’＂＇「」『』"
_PADDING = QUOTES + " \t\r\n\u00a0\u3000"


def strip_quotes(name: str) -> str:
    """Strip quotes and whitespace from `name`, unless it consists only of quotes."""
    return name.strip().strip(_PADDING) or name.strip()
