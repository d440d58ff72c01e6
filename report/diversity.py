"""Diversity across a corpus, and its novelty relative to the seed examples or the reference."""

from collections.abc import Collection, Sequence

from ..schemas.example import Example
from ..schemas.text import normalize_text
from .ngrams import TOKENIZER_SIGNATURE, extract_ngrams, tokenize_text
from .scores import Score, draw_sample


def compute_distinct_n(texts: Sequence[str], n: int) -> Score:
    """Return the percentage of `n`-grams that are distinct across `texts`."""
    sampled = draw_sample(texts)
    ngrams = [ngram for text in sampled for ngram in extract_ngrams(tokenize_text(text), n)]
    signature = f"{TOKENIZER_SIGNATURE}|across rows|rows:{len(sampled)} of {len(texts)}"
    if not ngrams:
        return Score(None, signature, f"no row has {n} tokens")
    return Score(100 * len(set(ngrams)) / len(ngrams), signature)


def compute_duplicate_rate(texts: Sequence[str]) -> Score:
    """Return the percentage of `texts` that duplicate an earlier one."""
    duplicate_count = len(texts) - len(set(map(normalize_text, texts)))
    return Score(100 * duplicate_count / len(texts), f"case and width folded|rows:{len(texts)}")


def compute_template_novelty(examples: Sequence[Example], known: Collection[str], source: str) -> Score:
    """Return the percentage of `examples` whose template is not in `known`, which `source` names."""
    percent = 100 * sum(example.wording() not in known for example in examples) / len(examples)
    return Score(percent, f"not among:{len(known)} wordings of {source}|rows:{len(examples)}")


def compute_copy_rate(texts: Sequence[str], reference: Collection[str]) -> Score:
    """Return the percentage of `texts` that are also in `reference`, which inflates BLEU and MAUVE."""
    return Score(100 * sum(text in reference for text in texts) / len(texts), f"exact text|rows:{len(texts)}")
