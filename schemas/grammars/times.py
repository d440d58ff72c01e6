"""The grammar of times."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

from .numerals import Script, detect_script, spell_digits, spell_number, to_full_width
from .sampling import iterate_permutation, sample_distinct
from .time_categories import get_direction_sign, get_grain, get_sort_category, is_range
from .time_fields import is_clock_only, parse_integer, parse_time
from .time_forms import Form, build_forms
from .time_ranges import resolve_interval

_YEAR_OFFSETS = range(-8, 2)  # From the current year. The years in the seeds are added.
_SPACED_FRACTION = 0.04  # Of values with digits: 2023 年 5 月.
_TRADITIONAL_FRACTION = 0.02
_TO_TRADITIONAL = str.maketrans("个后号点来时间两这过礼节现", "個後號點來時間兩這過禮節現")
_SORT_REFERENCE_DAY = date(2024, 7, 15)  # In a leap year and a long month, so that every day exists.

# The grains that a slot is likely to take as well, given one that it is seen to take.
_RELATED_GRAINS = {
    "year": ("half", "quarter", "month"),
    "half": ("year", "quarter", "month"),
    "quarter": ("year", "half", "month"),
    "month": ("year", "half", "quarter", "edge", "week", "day", "window", "festival"),
    "edge": ("month", "day"),
    "week": ("month", "weekday", "day", "window"),
    "weekday": ("week", "day"),
    "day": ("weekday", "week", "festival", "distance"),
    "window": ("month", "week"),
    "distance": ("day",),
    "festival": ("day",),
    "clock": ("hours",),
}
_UNSEEN_WEIGHT = 0.25  # Of a related grain, or of ranges if the seeds have none.


class Traits(NamedTuple):
    grain: str
    dated: bool
    direction: int
    is_range: bool
    year: int | None


class TimeGrammar:
    def produce(self, rng: Random, count: int, like: Sequence[str] = ()) -> list[str]:
        seen = [traits for text in like if (traits := _extract_traits(text))]
        years = {date.today().year + offset for offset in _YEAR_OFFSETS}
        years |= {traits.year for traits in seen if traits.year}
        scorer = _FormScorer(seen)
        scripts = Counter(map(detect_script, like))
        # Add-one smoothing, so that a few seeds rule out neither script.
        arabic, spelled = scripts[Script.ARABIC] + 1, scripts[Script.CHINESE] + 1
        full_width = scripts[Script.FULL_WIDTH] + 0.02 * arabic
        groups = []
        for form in build_forms(tuple(sorted(years))):
            weight = form.weight * scorer.score_form(form.heads[0] + form.tails[0])
            script_weights = {Script.ARABIC: float(arabic)}
            if re.search("[0-9]", form.heads[-1] + form.tails[-1]):
                script_weights |= {Script.FULL_WIDTH: full_width, Script.CHINESE: spelled * form.spelled}
                # Downweight digit-only forms if the seeds spell their numbers, as transcripts do.
                weight *= min(1, 2 * sum(script_weights.values()) / (arabic + spelled))
            total = sum(script_weights.values())
            for script, script_weight in script_weights.items():
                groups.append((weight * script_weight / total, _iterate_values(rng, form, script)))
        return sample_distinct(rng, count, groups)

    def can_parse(self, text: str) -> bool:
        return parse_time(text) is not None

    def canonical(self, text: str, now: date) -> dict[str, str | None] | None:
        expression = parse_time(text)
        # `now` may be a datetime, whose time of day must not reach the result.
        interval = resolve_interval(expression, date(now.year, now.month, now.day)) if expression else None
        return interval.to_canonical() if interval else None

    def get_sort_key(self, text: str) -> tuple[str, float] | None:
        expression = parse_time(text)
        if expression is None or is_range(expression) or expression.start.keys() & {"window", "first"}:
            return None
        point = expression.start
        category = get_sort_category(point)
        if category == "bare clock":
            point = point | {"digital": ""}  # 三点 precedes 五点, morning or evening.
        ends = resolve_interval(expression._replace(start=point), _SORT_REFERENCE_DAY)
        if ends is None or get_grain(point) == "day part":
            return None
        day, minute = ends[0]
        return category, (day.toordinal() if day else 0) + (minute or 0) / (24 * 60)


class _FormScorer:
    """Scores a form by its similarity to the traits of a slot's seed values."""

    def __init__(self, seen: Sequence[Traits]) -> None:
        self._seen = seen
        self._grains = dict.fromkeys(
            (name for traits in seen for name in _RELATED_GRAINS.get(traits.grain, ())), _UNSEEN_WEIGHT
        )
        counts = Counter(traits.grain for traits in seen)
        # The square root dampens the sampling noise of a few seeds.
        self._grains |= {
            name: max(_UNSEEN_WEIGHT, (n / max(counts.values())) ** 0.5) for name, n in counts.items()
        }
        self._dated = {traits.dated for traits in seen}
        self._directions = Counter(traits.direction for traits in seen if traits.direction)
        self._has_ranges = any(traits.is_range for traits in seen)

    def score_form(self, sample: str) -> float:
        traits = _extract_traits(sample)
        if traits is None or not self._seen:
            return 1
        if traits.dated not in self._dated:
            return 0
        weight = self._grains.get(traits.grain, 0)
        if traits.direction and self._directions:
            weight *= self._directions[traits.direction] / max(self._directions.values())
        return weight * _UNSEEN_WEIGHT if traits.is_range and not self._has_ranges else weight


def _extract_traits(text: str) -> Traits | None:
    expression = parse_time(text)
    if expression is None:
        return None
    point, grain = expression.start, get_grain(expression.start)
    is_dated = grain != "hours" and not is_clock_only(point)  # A day or longer, not only a time of day.
    year = parse_integer(point["year"]) if len(point.get("year", "")) == 4 else None
    return Traits(grain, is_dated, get_direction_sign(point), is_range(expression), year)


def _iterate_values(rng: Random, form: Form, script: Script) -> Iterator[str]:
    convert: Any = {Script.CHINESE: _spell_numbers, Script.FULL_WIDTH: to_full_width}.get(script, str)
    for index in iterate_permutation(rng, len(form.heads) * len(form.tails)):
        head, tail = divmod(index, len(form.tails))
        yield _vary_typography(rng, convert(form.heads[head]) + convert(form.tails[tail]))


def _vary_typography(rng: Random, text: str) -> str:
    """Occasionally space the digits or use traditional characters, so that models learn to tag both."""
    sample = rng.random()
    if sample < _SPACED_FRACTION and re.search("[0-9][一-鿿]", text):
        return re.sub("(?<=[0-9])(?=[一-鿿])|(?<=[一-鿿])(?=[0-9])", " ", text)
    return text.translate(_TO_TRADITIONAL) if sample > 1 - _TRADITIONAL_FRACTION else text


@lru_cache(maxsize=4096)
def _spell_numbers(text: str) -> str:
    def spell_match(match: re.Match[str]) -> str:
        digits = match[0]
        counting = text[match.end() :].startswith(tuple("个天周年点小分")) and not text.startswith("第")
        return spell_digits(digits) if len(digits) == 4 else spell_number(digits, counting)

    return re.sub("[0-9]+", spell_match, text)
