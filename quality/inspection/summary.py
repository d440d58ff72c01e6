"""Totals over all conversations, and the summary page, whose size is bounded whatever the input's."""

from bisect import insort
from collections import Counter
from typing import NamedTuple

from ...report.rendering import render_template
from ...report.tables import Table
from .conversations import Conversation, Message
from .events import ConversationResult, is_confident
from .rules import FULL_SCORE, Rules

MAX_LOWEST_CONVERSATIONS = 20
MAX_MESSAGES = 30  # Per conversation shown.
MAX_RULE_EXCERPTS = 3  # Per rule, and also the messages per excerpt.
MAX_TEXT_LENGTH = 200


class MessageView(NamedTuple):
    time: str
    speaker: str
    text: str
    labels: list[str]
    rules: list[str]


class Excerpt(NamedTuple):
    name: str
    score: int
    events: list[str]
    messages: list[MessageView]
    omitted_count: int


class Summary:
    def __init__(self, rules: Rules, empty_count: int) -> None:
        self.rules, self.empty_count = rules, empty_count
        self.conversation_count = self.failed_count = 0
        self.message_count = self.long_count = self.uncertain_count = self.omitted_review_count = 0
        self.score_counts: Counter[int] = Counter()
        self.certain_counts: Counter[str] = Counter()  # Events by rule name.
        self.doubtful_counts: Counter[str] = Counter()
        self.rule_excerpts: dict[str, list[Excerpt]] = {rule.name: [] for rule in rules.rules}
        self.lowest: list[Excerpt] = []  # By ascending score.

    def add_conversation(self, conversation: Conversation, result: ConversationResult) -> None:
        self.conversation_count += 1
        self.failed_count += not result.passed
        self.score_counts[result.score] += 1
        self.message_count += result.message_count
        threshold = self.rules.min_confidence
        for message in conversation.messages:
            self.long_count += message.predictions[0].text != message.text
            self.uncertain_count += not all(is_confident(item, threshold) for item in message.predictions)
        for event in result.events:
            (self.doubtful_counts if event.doubtful else self.certain_counts)[event.rule] += 1
            if not event.doubtful and len(excerpts := self.rule_excerpts[event.rule]) < MAX_RULE_EXCERPTS:
                excerpts.append(self._build_excerpt(result, event.evidence, MAX_RULE_EXCERPTS))
        cutoff = self.lowest[-1].score if len(self.lowest) == MAX_LOWEST_CONVERSATIONS else FULL_SCORE
        if result.score < cutoff:
            excerpt = self._build_excerpt(result, conversation.messages, MAX_MESSAGES)
            insort(self.lowest, excerpt, key=lambda excerpt: excerpt.score)
            del self.lowest[MAX_LOWEST_CONVERSATIONS:]

    @property
    def mean_score(self) -> float:
        return sum(score * count for score, count in self.score_counts.items()) / self.conversation_count

    def render_page(self) -> str:
        return render_template(__package__, "summary.html", summary=self)

    def build_rule_table(self) -> Table:
        rows = []
        for rule in self.rules.rules:
            counts = (f"{counter[rule.name]:,}" for counter in (self.certain_counts, self.doubtful_counts))
            rows.append([rule.name, rule.category or "", str(rule.points), *counts])
        return Table("Conversations by rule", ["rule", "category", "points", "events", "doubtful"], rows)

    def build_score_table(self) -> Table:
        bins = Counter(score // 10 * 10 for score in self.score_counts.elements())
        rows = []
        for low, count in sorted(bins.items(), reverse=True):
            label = f"{low} to {low + 9}" if low < FULL_SCORE else str(low)
            rows.append([label, f"{count:,}", f"{count / bins.total():.1%}"])
        return Table("Conversations by score", ["score", "conversations", "share"], rows)

    def _build_excerpt(self, result: ConversationResult, messages: list[Message], limit: int) -> Excerpt:
        """Keep `limit` of `messages`, in their order. Evidence has priority."""
        events = result.index_events()
        indices = sorted(range(len(messages)), key=lambda index: id(messages[index]) not in events)[:limit]
        views = []
        for message in (messages[index] for index in sorted(indices)):
            rules = [event.rule + "?" * event.doubtful for event in events.get(id(message), [])]
            time, text = _truncate_text(message.time), _truncate_text(message.text)
            views.append(MessageView(time, message.speaker, text, self._format_labels(message), rules))
        badges = [f"{event.rule} {'?' if event.doubtful else -event.points}" for event in result.events]
        name = _truncate_text(result.conversation)
        return Excerpt(name, result.score, badges, views, len(messages) - len(views))

    def _format_labels(self, message: Message) -> list[str]:
        labels = []
        for prediction in message.predictions[:MAX_MESSAGES]:
            if label := prediction.intent or prediction.domain:
                labels.append(label + "?" * (not is_confident(prediction, self.rules.min_confidence)))
            labels += [f"{slot.name}: {_truncate_text(slot.value)}" for slot in prediction.slots]
        return list(dict.fromkeys(labels))[:10]


def _truncate_text(text: str) -> str:
    return text if len(text) <= MAX_TEXT_LENGTH else f"{text[:MAX_TEXT_LENGTH]}… ({len(text):,} characters)"
