r"""`[value](slot)` markup. Other brackets are literal, and `\` escapes any bracket."""

import re
from typing import Any

from ..example import Example, Slot
from .names import QUOTES, strip_quotes

_SPECIAL = r"[\\\[\]()［【]"
_AMBIGUOUS = re.compile(r"[\\\[\]［【]")
_CHARACTER = rf"(?:\\{_SPECIAL}|[^\[\]])"
_QUOTE = f"[{QUOTES}]"
# Chinese input methods produce full-width parentheses, or a space before them. The name must be one word.
LOOSE_NAME = rf"[ \u3000]*+[(（][ ]*+{_QUOTE}?(?P<loose_name>[^\W\d][\w./@!-]*+){_QUOTE}?[ ]*+[)）]"
_TOKEN = re.compile(
    rf"""
    \\{_SPECIAL}
    | \[ (?P<value> (?: {_CHARACTER} | \[ {_CHARACTER}*+ \] (?!\() )++ ) \]
      (?: \( [ ]*+ (?P<name> {_QUOTE}? (?:\w|\\\S) (?:\\.|[^\[\]()\\\n:])*+ )
            (?: : (?P<canonical> [^\[\]()\n]*+ ) )? \)
        | {LOOSE_NAME} )
    | [［\[] (?P<wide_value> [^\[\]［］\\]++ ) [］\]] {LOOSE_NAME.replace("loose_name", "wide_name")}
    # 【通知】（重要） is prose, so these brackets need an ASCII name.
    | 【 (?P<lenticular_value> [^\[\]【】\\]++ ) 】
      [ ]*+ [(（] (?P<ascii_name> [A-Za-z][A-Za-z0-9_./@!-]*+ ) [)）]
    """,
    re.VERBOSE,
)


def parse_markup(line: str, **labels: Any) -> Example:
    """Parse `line` into an example whose other fields (domain, intent, seed…) are `labels`."""
    text, position, slots = "", 0, []
    for match in _TOKEN.finditer(line):
        text += line[position : match.start()]
        position = match.end()
        if value := match["value"] or match["wide_value"] or match["lenticular_value"]:
            name = match["name"] or match["loose_name"] or match["wide_name"] or match["ascii_name"]
            if "\\" in match[0]:
                name, value = re.sub(r"\\(.)", r"\1", name), re.sub(rf"\\({_SPECIAL})", r"\1", value)
            canonical = match["canonical"] and strip_quotes(match["canonical"])
            start = len(text)
            slots.append(Slot(strip_quotes(name), value, start, start + len(value), canonical or None))
        text += value or match[0][1]  # Without a value, the match is an escaped character.
    return Example(text=text + line[position:], slots=tuple(slots), **labels)


def to_markup(example: Example) -> str:
    """Format `example` as markup. Brackets are escaped only if `parse_markup` would misread the line."""
    pieces = example.split_pieces()
    line = "".join(piece if isinstance(piece, str) else f"[{piece.value}]({piece.name})" for piece in pieces)
    has_plain_names = all(slot.name.isidentifier() and slot.name.isascii() for slot in example.slots)
    if has_plain_names and not _AMBIGUOUS.search(example.text):
        return line
    parsed = parse_markup(line)
    if parsed.text == example.text and parsed.wording() == example.wording():
        return line
    return "".join(map(_escape_piece, pieces))


def _escape_piece(piece: str | Slot) -> str:
    if isinstance(piece, str):
        return _AMBIGUOUS.sub(r"\\\g<0>", piece)
    name = re.sub(rf"^\W|:|{_SPECIAL}", r"\\\g<0>", piece.name)
    return f"[{_escape_piece(piece.value)}]({name})"
