"""Label-preserving noise: one typo, one surface edit (filler, punctuation, width or case), or both."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from random import Random

from msgspec.structs import replace

from ..schemas.example import Example, Slot
from ..schemas.grammars.numerals import to_full_width
from ..schemas.grammars.quantities import AMOUNT
from ..schemas.grammars.time_patterns import TIME
from .dictionary import HANZI
from .homophones import Candidates, find_homophones, find_near_homophones

Slots = Sequence[Slot]
Edit = tuple[int, int, str]  # Start, end, and the replacement for text[start:end].
NoiseFunction = Callable[[str, Slots, Random], Edit | None]

_BOTH_PROBABILITY = 0.25
_MAX_ATTEMPTS = 4
_MIN_LENGTH_TO_SUBSTITUTE = 3  # In a shorter slot value, a substitution gives a different word.
_MIN_LENGTH_TO_REORDER = 4  # Likewise for a deletion or a swap.
_MIN_PLAIN_LENGTH = 6

_HANZI_NUMERALS = "零〇一二两三四五六七八九十百千万亿半几壹贰叁肆伍陆柒捌玖拾"
_NUMERALS = frozenset("0123456789０１２３４５６７８９" + _HANZI_NUMERALS)
_NEGATIONS = frozenset("不没无非未别勿否莫甭")
_POLARITY_CHARACTERS = frozenset("最哪上下前后高低大小多少增减加升降涨跌开关买卖正负")
# Never deleted, moved or inserted, since one of these can change the meaning.
_PROTECTED = _NUMERALS | _NEGATIONS | _POLARITY_CHARACTERS
_ASCII = "".join(map(chr, range(0x20, 0x7F)))
# Every character that can be part of a time or an amount.
_GRAMMAR_CHARACTERS = frozenset(TIME + AMOUNT + _ASCII + to_full_width(_ASCII) + "\u3000")

_START_FILLERS = ["嗯", "呃", "那个", "哎", "嗯，", "呃，", "那个，", "哎，", "嗯那个", "就是那个", "对了，"]
_SLOT_FILLERS = ("那个", "呃", "嗯", "就是", "那个那个")
_FINAL_PARTICLES = ("啊", "呀", "哈", "哦", "呗")
_FINAL_PUNCTUATION = "？?。.！!"

_LETTERS = re.compile("[A-Za-z]")
_WORDS = re.compile("[0-9A-Za-z０-９Ａ-Ｚａ-ｚ]+(?:[.．][0-9０-９]+)?[%％]?")
# A word that follows a number may be a unit, whose case matters: mW is not MW.
_CASED_WORDS = re.compile(r"(?<![\dA-Za-zＡ-Ｚａ-ｚ/°一二两三四五六七八九十百千万亿半])(?<!\d )[A-Za-z]+")
_COMMAS = re.compile(r"(?<!\d)[，,、](?!\d)")


def add_noise(example: Example, rng: Random) -> Example:
    """Return `example` with one or two edits, and exact spans. An edited value keeps a `canonical`."""
    text, slots = example.text, example.slots
    chinese = _is_mostly_chinese(text)
    draw = rng.random()
    edit = _sample_edit(_TYPOS, text, slots, rng) if chinese and draw < (1 + _BOTH_PROBABILITY) / 2 else None
    if edit:
        text, slots = _apply_edit(text, slots, *edit)
    if not edit or draw < _BOTH_PROBABILITY:
        edit = _sample_edit(_SURFACE_EDITS if chinese else _LATIN_SURFACE_EDITS, text, slots, rng)
        text, slots = _apply_edit(text, slots, *(edit or _toggle_final_punctuation(text, slots, rng)))
    return replace(example, text=text, slots=slots, method="noise")


def _is_mostly_chinese(text: str) -> bool:
    """A Chinese name does not make an English question Chinese."""
    return 2 * len(HANZI.findall(text)) > len(_LETTERS.findall(text))


def _sample_edit(functions: Sequence[NoiseFunction], text: str, slots: Slots, rng: Random) -> Edit | None:
    for _ in range(_MAX_ATTEMPTS):
        if edit := _choose_option(functions, rng)(text, slots, rng):
            return edit
    return None


def _apply_edit(text: str, slots: Slots, start: int, end: int, new: str) -> tuple[str, tuple[Slot, ...]]:
    """An edit that changes the length must not cross a slot boundary."""
    text = text[:start] + new + text[end:]
    shift = len(new) - (end - start)
    moved = []
    for slot in slots:
        if slot.start >= end:
            slot = Slot(slot.name, slot.value, slot.start + shift, slot.end + shift, slot.canonical)
        elif slot.end > start and (value := text[slot.start : slot.end + shift]) != slot.value:
            slot = Slot(slot.name, value, slot.start, slot.end + shift, slot.canonical or slot.value)
        moved.append(slot)
    return text, tuple(moved)


def _choose_option[T](options: Sequence[T], rng: Random) -> T:
    return options[int(rng.random() * len(options))]  # Much faster than `rng.choice`.


def _validate_typo(text: str, slots: Slots, start: int, end: int, new: str, min_length: int) -> Edit | None:
    """Return the edit if it preserves every label and overlaps no slot value under `min_length`."""
    old = text[start:end]
    before, after = text[max(start - 1, 0) : start], text[end : end + 1]
    if new == old or not _PROTECTED.isdisjoint(old + new) or before in _NUMERALS or after in _NUMERALS:
        return None
    if before in _NEGATIONS or not "一" <= old[0] <= "鿿" or not "一" <= old[-1] <= "鿿":
        return None
    for slot in slots:
        overlaps = slot.start < end and start < slot.end
        if overlaps and (start < slot.start or slot.end < end or len(slot.value) < min_length):
            return None
    if _may_contain_value(before + old + after) or _may_contain_value(before + new + after):
        return None
    return start, end, new


def _may_contain_value(text: str) -> bool:
    """Whether two adjacent characters could belong to a time or an amount. Far faster than parsing."""
    return any(left in _GRAMMAR_CHARACTERS and right in _GRAMMAR_CHARACTERS for left, right in pairwise(text))


def _substitute_character(
    find: Callable[[str], Candidates], text: str, slots: Slots, rng: Random
) -> Edit | None:
    index = int(rng.random() * len(text))
    others, weights = find(text[index])
    if not others:
        return None
    other = others[bisect(weights, rng.random() * weights[-1])]
    return _validate_typo(text, slots, index, index + 1, other, _MIN_LENGTH_TO_SUBSTITUTE)


def _swap_characters(text: str, slots: Slots, rng: Random) -> Edit | None:
    index = int(rng.random() * (len(text) - 1))
    swapped = text[index : index + 2][::-1]
    return _validate_typo(text, slots, index, index + 2, swapped, _MIN_LENGTH_TO_REORDER)


def _repeat_character(text: str, slots: Slots, rng: Random) -> Edit | None:
    index = int(rng.random() * len(text))
    return _validate_typo(text, slots, index, index + 1, text[index] * 2, _MIN_LENGTH_TO_SUBSTITUTE)


def _delete_character(text: str, slots: Slots, rng: Random) -> Edit | None:
    index = int(rng.random() * len(text))
    # A short template has no redundancy, and a single 和 or 比 between slots is all that relates them.
    plain_length = len(text) - sum(len(slot.value) for slot in slots)
    adjacent_slots = sum((slot.end == index) + (slot.start == index + 1) for slot in slots)
    if plain_length < _MIN_PLAIN_LENGTH or adjacent_slots == 2:
        return None
    return _validate_typo(text, slots, index, index + 1, "", _MIN_LENGTH_TO_REORDER)


def _insert_filler(text: str, slots: Slots, rng: Random) -> Edit | None:
    """Insert a spoken filler at the start, at the end, or before a slot."""
    draw = rng.random()
    if draw < 0.3 and slots:
        index = _choose_option(slots, rng).start
        if index and (text[index - 1] in _PROTECTED or _may_contain_value(text[index - 1 : index + 1])):
            return None
        return index, index, _choose_option(_SLOT_FILLERS, rng)
    if draw < 0.75:
        return 0, 0, _choose_option(_START_FILLERS, rng)
    index = _find_content_end(text, slots)
    has_particle = text[index - 1] in "吗呢吧啊呀哈哦呗"
    return None if has_particle else (index, index, _choose_option(_FINAL_PARTICLES, rng))


def _find_content_end(text: str, slots: Slots) -> int:
    return max(len(text.rstrip(_FINAL_PUNCTUATION)), slots[-1].end if slots else 0)


def _toggle_final_punctuation(text: str, slots: Slots, rng: Random) -> Edit:
    index = _find_content_end(text, slots)
    if 0 < index < len(text):
        return index, len(text), ""
    return len(text), len(text), _choose_option("？？?。！" if _is_mostly_chinese(text) else "?.!", rng)


def _replace_comma(text: str, slots: Slots, rng: Random) -> Edit | None:
    """Replace a comma outside the slots by another comma or a space."""
    match = _COMMAS.search(text)
    if match is None or any(slot.start <= match.start() < slot.end for slot in slots):
        return None
    start, end = match.span()
    between_words = _may_contain_value(text[start - 1 : start] + text[end : end + 1])
    return start, end, _choose_option(("，," if between_words else "，, ").replace(match[0], ""), rng)


def _toggle_width(word: str, rng: Random) -> str:
    return to_full_width(word) if word.isascii() else unicodedata.normalize("NFKC", word)


def _toggle_case(word: str, rng: Random) -> str:
    return _choose_option((word.upper(), word.title()), rng) if word.islower() else word.lower()


def _edit_word(
    pattern: re.Pattern[str], convert: Callable[[str, Random], str], text: str, slots: Slots, rng: Random
) -> Edit | None:
    if not (matches := list(pattern.finditer(text))):
        return None
    match = _choose_option(matches, rng)
    return *match.span(), convert(match[0], rng)


# Repetition in these tuples sets a function's sampling weight.
_TYPOS: tuple[NoiseFunction, ...] = (
    *[partial(_substitute_character, find_homophones)] * 4,
    partial(_substitute_character, find_near_homophones),
    _swap_characters,
    _repeat_character,
    _delete_character,
)
_WIDTH_EDIT: NoiseFunction = partial(_edit_word, _WORDS, _toggle_width)
_CASE_EDIT: NoiseFunction = partial(_edit_word, _CASED_WORDS, _toggle_case)
_SURFACE_EDITS = (*[_insert_filler] * 3, _toggle_final_punctuation, _replace_comma, _WIDTH_EDIT, _CASE_EDIT)
_LATIN_SURFACE_EDITS = (_CASE_EDIT, _CASE_EDIT, _toggle_final_punctuation)
