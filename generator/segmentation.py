"""Chinese word segmentation."""

import warnings
from functools import cache, lru_cache
from typing import Any


@lru_cache(maxsize=2**16)  # The text between slots repeats across examples.
def split_words(text: str) -> tuple[str, ...]:
    """Return words whose concatenation is `text`."""
    return tuple(_load_segmenter().cut(text, HMM=False))


@cache
def _load_segmenter() -> Any:
    # jieba's source has invalid escape sequences, which Python reports when it first compiles them.
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        import jieba

    # Initialized here, because jieba would otherwise load a cache file from the shared temporary directory.
    segmenter = jieba.Tokenizer()
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter
