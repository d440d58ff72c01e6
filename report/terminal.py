"""Scores as tables in the terminal."""

from collections.abc import Collection

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from ..schemas.text import escape_control_characters
from . import tables
from .accuracy import Accuracy
from .content import Report
from .tables import ACCURACY_TITLES, Table, format_percent


def print_accuracy(accuracy: Accuracy) -> None:
    values = {title: getattr(accuracy, field) for field, title in ACCURACY_TITLES.items()}
    for kind, macro in accuracy.macro.items():
        values |= {
            f"{kind} macro precision": macro.precision,
            f"{kind} macro recall": macro.recall,
            f"{kind} macro F1": macro.f1,
        }
    rows = [[title, format_percent(value)] for title, value in values.items() if value is not None]
    _print_table(Table(f"{accuracy.rows:,} rows", ["score", "percent"], rows))


def print_report(report: Report) -> None:
    title = f"{report.rows:,} rows, {report.mean_length:.1f} characters on average"
    if report.comparison:
        title += f"\nBLEU and MAUVE compare {report.comparison}"
    rows = [[line.metric.title, line.value, line.details] for line in tables.build_score_lines(report)]
    _print_table(Table(title, ["score", "value", "settings"], rows), text_columns=(0, 2))
    if len(report.by_method) > 1:
        _print_table(tables.build_group_table("By method", report.by_method))
    if len(report.by_length) > 1:
        _print_table(tables.build_group_table("By length in characters", report.by_length))
    if report.generation:
        _print_table(tables.build_rejection_table(report.generation))
    if report.evaluations:
        _print_table(tables.build_evaluation_table(report.evaluations))


def _print_table(table: Table, text_columns: Collection[int] = (0,)) -> None:
    output = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True, pad_edge=False)
    for index, name in enumerate(table.header):
        header = _to_plain_text(name.replace(" ", "\n"))  # Stacked, to leave room for the row names.
        output.add_column(header, justify="left" if index in text_columns else "right", overflow="fold")
    for row in table.rows:
        output.add_row(*map(_to_plain_text, row))
    Console().print(_to_plain_text(table.title, "bold"), output, "", sep="\n")


def _to_plain_text(text: str, style: str = "") -> Text:
    """Wrap `text`, since rich interprets markup and emoji codes in a str."""
    return Text(escape_control_characters(text), style)
