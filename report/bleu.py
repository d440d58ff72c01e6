"""BLEU between unaligned corpora, and self-BLEU.

The scores equal sacrebleu's. Its own loop rereads every reference for each hypothesis, which is quadratic
when thousands share their references, so n-grams are pooled here and sacrebleu only applies the formula.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from sacrebleu.metrics.bleu import BLEU

from ..schemas.example import Example
from .ngrams import TOKENIZER_SIGNATURE, extract_ngrams, tokenize_text
from .scores import Score, draw_sample

ORDERS = (1, 2, 3, 4)
SETTINGS = f"{TOKENIZER_SIGNATURE}|order:4|smooth:exp|eff:yes"


def _enumerate_extract_ngrams(tokens: Sequence[str]) -> Iterator[tuple[tuple[str, ...], int]]:
    """Yield (n-gram, ordinal) for each occurrence, which turns BLEU's clipping into a membership test."""
    for ngram, count in Counter(ngram for n in ORDERS for ngram in extract_ngrams(tokens, n)).items():
        for ordinal in range(count):
            yield ngram, ordinal


class _ReferencePool:
    """Counts the references that have each n-gram occurrence and each length."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.occurrences: Counter[tuple[tuple[str, ...], int]] = Counter()
        self.lengths: Counter[int] = Counter()
        for tokens in map(tokenize_text, texts):
            self.occurrences.update(_enumerate_extract_ngrams(tokens))
            self.lengths[len(tokens)] += 1


def _compute_corpus_bleu(pairs: Iterable[tuple[str, _ReferencePool]], self_count: int = 0) -> float:
    """`self_count` is 1 where each text is in its own pool, and must not count as its own reference."""
    correct, total = [0] * len(ORDERS), [0] * len(ORDERS)
    length = reference_length = 0
    for text, pool in pairs:
        tokens = tokenize_text(text)
        for ngram, ordinal in _enumerate_extract_ngrams(tokens):
            total[len(ngram) - 1] += 1
            correct[len(ngram) - 1] += pool.occurrences[ngram, ordinal] > self_count
        other_lengths = pool.lengths - Counter({len(tokens): self_count})
        length += len(tokens)
        reference_length += min((abs(other - len(tokens)), other) for other in other_lengths)[1]
    result = BLEU.compute_bleu(correct, total, length, reference_length, "exp", effective_order=True)
    return min(result.score, 100.0)


class Bleu:
    """Scores examples against `reference`. Each is compared with all that share its domain and intent."""

    def __init__(self, reference: Sequence[Example]) -> None:
        self._reference = reference
        self._label_types = _list_label_types(reference)
        self._get_pools = cache(self._build_pools)

    def compute_score(self, examples: Sequence[Example]) -> Score:
        """Return BLEU, 0 to 100. `examples` whose labels have no reference are skipped and counted."""
        kinds = tuple(kind for kind in _list_label_types(examples) if kind in self._label_types)
        pools = self._get_pools(kinds)
        matched = [(e.text, pools[key]) for e in examples if (key := _get_labels(e, kinds)) in pools]
        sampled = draw_sample(matched)
        grouping = f"same {'+'.join(kinds)}" if kinds else "all"
        signature = f"refs:{grouping}, of {len(self._reference)}|{SETTINGS}"
        signature += f"|rows:{len(sampled)} of {len(matched)}"
        if len(matched) < len(examples):
            signature += f"|no reference:{len(examples) - len(matched)}"
        if not matched:
            return Score(None, signature, f"no row has a reference with the {grouping}")
        return Score(_compute_corpus_bleu(sampled), signature)

    def _build_pools(self, kinds: tuple[str, ...]) -> dict[tuple[str | None, ...], _ReferencePool]:
        groups: dict[tuple[str | None, ...], set[str]] = {}
        for example in self._reference:
            groups.setdefault(_get_labels(example, kinds), set()).add(example.text)
        return {key: _ReferencePool(texts) for key, texts in groups.items()}


def _list_label_types(examples: Sequence[Example]) -> list[str]:
    return [kind for kind in ("domain", "intent") if any(getattr(e, kind) is not None for e in examples)]


def _get_labels(example: Example, kinds: Sequence[str]) -> tuple[str | None, ...]:
    return tuple(getattr(example, kind) for kind in kinds)


def compute_aligned_bleu(texts: Sequence[str], references: Sequence[str]) -> Score:
    """Return BLEU, 0 to 100, where `references[i]` is the one reference of `texts[i]`."""
    pairs = zip(texts, (_ReferencePool([reference]) for reference in references), strict=True)
    return Score(_compute_corpus_bleu(pairs), f"refs:one a row|{SETTINGS}|rows:{len(texts)}")


def compute_self_bleu(texts: Sequence[str]) -> Score:
    """Return the BLEU of each of `texts` against the others: 100 if all are identical."""
    sampled = draw_sample(texts)
    signature = f"refs:the other rows|{SETTINGS}|rows:{len(sampled)} of {len(texts)}"
    if len(sampled) < 2:
        return Score(None, signature, "self-BLEU needs at least 2 rows")
    pool = _ReferencePool(sampled)
    return Score(_compute_corpus_bleu(((text, pool) for text in sampled), self_count=1), signature)
