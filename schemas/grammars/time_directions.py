"""Inferring whether a slot's incomplete dates lie in the past or in the future."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from ..example import Example
from ..schema import Direction, DirectionRule, Pool
from .normalization import normalize_expression
from .time_categories import get_direction_sign
from .time_fields import parse_time

_MIN_MAJORITY_FRACTION = 0.75
_MIN_SPECIFIC_VOTES = 2  # One vote under an intent does not overrule the rest of its domain.
# Cue words for the direction, used if a time shows none. 订单 and 订了 are about past orders.
_FUTURE_CUES = re.compile("(?:预[订定约]|订|挂号|提醒|闹钟)(?![单了过的金阅量数率]|记录)|买.{0,20}票")
_PAST_CUES = re.compile("了多少|了几|了哪些|同比|环比|累计|历史|[费易款账话]记录")

_Scope = tuple[str | None, str | None, str | None]  # Slot, domain and intent. None: any.


def infer_directions(
    pools: Mapping[str, Pool],
    examples: Sequence[Example],
    declared: Sequence[tuple[str | None, DirectionRule]],
) -> dict[str, tuple[DirectionRule, ...]]:
    """Return the rules of each slot in `pools`: the `declared` ones, then those that `examples` imply."""
    votes: dict[_Scope, Counter[int]] = defaultdict(Counter)
    # The variants of one template are one piece of evidence.
    unique_votes = {
        (
            example.seed,
            slot.name,
            example.domain,
            example.intent,
            _get_vote(slot.value) or _get_cue_vote(example),
        ): None
        for example in examples
        for slot in example.slots
        if slot.name in pools
    }
    for _, slot_name, domain, intent, vote in unique_votes:
        if vote:
            for scope in {*_list_scopes(slot_name, domain, intent), (slot_name, None, None)}:
                votes[scope][vote] += 1
    labels = dict.fromkeys((example.domain, example.intent) for example in examples)
    rules = {}
    for name, pool in pools.items():
        decisions = [
            DirectionRule(_decide_direction(evidence), domain, intent)
            for domain, intent in labels
            if (evidence := _select_evidence(votes[scope] for scope in _list_scopes(name, domain, intent)))
        ]
        default = (
            _decide_direction(votes[name, None, None])
            if votes[name, None, None]
            else infer_pool_direction(pool)
        )
        # Where labels disagree, the majority says nothing about a domain that has no evidence.
        if {"past", "future"} <= {rule.direction for rule in decisions}:
            default = "current"
        inferred = [rule for rule in decisions if rule.direction != default]
        stated = sorted(
            ((slot, rule) for slot, rule in declared if slot in (None, name)),
            key=lambda entry: (entry[0] is None, entry[1].intent is None, entry[1].domain is None),
        )
        rules[name] = (*(rule for _, rule in stated), *inferred, DirectionRule(default))
    return rules


def get_direction(pool: Pool, domain: str | None, intent: str | None) -> Direction:
    """Return the direction of `pool`'s slot in a question with these labels."""
    for rule in pool.directions:
        if rule.domain in (None, domain) and rule.intent in (None, intent):
            return rule.direction
    return infer_pool_direction(pool, domain)  # Format 1 models store no rules.


def infer_pool_direction(pool: Pool, domain: str | None = None) -> Direction:
    """Return the direction of `pool`'s values: those of `domain` if any has one, and those of seeds first."""
    values = [value for value in pool.values if _get_vote(value.text)]
    values = [value for value in values if value.seen] or values
    values = [value for value in values if domain and value.domain == domain] or [
        value for value in values if domain is None or value.domain is None
    ]
    votes: Counter[int] = Counter()
    for text, count in {value.text: value.seen or 1 for value in values}.items():
        votes[_get_vote(text)] += count
    return _decide_direction(votes)


def _list_scopes(slot: str, domain: str | None, intent: str | None) -> list[_Scope]:
    """Most specific first."""
    scopes: list[_Scope] = [
        (slot, domain, intent),
        (None, domain, intent),
        (slot, domain, None),
        (None, domain, None),
    ]
    return list(dict.fromkeys(scopes))


def _select_evidence(candidates: Iterable[Counter[int]]) -> Counter[int] | None:
    candidates = list(filter(None, candidates))
    return next(
        (votes for votes in candidates if votes.total() >= _MIN_SPECIFIC_VOTES),
        candidates[0] if candidates else None,
    )


def _decide_direction(votes: Counter[int]) -> Direction:
    if not votes or max(votes.values()) < _MIN_MAJORITY_FRACTION * votes.total():
        return "current"
    return "past" if votes[-1] > votes[1] else "future"


@lru_cache(maxsize=4096)
def _get_vote(value: str) -> int:
    """Return -1 if the time `value` is in the past, 1 if it is in the future, and otherwise 0."""
    expression = parse_time(value)
    if expression is None:
        return 0
    return -1 if expression.suffix in ("以来", "至今", "迄今") else get_direction_sign(expression.start)


def _get_cue_vote(example: Example) -> int:
    text = normalize_expression(example.text)
    return bool(_FUTURE_CUES.search(text)) - bool(_PAST_CUES.search(text))
