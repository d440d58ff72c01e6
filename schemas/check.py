"""`aug check`: all diagnostics of a corpus at once. Errors stop training; warnings do not."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from . import corpus_warnings
from .errors import Diagnostic, Severity
from .formats import Paths
from .loading import SourceLoader


class CheckResult(NamedTuple):
    rows: int
    errors: list[Diagnostic]
    warnings: list[Diagnostic]


def check_file(
    path: Paths, schema: Path | None = None, values: Sequence[Path] = (), test: Path | None = None
) -> CheckResult:
    """Check the corpus in the files `path`, also against a YAML `schema`, `values` and a `test` file."""
    return check_loaded_corpus(SourceLoader.from_files(path, schema, values, is_strict=False), test)


def check_loaded_corpus(loader: SourceLoader, test: Path | None) -> CheckResult:
    """Check the seeds that `loader` has already read, also against the `test` file."""
    corpus, collector, paths = loader.corpus, loader.collector, loader.seed_paths

    def add_warnings(kind: str, warnings: corpus_warnings.Warnings) -> None:
        for location, message in warnings:
            collector.record_diagnostic(Diagnostic(Severity.WARNING, message, *location, kind=kind))

    corpora = [corpus, loader.read_corpus([test], is_strict=False)] if test and [test] != paths else [corpus]
    label_indexes = list(map(corpus_warnings.build_label_index, corpora))
    for part, label_index in zip(corpora, label_indexes, strict=True):
        resolvers = loader.sources.create_resolvers(collector)
        for (category, name), locations in label_index.items():
            resolvers[category].resolve_name(name, *locations[0])
        add_warnings("conflict", corpus_warnings.find_conflicts(part))
        add_warnings("duplicate", corpus_warnings.find_duplicates(part))
        add_warnings("odd row", corpus_warnings.find_malformed_examples(part))
        add_warnings("unlabelled value", corpus_warnings.find_unlabelled_values(part, loader.sources.values))
    labels, test_labels = label_indexes[0], label_indexes[-1]
    add_warnings("similar labels", corpus_warnings.find_similar_labels(labels))
    add_warnings("rare label", corpus_warnings.find_rare_labels(labels))
    if test and corpus.rows:
        add_warnings("overlap", corpus_warnings.find_overlap(corpora[-1], corpus))
        add_warnings("unseen label", corpus_warnings.find_unseen_labels(test_labels, labels, paths))
    warnings = [diagnostic for diagnostic in collector.diagnostics if diagnostic.severity is Severity.WARNING]
    return CheckResult(len(corpus.rows), collector.list_errors(), warnings)
