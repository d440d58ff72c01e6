"""A JointBERT directory: tokens in `seq.in`, tags in `seq.out` and intents in `label`, line by line."""

from itertools import zip_longest
from pathlib import Path

from ..errors import InputError, Severity
from ..limits import read_bounded_lines
from .corpus import Corpus
from .reading import ReadContext, Rows
from .tags import TaggedSentence, decode_sentences, tag_examples

FILES = ("seq.in", "seq.out", "label")
_NO_INTENT = "UNK"


def read_jointbert(context: ReadContext) -> Rows:
    """`context.path` is the directory, or one of its `FILES`."""
    directory = context.path.parent if context.path.is_file() else context.path
    if not (directory / FILES[0]).is_file():
        splits = " or ".join(str(file.parent) for file in sorted(directory.glob(f"*/{FILES[0]}")))
        hint = f"one split: {splits}" if splits else f"a file, or a directory with {', '.join(FILES)}"
        raise InputError(f"the path is a directory without {FILES[0]}. Name {hint}.", directory)
    sentences = []
    for row, lines in enumerate(zip_longest(*(read_bounded_lines(directory / name) for name in FILES)), 1):
        tokens, tags, intent_words = ((line or "").split() for line in lines)
        if not tokens and not tags and not intent_words:
            continue
        if None in lines:
            message = f"{FILES[lines.index(None)]} ends before the other files. Give each a line per example."
            raise InputError(message, directory, row)
        if len(tokens) != len(tags) or not tokens:
            message = f"seq.in has {len(tokens)} tokens, but seq.out {len(tags)} tags. Give each token a tag."
            context.add_diagnostic(Severity.LABEL if tokens else Severity.ROW, message, row)
            tags = ["O"] * len(tokens)
        if tokens:
            intent = None if intent_words == [_NO_INTENT] else " ".join(intent_words)
            sentences.append(TaggedSentence(row, list(zip(tokens, tags, strict=True)), intent))
    return decode_sentences(sentences, context)


def write_jointbert(corpus: Corpus, directory: Path) -> None:
    sentences = list(tag_examples(corpus.rows, "bio"))
    columns = (
        ([token for token, _ in tagged] for tagged in sentences),
        ([tag for _, tag in tagged] for tagged in sentences),
        ((example.intent or _NO_INTENT).split() for example in corpus.rows),
    )
    directory.mkdir()
    for name, lines in zip(FILES, columns, strict=True):
        (directory / name).write_text("".join(" ".join(words) + "\n" for words in lines), encoding="utf-8")
