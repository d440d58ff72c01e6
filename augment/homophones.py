"""Common characters that sound alike, or that a typo in pinyin would give."""

import re
import warnings
from collections import Counter
from functools import cache
from itertools import accumulate

from .dictionary import COMMON, load_dictionary

Candidates = tuple[list[str], list[float]]  # Characters, and their cumulative weights.

_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
# Sounds that accents merge, and that input methods can treat as equal.
_FUZZY_PINYIN = {"^([zcs])h": r"\1", "^([zcs])(?!h)": r"\1h", "^n": "l", "^l": "n", "ng$": "n", "n$": "ng"}
_CANDIDATES_PER_SYLLABLE = 6  # An input method shows only the first few.


@cache
def _count_characters() -> Counter[str]:
    """Count each character's occurrences in the common words of jieba's dictionary."""
    counts: Counter[str] = Counter()
    for word in load_dictionary(COMMON):
        for char in word.text:
            counts[char] += word.frequency
    return counts


@cache
def _get_syllable(char: str) -> str:
    """Return the usual reading of `char` without its tone, or an empty string."""
    return _strip_tone(_load_readings().get(ord(char), "").partition(",")[0])


@cache
def _load_readings() -> dict[int, str]:
    """Return pypinyin's comma-separated readings by code point."""
    # pypinyin loads its tables with codecs.open, which Python 3.14 deprecates.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        from pypinyin.constants import PINYIN_DICT

    return PINYIN_DICT


@cache
def _strip_tone(reading: str) -> str:
    from pypinyin.contrib.tone_convert import to_normal

    return to_normal(reading)


@cache
def _group_by_syllable() -> dict[str, list[str]]:
    """Map each syllable to its characters, most frequent first."""
    characters: dict[str, list[str]] = {}
    for char, _ in _count_characters().most_common():
        if syllable := _get_syllable(char):
            characters.setdefault(syllable, []).append(char)
    return characters


def _build_candidates(char: str, syllables: list[str]) -> Candidates:
    groups = (_group_by_syllable().get(syllable, [])[:_CANDIDATES_PER_SYLLABLE] for syllable in syllables)
    others = [other for group in groups for other in group if other != char]
    return others, list(accumulate(_count_characters()[other] ** 0.5 for other in others))


@cache
def find_homophones(char: str) -> Candidates:
    return _build_candidates(char, [_get_syllable(char)])


@cache
def find_near_homophones(char: str) -> Candidates:
    """Return characters whose syllable is a fuzzy match for that of `char`, or one key away from it."""
    syllable = _get_syllable(char)
    near = [re.sub(pattern, other, syllable) for pattern, other in _FUZZY_PINYIN.items()]
    for index, letter in enumerate(syllable):
        for row in _KEYBOARD_ROWS:
            if (column := row.find(letter)) >= 0:
                keys = row[max(column - 1, 0) : column + 2]
                near += (syllable[:index] + key + syllable[index + 1 :] for key in keys)
    return _build_candidates(char, [other for other in dict.fromkeys(near) if other != syllable])
