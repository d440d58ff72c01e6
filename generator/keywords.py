"""Labelled questions for `aug generate --keywords`."""

import heapq
import logging
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ..schemas.errors import InputError
from .filters import CandidateFilter, GenerationResult, LabelVerifier
from .inference import GenerationRequest, QuestionGenerator
from .keyword_parser import KeywordParser, ParsedKeyword
from .samples import Sample, TokenSegment
from .settings import DecodingConfig

log = logging.getLogger(__name__)

NEIGHBOUR_COUNT = 48  # Training samples whose labels and groups are tried.
OUTPUTS_PER_REQUEST = 16
PREFIX_LENGTH = 6  # Longer than the default: the outputs are reranked, so diversity helps.
MAX_ADDED_SLOTS = 3
MAX_VIOLATIONS = 2  # A user's keywords seldom match a template exactly, so the fluency check is looser.
MAX_KEYWORD_LENGTH = 100
# In nats: these are added to an output's log-likelihood.
MATCH_REWARD = 4.0
UNMATCHED_SLOT_COST = 1.0
ADDED_SLOT_COST = 20.0
VIOLATION_COST = 3.0


def generate_for_keywords(
    directory: Path,
    keywords: str,
    row_count: int,
    decoding: DecodingConfig,
    domain: str | None = None,
    intent: str | None = None,
    verifier: LabelVerifier | None = None,
) -> GenerationResult:
    """Return the `row_count` best questions with the comma-separated `keywords`.

    `directory` holds the generator. A `domain` or `intent` of None is inferred.
    """
    generator = QuestionGenerator.load(directory)
    manifest, max_keywords = generator.manifest, generator.manifest.config.max_keywords
    parsed = list(map(KeywordParser(manifest).parse_keyword, _split_keywords(keywords, max_keywords)))
    samples = _select_samples(manifest.samples + manifest.variants, parsed, domain, intent)
    nearest = heapq.nlargest(NEIGHBOUR_COUNT, (_align_keywords(s, parsed) for s in samples), lambda x: x[0])
    scored_requests = [(score, request) for score, request, _ in nearest]
    # If no template has exactly these keywords, an output with extra slots is more fluent than a forced one.
    for score, request, unmatched in nearest:
        if 0 < len(unmatched) <= min(MAX_ADDED_SLOTS, max_keywords - len(parsed)):
            extended = request._replace(keywords=[*request.keywords, *unmatched])
            scored_requests.append((score - ADDED_SLOT_COST * len(unmatched), extended))
    priors, requests = zip(*scored_requests * OUTPUTS_PER_REQUEST, strict=True)
    outputs = generator.decode_requests(requests, replace(decoding, prefix_length=PREFIX_LENGTH))
    violations = list(map(generator.fluency.count_violations, outputs))
    likelihoods = generator.compute_log_likelihoods(outputs, requests)
    scores = [priors[i] + likelihoods[i] - VIOLATION_COST * violations[i] for i in range(len(outputs))]
    words = [keyword.text for keyword in parsed if not keyword.segments[0].slot]
    candidates = []
    for index in sorted(range(len(scores)), key=lambda index: -scores[index]):
        candidate = generator.build_candidate(outputs[index], requests[index])
        candidates.append(candidate._replace(words=words, is_fluent=violations[index] <= MAX_VIOLATIONS))

    filters = CandidateFilter(manifest.schema, verifier=verifier)
    examples, counts = filters.select_examples(candidates), filters.counts
    if not examples:
        relaxed = (candidate._replace(is_fluent=True) for candidate in candidates)
        examples = CandidateFilter(manifest.schema, verifier=verifier).select_examples(relaxed)[:1]
        if not examples:
            raise InputError(f"--keywords {keywords!r} gave no question: {counts}. Try fewer or others.")
        log.warning("No training template combines these keywords, so the question may not be fluent.")
    elif len(examples) < row_count:
        log.warning(
            "The keywords gave %d of the %d questions asked for: %s.", len(examples), row_count, counts
        )
    return GenerationResult(examples[:row_count], counts)


def _split_keywords(text: str, max_count: int) -> list[str]:
    keywords = [keyword for piece in re.split("[,，、;；]", text) if (keyword := piece.strip())]
    longest = max(map(len, keywords), default=0)
    if not 0 < len(keywords) <= max_count or longest > MAX_KEYWORD_LENGTH:
        raise InputError(
            f"--keywords takes 1 to {max_count} keywords of up to {MAX_KEYWORD_LENGTH} characters, "
            f"not {len(keywords)} of up to {longest}. Separate them with commas."
        )
    return list(dict.fromkeys(keywords))


def _select_samples(
    samples: list[Sample], keywords: Sequence[ParsedKeyword], domain: str | None, intent: str | None
) -> list[Sample]:
    """Return the `samples` with the given labels, from the domains that match the most `keywords`."""
    for label_type, label in ("domain", domain), ("intent", intent):
        if label is not None:
            labels = sorted({getattr(sample, label_type) for sample in samples} - {None})
            if label not in labels:
                choices = ", ".join(labels) or "none; omit the option"
                raise InputError(
                    f"--{label_type} {label!r} matches no training template. Choices: {choices}."
                )
            samples = [sample for sample in samples if getattr(sample, label_type) == label]
    match_counts = {
        name: sum(not keyword.domains.isdisjoint((None, name)) for keyword in keywords)
        for name in {sample.domain for sample in samples}
    }
    max_count = max(match_counts.values())
    return [sample for sample in samples if match_counts[sample.domain] == max_count]


def _align_keywords(
    sample: Sample, keywords: list[ParsedKeyword]
) -> tuple[float, GenerationRequest, list[TokenSegment]]:
    """Return a match score, the request that encodes `keywords` as `sample` does, and its unmatched slots."""
    unmatched = list(sample.segments)
    score, segments = 0.0, []
    for keyword in keywords:
        pairs = ((own, other) for own in keyword.segments for other in unmatched if other.token == own.token)
        segment, match = next(pairs, (keyword.segments[0], None))
        segments.append(segment)
        if match:
            unmatched.remove(match)
            # A plain word indicates the intent, which a slot value seldom does.
            score += MATCH_REWARD if segment.slot else 2 * MATCH_REWARD
    slots = [segment for segment in unmatched if segment.slot]
    return (
        score - UNMATCHED_SLOT_COST * len(slots),
        GenerationRequest(segments, sample.domain, sample.intent),
        slots,
    )
