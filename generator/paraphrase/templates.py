"""New templates from a chat model, filled with the schema's values."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import zip_longest
from math import ceil
from pathlib import Path
from typing import NamedTuple

import yaml
from msgspec import structs

from ...augment.replace import replace
from ...chat.client import ChatClient
from ...chat.replies import Reply
from ...schemas.errors import InputError
from ...schemas.example import Example
from ...schemas.formats.markup import to_markup
from ...schemas.loading import load_schema
from ...schemas.schema import FIXED_GROUP, Schema, Template
from ...schemas.storage.atomic import write_atomically
from ...training.progress import track_progress
from ..filters import Candidate, CandidateFilter
from ..samples import get_template_key
from .prompt import PARAPHRASES_PER_REQUEST, ParaphraseRequest

log = logging.getLogger(__name__)

_FILE_HEADER = "# Model-written. `aug paraphrase` overwrites this file: edit a copy.\n"


class ParaphraseResult(NamedTuple):
    templates: list[Template]
    examples: list[Example]
    retained: list[Example]  # Those of an earlier run whose seed example was sent and got no new template.


def paraphrase_templates(
    schema: Schema,
    client: ChatClient,
    row_count: int,
    known: Sequence[Example] = (),
    random_seed: int = 0,
    previous: Sequence[Example] = (),
) -> ParaphraseResult:
    """Return at most `row_count` examples of templates that `client` writes and `schema` lacks.

    `previous` are the examples of an earlier run, and `known` the corpus's other examples.
    """
    originals = _select_originals(schema)[: ceil(row_count / PARAPHRASES_PER_REQUEST)]
    templates = _fetch_templates(schema, client, originals)
    failed_seeds = {_get_seed_key(template.example) for template in originals}
    failed_seeds -= {_get_seed_key(template.example) for template in templates}
    retained = [example for example in previous if _get_seed_key(example) in failed_seeds]
    filters = CandidateFilter(schema, [*known, *retained])
    filled = replace(structs.replace(schema, wordings=tuple(templates)), row_count, random_seed)
    examples = filters.select_examples(map(Candidate.from_example, filled))
    log.info("Filled rows: %s", filters.counts)
    if not examples:
        raise InputError("no row from the new templates passes the filters. Try another --model.")
    if retained:
        log.info("Kept %s earlier rows, whose seed examples got no new template", f"{len(retained):,}")
    return ParaphraseResult(templates, examples, retained)


def read_source_templates(examples: Sequence[Example], path: Path) -> list[Template]:
    """Return the templates in `path`, a file from `write_templates`, that `examples` were filled from."""
    if not examples or not path.exists():
        return []
    keys, templates = set(map(get_template_key, examples)), load_schema(schema=path).wordings
    return [template for template in templates if get_template_key(template.example) in keys]


def write_templates(templates: Sequence[Template], path: Path) -> None:
    """Write `templates` to `path` as a schema file."""
    by_labels = defaultdict(list)
    for template in templates:
        by_labels[template.example.domain, template.example.intent].append(_format_markup(template))
    blocks = [
        {key: value for key, value in (("domain", domain), ("intent", intent), ("examples", lines)) if value}
        for (domain, intent), lines in by_labels.items()
    ]
    text = yaml.safe_dump({"wordings": blocks}, allow_unicode=True, sort_keys=False, width=2**20)
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(_FILE_HEADER + text, "utf-8")


def _fetch_replies(client: ChatClient, prompts: Sequence[str]) -> dict[str, Reply]:
    log.info("Paraphrasing %s templates, without their slot values", f"{len(prompts):,}")
    pending_replies = client.fetch_replies([[{"role": "user", "content": prompt}] for prompt in prompts])
    replies = dict(zip(track_progress(prompts, "Paraphrasing"), pending_replies, strict=True))
    errors = Counter(reply.error for reply in replies.values() if reply.error)
    for error, count in errors.most_common(3):
        log.warning("Skipped %s of %s replies, until the next run: %s", count, len(replies), error)
    return replies


def _fetch_templates(schema: Schema, client: ChatClient, originals: Sequence[Template]) -> list[Template]:
    requests = [ParaphraseRequest(template) for template in originals]
    replies = _fetch_replies(client, list(dict.fromkeys(request.prompt for request in requests)))
    parsed = [r.parse_line(line) for r in requests for line in r.extract_lines(replies[r.prompt].text)]
    valid = list(filter(None, parsed))
    existing = {template.example.wording() for template in schema.wordings}
    new = [template for template in valid if template.example.wording() not in existing]
    filters = CandidateFilter(schema)
    accepted = [t for t in new if filters.select_examples([Candidate.from_example(t.example)])]
    summary = (
        f"{len(parsed):,} lines, {len(parsed) - len(valid):,} with a bad placeholder or a comment, "
        f"{len(valid) - len(new):,} already in the schema. Of the rest, {filters.counts}"
    )
    if not accepted:
        raise InputError(f"the model gave no usable template: {summary}. Try another --model.")
    log.info("Templates: %s", summary)
    return accepted


def _select_originals(schema: Schema) -> list[Template]:
    """Return one template per seed example, in a fixed order, so that a larger run reuses cached replies."""
    by_seed: dict[Hashable, Template] = {}
    for index, template in enumerate(schema.wordings):
        by_seed.setdefault((index,) if template.example.seed is None else template.example.seed, template)
    distinct = {get_template_key(template.example): template for template in by_seed.values()}
    return random.Random(0).sample(list(distinct.values()), len(distinct))


def _get_seed_key(example: Example) -> Hashable:
    return example.domain, example.intent, example.seed


def _format_markup(template: Template) -> str:
    slots = []
    for slot, group in zip_longest(template.example.slots, template.groups):
        suffix = "" if group is None else FIXED_GROUP if group == FIXED_GROUP else f"@{group}"
        slots.append(structs.replace(slot, name=slot.name + suffix))
    return to_markup(structs.replace(template.example, slots=tuple(slots)))
