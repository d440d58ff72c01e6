"""Formatting that the terminal output and the HTML page share."""

from ...schemas.example import Example
from ...schemas.methods import SEED_METHODS
from .explanation import Attribution, Explanation, Part


def format_summary(explanation: Explanation) -> str:
    refusal = ", but refused as off-topic" if explanation.answer.refused else ""
    sentences = [f"Confidence {explanation.answer.confidence:.3f}{refusal}."]
    if explanation.exits > 1:
        sentences.append(f"Predicted at exit {explanation.exit} of {explanation.exits}.")
    if not explanation.parts:
        sentences.append("The model found no slot, and has no domains or intents to choose from.")
    return " ".join([*sentences, f"Weights: {explanation.weights}"])


def format_title(part: Part, text: str) -> str:
    return f"{part.kind} {part.label}" + (f" = {text[slice(*part.span)]}" if part.span else "")


def format_totals(attribution: Attribution) -> str:
    return (
        f"log-odds {attribution.baseline:+.2f} to {attribution.score:+.2f}; "
        f"characters {sum(attribution.characters):+.2f}, of which matches {attribution.from_matches:+.2f}; "
        f"gap {attribution.gap:.1%} in {attribution.steps} steps"
    )


def normalize_attributions(attribution: Attribution) -> list[float]:
    """Scale each character's attribution into [-1, 1]."""
    largest = max(map(abs, attribution.characters)) or 1
    return [value / largest for value in attribution.characters]


def format_provenance(example: Example) -> str:
    seed = "" if example.seed is None else f"seed {example.seed}"
    return ", ".join(filter(None, (seed, None if example.method in SEED_METHODS else example.method)))


def format_refit_warning(part: Part) -> str:
    if part.evidence and part.evidence.refit_label != part.label:
        return f"The refit predicts {part.evidence.refit_label}, so these examples are a partial explanation."
    return ""
