"""Nearest-neighbour search by shared suffix or prefix."""

from collections.abc import Iterable, Iterator

_MAX_AFFIX_LENGTH = 8


class AffixIndex:
    """Indexes `texts` by affix. Suffixes rank first: a Chinese noun ends in its head (综合合格率 is a 率)."""

    def __init__(self, texts: Iterable[str], min_length: int = 1, use_prefixes: bool = True) -> None:
        self._min_length, self._use_prefixes = min_length, use_prefixes
        self._texts: dict[tuple[str, str, int], str] = {}
        for text in texts:
            for key in self._iterate_keys(text):
                self._texts.setdefault(key, text)

    def find_nearest(self, text: str) -> str | None:
        """Return the indexed text that shares the longest affix with `text`, preferring an equal length."""
        return next((self._texts[key] for key in self._iterate_keys(text) if key in self._texts), None)

    def _iterate_keys(self, text: str) -> Iterator[tuple[str, str, int]]:
        yield text, text, 0
        for affix_length in range(min(len(text), _MAX_AFFIX_LENGTH), self._min_length - 1, -1):
            for length in (len(text), 0):
                yield "", text[-affix_length:], length
                if self._use_prefixes:
                    yield text[:affix_length], "", length
