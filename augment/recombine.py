"""Recombination: new templates from segments of existing ones, by edits that preserve the labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from random import Random

from ..schemas.schema import FIXED_GROUP, Schema, Template
from .dictionary import is_chinese
from .roles import find_roles
from .segments import Segment, build_template
from .synonyms import SynonymReplacer

SUBJECT_TRANSFER_PROBABILITY = 0.8
CROSSOVER_PROBABILITY = 0.3
SLOT_EDIT_PROBABILITY = 0.3  # For each of deletion, insertion and swap.
SYNONYM_PROBABILITY = 0.8
TOPICAL_SYNONYM_PROBABILITY = 0.2  # Lower, since a synonym can change a domain that plain text determines.
SUBSTITUTE_SAMPLE_SIZE = 6


class _RoleSegment(Segment, frozen=True):
    is_subject: bool = False  # A subject slot or a topic word; see `Roles`.


_Segments = list[_RoleSegment]


class Recombiner:
    def __init__(self, schema: Schema, rng: Random) -> None:
        self._rng = rng
        self._roles = find_roles(schema)
        self._synonyms = SynonymReplacer(schema, rng, ignore_domain=self._roles.subject_decides_domain)
        self._segment_cache: dict[int, _Segments] = {}  # By `id(template)`, which is faster than its hash.
        self._get_text_segments = cache(self._split_topic_words)
        self._templates_by_seed: dict[object, list[Template]] = defaultdict(list)
        self._templates_by_label: dict[object, list[Template]] = defaultdict(list)
        for template in schema.wordings:
            self._templates_by_seed[template.example.seed].append(template)
            self._templates_by_label[template.example.domain, template.example.intent].append(template)
        self._subjects: list[tuple[str | None, _Segments]] = []
        self._free_slots: dict[str | None, _Segments] = defaultdict(list)  # By domain, as is the next.
        self._subject_slots: dict[str | None, _Segments] = defaultdict(list)
        for template in map(rng.choice, self._templates_by_seed.values()):
            segments, domain = self._get_segments(template), template.example.domain
            movable = [segment for segment in segments if segment.slot and segment.group != FIXED_GROUP]
            self._free_slots[domain] += (segment for segment in movable if segment.slot in self._roles.free)
            self._subject_slots[domain] += (segment for segment in movable if segment.is_subject)
            if subject := {s.slot or s.text: s for s in segments if s.is_subject}:
                self._subjects.append((domain, list(subject.values())))

    def generate_templates(self, count: int) -> Iterator[Template]:
        """Yield `count` templates, round-robin over the seed examples. Some may be unchanged."""
        groups = list(self._templates_by_seed.values())
        self._rng.shuffle(groups)
        for index in range(count):
            yield self._mutate_template(self._rng.choice(groups[index % len(groups)]))

    def _mutate_template(self, template: Template) -> Template:
        rng, source = self._rng, template.example
        domain, intent, segments = source.domain, source.intent, self._get_segments(template)
        subject_decides_domain = self._roles.subject_decides_domain
        if rng.random() < CROSSOVER_PROBABILITY:
            other = rng.choice(self._templates_by_label[domain, intent])
            segments = self._apply_crossover(segments, self._get_segments(other))
        has_subject = any(segment.is_subject for segment in segments)
        if subject_decides_domain and has_subject and rng.random() < SUBJECT_TRANSFER_PROBABILITY:
            domain, subject = rng.choice(self._subjects)
            segments = self._replace_subject(segments, domain, subject)
        if is_chinese(source.text):  # In other languages a slot cannot move without its preposition.
            if rng.random() < SLOT_EDIT_PROBABILITY:
                segments = self._delete_slot(segments)
            if rng.random() < SLOT_EDIT_PROBABILITY:
                segments = self._insert_slot(segments, self._free_slots[domain])
            if rng.random() < SLOT_EDIT_PROBABILITY:
                segments = self._swap_slots(segments)
        if rng.random() < (SYNONYM_PROBABILITY if subject_decides_domain else TOPICAL_SYNONYM_PROBABILITY):
            rewrite = self._synonyms.replace_words
            segments = [s if s.slot else _RoleSegment(rewrite(s.text, domain, intent)) for s in segments]
        return build_template(segments, domain=domain, intent=intent, seed=source.seed, method="recombine")

    def _get_segments(self, template: Template) -> _Segments:
        if id(template) not in self._segment_cache:
            segments = self._segment_cache[id(template)] = []
            subject = self._roles.subject
            for s in Segment.from_example(template.example, template.groups):
                if s.slot:
                    segments.append(_RoleSegment(s.text, s.slot, s.group, is_subject=s.slot in subject))
                else:
                    segments += self._get_text_segments(s.text)
        return self._segment_cache[id(template)]

    def _split_topic_words(self, text: str) -> _Segments:
        topic_words = self._roles.topic_words
        covered = {i + n for i in range(len(text) - 1) if text[i : i + 2] in topic_words for n in (0, 1)}
        return [
            _RoleSegment("".join(text[index] for index in indices), is_subject=is_topic)
            for is_topic, indices in groupby(range(len(text)), covered.__contains__)
        ]

    def _apply_crossover(self, segments: _Segments, other: _Segments) -> _Segments:
        """Join a prefix of `segments` to a suffix of `other`, at a slot that both have."""
        slots = [(index, segment.slot) for index, segment in enumerate(segments) if segment.slot]
        points = [(i, j) for i, slot in slots for j, segment in enumerate(other) if segment.slot == slot]
        if not points:
            return segments
        head_end, tail_start = self._rng.choice(points)
        head, tail = segments[:head_end], other[tail_start:]
        duplicate_slots = {segment.slot for segment in head} & {segment.slot for segment in tail} - {None}
        # Plain text expresses the intent, so one parent must keep over half of its plain text.
        keeps_intent = any(
            2 * _count_plain_characters(kept) > _count_plain_characters(parent)
            for kept, parent in ((head, segments), (tail, other))
        )
        return head + tail if keeps_intent and not duplicate_slots else segments

    def _replace_subject(self, segments: _Segments, domain: str | None, subject: _Segments) -> _Segments:
        """Replace the longest run of subject segments by `subject`, and other runs by slots of `domain`."""
        runs = [list(run) for _, run in groupby(segments, lambda segment: segment.is_subject)]
        longest_run = max(reversed(runs), key=lambda run: len(run) * run[0].is_subject)
        used_slots = {segment.slot for segment in subject}
        population = self._subject_slots[domain]
        sample = self._rng.sample(population, min(len(population), SUBSTITUTE_SAMPLE_SIZE))
        candidates = [segment for segment in sample if segment.slot not in used_slots]
        substitutes: dict[str, _RoleSegment] = {}
        output = []
        for run in runs:
            if run is longest_run:
                output += subject
            elif not run[0].is_subject:
                output += run
            elif candidates and run[0].slot:
                output.append(substitutes.setdefault(run[0].slot, self._rng.choice(candidates)))
        return output

    def _find_modifier_indices(self, segments: _Segments) -> list[int]:
        """Find the free slots that precede a slot. A repeated slot is skipped: it is usually a comparison."""
        names = [segment.slot for segment in segments[:-1]]
        free = (index for index, name in enumerate(names) if name in self._roles.free)
        return [index for index in free if names.count(names[index]) == 1 and segments[index + 1].slot]

    def _delete_slot(self, segments: _Segments) -> _Segments:
        if not (indices := self._find_modifier_indices(segments)):
            return segments
        index = self._rng.choice(indices)
        return segments[:index] + segments[index + 1 :]

    def _insert_slot(self, segments: _Segments, candidates: _Segments) -> _Segments:
        """Insert one of `candidates` before the first slot, unless `segments` already has that slot."""
        index = next((index for index, segment in enumerate(segments) if segment.slot), None)
        if index is None or not candidates:
            return segments
        inserted = self._rng.choice(candidates)
        if any(segment.slot == inserted.slot for segment in segments):
            return segments
        return [*segments[:index], inserted, *segments[index:]]

    def _swap_slots(self, segments: _Segments) -> _Segments:
        """Swap a free slot with the subject slot or free slot that follows it."""
        indices = [
            index
            for index in self._find_modifier_indices(segments)
            if segments[index + 1].is_subject or segments[index + 1].slot in self._roles.free
        ]
        if not indices:
            return segments
        index = self._rng.choice(indices)
        return [*segments[:index], segments[index + 1], segments[index], *segments[index + 2 :]]


def _count_plain_characters(segments: Iterable[Segment]) -> int:
    return sum(len(segment.text) for segment in segments if not segment.slot)
