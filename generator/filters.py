"""The filters that every generated, rewritten or paraphrased example must pass."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from msgspec import Struct

from ..runtime.prediction import Prediction
from ..schemas.example import Example
from ..schemas.grammars import find_all
from ..schemas.lexicon import Lexicon, select_outermost
from ..schemas.schema import Schema
from ..schemas.text import normalize_text

LabelVerifier = Callable[[list[str]], Sequence[Prediction]]

REJECTION_REASONS = {
    "keywords": "lost or repeated a keyword",
    "fluency": "not fluent",
    "unlabelled": "held an unlabelled value",
    "duplicate": "duplicates",
    "agreement": "labelled differently by the NLU model",
}
# An immediately repeated phrase or particle, a markup character, or a control character.
_ARTIFACT = re.compile(r"(.{2,8})\1|([的了吗呢，。？])\2|[][{}<>\x00-\x1f\ufffd]")


class Candidate(NamedTuple):
    """An unfiltered example, and the keywords that it must contain."""

    example: Example
    slot_values: Sequence[str]
    words: Sequence[str] = ()  # Keywords that are not slot values.
    is_fluent: bool = True  # False if the generator's `FluencyChecker` rejected it.

    @classmethod
    def from_example(cls, example: Example) -> Self:
        """Wrap a filled template, whose keywords are its own slot values."""
        return cls(example, [slot.value for slot in example.slots])


class FilterCounts(Struct):
    """Of `decoded` candidates, those `rejected`, by the first filter that each one failed."""

    decoded: int
    rejected: dict[str, int]

    def __str__(self) -> str:
        summary = f"{self.decoded - sum(self.rejected.values()):,} of {self.decoded:,} outputs passed"
        reasons = [f"{count:,} {REJECTION_REASONS[name]}" for name, count in self.rejected.items() if count]
        return f"{summary} (rejected: {', '.join(reasons)})" if reasons else summary


class GenerationResult(Struct, frozen=True):
    rows: list[Example]
    counts: FilterCounts


def has_all_keywords(candidate: Candidate) -> bool:
    """Whether the slots are the requested ones, and each keyword occurs once outside the other keywords."""
    example, keywords = candidate.example, [*candidate.slot_values, *candidate.words]
    return sorted(slot.value for slot in example.slots) == sorted(candidate.slot_values) and all(
        example.text.count(keyword) == sum(other.count(keyword) for other in keywords) for keyword in keywords
    )


class CandidateFilter:
    """Rejects duplicates of `known` or of earlier candidates, and labels that `verifier` does not predict."""

    def __init__(
        self, schema: Schema, known: Iterable[Example] = (), verifier: LabelVerifier | None = None
    ) -> None:
        self.counts = FilterCounts(0, dict.fromkeys(REJECTION_REASONS, 0))
        self._verifier = verifier
        self._lexicon = Lexicon(schema.slots)
        # A bare number is not a value by itself: it is also the 一 of 一下.
        self._grammars = {pool.grammar for pool in schema.slots.values()} - {None, "number"}
        self._seen_texts = {normalize_text(example.text) for example in known}
        # Whatever occurs in the user's own templates is allowed in new ones.
        examples = [template.example for template in schema.wordings]
        self._allowed_values = {value for example in examples for value in self._find_unlabelled(example)}
        self._allowed_artifacts = {artifact for example in examples for artifact in _find_artifacts(example)}

    def select_examples(self, candidates: Iterable[Candidate]) -> list[Example]:
        """Return the examples that pass, and update `counts`. The verifier gets `candidates` as one batch."""
        passed = []
        for candidate in candidates:
            self.counts.decoded += 1
            if reason := self._find_rejection_reason(candidate):
                self.counts.rejected[reason] += 1
            else:
                self._seen_texts.add(normalize_text(candidate.example.text))
                passed.append(candidate.example)
        if not self._verifier or not passed:
            return passed
        pairs = zip(passed, self._verifier([example.text for example in passed]), strict=True)
        verified = [example for example, prediction in pairs if _has_same_labels(example, prediction)]
        self.counts.rejected["agreement"] += len(passed) - len(verified)
        return verified

    def _find_rejection_reason(self, candidate: Candidate) -> str | None:
        example, is_fluent = candidate.example, candidate.is_fluent
        if not has_all_keywords(candidate):
            return "keywords"
        if not is_fluent or not example.text.strip() or _find_artifacts(example) - self._allowed_artifacts:
            return "fluency"
        if normalize_text(example.text) in self._seen_texts:
            return "duplicate"
        if set(self._find_unlabelled(example)) - self._allowed_values:
            return "unlabelled"
        return None

    def _find_unlabelled(self, example: Example) -> Iterator[str]:
        """Yield the values that lie between slots, or that a slot covers only in part."""
        for start, end, _, value in select_outermost(self._lexicon.find_matches(example.text)):
            overlapping = [slot for slot in example.slots if slot.start < end and start < slot.end]
            crosses_boundary = any(slot.start < start or end < slot.end for slot in overlapping)
            if end - start > max(1, sum(len(slot.value) for slot in overlapping)) and not crosses_boundary:
                yield value.text
        for text in example.list_plain_texts():
            yield from (text[start:end] for start, end, name in find_all(text) if name in self._grammars)


def _find_artifacts(example: Example) -> set[str]:
    return {match.group() for text in example.list_plain_texts() for match in _ARTIFACT.finditer(text)}


def _has_same_labels(example: Example, prediction: Prediction) -> bool:
    return (
        example.domain in (None, prediction.domain)
        and example.intent in (None, prediction.intent)
        and [(slot.name, slot.start, slot.end) for slot in example.slots]
        == [(slot.name, slot.start, slot.end) for slot in prediction.slots]
    )
