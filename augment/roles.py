"""Inference, from the seed examples, of which slots and words determine the labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from ..schemas.example import Example
from ..schemas.schema import Schema

MIN_FREE_SLOT_SEEDS = 5
MIN_TOPIC_WORD_SEEDS = 3
HIGH_DIVERSITY = 0.7
MIN_LABEL_PAIR_FRACTION = 0.6
SUBJECT_ACCURACY_MARGIN = 0.15  # By which the subject must predict the domain better than the other words.
MAX_EVALUATED_SEEDS = 1000

_FeatureExtractor = Callable[[Example], Collection[Hashable]]
_LabelCounts = Counter[str | None]


class Roles(NamedTuple):
    free: frozenset[str]  # Slots that are independent of the labels, as a location or a time often is.
    subject: frozenset[str]  # Slots that predict a domain.
    topic_words: frozenset[str]  # Character bigrams outside slots that predict a domain.
    subject_decides_domain: bool  # And the template decides the intent, so the two can be paired freely.


def find_roles(schema: Schema) -> Roles:
    seeds = schema.list_seeds()
    seeds_by_slot: dict[str, list[Example]] = defaultdict(list)
    for seed in seeds:
        for name in dict.fromkeys(slot.name for slot in seed.slots):
            seeds_by_slot[name].append(seed)
    domains, intents = Counter(seed.domain for seed in seeds), Counter(seed.intent for seed in seeds)
    free, subject = set(), set()
    for name, examples in seeds_by_slot.items():
        by_domain = _compute_diversity([example.domain for example in examples], domains)
        by_intent = _compute_diversity([example.intent for example in examples], intents)
        values = schema.slots[name].values
        has_domain_values = 2 * sum(value.domain is not None for value in values) > len(values)
        if by_domain < min(HIGH_DIVERSITY, by_intent) or (has_domain_values and by_intent >= HIGH_DIVERSITY):
            subject.add(name)
        elif min(by_domain, by_intent) >= HIGH_DIVERSITY and len(examples) >= MIN_FREE_SLOT_SEEDS:
            free.add(name)

    def extract_subject(seed: Example) -> set[Hashable]:
        return {key for s in seed.slots if s.name in subject for key in (s.name, (s.name, s.value))}

    pair_count = len({(seed.domain, seed.intent) for seed in seeds})
    subject_decides_domain = (
        len(domains) > 1
        and pair_count >= MIN_LABEL_PAIR_FRACTION * len(domains) * len(intents)
        and _compute_domain_accuracy(seeds, extract_subject)
        > _compute_domain_accuracy(seeds, _extract_bigrams) + SUBJECT_ACCURACY_MARGIN
    )
    topic_words = frozenset(
        str(bigram)
        for bigram, counts in _count_domains(seeds, _extract_bigrams).items()
        if len(counts) == 1 and counts.total() >= MIN_TOPIC_WORD_SEEDS
    )
    return Roles(frozenset(free), frozenset(subject), topic_words, subject_decides_domain)


def _compute_diversity(labels: Sequence[Hashable], overall: _LabelCounts) -> float:
    """Divide the number of distinct `labels` by its expectation for as many draws from `overall`."""
    total = overall.total()
    return len(set(labels)) / sum(1 - (1 - count / total) ** len(labels) for count in overall.values())


def _extract_bigrams(seed: Example) -> set[str]:
    return {text[start : start + 2] for text in seed.list_plain_texts() for start in range(len(text) - 1)}


def _count_domains(seeds: Iterable[Example], extractor: _FeatureExtractor) -> dict[Hashable, _LabelCounts]:
    counts: dict[Hashable, _LabelCounts] = defaultdict(Counter)
    for seed in seeds:
        for feature in extractor(seed):
            counts[feature][seed.domain] += 1
    return counts


def _compute_domain_accuracy(seeds: Sequence[Example], extractor: _FeatureExtractor) -> float:
    """Return the leave-one-out accuracy when each feature votes for its domains in the other `seeds`."""
    counts = _count_domains(seeds, extractor)
    evaluated = seeds[:: 1 + len(seeds) // MAX_EVALUATED_SEEDS]
    correct_count = 0
    for seed in evaluated:
        votes: dict[str | None, float] = defaultdict(float)
        for feature in sorted(extractor(seed), key=str):
            others = counts[feature] - Counter([seed.domain])
            for domain, count in others.items():
                votes[domain] += (count / (others.total() + 1)) ** 2
        correct_count += bool(votes) and max(votes, key=votes.__getitem__) == seed.domain
    return correct_count / len(evaluated)
