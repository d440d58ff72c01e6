"""The warnings of `aug check`: probable mistakes in a corpus that do not prevent training."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from pathlib import Path

from .example import Example
from .formats.corpus import Corpus, Location
from .formats.reading import describe_slot, quote_value
from .lexicon import Lexicon, Match, select_outermost
from .schema import Pool, Value
from .split import build_text_key, list_labels
from .text import normalize_text

MIN_EXAMPLES_PER_LABEL = 3
MIN_LABELLED_FRACTION = 0.75  # Of a value's occurrences, for the unlabelled ones to be reported.
_UNPARSED_MARKUP = re.compile(r"[\]】][(（{]\"?[A-Za-z_]")

type Warnings = Iterator[tuple[Location, str]]
type LabelIndex = dict[tuple[str, str], list[Location]]  # By category ("domain", "intent", "slot") and name.


def _locate_examples(corpus: Corpus) -> Iterator[tuple[Location, Example]]:
    return zip(corpus.locations, corpus.rows, strict=True)


def build_label_index(corpus: Corpus) -> LabelIndex:
    """Return the locations in `corpus` of the examples that have each label."""
    index = defaultdict(list)
    for location, example in _locate_examples(corpus):
        for category, name in list_labels(example):
            if name:
                index[category, name].append(location)
    return index


def _summarize_labels(example: Example) -> dict[str, object]:
    slots = ", ".join(f"{slot.name}={build_text_key(slot.value)}" for slot in example.slots)
    return {"domain": example.domain, "intent": example.intent, "slots": slots or None}


def _pair_repeats(
    corpus: Corpus, get_key: Callable[[Example], object]
) -> Iterator[tuple[Location, Example, Example, str]]:
    """Yield each example whose key occurred before, with the first example and a reference to its row."""
    first_by_key: dict[object, tuple[Location, Example]] = {}
    for location, example in _locate_examples(corpus):
        first_location, first = first_by_key.setdefault(get_key(example), (location, example))
        if first is not example:
            yield location, example, first, first_location.describe_from(location)


def find_conflicts(corpus: Corpus) -> Warnings:
    for location, example, first, reference in _pair_repeats(corpus, lambda e: build_text_key(e.text)):
        found, expected = _summarize_labels(example), _summarize_labels(first)
        if field := next((field for field in found if found[field] != expected[field]), None):
            difference = f"{field} {found[field] or 'none'} here, but {expected[field] or 'none'}"
            yield location, f"{quote_value(example.text)} has {difference} in {reference}. Label them alike."


def find_duplicates(corpus: Corpus) -> Warnings:
    get_content = attrgetter("text", "domain", "intent", "slots")
    for location, example, _, reference in _pair_repeats(corpus, get_content):
        yield location, f"{quote_value(example.text)} repeats {reference}. Remove one."


def find_malformed_examples(corpus: Corpus) -> Warnings:
    used_fields = [field for field in ("domain", "intent") if any(map(attrgetter(field), corpus.rows))]
    for location, example in _locate_examples(corpus):
        text = example.text
        for field in used_fields:
            if not getattr(example, field):
                yield location, f"{quote_value(text)} has no {field}, though other rows have. Add one."
        for slot in example.slots:
            if slot.value != slot.value.strip():
                yield location, f"{describe_slot(slot)} starts or ends with a space. Shorten it."
        if _UNPARSED_MARKUP.search(text):
            yield location, f"{quote_value(text)} holds markup that is read as text. Check its brackets."


def find_similar_labels(labels: LabelIndex) -> Warnings:
    most_common: dict[tuple[str, str], str] = {}
    for (category, name), locations in sorted(labels.items(), key=lambda item: -len(item[1])):
        expected = most_common.setdefault((category, re.sub(r"[\s_-]", "", normalize_text(name))), name)
        if expected != name:
            problem = f"the {category} {quote_value(name)} looks like {quote_value(expected)}"
            yield locations[0], f"{problem}. Spell them alike."


def find_rare_labels(labels: LabelIndex) -> Warnings:
    for (category, name), locations in labels.items():
        if (count := len(locations)) < MIN_EXAMPLES_PER_LABEL:
            problem = f"the {category} {quote_value(name)} has only {count} row{'s' * (count > 1)}"
            yield locations[0], f"{problem}. Add more, or check its spelling."


def find_unlabelled_values(corpus: Corpus, listed_values: Mapping[str, Sequence[Value]]) -> Warnings:
    """Find values outside any slot that are in `listed_values`, or that `corpus` usually labels."""
    labelled = Counter(
        (slot.name, normalize_text(slot.value)) for example in corpus.rows for slot in example.slots
    )
    listed = dict.fromkeys(
        (slot, normalize_text(value.text)) for slot, values in listed_values.items() for value in values
    )
    values_by_slot = defaultdict(list)
    for slot, text in listed | labelled:
        if len(text) > 1:  # One character is part of too many words.
            values_by_slot[slot].append(Value(text))
    lexicon = Lexicon({slot: Pool(tuple(values)) for slot, values in values_by_slot.items()})
    # Cached, since the variants of a seed share their text between slots.
    match_values = lru_cache(2**16)(lambda piece: select_outermost(lexicon.find_matches(piece)))
    occurrences = [
        (location, example.text, match)
        for location, example in _locate_examples(corpus)
        for match in _match_outside_slots(example, match_values)
    ]
    unlabelled = Counter((match.slot, match.value.text) for _, _, match in occurrences)
    last_reported = None
    for location, text, match in occurrences:
        key = match.slot, match.value.text
        is_usually_labelled = labelled[key] >= MIN_LABELLED_FRACTION * (labelled[key] + unlabelled[key])
        if (key in listed or is_usually_labelled) and last_reported != (location, match.start):
            last_reported = location, match.start
            slots = " or ".join(slot for slot in values_by_slot if (slot, match.value.text) in listed)
            reason = f"listed as {slots}" if slots else f"labelled {labelled[key]} times as {match.slot}"
            quoted = quote_value(text[match.start : match.end])
            yield location, f"{quoted} is {reason}, but is not labelled in {quote_value(text)}."


def _match_outside_slots(example: Example, match_values: Callable[[str], list[Match]]) -> Iterator[Match]:
    """Yield the matches that overlap no slot and split no Latin word or number."""
    text, slots = example.text, example.slots
    gaps = zip([0, *(slot.end for slot in slots)], [*(slot.start for slot in slots), None], strict=True)
    for gap_start, gap_end in gaps:
        for match in match_values(text[gap_start:gap_end]):
            start, end = gap_start + match.start, gap_start + match.end
            boundaries = (normalize_text(text[max(offset - 1, 0) : offset + 1]) for offset in (start, end))
            if not any(re.fullmatch("[a-z]{2}|[0-9]{2}", boundary) for boundary in boundaries):
                yield match._replace(start=start, end=end)


def find_overlap(test: Corpus, train: Corpus) -> Warnings:
    locations = {build_text_key(example.text): location for location, example in _locate_examples(train)}
    for location, example in _locate_examples(test):
        if other := locations.get(build_text_key(example.text)):
            reference = f"{other.path}, row {other.row}"
            yield location, f"{quote_value(example.text)} is also in {reference}. Remove it from one."


def find_unseen_labels(test: LabelIndex, train: LabelIndex, train_paths: Sequence[Path]) -> Warnings:
    for (category, name), locations in test.items():
        if (category, name) not in train:
            problem = f"the {category} {quote_value(name)} is not in {', '.join(map(str, train_paths))}"
            yield locations[0], f"{problem}. Add rows for it there."
