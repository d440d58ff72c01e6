"""An explanation in the terminal. Numbers repeat what colour shows, for a pipe or a file."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from ...schemas.text import escape_control_characters
from . import formatting
from .explanation import Explanation, Part

MAX_LISTED_CHARACTERS = 8
# The (positive, negative) styles, by the minimum magnitude of a normalized attribution.
STYLES = {0.5: ("black on green3", "black on red1"), 0.15: ("green", "red")}


def print_explanation(explanation: Explanation) -> None:
    text = explanation.answer.text
    lines = [_render_text(text, "bold"), _render_text(formatting.format_summary(explanation))]
    for part in explanation.parts:
        lines += Text(), _render_text(formatting.format_title(part, text), "bold")
        lines += (Text("  ") + line for line in (*_render_attribution(part, text), *_render_evidence(part)))
    Console().print(*lines, sep="\n", soft_wrap=True)


def _render_attribution(part: Part, text: str) -> Iterator[Text]:
    styles = map(_select_style, formatting.normalize_attributions(part.attribution))
    yield Text().join(map(_render_text, text, styles, strict=True))
    ranked = sorted(zip(text, part.attribution.characters, strict=True), key=lambda pair: -abs(pair[1]))
    yield _render_text("  ".join(f"{char} {value:+.2f}" for char, value in ranked[:MAX_LISTED_CHARACTERS]))
    yield _render_text(formatting.format_totals(part.attribution), "dim")


def _render_evidence(part: Part) -> Iterator[Text]:
    if part.evidence:
        for side, contributions in (("for", part.evidence.supporting), ("against", part.evidence.opposing)):
            for contribution in contributions:
                example = contribution.row
                label = getattr(example, part.kind) or "no label"
                line = _render_text(f"{side:7} {contribution.value:+.3f}  {example.text}  [{label}]  ")
                yield line + _render_text(formatting.format_provenance(example), "dim")
    if warning := formatting.format_refit_warning(part):
        yield _render_text(warning)


def _select_style(value: float) -> str:
    return next((styles[value < 0] for minimum, styles in STYLES.items() if abs(value) >= minimum), "")


def _render_text(text: str, style: str = "") -> Text:
    """Render untrusted `text` on one line, never as markup."""
    return Text(escape_control_characters(text).replace("\n", "\\n"), style)
