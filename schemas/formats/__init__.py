"""Read and write corpus files in any supported format."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import Severity
from ..example import Example
from ..limits import read_bounded_lines
from .catalog import collect_files, detect_format, read_rows
from .corpus import Corpus
from .reading import ReadContext, list_synonym_conflicts, log_diagnostics
from .writing import convert, write_examples

__all__ = ["Corpus", "convert", "read_corpus", "read_examples", "read_texts", "write_examples"]

type Paths = Path | str | Sequence[Path | str]


def read_examples(path: Path | str, format: str | None = None) -> Iterator[Example]:
    """Yield the examples in `path`, whose `format` is detected by default. JSON Lines and CSV are streamed.

    The first error raises InputError. Warnings are logged after the last example.
    """
    context = ReadContext(Path(path))
    yield from (example for _, example in read_rows(context, format))
    log_diagnostics(context.diagnostics + list_synonym_conflicts(context.vocabulary))


def list_paths(paths: Paths | None) -> list[Path]:
    """Return `paths` (none, one or several) as a list that has each file once."""
    unique: dict[Path, Path] = {}
    for path in map(Path, [paths] if isinstance(paths, Path | str) else paths or ()):
        unique.setdefault(path.resolve(), path)
    return list(unique.values())


def read_corpus(path: Paths, format: str | None = None) -> Corpus:
    """Read `path` (one file or several) like `read_examples`, with row numbers, synonyms and lookups."""
    contexts = [ReadContext(file) for file in list_paths(path)]
    corpus = collect_files(contexts, format)
    for context in contexts:
        log_diagnostics(context.diagnostics)
    log_diagnostics(list_synonym_conflicts(corpus.vocabulary))
    return corpus


def read_texts(path: Path | str) -> Iterator[str]:
    """Yield the non-blank texts in `path`, ignoring invalid labels. Plain lines are not parsed as markup."""
    return (text for _, text in read_numbered_texts(Path(path)) if text)


def read_numbered_texts(path: Path) -> Iterator[tuple[int, str]]:
    """Like `read_texts`, but with the row number of each text, and with blank plain lines."""
    format = detect_format(path)
    if format == "lines":
        return enumerate(map(str.strip, read_bounded_lines(path)), 1)
    context = ReadContext(path, Severity.LABEL, keeps_all_rows=True)
    return ((row, example.text) for row, example in read_rows(context, format))
