"""Schema inference: declarations are kept, and the rest is inferred from the seeds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count

from msgspec.structs import replace

from .affix_index import AffixIndex
from .example import Example
from .grammars import infer_grammar
from .grammars.time_directions import infer_directions
from .lexicon import index_canonicals, override_canonicals
from .methods import REPLACE_METHOD, SEED_METHODS
from .schema import FIXED_GROUP, Pool, Schema, Template, Value
from .slot_statistics import Association, SlotOccurrence, infer_groups, match_groups, measure_association
from .sources import Sources
from .text import normalize_text
from .units import extract_unit, infer_units, normalize_unit

_DEFAULT_GROUP = "other"
_METHOD_RANKS = dict.fromkeys(SEED_METHODS, 0) | {REPLACE_METHOD: 1}  # The most natural text first.
_SAMPLE_SIZE = 500  # Enough values to infer a slot's grammar or units.


def infer_schema(examples: Sequence[Example]) -> Schema:
    """Infer a schema from labelled `examples` alone."""
    return build_schema(Sources(seeds=assign_seed_ids(examples)))


def infer_corpus_schema(examples: Sequence[Example], listed: Iterable[tuple[str, Value]] = ()) -> Schema:
    """Infer a schema from `examples` that may be augmented, and from `listed` (slot, value) pairs.

    Only one variant of each seed counts, since what variants repeat is not independent evidence.
    """
    seeds: dict[object, Example] = {}
    for example in sorted(assign_seed_ids(examples), key=lambda item: _METHOD_RANKS.get(item.method, 2)):
        seeds.setdefault(example.seed if example.method else (example.seed, example.text), example)
    seed_values = {(slot.name, slot.value) for example in seeds.values() for slot in example.slots}
    sampled: dict[str, dict[Value, None]] = {}
    for example in examples:
        for slot in example.slots if example.method == REPLACE_METHOD else ():
            if (slot.name, slot.value) not in seed_values:
                value = Value(slot.value, example.domain, slot.canonical_text, from_table=True)
                sampled.setdefault(slot.name, {})[value] = None
    slot_names = sorted({slot.name for example in examples for slot in example.slots})
    values: dict[str, list[Value]] = {name: [] for name in slot_names}
    for name, value in dict.fromkeys(listed):
        values.get(name, []).append(replace(value, from_table=True))
    for name, sampled_values in sampled.items():
        overridden = override_canonicals(sampled_values, values[name])
        values[name] = list(dict.fromkeys([*values[name], *overridden]))
    return build_schema(Sources(seeds=list(seeds.values()), values=values))


def assign_seed_ids(examples: Sequence[Example]) -> list[Example]:
    """Return `examples`, where each one without a `seed` gets the lowest unused positive integer."""
    used_ids = {example.seed for example in examples}
    free_ids = (seed_id for seed_id in count(1) if seed_id not in used_ids)
    return [replace(item, seed=next(free_ids)) if item.seed is None else item for item in examples]


def build_schema(sources: Sources) -> Schema:
    """Build the value pools and templates of `sources`, inferring what they do not declare."""
    occurrences_by_slot: dict[str, list[SlotOccurrence]] = {}
    for example in sources.seeds:
        for index, slot in enumerate(example.slots):
            occurrences_by_slot.setdefault(slot.name, []).append(SlotOccurrence(example, index))
    template_values = _collect_template_values(sources.templates)
    grammars = {
        name: infer_grammar([occurrence.text for occurrence in occurrences[:_SAMPLE_SIZE]])
        for name, occurrences in occurrences_by_slot.items()
        if name not in template_values  # The YAML schema decides the grammar of a slot that it uses.
    } | sources.grammars
    numeric_slots = [name for name, grammar in grammars.items() if grammar in ("number", "quantity")]

    pools, groups = {}, {}
    slot_names = [*sources.slots, *template_values, *occurrences_by_slot, *sources.values, *sources.grammars]
    for name in dict.fromkeys(slot_names):
        values = _apply_table_canonicals(sources.values.get(name, []))
        values = _merge_template_values(values, template_values.get(name, ()))
        if occurrences := occurrences_by_slot.get(name):
            has_templates = name in template_values
            inferred = {} if has_templates or grammars.get(name) else infer_groups(occurrences, numeric_slots)
            groups[name], values = _assign_groups(values, occurrences, inferred, has_templates)
            values = _merge_seed_values(values, occurrences, groups[name], grammars.get(name))
        pools[name] = Pool(tuple(values), grammars.get(name))
    _link_units(pools, sources.seeds)

    templates = list(sources.templates)
    for example in sources.seeds:
        slot_groups = tuple(groups[slot.name].get(slot.value) for slot in example.slots)
        seed_example = replace(example, method=None, extra=None)
        templates.append(Template(seed_example, slot_groups if any(slot_groups) else (), is_real=True))
    time_slots = {name: pool for name, pool in pools.items() if pool.grammar == "time"}
    examples = [template.example for template in templates]
    for name, rules in infer_directions(time_slots, examples, sources.directions).items():
        pools[name] = replace(pools[name], directions=rules)
    return Schema(
        domains=_deduplicate_names([*sources.domains, *(example.domain for example in examples)]),
        intents=_deduplicate_names([*sources.intents, *(example.intent for example in examples)]),
        slots=pools,
        wordings=tuple(templates),
    )


def _apply_table_canonicals(values: Sequence[Value]) -> list[Value]:
    """Let the canonical values of tables replace those of the YAML schema."""
    overridden = override_canonicals(values, [value for value in values if value.from_table])
    return [old if old.from_table else new for old, new in zip(values, overridden, strict=True)]


def _deduplicate_names(names: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(name for name in dict.fromkeys(names) if name)


def _collect_template_values(templates: Iterable[Template]) -> dict[str, list[Value]]:
    """Return the distinct example values in `templates`, by slot."""
    keys = dict.fromkeys(
        (slot.name, slot.value, template.example.domain, template.groups[index] if template.groups else None)
        for template in templates
        for index, slot in enumerate(template.example.slots)
    )
    values: dict[str, list[Value]] = {}
    for name, text, domain, group in keys:
        values.setdefault(name, []).append(Value(text, domain, group=group))
    return values


def _group_by_text[T: (Value, SlotOccurrence)](items: Iterable[T]) -> dict[str, list[T]]:
    by_text: dict[str, list[T]] = {}
    for item in items:
        by_text.setdefault(item.text, []).append(item)
    return by_text


def _is_covered(value: Value, entries: Iterable[Value]) -> bool:
    """Whether one of `entries` already applies in the domain and the group of `value`."""
    needs_no_group = value.group in (None, FIXED_GROUP)
    return any(
        (value.domain is None or entry.domain in (None, value.domain))
        and ((needs_no_group and entry.group != FIXED_GROUP) or entry.group == value.group)
        for entry in entries
    )


def _merge_template_values(listed: Sequence[Value], template_values: Iterable[Value]) -> list[Value]:
    """Add each of `template_values` to its domain and group, with the attributes that `listed` gives it."""
    entries_by_text = _group_by_text(listed)
    for value in template_values:
        entries = entries_by_text.setdefault(value.text, [])
        entries[:] = (replace(entry, from_table=False) for entry in entries)
        if not _is_covered(value, entries):
            prototype = entries[0] if entries else value
            entries.append(replace(prototype, domain=value.domain, group=value.group, weight=None))
    return [value for entries in entries_by_text.values() for value in entries]


def _assign_groups(
    values: list[Value], occurrences: Sequence[SlotOccurrence], inferred: dict[str, str], has_templates: bool
) -> tuple[dict[str, str], list[Value]]:
    """Return the group that each seed value's position samples from, and `values` with their groups."""
    if any(value.group not in (None, FIXED_GROUP) for value in values):
        if not has_templates:  # Otherwise no position would sample the values that have no group.
            values = [value if value.group else replace(value, group=_DEFAULT_GROUP) for value in values]
        declared = {value.text: value.group or "" for value in reversed(values) if value.group != FIXED_GROUP}
        nearest = match_groups((occurrence.text for occurrence in occurrences), declared)
        return {text: group for text, group in nearest.items() if group}, values
    if not inferred:
        return {}, values
    nearest = match_groups((value.text for value in values), inferred)
    return inferred, [replace(value, group=nearest[value.text]) for value in values]


def _merge_seed_values(
    listed: list[Value], occurrences: list[SlotOccurrence], groups: dict[str, str], grammar: str | None
) -> list[Value]:
    """Return `listed` and the values of `occurrences`, each restricted to the labels that it is valid for."""
    domain_association = measure_association(occurrences, "domain")
    if grammar in ("time", "number") and domain_association is not Association.STRONG:
        domain_association = Association.NONE
    crosses_domains = domain_association is Association.NONE
    occurrences_by_text, entries_by_text = _group_by_text(occurrences), _group_by_text(listed)
    listed_canonicals = index_canonicals(listed)
    for text, text_occurrences in occurrences_by_text.items():
        entries, group = entries_by_text.setdefault(text, []), groups.get(text)
        seed_canonicals = (occurrence.slot.canonical_text for occurrence in text_occurrences)
        canonical = listed_canonicals.get(normalize_text(text)) or next(filter(None, seed_canonicals), None)
        prototype = entries[0] if entries else Value(text, listed=False)
        is_shared = crosses_domains and not prototype.listed
        for domain in dict.fromkeys(occurrence.example.domain for occurrence in text_occurrences):
            if not _is_covered(Value(text, domain, group=group), entries):
                entries.append(replace(prototype, domain=None if is_shared else domain, group=group))
        seed_count = len({occurrence.example.seed for occurrence in text_occurrences})
        entries[:] = (
            replace(value, canonical=value.canonical or canonical, seen=seed_count, from_table=False)
            for value in entries
        )

    # If a value determines the label and no table gives domains, allowing any label would mislabel examples.
    by_domain = domain_association is Association.STRONG and not any(value.domain for value in listed)
    intent_association = measure_association(occurrences, "intent", within_domain=not crosses_domains)
    by_intent = intent_association is Association.STRONG or (
        intent_association is Association.PARTIAL and not crosses_domains
    )
    if not (by_domain or by_intent):
        return [value for entries in entries_by_text.values() for value in entries]
    affix_index = AffixIndex(occurrences_by_text, min_length=2)
    labels_by_text = {
        text: dict.fromkeys((example.domain, example.intent) for example, _ in text_occurrences)
        for text, text_occurrences in occurrences_by_text.items()
    }
    values: list[Value] = []
    for text, entries in entries_by_text.items():
        labels = labels_by_text.get(affix_index.find_nearest(text) or "", ())
        for value in entries:  # One copy for each domain and intent of the most similar seed value.
            scopes = dict.fromkeys(
                (domain if by_domain else value.domain, intent if by_intent else None)
                for domain, intent in labels
                if value.domain in (None, domain)
            )
            values += [replace(value, domain=domain, intent=intent) for domain, intent in scopes] or [value]
    return values


def _link_units(pools: dict[str, Pool], seeds: list[Example]) -> None:
    """Set the slot that each quantity slot `measures`, and infer its units where none are declared."""
    declared = {
        name: units
        for name, pool in pools.items()
        if (units := {normalize_unit(unit) for value in pool.values for unit in value.units or ()})
    }
    quantity_slots = [name for name, pool in pools.items() if pool.grammar == "quantity"]
    if declared and not quantity_slots:
        samples = {name: [value.text for value in pool.values[:_SAMPLE_SIZE]] for name, pool in pools.items()}
        quantity_slots = [name for name, texts in samples.items() if infer_grammar(texts) == "quantity"]
    for name in quantity_slots:
        used = {extract_unit(value.text) for value in pools[name].values[:_SAMPLE_SIZE]}
        overlaps = Counter({slot: len(units & used) for slot, units in declared.items() if slot != name})
        if overlaps.total():
            pools[name] = replace(pools[name], measures=overlaps.most_common(1)[0][0])
        elif (inferred := infer_units(seeds, name)) and inferred[0] not in declared:
            measured_slot, units_by_value = inferred
            pools[name] = replace(pools[name], measures=measured_slot)
            pools[measured_slot] = _add_units(pools[measured_slot], units_by_value)


def _add_units(pool: Pool, units_by_value: dict[str, tuple[str, ...]]) -> Pool:
    """A value not in `units_by_value` takes the units of one with its suffix, or else allows no unit."""
    affix_index = AffixIndex(units_by_value, use_prefixes=False)
    values = []
    for value in pool.values:
        inferred_units = units_by_value.get(affix_index.find_nearest(value.text) or "", ())
        values.append(replace(value, units=(*(value.units or ()), *inferred_units)))
    return replace(pool, values=tuple(values))
