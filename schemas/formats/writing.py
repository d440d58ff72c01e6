"""Write a corpus in any format, and warn about what the format cannot represent."""

import logging
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any

from ..errors import Diagnostic, InputError, Severity
from ..example import Example
from ..read_options import ReadOptions, use_read_options
from ..storage.atomic import validate_no_overwrite, write_atomically
from . import jointbert, jsonl
from .catalog import FORMATS, WRITABLE, collect_corpus, get_format_by_suffix
from .conversion_warnings import find_example_losses, summarize_losses
from .corpus import Corpus, Location
from .in_memory import convert_to_examples
from .reading import ReadContext, list_synonym_conflicts

log = logging.getLogger(__name__)


def write_examples(examples: Iterable[Any], path: Path | str, format: str | None = None) -> int:
    """Write `examples` to `path` atomically, and return their count.

    `examples` may also be predictions, dicts or a DataFrame. `format` defaults to that of the suffix, or else
    JSON Lines. Only JSON Lines is streamed.
    """
    path, examples = Path(path), convert_to_examples(examples, "examples")
    format = resolve_output_format(path, format or get_format_by_suffix(path) or "jsonl")
    if format == "jsonl":
        with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
            return jsonl.stream_jsonl(file, examples)
    examples = list(examples)
    write_corpus(Corpus(examples, [Location(path, row + 1) for row in range(len(examples))]), path, format)
    return len(examples)


def convert(source: Path | str, target: Path | str, to: str | None = None, from_: str | None = None) -> int:
    """Write `source` (in format `from_`) to `target` (in format `to`), and return the example count."""
    source, target = Path(source), Path(target)
    to = resolve_output_format(target, to or get_format_by_suffix(target))
    validate_no_overwrite(target, source)
    if source.name in jointbert.FILES:
        validate_no_overwrite(target, *(source.with_name(name) for name in jointbert.FILES))
    context = ReadContext(source, tolerate=Severity.LABEL)
    corpus = collect_corpus(context, from_)
    for diagnostic in context.diagnostics + list_synonym_conflicts(corpus.vocabulary):
        outcome = " The row is written without it." if diagnostic.severity is Severity.LABEL else ""
        log.warning("Warning: %s%s", diagnostic, outcome)
    write_corpus(corpus, target, to, unread=context.unsupported_parts)
    return len(corpus.rows)


def resolve_output_format(path: Path, format: str | None) -> str:
    """Return `format` in lower case, after validating that it can be written at `path`."""
    choices = ", ".join(WRITABLE)
    if format is None:
        raise InputError(f"the suffix {path.suffix!r} names no format. Add --to with one of {choices}.", path)
    format = format.lower()
    if format not in WRITABLE:
        raise InputError(f"the format {format!r} cannot be written. Choose from {choices}.", path)
    if format != "jointbert" and path.is_dir():
        raise InputError("the output path is a directory. Name a file.", path)
    is_replaceable = path.is_dir() and all(file.name in jointbert.FILES for file in path.iterdir())
    if format == "jointbert" and path.exists() and not is_replaceable:
        raise InputError("the output path exists and is not a JointBERT directory. Name a new one.", path)
    return format


def write_corpus(corpus: Corpus, path: Path, format: str, unread: Iterable[str] = ()) -> None:
    """Write `corpus` to `path` in `format`, read it back, and log the differences.

    `unread` names the parts of the source file that its reader ignored.
    """
    _, write, _, group_key = FORMATS[format]
    assert write
    ordered = _group_examples(corpus, group_key) if group_key else corpus
    with tempfile.TemporaryDirectory() as directory:  # `path` may be a pipe, which cannot be read back.
        staged_path = Path(directory, "staged")
        write(ordered, staged_path)
        written = _read_staged_corpus(staged_path, format, len(corpus.rows), path)
        with write_atomically(path) as temporary_path:
            if staged_path.is_dir():
                shutil.copytree(staged_path, temporary_path)
            else:
                temporary_path.write_bytes(staged_path.read_bytes())
    warnings = [(ordered.locations[index], text) for index, text in find_example_losses(ordered, written)]
    for location, message in sorted(warnings):
        log.warning("Warning: %s", Diagnostic(Severity.WARNING, message, *location))
    losses = summarize_losses(ordered, written) + sorted(unread)
    if ordered.rows != corpus.rows:
        losses.append("the order of the rows")
    if losses:
        log.warning("Warning: %s does not carry %s.", path, "; ".join(losses))


def _group_examples(corpus: Corpus, key: Callable[[Example], Hashable]) -> Corpus:
    groups = defaultdict(list)
    for index, example in enumerate(corpus.rows):
        groups[key(example)].append(index)
    order = [index for group in groups.values() for index in group]
    return Corpus([corpus.rows[i] for i in order], [corpus.locations[i] for i in order], corpus.vocabulary)


def _read_staged_corpus(staged_path: Path, format: str, expected_count: int, output_path: Path) -> Corpus:
    context = ReadContext(staged_path, tolerate=Severity.LABEL, keeps_all_rows=True)
    try:
        with use_read_options(ReadOptions()):  # The caller's options describe the input, not this file.
            written = collect_corpus(context, format) if expected_count else Corpus([], [])
    except InputError as error:
        message = f"{format} cannot hold the examples. Write JSON Lines. ({error.message})"
        raise InputError(message, output_path) from None
    if len(written.rows) != expected_count:
        message = f"{format} holds only {len(written.rows)} of {expected_count} examples. Write JSON Lines."
        raise InputError(message, output_path)
    return written
