"""Find what a format cannot represent, by comparing a corpus with the result of writing and reading it."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from ..example import Example, Slot
from .corpus import Corpus
from .labelled_table import format_cell
from .reading import describe_slot, quote_value
from .spans import remove_whitespace


def find_example_losses(before: Corpus, after: Corpus) -> Iterator[tuple[int, str]]:
    """Yield (index, message) for each span of `before` that `after` lacks, and for each changed text."""
    for index, (old, new) in enumerate(zip(before.rows, after.rows, strict=True)):
        if (old.text, old.slots) == (new.text, new.slots):
            continue
        if remove_whitespace(old.text) != remove_whitespace(new.text):
            yield index, f"the text {quote_value(old.text)} is written as {quote_value(new.text)}."
        new_spans = _index_slots(new)
        for span, slot in _index_slots(old).items():
            if span not in new_spans:
                yield index, f"{describe_slot(slot)} cannot be represented in the output format."


def summarize_losses(before: Corpus, after: Corpus) -> list[str]:
    """Name the fields and the vocabulary of `before` that `after` lacks, with their counts."""
    pairs = zip(before.rows, after.rows, strict=True)
    counts = Counter(field for old, new in pairs for field in _find_lost_fields(old, new))
    losses = [f"{field} ({count:,} {'row' if count == 1 else 'rows'})" for field, count in counts.items()]
    if before.vocabulary.synonyms and not after.vocabulary.synonyms:
        losses.append(f"the list of synonyms ({len(before.vocabulary.synonyms):,})")
    if before.vocabulary.lookups and not after.vocabulary.lookups:
        losses.append(f"the lookups ({', '.join(before.vocabulary.lookups)})")
    return losses


def _find_lost_fields(old: Example, new: Example) -> Iterator[str]:
    for field in ("domain", "intent", "seed", "method"):
        if format_cell(getattr(old, field)) != format_cell(getattr(new, field)):
            yield f"the {field}"
    if old.text != new.text and remove_whitespace(old.text) == remove_whitespace(new.text):
        yield "the exact spaces"
    canonicals = [slot.value if slot.canonical is None else slot.canonical for slot in new.slots]
    if any(slot.canonical not in (None, "", *canonicals) for slot in old.slots):
        yield "canonical values"
    for key, value in (old.extra or {}).items():
        if format_cell(value) != format_cell((new.extra or {}).get(key)):
            yield f'the key "{key}"'


def _index_slots(example: Example) -> dict[tuple[str, int, int], Slot]:
    """Key the slots by (name, start, end), with offsets that do not count whitespace."""
    offsets = list(accumulate((not character.isspace() for character in example.text), initial=0))
    return {(slot.name, offsets[slot.start], offsets[slot.end]): slot for slot in example.slots}
