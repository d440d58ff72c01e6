"""Convert between tagged tokens (BIO, BIOES, BMES) and text with spans."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..errors import Severity
from ..example import Example, Slot
from .names import strip_quotes
from .reading import ReadContext, Rows, quote_value
from .spans import remove_whitespace

SPACE = "▁"  # Stands for a space, which is the column separator in token files.
TAG = re.compile(r"[Oo]|(?P<prefix>[BIMESLUbimeslu])[-_](?P<name>\S+)")
_HANZI = re.compile("[\u3000-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
# The prefix of a slot's only, first, inner and last token.
_PREFIXES = {"bio": tuple("BBII"), "bioes": tuple("SBIE"), "bmes": tuple("SBME")}

type TaggedTokens = list[tuple[str, str]]  # (token, tag)


class TaggedSentence(NamedTuple):
    row: int
    tagged: TaggedTokens
    intent: str | None
    domain: str | None = None


def _is_chinese(texts: Iterable[str]) -> bool:
    characters = remove_whitespace("".join(texts))
    return 20 * _HANZI.subn("", characters)[1] > len(characters)


def tag_examples(examples: Sequence[Example], scheme: str) -> Iterator[TaggedTokens]:
    """Tag `examples` in `scheme`. A token is a character in a Chinese corpus, and a word in any other."""
    is_chinese = _is_chinese(example.text for example in examples)
    tokenize: Callable[[str], list[str]] = _split_characters if is_chinese else str.split
    only, first, inner, last = _PREFIXES[scheme]
    for example in examples:
        tagged: TaggedTokens = []
        for piece in example.split_pieces():
            if isinstance(piece, str):
                tagged += [(token, "O") for token in tokenize(piece)]
                continue
            tokens, name = tokenize(piece.value), "_".join(piece.name.split())
            prefixes = only * len(tokens) if len(tokens) < 2 else first + inner * (len(tokens) - 2) + last
            tagged += [(token, f"{prefix}-{name}") for token, prefix in zip(tokens, prefixes, strict=True)]
        yield tagged


def _split_characters(text: str) -> list[str]:
    return list(re.sub(r"[\s\0\ufeff]", SPACE, text))


def decode_sentences(sentences: Sequence[TaggedSentence], context: ReadContext) -> Rows:
    """Yield an example for each of `sentences`. Words are joined with spaces, and Chinese tokens without."""
    tokens = [token for sentence in sentences for token, _ in sentence.tagged]
    is_spaced = not _is_chinese(tokens) and any(len(token) > 1 for token in tokens)
    for row, tagged, intent, domain in sentences:
        words = [" " if token == SPACE else token for token, _ in tagged]
        gaps = ["", *(" " if is_spaced or all(map(_is_word, pair)) else "" for pair in pairwise(words))]
        text, offsets = "", []
        for gap, word in zip(gaps, words, strict=True):
            text += gap + word
            offsets.append((len(text) - len(word), len(text)))
        slots = _decode_slots(text, tagged, offsets, row, context)
        yield row, Example(text=text, domain=domain or None, intent=intent or None, slots=slots)


def parse_tag_sequence(text: str, tags: object, row: int, context: ReadContext) -> tuple[Slot, ...] | None:
    """Return the slots if `tags` has a tag for each character or word of `text`; None if it holds no tags."""
    tags = tags.split() if isinstance(tags, str) else tags
    if not isinstance(tags, list) or len(tags) < 2:
        return None
    if not all(isinstance(tag, str) and TAG.fullmatch(tag) for tag in tags):
        return None
    for pattern in (r"(?s).", r"\S", r"\S+"):
        if len(tokens := list(re.finditer(pattern, text))) == len(tags):
            tagged = [(token[0], tag) for token, tag in zip(tokens, tags, strict=True)]
            return _decode_slots(text, tagged, [token.span() for token in tokens], row, context)
    if "O" not in tags:  # A list of classes such as `s_pay i_ask`.
        return None
    message = f"the text has {len(text)} characters, but {len(tags)} tags. Give each character a tag."
    context.add_diagnostic(Severity.LABEL, message, row)
    return ()


def _is_word(token: str) -> bool:
    return len(token) > 1 and token.isascii() and token.isalpha()


def _decode_slots(
    text: str, tagged: TaggedTokens, offsets: list[tuple[int, int]], row: int, context: ReadContext
) -> tuple[Slot, ...]:
    """`offsets` has the start and end of each token in `text`."""
    spans: list[tuple[str, int, int]] = []
    open_name = None  # The slot that the next token may continue.
    for (token, tag), (start, end) in zip(tagged, offsets, strict=True):
        match = TAG.fullmatch(tag)
        if not match:
            message = f"{quote_value(token)} has the tag {quote_value(tag)}. Write O, B-name or I-name."
            context.add_diagnostic(Severity.LABEL, message, row)
        if not match or not match["name"]:
            open_name = None
            continue
        prefix, name = match["prefix"].upper(), strip_quotes(match["name"])
        if prefix in "IMEL" and name == open_name:
            start = spans.pop()[1]
        elif prefix in "IMEL":
            message = f"{tag} on {quote_value(token)} follows no B-{name}, so it starts a slot."
            context.add_diagnostic(Severity.WARNING, message, row)
        spans.append((name, start, end))
        open_name = name if prefix in "BIM" else None
    return tuple(Slot(name, text[start:end], start, end) for name, start, end in spans)
