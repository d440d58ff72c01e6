"""FAQ layouts: a standard question, with its similar questions in other columns or keys."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from ..example import Example
from .markup import parse_markup
from .reading import ReadContext, ensure_list
from .spans import locate_slots
from .tables import normalize_heading

_HEADING = re.compile(
    r"(?:(?:相似|类似|扩展|同义|其他)(?:问[题法句]?|句|说法)(?:列表)?|similar(?:questions?|queries|query)|paraphrases?)"
    r"[\d一二三四五六七八九十]*|(?:问法|说法|例句)[\d一二三四五六七八九十]+"
)
_SEPARATOR = re.compile(r"\n|\|+|#{2,}|[;；]")


@lru_cache(1024)
def is_similar_heading(heading: str) -> bool:
    return _HEADING.fullmatch(normalize_heading(heading)) is not None


def split_questions(cell: Any) -> list[str]:
    parts = _SEPARATOR.split(cell) if isinstance(cell, str) else ensure_list(cell)
    return [part.strip() for part in parts if isinstance(part, str) and part.strip()]


def create_similar_examples(
    standard: Example, questions: Sequence[str], row: int, context: ReadContext
) -> Iterator[Example]:
    """Label `questions` like `standard`. One without markup gets the slots whose values it contains."""
    for marked in map(parse_markup, dict.fromkeys(questions)):
        if (text := marked.text) != standard.text:
            shared = [slot for slot in standard.slots if slot.value in text]
            slots = marked.slots or locate_slots(text, shared, row, context)
            yield replace(standard, text=text, slots=context.filter_valid_slots(text, slots, row))
