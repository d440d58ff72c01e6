"""An explanation as an HTML page."""

from ...report.rendering import render_template
from . import formatting
from .explanation import Explanation


def render_page(explanation: Explanation) -> str:
    return render_template(__package__, "explanation.html", explanation=explanation, formatting=formatting)
