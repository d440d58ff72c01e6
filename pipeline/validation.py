"""Checks that run before training starts, so that a bad input costs no time."""

from collections.abc import Collection
from pathlib import Path

from ..runtime.labels import Labels
from ..runtime.metadata import MAX_CHARACTERS, read_metadata
from ..schemas.errors import InputError
from ..schemas.example import Example
from ..schemas.formats import Corpus, Paths, read_corpus


def read_labelled(paths: Paths) -> Corpus:
    """Read the files in `paths`, to train or to score on."""
    corpus = read_corpus(paths)
    validate_labelled_corpus(corpus)
    return corpus


def validate_labelled_corpus(corpus: Corpus) -> None:
    """Raise `InputError` if `corpus` has no labels, or has a text that is too long for a model."""
    if not any(example.domain or example.intent or example.slots for example in corpus.rows):
        raise InputError("no row has a domain, an intent or a slot. Add labels.", corpus.locations[0][0])
    for example, location in zip(corpus.rows, corpus.locations, strict=True):
        if len(example.text) > MAX_CHARACTERS:
            raise InputError(f"the text is longer than {MAX_CHARACTERS} characters. Split it.", *location)


def validate_known_labels(model_directory: Path, examples: Collection[Example]) -> None:
    known, required = read_metadata(model_directory).labels, Labels.from_examples(examples)
    for label_type in ("domain", "intent", "slot"):
        if missing := set(getattr(required, f"{label_type}s")) - {None, *getattr(known, f"{label_type}s")}:
            raise InputError(
                f"the model has no {label_type} {min(missing)!r}. Use a model trained on this corpus.",
                model_directory,
            )
