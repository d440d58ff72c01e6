"""Evaluation of the rules on one conversation.

A message can trigger an event (`said`, `followed_by`) or suppress one (`never`, `not_followed_by`). An event
is certain if it holds however the uncertain predictions are resolved, and doubtful if it depends on them.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, field

from ...runtime.prediction import PredictedSlot, Prediction
from ...schemas.text import normalize_text
from .conversations import Conversation, Message
from .rules import FULL_SCORE, Amount, Condition, OrderConstraint, Rule, Rules, normalize_phrase, parse_bound


class Event(Struct, frozen=True):
    rule: str
    category: str | None
    points: int  # Deducted from the score. 0 if `doubtful`.
    doubtful: bool
    evidence: list[Message]


class ConversationResult(Struct, frozen=True):
    """A line of results.jsonl."""

    conversation: str
    score: int
    passed: bool
    message_count: int = field(name="messages")
    events: list[Event]

    def index_events(self) -> dict[int, list[Event]]:
        """Map the `id()` of each evidence message to its events."""
        events = defaultdict(list)
        for event in self.events:
            for message in event.evidence:
                events[id(message)].append(event)
        return events


class _Matches(NamedTuple):
    confident: list[int]  # Message indices, ascending.
    possible: list[int]  # A superset of `confident`.


def score_conversation(conversation: Conversation, rules: Rules) -> ConversationResult:
    """Evaluate `rules` on `conversation`, whose messages must have their predictions."""
    name, messages = conversation
    events = [
        event for rule in rules.rules if (event := _evaluate_rule(rule, messages, rules.min_confidence))
    ]
    score = max(0, FULL_SCORE - sum(event.points for event in events))
    return ConversationResult(name, score, score >= rules.pass_score, len(messages), events)


def is_confident(prediction: Prediction, min_confidence: float) -> bool:
    return not prediction.refused and prediction.confidence >= min_confidence


def _evaluate_rule(rule: Rule, messages: list[Message], threshold: float) -> Event | None:
    said, never = (_match_condition(condition, messages, threshold) for condition in (rule.said, rule.never))
    if never.confident or (rule.said and len(said.possible) < rule.at_least):
        return None
    linked = [_match_condition(link.condition, messages, threshold) for link in rule.constraints]
    for doubtful in (False, True):
        indices = _find_evidence(rule, messages, said, linked, doubtful)
        if indices is None or (never.possible and not doubtful):
            continue
        if doubtful:
            for matches in (never, *linked):
                indices |= set(matches.possible) - set(matches.confident)
        evidence = [messages[index] for index in sorted(indices)]
        return Event(rule.name, rule.category, 0 if doubtful else rule.points, doubtful, evidence)
    return None


def _find_evidence(
    rule: Rule, messages: list[Message], said: _Matches, linked: list[_Matches], doubtful: bool
) -> set[int] | None:
    """Return the indices that trigger `rule`, or None. `doubtful` resolves uncertainty in its favour."""
    triggers = {index: [index] for index in (said.possible if doubtful else said.confident)}
    for link, matches in zip(rule.constraints, linked, strict=True):
        candidates = matches.possible if link.present == doubtful else matches.confident
        for index in list(triggers):
            nearest = _find_nearest_match(link, index, candidates, messages)
            if (nearest is not None) != link.present:
                del triggers[index]
            elif nearest is not None:
                triggers[index].append(nearest)
    if rule.said and len(triggers) < rule.at_least:
        return None
    indices = {index for group in triggers.values() for index in group}
    if rule.never and (rule.never.first or rule.never.last):  # The messages that should have matched.
        indices.update(_select_scope(rule.never, messages))
    return indices


def _find_nearest_match(
    link: OrderConstraint, index: int, candidates: list[int], messages: list[Message]
) -> int | None:
    """Return the one of `candidates` nearest to `index`, in the direction and window of `link`."""
    position = bisect_right(candidates, index) if link.after else bisect_left(candidates, index) - 1
    if not 0 <= position < len(candidates):
        return None
    nearest = candidates[position]
    if link.within_messages is not None and abs(nearest - index) > link.within_messages:
        return None
    seconds = round(abs(messages[nearest].seconds - messages[index].seconds), 3)
    return None if link.within_seconds is not None and seconds > link.within_seconds else nearest


def _select_scope(condition: Condition, messages: list[Message]) -> Sequence[int]:
    speakers = condition.speaker
    indices = [index for index, message in enumerate(messages) if not speakers or message.speaker in speakers]
    return indices[-condition.last :] if condition.last else indices[: condition.first]


def _match_condition(condition: Condition | None, messages: list[Message], threshold: float) -> _Matches:
    matches = _Matches([], [])
    if condition is None:
        return matches
    intents, domains = condition.intent, condition.domain
    label_threshold = threshold if intents or domains else 0
    for index in _select_scope(condition, messages):
        message = messages[index]
        if condition.contains and not any(
            map(normalize_phrase(message.text).__contains__, condition.contains)
        ):
            continue
        possible = confident = not (intents or domains or condition.slot)
        for prediction in message.predictions:
            if (intents and prediction.intent not in intents) or (
                domains and prediction.domain not in domains
            ):
                continue
            confidences = [slot.confidence for slot in prediction.slots if _is_matching_slot(slot, condition)]
            if condition.slot and not confidences:
                continue
            possible = True
            if is_confident(prediction, label_threshold) and max(confidences, default=1) >= threshold:
                confident = True
        if possible:
            matches.possible.append(index)
        if confident:
            matches.confident.append(index)
    return matches


def _is_matching_slot(slot: PredictedSlot, condition: Condition) -> bool:
    if slot.name not in condition.slot:
        return False
    values = map(normalize_text, (slot.value, str(slot.canonical or "")))
    if condition.value and condition.value.isdisjoint(values):
        return False
    if not (condition.above or condition.below):
        return True
    if (amount := parse_bound(slot.value)) is None:
        return False
    return _is_greater(amount, condition.above) and _is_greater(condition.below, amount)


def _is_greater(left: Amount | None, right: Amount | None) -> bool:
    """A missing bound always holds, and a number with no unit is comparable to any quantity."""
    if left is None or right is None:
        return True
    return len({left.unit, right.unit} - {None}) < 2 and left.size > right.size
