"""The report as plain-text tables, shared by the terminal and the HTML page."""

from collections.abc import Mapping
from typing import NamedTuple

from .accuracy import Accuracy
from .content import GroupScores, Report
from .scores import Score

NO_VALUE = "-"


class Metric(NamedTuple):
    title: str
    format: str
    description: str


METRICS = {
    "rep_2": Metric("rep-2", "{:.2f}", "2-grams repeated inside a row, in percent. Lower is better."),
    "rep_3": Metric("rep-3", "{:.2f}", "3-grams repeated inside a row, in percent. Lower is better."),
    "rep_4": Metric("rep-4", "{:.2f}", "4-grams repeated inside a row, in percent. Lower is better."),
    "diversity": Metric("diversity", "{:.4f}", "1 if no row repeats itself. Ignores duplicate rows."),
    "bleu": Metric("BLEU", "{:.1f}", "Phrases shared with the reference, 0 to 100."),
    "mauve": Metric("MAUVE", "{:.3f}", "Closeness to the reference as a distribution, 0 to 1."),
    "copied": Metric("copied", "{:.1f}%", "Rows that are in the reference too. They raise BLEU and MAUVE."),
    "distinct_1": Metric("distinct-1", "{:.1f}%", "Distinct tokens across rows. Higher is more varied."),
    "distinct_2": Metric("distinct-2", "{:.1f}%", "Distinct 2-grams across rows. Higher is more varied."),
    "self_bleu": Metric("self-BLEU", "{:.1f}", "Phrases shared between rows. Lower is more varied."),
    "duplicates": Metric("duplicates", "{:.1f}%", "Rows whose text occurs in an earlier row."),
    "new_wordings": Metric("new wordings", "{:.1f}%", "Rows with a new template, including noisy rows."),
    "domain_balance": Metric("domain balance", "{:.2f}", "1 if all domains are equally common."),
    "intent_balance": Metric("intent balance", "{:.2f}", "1 if all intents are equally common."),
    "value_coverage": Metric("value coverage", "{:.1f}%", "The schema's values that occur in the corpus."),
}
ACCURACY_TITLES = {
    "domain_accuracy": "domain accuracy",
    "intent_accuracy": "intent accuracy",
    "slot_precision": "slot precision",
    "slot_recall": "slot recall",
    "slot_f1": "slot F1",
    "sentence_accuracy": "sentence accuracy",
    "canonical_accuracy": "canonical accuracy",
}


class Table(NamedTuple):
    """The first column names the row; the others hold numbers."""

    title: str
    header: list[str]
    rows: list[list[str]]


class ScoreLine(NamedTuple):
    metric: Metric
    value: str
    details: str  # The spread and the settings, or why the score is withheld.
    withheld: bool


def build_score_lines(report: Report) -> list[ScoreLine]:
    return [
        ScoreLine(metric, _format_value(score, metric), _format_details(score, metric), score.value is None)
        for name, metric in METRICS.items()
        if (score := report.scores.get(name))
    ]


def build_group_table(title: str, groups: Mapping[str, GroupScores]) -> Table:
    columns = list(groups.values())
    rows = [
        ["rows", *(f"{group.rows:,}" for group in columns)],
        ["mean length", *(f"{group.mean_length:.1f}" for group in columns)],
    ]
    rows += [
        [metric.title, *(_format_value(group.scores[name], metric) for group in columns)]
        for name, metric in METRICS.items()
        if name in columns[0].scores
    ]
    return Table(title, ["", *groups], rows)


def build_rejection_table(counts: Mapping[str, int]) -> Table:
    rows = [[reason, f"{count:,}"] for reason, count in counts.items()]
    return Table("Generated rows that were rejected", ["filter", "rows"], rows)


def build_evaluation_table(evaluations: Mapping[str, Accuracy]) -> Table:
    fields = dict(ACCURACY_TITLES)
    if all(accuracy.canonical_accuracy is None for accuracy in evaluations.values()):
        del fields["canonical_accuracy"]  # Few files give canonical values.
    rows = [
        [name, f"{accuracy.rows:,}", *(format_percent(getattr(accuracy, field)) for field in fields)]
        for name, accuracy in evaluations.items()
    ]
    return Table("Models, in percent", ["", "rows", *fields.values()], rows)


def build_label_tables(accuracy: Accuracy) -> list[Table]:
    return [
        Table(
            f"By {kind}",
            [kind, "precision", "recall", "F1", "count"],
            [
                [label, *map(format_percent, (score.precision, score.recall, score.f1)), f"{score.support:,}"]
                for label, score in scores.items()
            ],
        )
        for kind, scores in accuracy.by_label.items()
    ]


def build_value_table(report: Report) -> Table:
    rows = [
        [name, f"{slot.distinct:,}", f"{slot.used:,} of {slot.listed:,}" if slot.listed else NO_VALUE]
        for name, slot in report.values.items()
    ]
    return Table("Slot values", ["slot", "distinct", "listed values used"], rows)


def format_percent(value: float | None) -> str:
    return NO_VALUE if value is None else f"{value:.1f}"


def _format_value(score: Score, metric: Metric) -> str:
    return NO_VALUE if score.value is None else metric.format.format(score.value)


def _format_details(score: Score, metric: Metric) -> str:
    if score.withheld:
        return f"Withheld: {score.withheld.rstrip('.')}."
    settings = score.signature.replace("|", " | ")  # So that lines break between the settings.
    if score.spread:
        return f"{' to '.join(map(metric.format.format, score.spread))} over seeds | {settings}"
    return settings
