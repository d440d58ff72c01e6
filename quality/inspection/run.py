"""The entry point of inspection: conversations to scores, a page and a review sheet, in constant memory."""

import sqlite3
from contextlib import closing
from pathlib import Path

from msgspec.json import encode

from ...runtime.model import Model
from ...schemas.errors import InputError
from ...schemas.storage.atomic import validate_no_overwrite
from ...training.progress import track_progress
from .conversations import ConversationStore
from .events import score_conversation
from .inference import attach_predictions
from .outputs import Outputs
from .review import ReviewSheet
from .rules import Rules
from .summary import Summary


def inspect_file(path: Path, rules: Rules, model: Model, outputs: Outputs) -> Summary:
    """Score the conversations at `path` by `rules` over the predictions of `model`, and write `outputs`."""
    for report_path in outputs.reports:
        validate_no_overwrite(report_path, path)
    outputs.validate_unchanged(*outputs.reports)
    try:
        with closing(sqlite3.connect("")) as database:  # A temporary file, deleted even after SIGKILL.
            store = ConversationStore(path, rules, database)
            return _write_reports(store, ReviewSheet(database, rules.min_confidence), rules, model, outputs)
    except sqlite3.OperationalError as error:
        message = f"cannot sort the messages on disk ({error}). Set TMPDIR to a directory with free space."
        raise InputError(message) from None


def _write_reports(
    store: ConversationStore, sheet: ReviewSheet, rules: Rules, model: Model, outputs: Outputs
) -> Summary:
    summary = Summary(rules, store.empty_message_count)
    progress = track_progress(range(store.conversation_count), "Inspecting")
    conversations = (conversation for _, conversation in zip(progress, store, strict=True))
    with outputs.write_files(*outputs.reports) as (page_path, results_path, sheet_path):
        with results_path.open("wb") as file:
            for conversation in attach_predictions(conversations, model):
                result = score_conversation(conversation, rules)
                file.write(encode(result) + b"\n")
                summary.add_conversation(conversation, result)
                sheet.add_conversation(conversation, result)
        summary.omitted_review_count = sheet.write_workbook(sheet_path)
        page_path.write_text(summary.render_page(), encoding="utf-8")
    return summary
