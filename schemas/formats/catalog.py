"""The table of formats, format detection, and dispatch to each format's reader."""

import re
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..errors import Diagnostic, InputError, Severity
from ..example import Example
from ..files import read_lines
from ..limits import MAX_LENGTHS, validate_length
from ..read_options import get_read_options
from . import conll, containers, jointbert, json_file, jsonl, rasa, unsupported
from .corpus import Corpus, Location, merge_corpora
from .labelled_table import read_labelled_table, read_plain_lines, write_csv, write_workbook
from .reading import ReadContext, Rows
from .table_columns import get_headings
from .tables import HEADER_SEARCH_ROWS, has_heading, is_workbook


class Format(NamedTuple):
    read: Callable[[ReadContext], Rows]
    write: Callable[[Corpus, Path], object] | None = None
    suffixes: tuple[str, ...] = ()
    group_key: Callable[[Example], Hashable] | None = None  # Examples with equal keys are written together.


def _read_json(context: ReadContext) -> Rows:
    """Choose between JSON Lines and one document by content: either suffix is used for both."""
    head = _read_head(context.path, 3)
    has_object_line = any(line[0] == "{" and line[-1] == "}" for line in head)
    if len(head) == 1:
        is_jsonl = has_object_line and not re.match(r'{\s*"(rasa_nlu_data"|data"\s*:\s*\[)', head[0])
    else:
        is_jsonl = has_object_line and head[0][0] != "[" and head[0][-1] not in "[{"
    return jsonl.read_jsonl(context) if is_jsonl else json_file.read_json(context)


def _read_rasa(context: ReadContext) -> Rows:
    if context.path.is_dir():
        return containers.read_rasa_directory(context, collect_files)
    return rasa.read_yaml(context)


def _read_annotations(context: ReadContext) -> Rows:
    """Read an annotation tool's export: JSON, a table, or a zip of either."""
    if is_workbook(context.path) and containers.is_archive(context.path):
        return containers.read_archive(context, collect_files)
    is_table = get_format_by_suffix(context.path) in ("csv", "tsv")
    return read_labelled_table(context) if is_table else _read_json(context)


FORMATS = {
    "jsonl": Format(_read_json, jsonl.write_jsonl, (".jsonl", ".ndjson")),
    "json": Format(_read_json, json_file.write_slot_dict_json, (".json",)),
    "rasa": Format(_read_rasa, rasa.write_yaml, (".yml", ".yaml"), rasa.get_section_key),
    "rasa-json": Format(_read_json, json_file.write_rasa_json),
    "rasa-md": Format(rasa.read_markdown, None, (".md",)),
    "bio": Format(conll.read_conll, partial(conll.write_conll, scheme="bio"), (".bio", ".conll", ".iob")),
    "bioes": Format(conll.read_conll, partial(conll.write_conll, scheme="bioes"), (".bioes",)),
    "bmes": Format(conll.read_conll, partial(conll.write_conll, scheme="bmes"), (".bmes",)),
    "jointbert": Format(jointbert.read_jointbert, jointbert.write_jointbert),
    "doccano": Format(_read_annotations),
    "label-studio": Format(_read_annotations),
    "cluener": Format(_read_json),
    "massive": Format(_read_json),
    "csv": Format(read_labelled_table, partial(write_csv, delimiter=","), (".csv",)),
    "tsv": Format(read_labelled_table, partial(write_csv, delimiter="\t"), (".tsv",)),
    "xlsx": Format(read_labelled_table, write_workbook, (".xlsx",)),
    "spreadsheet": Format(read_labelled_table, None, (".xls", ".xlsm", ".xlsb", ".ods")),
    "lines": Format(read_plain_lines),
}
WRITABLE = [name for name, format in FORMATS.items() if format.write]


def read_rows(context: ReadContext, format: str | None = None) -> Rows:
    """Yield (row number, example) from `context.path`. `format` is detected by default."""
    format = format or detect_format(context.path)
    if format.lower() not in FORMATS:
        raise InputError(f"unknown format {format!r}. Choose from {', '.join(FORMATS)}.")
    row = None
    for row, example in FORMATS[format.lower()].read(context):
        if len(example.text) > MAX_LENGTHS["value"]:
            validate_length("text", example.text, context.path, row)
            for slot in example.slots:
                validate_length("value", slot.value, context.path, row)
        yield row, example
    if skipped := context.unannotated_rows:
        message = f"the task was skipped or has no annotation, and is left out ({len(skipped):,} in all)."
        context.add_diagnostic(Severity.WARNING, message, skipped[0])
    has_row_error = any(diagnostic.severity is Severity.ROW for diagnostic in context.diagnostics)
    is_supplement = (
        context.vocabulary.synonym_locations or context.vocabulary.lookups or context.unsupported_parts
    )
    if row is None and not has_row_error and (context.requires_rows or not (is_supplement or skipped)):
        hint = "Annotate some tasks" if skipped else "Add some questions"
        raise InputError(f"the file has no rows. {hint}.", context.path)


def collect_corpus(context: ReadContext, format: str | None = None) -> Corpus:
    """Collect `read_rows(context, format)` into a corpus."""
    corpus = Corpus([], [], context.vocabulary)
    for row, example in read_rows(context, format):
        corpus.locations.append(Location(context.path, row))
        corpus.rows.append(example)
    for _, value in corpus.values:
        validate_length("value", value.text, context.path)
    return corpus


def collect_files(contexts: Sequence[ReadContext], format: str | None = None) -> Corpus:
    """Merge the files of `contexts`. An unreadable file is a diagnostic if its context tolerates that."""
    corpora: list[Corpus] = []
    for context in contexts:
        context.requires_rows = context is contexts[-1] and not any(corpus.rows for corpus in corpora)
        try:
            corpora.append(collect_corpus(context, format))
        except InputError as error:
            if context.tolerate < Severity.ROW:
                raise
            context.diagnostics.append(Diagnostic.from_error(error, context.path))
    return merge_corpora(corpora)


def get_format_by_suffix(path: Path) -> str | None:
    return next((name for name, format in FORMATS.items() if path.suffix.lower() in format.suffixes), None)


def detect_format(path: Path) -> str:
    """Return the format of `path`, from its suffix or, where that is ambiguous, its first lines."""
    if path.is_dir():
        is_jointbert = any(path.glob(jointbert.FILES[0])) or any(path.glob(f"*/{jointbert.FILES[0]}"))
        return "jointbert" if is_jointbert else "rasa"
    if path.name in jointbert.FILES:
        return "jointbert"
    is_zip_or_ole = is_workbook(path)
    unsupported.validate_suffix(path)
    if is_zip_or_ole:
        return "doccano" if containers.is_archive(path) else "xlsx"
    head = _read_head(path, HEADER_SEARCH_ROWS)
    if not head:
        raise InputError("the file is empty. Add some questions.", path)
    unsupported.validate_first_line(head[0], path)
    suffix_format = get_format_by_suffix(path)
    if suffix_format and suffix_format != "tsv":  # Tagged tokens are often saved as TSV.
        return suffix_format
    if head[0] in ("[", "{") or re.match(r'{ *"|\[ *{', head[0]):
        return "jsonl"
    head = [line[: MAX_LENGTHS["text"]] for line in head]
    if 2 * sum(map(conll.is_tagged, head)) > len(head):
        return "bio"
    if "nlu:" in head:
        return "rasa"
    if any(map(rasa.HEADING.fullmatch, head)):
        return "rasa-md"
    has_header = has_heading(head, get_headings(), "text", is_explicit=bool(get_read_options().text_column))
    return "tsv" if suffix_format or has_header or all("\t" in line for line in head) else "lines"


def _read_head(path: Path, line_count: int) -> list[str]:
    """Return the first `line_count` non-blank lines, stripped."""
    return list(islice(filter(None, map(str.strip, read_lines(path))), line_count))
