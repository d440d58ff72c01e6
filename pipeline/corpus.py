"""The work directory's corpus. Each command replaces its own examples, and keeps the user's."""

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from zlib import crc32

import msgspec
from msgspec.structs import replace

from ..schemas.example import Example
from ..schemas.formats import read_examples, write_examples
from ..schemas.methods import (
    AUGMENTER_METHODS,
    CORRECTED_METHOD,
    GENERATOR_METHODS,
    PARAPHRASE_METHOD,
    USER_METHODS,
)
from ..schemas.schema import Schema
from ..schemas.storage.atomic import write_atomically
from ..schemas.storage.versioned import encode_versioned
from .work_directory import WorkDirectory

_encode = msgspec.msgpack.Encoder().encode


def read_stored_examples(work: WorkDirectory, excluded_methods: Collection[str] = ()) -> list[Example]:
    """Return the corpus, or an empty list if there is none. Edited examples have CORRECTED_METHOD."""
    return [example for example in _iterate_examples(work) if example.method not in excluded_methods]


def read_corrections(work: WorkDirectory) -> dict[str, Example]:
    """Return the examples that the user edited, by text."""
    return {
        example.text: example for example in _iterate_examples(work) if example.method == CORRECTED_METHOD
    }


def replace_examples(work: WorkDirectory, methods: Collection[str], examples: Iterable[Example]) -> int:
    """Replace the examples that `methods` made, and return the size of the corpus."""
    with write_atomically(work.corpus) as temporary_path:
        return _merge_examples(
            work, temporary_path, lambda example: None if example.method in methods else example, examples
        )


def save_augmented(work: WorkDirectory, schema: Schema, examples: Iterable[Example]) -> int:
    """Replace the augmenter's examples and their schema. Those generated under another schema are dropped."""
    if work.schema.exists() and work.schema.read_bytes() == encode_versioned(schema):
        return replace_examples(work, AUGMENTER_METHODS, examples)
    old_ids, new_ids = _index_seeds(work.read_schema()), _index_seeds(schema)
    renumbered = {old_id: new_ids[key] for key, old_id in old_ids.items() if key in new_ids}

    def carry_over(example: Example) -> Example | None:
        # Paraphrases cost requests, so they stay as long as their seed does.
        if example.method == PARAPHRASE_METHOD:
            return replace(example, seed=renumbered[example.seed]) if example.seed in renumbered else None
        return None if example.method in AUGMENTER_METHODS | GENERATOR_METHODS else example

    with write_atomically(work.corpus) as temporary_path:
        row_count = _merge_examples(work, temporary_path, carry_over, examples)
        work.stage_schema(schema, temporary_path)
    work.commit_staged_schema()
    return row_count


def _index_seeds(schema: Schema | None) -> dict[object, int | str | None]:
    return (
        {(seed.text, seed.domain, seed.intent): seed.seed for seed in schema.list_seeds()} if schema else {}
    )


def _merge_examples(
    work: WorkDirectory, path: Path, carry_over: Callable[[Example], Example | None], new: Iterable[Example]
) -> int:
    """Write the stored examples that `carry_over` keeps, then the `new` ones whose text is not the user's."""
    # The old corpus's checksums too, since a kill may leave it in place.
    checksums = array("I")

    def iterate_merged() -> Iterator[Example]:
        user_texts = set()
        for example in _iterate_examples(work):
            if example.method in USER_METHODS:
                user_texts.add(example.text)
            else:
                checksums.append(_compute_checksum(example))
            if kept := carry_over(example):
                yield kept
        for example in new:
            if example.text not in user_texts:
                checksums.append(_compute_checksum(example))
                yield example

    row_count = write_examples(iterate_merged(), path)
    with write_atomically(work.corpus_checksums) as temporary_path:
        temporary_path.write_bytes(checksums)
    return row_count


def _iterate_examples(work: WorkDirectory) -> Iterator[Example]:
    if not work.corpus.exists() or not work.corpus.stat().st_size:
        return
    is_unedited = _build_edit_check(work)
    for example in read_examples(work.corpus):
        is_own = example.method in USER_METHODS or is_unedited(example)
        yield example if is_own else replace(example, method=CORRECTED_METHOD)


def _compute_checksum(example: Example) -> int:
    return crc32(_encode((example.text, example.domain, example.intent, example.slots)))


def _build_edit_check(work: WorkDirectory) -> Callable[[Example], bool]:
    """Return a predicate: whether a derived example is as a command wrote it."""
    if work.corpus_checksums.exists():
        checksums = set(array("I", work.corpus_checksums.read_bytes()))
        return lambda example: _compute_checksum(example) in checksums
    # The first release stored no checksums, so examples are compared with the templates of their seed.
    schema = work.read_schema()
    if schema is None:
        return lambda _: True
    originals = [template.example for template in schema.wordings]
    intents = {(original.seed, original.intent) for original in originals}
    templates = {(original.seed, original.domain, original.wording()) for original in originals}
    return lambda example: (
        example.method not in AUGMENTER_METHODS
        or (
            (example.seed, example.intent) in intents
            and (
                example.method not in ("seed", "replace")
                or (example.seed, example.domain, example.wording()) in templates
            )
        )
    )
