"""rep-n and diversity: how much each text repeats itself. Duplicate texts do not affect them."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import prod

from .ngrams import TOKENIZER_SIGNATURE, extract_ngrams, tokenize_text
from .scores import Score

ORDERS = (2, 3, 4)


def count_repeats(text: str) -> tuple[int, ...]:
    """Return the token count of `text`, followed by its repeated n-gram count for each order."""
    tokens = tokenize_text(text)
    if len(set(tokens)) >= len(tokens) - 1:  # Most texts: no 2-gram repeats unless two tokens do.
        return len(tokens), *(0,) * len(ORDERS)
    return len(tokens), *(len(tokens[n - 1 :]) - len(set(extract_ngrams(tokens, n))) for n in ORDERS)


def compute_repetition(
    texts: Sequence[str], count: Callable[[str], tuple[int, ...]] = count_repeats
) -> dict[str, Score]:
    """Return `rep_2` to `rep_4` (0 to 100) and `diversity` (0 to 1) of `texts`. `count` may be memoized.

    rep-n = 100 * (n-grams that occur earlier in their own text) / (all n-grams)
    diversity = product over n of (1 - rep-n / 100)
    """
    counts = Counter(map(count, texts))
    rates = {}
    for index, n in enumerate(ORDERS, 1):
        repeats = sum(weight * statistics[index] for statistics, weight in counts.items())
        total = sum(weight * max(0, statistics[0] - n + 1) for statistics, weight in counts.items())
        rates[f"rep_{n}"] = 100 * repeats / total if total else 0.0
    rates["diversity"] = prod(1 - rate / 100 for rate in rates.values())
    signature = f"{TOKENIZER_SIGNATURE}|within each row|rows:{len(texts)}"
    return {name: Score(value, signature) for name, value in rates.items()}
