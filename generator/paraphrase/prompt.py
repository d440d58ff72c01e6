"""Formatting a template as a prompt with placeholders, and parsing the reply into templates."""

import re
from collections import Counter

from ...augment.dictionary import is_chinese
from ...schemas.example import Slot
from ...schemas.methods import PARAPHRASE_METHOD
from ...schemas.schema import Template

PARAPHRASES_PER_REQUEST = 5

_PROMPT = """\
请把下面的问句改写成{count}种不同的说法，正式、简短、口语的都要有。
要求：
- 意思和语言都不变，不增加条件，也不减少条件。
- 花括号里的是占位符。每个占位符原样保留，恰好出现一次，位置可以调换。不要填入具体内容。
- 每行写一句，以“1. ”这样的序号开头。不要解释，不要加注。
{intent}问句：{template}"""
_PROMPT_LINES = {line.removeprefix("- ") for line in _PROMPT.splitlines()}  # A weak model echoes them.

_LIST_MARKER = re.compile(r"\s*(?:[(（]?\d{1,2}[.．、)）:：]|[-*•])\s*")
_QUOTES = " \t\"'“”「」`*"
# One that the original lacks indicates a comment or a malformed placeholder.
_COMMENT_CHARACTERS = frozenset('{}｛｝[]【】()（）<>:："“”*`|\\→')
_LATIN_WORD = re.compile(r"[A-Za-z]+")
_MAX_LENGTH_RATIO, _LENGTH_MARGIN = 3, 30  # A paraphrase's plain text is at most ratio * original + margin.


class ParaphraseRequest:
    """The request to paraphrase `template`. `prompt` contains none of its slot values."""

    def __init__(self, template: Template) -> None:
        self._template, example = template, template.example
        totals, seen = Counter(slot.name for slot in example.slots), Counter[str]()
        self._slot_indices: dict[str, int] = {}  # By placeholder.
        text = self._plain_text = ""
        for piece in example.split_pieces():
            if isinstance(piece, Slot):
                seen[piece.name] += 1
                suffix = f"#{seen[piece.name]}" if totals[piece.name] > 1 else ""
                piece = f"{{{piece.name}{suffix}}}"
                self._slot_indices[piece] = len(self._slot_indices)
            else:
                self._plain_text += piece
            text += piece
        intent = f"意图：{example.intent}\n" if example.intent else ""
        self.prompt = _PROMPT.format(count=PARAPHRASES_PER_REQUEST, intent=intent, template=text)

    def extract_lines(self, reply: str) -> list[str]:
        """Return the list items of `reply`, or all its lines if it has none."""
        lines = reply.splitlines()
        items = [line[marker.end() :] for line in lines if (marker := _LIST_MARKER.match(line))]
        # Without placeholders to check, only a list marker distinguishes a paraphrase from a refusal.
        proposals = items if items or not self._slot_indices else lines
        return [text for line in proposals if (text := line.strip(_QUOTES)) and text not in _PROMPT_LINES]

    def parse_line(self, line: str) -> Template | None:
        """Return `line` with the original's values and labels, if it has each placeholder exactly once."""
        indices = self._slot_indices
        parts = re.split(f"({'|'.join(map(re.escape, indices))})", line) if indices else [line]
        placeholders, plain_text = parts[1::2], "".join(parts[::2])
        if sorted(placeholders) != sorted(indices) or self._has_extraneous_text(plain_text):
            return None
        example, groups = self._template.example, self._template.groups
        pieces = [example.slots[indices[part]] if part in indices else part for part in parts]
        groups = groups and tuple(groups[indices[placeholder]] for placeholder in placeholders)
        return Template(example.with_pieces(pieces, method=PARAPHRASE_METHOD), groups)

    def _has_extraneous_text(self, plain_text: str) -> bool:
        new_latin_words = set(_LATIN_WORD.findall(plain_text)) - set(_LATIN_WORD.findall(self._plain_text))
        return bool(
            len(plain_text) > _MAX_LENGTH_RATIO * len(self._plain_text) + _LENGTH_MARGIN
            or _COMMENT_CHARACTERS.intersection(plain_text).difference(self._plain_text)
            or (new_latin_words and is_chinese(self._template.example.text))
        )
