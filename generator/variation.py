"""Template variants, by edits that the other templates support.

A hundred templates do not show an LSTM which slots are optional. The variants do, and they also supply new
keyword sets for generation. The edits rely on Chinese placing modifiers before their head.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations

from msgspec.structs import replace

from .samples import Sample, TokenSegment

Segments = tuple[TokenSegment, ...]

MIN_PAIR_SEEDS = 2
MIN_PAIR_FRACTION = 0.04  # Of the templates that contain the modifier.
MIN_INTENT_FRACTION = 0.3  # A slot is inserted only if this fraction of the intent's templates has it.
COMMAS = frozenset("，,")


class TemplateEditor:
    def __init__(self, samples: Sequence[Sample]) -> None:
        self._modifier_pairs = _find_modifier_pairs(samples)
        self._cooccurring = {pair for s in samples for pair in permutations({x.token for x in s.slots}, 2)}
        self._bigrams = {(a.slot, b.slot or b.text) for s in samples for a, b in pairwise(s.segments)}
        by_intent = defaultdict(list)
        # By domain and intent, since a lead-in may mention either.
        self._lead_ins: dict[tuple[str | None, str | None], dict[Segments, None]] = defaultdict(dict)
        for sample in samples:
            by_intent[sample.intent].append(sample)
            if lead_in := _extract_lead_in(sample):
                self._lead_ins[sample.domain, sample.intent][lead_in] = None
        self._frequent_slots = {intent: _find_frequent_slots(group) for intent, group in by_intent.items()}

    def draw_variant(self, sample: Sample, rng: random.Random) -> Sample:
        """Return `sample` after one or two random edits, or itself if no edit is safe."""
        for _ in range(rng.randint(1, 2)):
            proposals = (
                self._propose_deletions(sample.segments),
                self._propose_swaps(sample.segments),
                self._propose_insertions(sample, rng),
                self._propose_lead_ins(sample),
            )
            if choices := [edits for proposal in proposals if (edits := list(proposal))]:
                sample = replace(sample, segments=rng.choice(rng.choice(choices)))
        return sample

    def _find_modifiers(self, segments: Segments) -> Iterator[int]:
        """Yield the indices of slots that only modify the next one. A repeated slot is a comparison."""
        names = [segment.slot for segment in segments]
        for index, pair in enumerate(pairwise(names)):
            if pair in self._modifier_pairs and names.count(pair[0]) == 1:
                yield index

    def _propose_deletions(self, segments: Segments) -> Iterator[Segments]:
        return (segments[:index] + segments[index + 1 :] for index in self._find_modifiers(segments))

    def _propose_swaps(self, segments: Segments) -> Iterator[Segments]:
        for index in self._find_modifiers(segments):
            first, second, *rest = segments[index:]
            fits_next = not rest or (first.slot, rest[0].slot or rest[0].text) in self._bigrams
            if fits_next and self._is_modifier(second, first, segments):
                yield (*segments[:index], second, first, *rest)

    def _propose_insertions(self, sample: Sample, rng: random.Random) -> Iterator[Segments]:
        segments, slots = sample.segments, sample.slots
        for new in map(rng.choice, self._frequent_slots[sample.intent]):
            if any(new.slot == old.slot or (new.token, old.token) not in self._cooccurring for old in slots):
                continue
            for index, segment in enumerate(segments):
                previous = segments[index - 1]
                fits_previous = (
                    not index or previous.text in COMMAS or self._is_modifier(previous, new, slots)
                )
                if fits_previous and (new.slot, segment.slot) in self._modifier_pairs:
                    yield (*segments[:index], new, *segments[index:])

    def _is_modifier(
        self, modifier: TokenSegment, head: TokenSegment, segments: Sequence[TokenSegment]
    ) -> bool:
        """False if `segments` repeat the slot of `modifier`, which is then one side of a comparison."""
        is_attested = (modifier.slot, head.slot) in self._modifier_pairs
        return is_attested and sum(segment.slot == modifier.slot for segment in segments) == 1

    def _propose_lead_ins(self, sample: Sample) -> Iterator[Segments]:
        """Yield `sample` without its lead-in, and with those of other templates."""
        current = _extract_lead_in(sample)
        rest = sample.segments[len(current) :]
        # A lead-in suits a single clause, not several or a list of search terms.
        is_single_clause = not any(segment.text in COMMAS or segment.text.isspace() for segment in rest)
        if current or rest[0].slot:
            others = self._lead_ins[sample.domain, sample.intent] if is_single_clause else ()
            yield from (lead_in + rest for lead_in in ((), *others) if lead_in != current)


def _find_modifier_pairs(samples: Sequence[Sample]) -> set[tuple[str | None, str | None]]:
    """Return frequently adjacent slots that can both start a question, and so need no left context."""
    leading = {sample.segments[0].slot for sample in samples} - {None}
    sample_counts = Counter(name for sample in samples for name in {segment.slot for segment in sample.slots})
    seeds_by_pair = defaultdict(list)
    for index, sample in enumerate(samples):
        for first, second in pairwise(sample.segments):
            if first.slot in leading and second.slot in leading:
                seeds_by_pair[first.slot, second.slot].append(index if sample.seed is None else sample.seed)
    return {
        pair
        for pair, seeds in seeds_by_pair.items()
        if len(set(seeds)) >= MIN_PAIR_SEEDS and len(seeds) >= MIN_PAIR_FRACTION * sample_counts[pair[0]]
    }


def _find_frequent_slots(samples: Sequence[Sample]) -> list[list[TokenSegment]]:
    """Return the occurrences of each placeholder that is in at least MIN_INTENT_FRACTION of `samples`."""
    by_token = defaultdict(list)
    for sample in samples:
        for token, segment in {segment.token: segment for segment in sample.slots}.items():
            by_token[token].append(segment)
    return [segments for segments in by_token.values() if len(segments) >= MIN_INTENT_FRACTION * len(samples)]


def _extract_lead_in(sample: Sample) -> Segments:
    """Return a first clause without slots, such as 我问一下，, if the rest has at least two plain words."""
    for end, segment in enumerate(sample.segments, 1):
        if segment.slot:
            break
        if segment.text in COMMAS:
            return sample.segments[:end] if sum(not s.slot for s in sample.segments[end:]) >= 2 else ()
    return ()
