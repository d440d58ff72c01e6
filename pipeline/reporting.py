"""The work directory's report, which always describes its current model."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ..report.build import build_report
from ..report.content import Report
from ..report.page import render_page
from ..schemas.errors import InputError
from ..schemas.example import Example
from ..schemas.formats import read_examples
from ..schemas.storage.atomic import write_atomically
from ..schemas.storage.versioned import read_versioned
from .corpus import read_stored_examples
from .history import ModelHistory
from .outputs import validate_inputs_survive
from .work_directory import WorkDirectory


def create_report(
    work: WorkDirectory, corpus: Path | None, reference: Path | None, encoder: str | None
) -> Report:
    """Score `corpus`, or else the work directory's corpus and model, and write the report."""
    validate_inputs_survive([corpus, reference], [work.report_json, work.report_html])
    references = list(read_examples(reference)) if reference else None
    if corpus is None or corpus.resolve() == work.corpus.resolve():
        return report_own_corpus(work, read_stored_examples(work), encoder, references)
    report = build_report(list(read_examples(corpus)), reference=references, encoder=encoder)
    with work.acquire_lock():
        _write_report(work, report)
    return report


def report_own_corpus(
    work: WorkDirectory,
    examples: Sequence[Example],
    encoder: str | None,
    references: Sequence[Example] | None = None,
) -> Report:
    counts = read_versioned(work.rejection_counts, dict[str, int]) if work.rejection_counts.exists() else None
    report = build_report(examples, work.read_schema(), references, encoder, generation=counts)
    with work.acquire_lock():
        report = _add_current_model(work, report)
        _write_report(work, report)
    return report


def update_report(work: WorkDirectory) -> None:
    """Make an existing report describe the current model. Its corpus scores stay."""
    if not work.report_json.exists():
        return
    try:
        report = msgspec.json.decode(work.report_json.read_bytes(), type=Report)
    except msgspec.DecodeError as error:
        raise InputError(
            f"the model is in place, but the report is invalid ({error}). Run `aug report`.", work.report_json
        ) from None
    _write_report(work, _add_current_model(work, report))


def _add_current_model(work: WorkDirectory, report: Report) -> Report:
    history = ModelHistory(work)
    model_id = history.current_id
    evaluations = history.read_record(model_id).evaluations if model_id else {}
    return replace(report, model_id=model_id, evaluations=evaluations)


def _write_report(work: WorkDirectory, report: Report) -> None:
    with write_atomically(work.report_json) as json_path, write_atomically(work.report_html) as page_path:
        json_path.write_text(report.to_json() + "\n", encoding="utf-8")
        page_path.write_text(render_page(report), encoding="utf-8")
