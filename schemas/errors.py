"""Invalid user input: its exception, and diagnostics that are collected so that one run reports them all."""

from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

MAX_ERRORS_SHOWN = 50


class InputError(Exception):
    """An error in the user's files or options. The command prints it and exits with 2.

    `message` gives the cause and the remedy. `row` is a 1-based row or line of the file `path`.
    """

    def __init__(self, message: str, path: Path | str | None = None, row: int | None = None) -> None:
        super().__init__(message, path, row)
        self.message, self.path, self.row = message, path, row

    def __str__(self) -> str:
        location = ", ".join(str(part) for part in (self.path, self.row and f"row {self.row}") if part)
        return f"{location}: {self.message}" if location else self.message


class Severity(IntEnum):
    WARNING = 1  # The file can be used as it is.
    LABEL = 2  # A label or a name is invalid. The rest of the row can be read.
    ROW = 3  # The row cannot be read at all.


class Diagnostic(NamedTuple):
    severity: Severity
    message: str
    path: Path
    row: int | None = None
    kind: str = "reading"  # The category in the output of `aug check`.

    @classmethod
    def from_error(cls, error: InputError, path: Path) -> Diagnostic:
        """Convert `error`. `path` applies if `error` names no file."""
        return cls(Severity.ROW, error.message, Path(error.path or path), error.row)

    def to_error(self) -> InputError:
        return InputError(self.message, self.path, self.row)

    def to_json(self) -> dict[str, object]:
        return {"kind": self.kind, "file": str(self.path), "row": self.row, "message": self.message}

    def __str__(self) -> str:
        return str(self.to_error())


class DiagnosticCollector:
    """Collects diagnostics up to the severity `tolerate`, and raises a more severe one as `InputError`."""

    def __init__(self, tolerate: Severity = Severity.ROW) -> None:
        self.tolerate = tolerate
        self.diagnostics: list[Diagnostic] = []

    def record_diagnostic(self, diagnostic: Diagnostic) -> None:
        if diagnostic.severity > self.tolerate:
            raise diagnostic.to_error()
        self.diagnostics.append(diagnostic)

    def add_error(self, message: str, path: Path, row: int | None, kind: str = "reading") -> None:
        """Record an error at `row` of `path` after which reading can continue."""
        self.record_diagnostic(Diagnostic(Severity.LABEL, message, path, row, kind))

    def list_errors(self) -> list[Diagnostic]:
        errors = (diagnostic for diagnostic in self.diagnostics if diagnostic.severity > Severity.WARNING)
        return sorted(errors, key=lambda error: (str(error.path), error.row or 0))

    def raise_errors(self) -> None:
        """Raise one `InputError` that lists the collected errors, if there are any."""
        errors = self.list_errors()
        if len(errors) == 1:
            raise errors[0].to_error()
        if errors:
            lines = [f"{len(errors)} errors.", *map(str, errors[:MAX_ERRORS_SHOWN])]
            if len(errors) > MAX_ERRORS_SHOWN:
                lines.append(f"… and {len(errors) - MAX_ERRORS_SHOWN} more.")
            raise InputError("\n  ".join(lines))
