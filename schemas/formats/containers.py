"""Inputs that hold several corpus files: a Rasa directory, and a zip archive such as doccano exports."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path, PurePosixPath

from ..errors import Diagnostic, InputError, Severity
from ..example import Example
from ..files import read_lines
from . import rasa
from .corpus import Corpus, Location
from .reading import ReadContext, Rows, quote_value
from .unsupported import create_format_error

MAX_UNPACKED_BYTES = 2**30
MAX_MEMBER_COUNT = 1000
_MEMBER_SUFFIXES = (".jsonl", ".json", ".csv", ".tsv")
_PROJECT_FILES = ("config.yml", "domain.yml", "domain")
_YAML_MARKER = re.compile(r"[\"']?nlu[\"']?\s*:")
_RASA_MARKERS = {  # A line that only a file of NLU data has, unlike stories, rules and configuration.
    ".yml": _YAML_MARKER,
    ".yaml": _YAML_MARKER,
    ".md": rasa.HEADING,
    ".json": re.compile(r'.*"rasa_nlu_data"'),
}

type CollectFiles = Callable[[Sequence[ReadContext]], Corpus]  # Passed in to avoid an import cycle.
type LocatedExamples = Iterable[tuple[Location, Example]]


def list_rasa_files(directory: Path) -> list[Path]:
    """List the files of NLU data under `directory`, or under its `data/` if it is a Rasa project."""
    if (directory / "data").is_dir() and any((directory / name).exists() for name in _PROJECT_FILES):
        directory /= "data"
    paths = []
    for parent, subdirectories, names in directory.walk():
        subdirectories[:] = (name for name in subdirectories if not name.startswith("."))
        for path in (parent / name for name in names if not name.startswith(".")):
            marker = _RASA_MARKERS.get(path.suffix.lower())
            if marker and path.is_file() and any(map(marker.match, read_lines(path))):
                paths.append(path)
    return sorted(paths)


def read_rasa_directory(context: ReadContext, collect_files: CollectFiles) -> Rows:
    if not (paths := list_rasa_files(context.path)):
        message = "the path is a directory with neither Rasa's NLU data nor JointBERT's seq.in."
        raise InputError(f"{message} Name the files in it.", context.path)
    examples = _read_members({path: path for path in paths}, context, collect_files)
    return _track_paths(examples, context)


def is_archive(path: Path) -> bool:
    """Whether `path`, which has a zip signature, is an archive rather than a spreadsheet."""
    try:
        with zipfile.ZipFile(path) as archive:
            return not any(name.startswith(("xl/", "content.xml")) for name in archive.namelist())
    except zipfile.BadZipFile, NotImplementedError, ValueError:
        return path.suffix.lower() == ".zip"


def read_archive(context: ReadContext, collect_files: CollectFiles) -> Rows:
    """Read the zip at `context.path`. Locations have the path `archive/member`."""
    with tempfile.TemporaryDirectory() as directory:
        display_paths = _extract_members(context.path, Path(directory))
        try:
            examples = _read_members(display_paths, context, collect_files)
        except InputError as error:
            raise InputError(error.message, display_paths.get(Path(error.path or "")), error.row) from None
    return _track_paths(_merge_annotators(examples, context), context)


def _read_members(
    display_paths: dict[Path, Path], context: ReadContext, collect_files: CollectFiles
) -> LocatedExamples:
    """Read each key of `display_paths`, and report into `context` under the corresponding value."""
    children = [ReadContext(path, context.tolerate, context.keeps_all_rows) for path in display_paths]
    corpus = collect_files(children)
    for child in children:
        context.diagnostics += (item._replace(path=display_paths[child.path]) for item in child.diagnostics)
        context.unsupported_parts |= child.unsupported_parts
    context.vocabulary.update(corpus.vocabulary)
    locations = (Location(display_paths[path], row) for path, row in corpus.locations)
    return zip(locations, corpus.rows, strict=True)


def _track_paths(examples: LocatedExamples, context: ReadContext) -> Rows:
    """Yield `examples`, with `context.path` set to the file of each."""
    container_path = context.path
    for location, example in examples:
        context.path = location.path
        yield location.row or 0, example
    context.path = container_path


def _extract_members(path: Path, directory: Path) -> dict[Path, Path]:
    """Map each extracted file to its path for messages. Member names never become paths on disk."""
    display_paths = {}
    hint = "Unpack it and name the files."
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if _is_corpus_member(member.filename)]
            if not members:
                raise create_format_error("the archive holds no JSON, JSON Lines, CSV or TSV file", path)
            if len(members) > MAX_MEMBER_COUNT or sum(m.file_size for m in members) > MAX_UNPACKED_BYTES:
                raise InputError(f"the archive has over {MAX_MEMBER_COUNT:,} files or 1 GB. {hint}", path)
            for index, member in enumerate(members):
                name = member.filename
                extracted = directory / f"{index}{PurePosixPath(name).suffix}"
                with archive.open(member) as source, extracted.open("wb") as target:
                    shutil.copyfileobj(source, target)
                display_paths[extracted] = path / name.lstrip("/")
                if zipfile.is_zipfile(extracted):
                    raise create_format_error(f"the member {quote_value(name)} is an archive", path)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot open the archive ({error}). {hint}", path) from None
    return display_paths


def _is_corpus_member(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix.lower() in _MEMBER_SUFFIXES and not path.name.startswith(".")


def _merge_annotators(examples: LocatedExamples, context: ReadContext) -> LocatedExamples:
    """doccano repeats each text in every annotator's file, and puts unannotated ones in `unknown.jsonl`."""
    selected: dict[Hashable, tuple[Location, Example]] = {}
    for index, (location, example) in enumerate(examples):
        is_labelled = bool(example.slots or example.intent)
        if location.path.stem == "unknown" and not is_labelled and not context.keeps_all_rows:
            context.unannotated_rows.append(location.row or 0)
            continue
        key = (str(example.extra["id"]), example.text) if example.extra and "id" in example.extra else index
        earlier_location, earlier = selected.setdefault(key, (location, example))
        if is_labelled and (earlier.slots, earlier.intent) != (example.slots, example.intent):
            selected[key] = location, example
            if earlier.slots or earlier.intent:
                other = earlier_location.describe_from(location)
                message = f"{quote_value(example.text)} has other labels in {other}. The later ones are used."
                context.diagnostics.append(Diagnostic(Severity.WARNING, message, *location))
    return selected.values()
