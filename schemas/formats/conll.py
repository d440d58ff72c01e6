"""CoNLL-style files: a token and its tag on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from ..errors import Severity
from ..limits import read_bounded_lines
from .corpus import Corpus
from .reading import ReadContext, Rows, quote_value
from .tags import SPACE, TAG, TaggedSentence, TaggedTokens, decode_sentences, tag_examples

_COMMENT = re.compile(r"#\s*([\w-]+)\s*[=:]\s*(.*)")
_INDEX = re.compile(r"[0-9]+(?:[-_.:][0-9]+)?")
_POSITIONED = re.compile(r"(.[^0-9]*)[0-9]+")  # A character and its position in its word, as in 唐0 山1.
_MAX_INDEX_COLUMNS = 4
_SAMPLE_LINES = 10_000


class _Layout(NamedTuple):
    leading_columns: int  # Columns of indices or offsets before the token.
    trailing_columns: int  # The same, after the tag.
    has_positions: bool

    def select_token_and_tag(self, fields: list[str]) -> tuple[str, str]:
        *tokens, tag = fields[self.leading_columns : len(fields) - self.trailing_columns] or fields
        token = tokens[0] if tokens else SPACE
        if self.has_positions and token.isascii() and token.isdigit() and len(token) == 1:
            return SPACE, tag
        if self.has_positions and (match := _POSITIONED.fullmatch(token)):
            return match[1], tag
        return token, tag


def is_tagged(line: str) -> bool:
    fields = line.split()
    return len(fields) > 1 and TAG.fullmatch(fields[-1]) is not None


def read_conll(context: ReadContext) -> Rows:
    """Yield each sentence of `context.path`, numbered by its first line."""
    return decode_sentences(list(_parse_sentences(context, _detect_layout(context.path))), context)


def _detect_layout(path: Path) -> _Layout:
    lines = map(str.strip, islice(read_bounded_lines(path), _SAMPLE_LINES))
    rows = [line.split() for line in lines if not _COMMENT.fullmatch(line) and "-DOCSTART-" not in line]
    rows = [fields for fields in rows if len(fields) > 1]
    leading = _count_index_columns(rows)
    trailing = _count_index_columns([fields[leading:][::-1] for fields in rows])
    tokens = [fields[leading] for fields in rows if len(fields) > leading + trailing + 1]
    positioned = [token for token in tokens if _POSITIONED.fullmatch(token)]
    has_positions = len(positioned) >= 0.9 * len(tokens) and not "".join(positioned).isascii()
    return _Layout(leading, trailing, has_positions)


def _count_index_columns(rows: list[list[str]]) -> int:
    """Count the leading columns that hold only indices and leave a token and a tag after them."""
    count = 0
    while (
        count < _MAX_INDEX_COLUMNS
        and all(len(fields) > count and _INDEX.fullmatch(fields[count]) for fields in rows)
        and 2 * sum(len(fields) > count + 2 for fields in rows) > len(rows) > 1
    ):
        count += 1
    return count


def _parse_sentences(context: ReadContext, layout: _Layout) -> Iterator[TaggedSentence]:
    numbered_lines = enumerate(read_bounded_lines(context.path), 1)
    for _, group in groupby(numbered_lines, key=lambda item: item[1].isspace()):
        lines = list(group)
        tagged: TaggedTokens = []
        labels = {}
        for row, line in lines:
            fields = line.split()
            if not fields or fields[0] == "-DOCSTART-":
                continue
            if comment := not tagged and _COMMENT.fullmatch(line.strip()):
                labels[comment[1].lower()] = comment[2]
            elif len(fields) > 1:
                tagged.append(layout.select_token_and_tag(fields))
            elif line[0].isspace() and TAG.fullmatch(fields[0]):
                tagged.append((SPACE, fields[0]))
            elif tagged and row == lines[-1][0] and len(fields[0]) > 1:
                labels["intent"] = fields[0]
            else:
                message = f"the token {quote_value(fields[0])} has no tag. Add one, such as O."
                context.add_diagnostic(Severity.LABEL, message, row)
                tagged.append((fields[0], "O"))
        if tagged:
            yield TaggedSentence(lines[0][0], tagged, labels.get("intent"), labels.get("domain"))


def write_conll(corpus: Corpus, path: Path, scheme: str) -> None:
    """Write `corpus` to `path` with the tags of `scheme`: bio, bioes or bmes."""
    with path.open("w", encoding="utf-8") as file:
        for tagged in tag_examples(corpus.rows, scheme):
            file.write("".join(f"{token} {tag}\n" for token, tag in tagged) + "\n")
