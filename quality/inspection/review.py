"""The review sheet, in which the user checks the model's predictions."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from msgspec import msgpack

from ...schemas.example import Example, Slot
from ...schemas.formats.markup import to_markup
from ...schemas.formats.workbooks import write_sheet
from .conversations import Conversation
from .events import ConversationResult, is_confident

MAX_ROWS = 5000
EDITABLE_COLUMNS = ("message", "domain", "intent")  # Not `text`, so that the sheet is not read as a corpus.
PREDICTED_SEPARATOR = " | "  # The `predicted` column joins the editable cells, so that edits can be detected.

_OTHER_COLUMNS = ("right", "confidence", "why", "times", "conversation", "row", "speaker", "predicted")
_DOUBTFUL, _CERTAIN, _NO_EVENT = range(3)  # Sort ranks. Corrections that could change a score come first.


class ReviewSheet:
    """Collects in `database` each prediction that is evidence, refused, or below `min_confidence`."""

    def __init__(self, database: sqlite3.Connection, min_confidence: float) -> None:
        self._database, self._min_confidence = database, min_confidence
        columns = "text, rank, confidence, why, conversation, row, speaker, domain, intent, slots"
        database.execute(f"CREATE TABLE review ({columns})")

    def add_conversation(self, conversation: Conversation, result: ConversationResult) -> None:
        events_by_message = result.index_events()
        rows = []
        for message in conversation.messages:
            events = events_by_message.get(id(message), [])
            for prediction in message.predictions:
                reasons = [event.rule + " (doubtful)" * event.doubtful for event in events]
                if not is_confident(prediction, self._min_confidence):
                    reasons.append("refused" if prediction.refused else "low confidence")
                if not reasons:
                    continue
                rank = min((_DOUBTFUL if event.doubtful else _CERTAIN for event in events), default=_NO_EVENT)
                spans = [(slot.name, slot.value, slot.start, slot.end) for slot in prediction.slots]
                source = conversation.name, message.row, message.speaker
                labels = prediction.domain or "", prediction.intent or "", msgpack.encode(spans)
                why = "; ".join(reasons)
                rows.append((prediction.text, rank, prediction.confidence, why, *source, *labels))
        self._database.executemany("INSERT INTO review VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def write_workbook(self, path: Path) -> int:
        """Write the first MAX_ROWS distinct texts to `path`, and return the number omitted."""
        write_sheet(self._iterate_rows(), path)
        (text_count,) = self._database.execute("SELECT count(DISTINCT text) FROM review").fetchone()
        return max(0, text_count - MAX_ROWS)

    def _iterate_rows(self) -> Iterator[list[str]]:
        yield [*EDITABLE_COLUMNS, *_OTHER_COLUMNS]
        # With min(), SQLite takes the bare columns from the row that has the minimum.
        rows = self._database.execute(
            "SELECT min(rank), text, slots, domain, intent, confidence, why, count(*),"
            " conversation, row, speaker FROM review GROUP BY text ORDER BY 1, confidence, text LIMIT ?",
            [MAX_ROWS],
        )
        for _, text, slots, domain, intent, confidence, *details in rows:
            example = Example(text=text, slots=tuple(Slot(*span) for span in msgpack.decode(slots)))
            editable = [to_markup(example), domain, intent]
            yield [*editable, "", f"{confidence:.2f}", *map(str, details), PREDICTED_SEPARATOR.join(editable)]
