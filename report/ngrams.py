"""Tokens for all n-gram scores: a hanzi, a punctuation mark, or a whole Latin word or number."""

import re
from collections.abc import Sequence

from sacrebleu.tokenizers.tokenizer_zh import TokenizerZh

TOKENIZER_SIGNATURE = "tok:zh"

_tokenize = TokenizerZh()
_HANZI_RUN = re.compile("[一-龥]+")


def tokenize_text(text: str) -> list[str]:
    """Tokenize `text` as sacrebleu does. That is slow per character, so each hanzi run is collapsed first."""
    runs = iter(_HANZI_RUN.findall(text))
    tokens: list[str] = []
    for token in _tokenize(_HANZI_RUN.sub("一", text)).split():
        tokens += next(runs) if token == "一" else [token]
    return tokens


def extract_ngrams(tokens: Sequence[str], n: int) -> list[tuple[str, ...]]:
    return list(zip(*(tokens[start:] for start in range(n)), strict=False))
