"""New templates, made by replacing one word outside the slots with a synonym."""

import logging
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from ..augment.cue_words import CueWords
from ..augment.replace import fill_templates
from ..schemas.example import Example
from ..schemas.methods import REWRITE_METHOD
from ..schemas.schema import Schema
from .filters import Candidate, CandidateFilter, GenerationResult, LabelVerifier
from .samples import Sample, TokenSegment
from .synonyms import SynonymFinder, WordContext
from .value_groups import narrow_value_groups

log = logging.getLogger(__name__)

ENCODER_BUDGET = 1100  # Sentences, whatever the row count. A third propose synonyms; the rest verify them.
MAX_TEMPLATES = 5000
TEMPLATES_PER_SYNONYM = 8
ATTEMPTS_PER_ROW = 4


class WordOccurrence(NamedTuple):
    sample: Sample
    position: int

    def to_context(self) -> WordContext:
        texts, position = self.sample.to_tokens(literal=True), self.position
        return WordContext("".join(texts[:position]), texts[position], "".join(texts[position + 1 :]))

    def get_neighbours(self) -> set[tuple[int, str | None]]:
        tokens = (None, *self.sample.to_tokens(), None)
        return {(offset, tokens[self.position + 1 + offset]) for offset in (-1, 1)}

    def replace_word(self, word: str) -> Sample:
        before, after = self.sample.segments[: self.position], self.sample.segments[self.position + 1 :]
        return replace(self.sample, segments=(*before, TokenSegment(word), *after))


def rewrite_templates(
    encoder_name: str,
    schema: Schema,
    row_count: int,
    known: Iterable[Example] = (),
    verifier: LabelVerifier | None = None,
    random_seed: int = 0,
) -> GenerationResult:
    """Return `row_count` examples of templates that `schema` lacks, or fewer with a warning.

    `encoder_name` needs a masked-LM head. `known` and `verifier` are as for `CandidateFilter`.
    """
    rng = random.Random(random_seed)
    originals = rng.sample(schema.wordings, min(MAX_TEMPLATES, len(schema.wordings)))
    samples = [Sample.from_example(template.example, template.groups) for template in originals]
    existing = {template.example.wording() for template in schema.wordings}
    rewritten = (
        s.to_template(REWRITE_METHOD) for s in _rewrite_samples(samples, SynonymFinder(encoder_name), rng)
    )
    templates = [template for template in rewritten if template.example.wording() not in existing]

    filters = CandidateFilter(schema, known, verifier)
    narrowed = narrow_value_groups(schema, templates)
    filled = fill_templates(narrowed, row_count * ATTEMPTS_PER_ROW, random_seed, balance_labels=False)
    examples: list[Example] = []
    while chunk := list(islice(filled, row_count - len(examples))):
        examples += filters.select_examples(map(Candidate.from_example, chunk))
    if len(examples) < row_count:
        log.warning(
            "Rewrote %s rows, not the %s asked for: the encoder gave %s new templates, and %s.",
            *(f"{count:,}" for count in (len(examples), row_count, len(templates))),
            filters.counts,
        )
    return GenerationResult(examples, filters.counts)


def _rewrite_samples(samples: Sequence[Sample], finder: SynonymFinder, rng: random.Random) -> list[Sample]:
    by_word_and_intent, cue_words = defaultdict(list), CueWords()
    for sample in samples:
        for position, segment in enumerate(sample.segments):
            if not segment.slot:
                cue_words.add_words((segment.text, *segment.text), sample.intent, sample.seed)
                if finder.is_supported(segment.text):
                    by_word_and_intent[segment.text, sample.intent].append(WordOccurrence(sample, position))
    # The words of the most seed examples come first. A group's first occurrence represents the others.
    groups = sorted(by_word_and_intent.values(), key=lambda group: -len({x.sample.seed for x in group}))
    contexts = [group[0].to_context() for group in groups[: ENCODER_BUDGET // 3]]

    def adds_cue_word(index: int, word: str) -> bool:
        added, intent = {word, *word} - set(contexts[index].word), groups[index][0].sample.intent
        return any(cue_words.find_other_labels(text, intent) for text in added)

    proposals = [proposal for proposal in finder.propose_synonyms(contexts) if not adds_cue_word(*proposal)]
    proposals = proposals[: (ENCODER_BUDGET - len(contexts)) // 2]  # Verifying one encodes two sentences.
    verdicts = finder.verify_synonyms([(contexts[index], word) for index, word in proposals])

    rewritten: list[Sample] = []
    for (index, word), is_synonym in zip(proposals, verdicts, strict=True):
        if is_synonym:
            neighbours = groups[index][0].get_neighbours()
            similar = [occurrence for occurrence in groups[index] if occurrence.get_neighbours() & neighbours]
            selected = rng.sample(similar, min(len(similar), TEMPLATES_PER_SYNONYM))
            rewritten += (occurrence.replace_word(word) for occurrence in selected)
    return rewritten
