"""An n-gram fluency check against the generator's training samples."""

from collections.abc import Iterable, Iterator

from .samples import Sample

NGRAM_ORDER = 4


class FluencyChecker:
    """A sample is fluent if `samples` have each of its n-grams in its intent, and each token in its domain.

    The pair of first and last word counts too, since a first word such as 把 requires a verb far ahead.
    """

    def __init__(self, samples: Iterable[Sample]) -> None:
        self._seen = {feature for sample in samples for feature in _extract_features(sample)}

    def count_violations(self, sample: Sample) -> int:
        return sum(feature not in self._seen for feature in _extract_features(sample))


def _extract_features(sample: Sample) -> Iterator[tuple[str | None, ...]]:
    tokens = (None, *sample.to_tokens(), None)
    if sample.segments and not sample.segments[0].slot:
        yield sample.intent, tokens[1], tokens[-2]
    yield from ((sample.domain, token) for token in tokens)
    for start in range(max(1, len(tokens) - NGRAM_ORDER + 1)):
        yield sample.intent, *tokens[start : start + NGRAM_ORDER]
