"""The report as an HTML page."""

from . import plots, tables
from .content import Report
from .rendering import render_template

MAX_ERRORS = 200


def render_page(report: Report) -> str:
    # Users edit seed examples after reading these errors, so showing test errors would leak the test set.
    names = [name for name in report.evaluations if not name.endswith(" on test")] or list(report.evaluations)
    return render_template(
        __package__,
        "report.html",
        report=report,
        detailed_name=names[-1] if names else None,
        plots=plots,
        tables=tables,
        max_errors=MAX_ERRORS,
    )
