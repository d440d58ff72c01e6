"""`aug denoise`."""

import logging
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from ..quality.noise.corrections import ReviewCounts, apply_review
from ..quality.noise.review import encode_review_lines, resolve_review_format, write_review
from ..schemas.errors import InputError
from ..schemas.formats import read_corpus
from ..schemas.storage.atomic import validate_no_overwrite
from .outputs import validate_output

log = logging.getLogger(__name__)


def create_review(file: Path, output: Path | None, force: bool, **search_options: Any) -> int:
    """Write the suspects of `file` to `output`, or else to standard output, and return their count.

    `search_options` are the keyword arguments of `find_suspects`.
    """
    if output:  # Validated first, since the search is slow.
        validate_no_overwrite(output, file)
        validate_output(output, [], force)
        resolve_review_format(output)
    corpus = read_corpus(file)

    from ..quality.noise.suspects import find_suspects  # Imports torch.

    suspects = find_suspects(corpus.rows, **search_options)
    if output:
        write_review(corpus, suspects, output)
    else:
        sys.stdout.buffer.writelines(encode_review_lines(corpus, suspects))
    field_counts = Counter(field for suspect in suspects for field in suspect.fields)
    details = "".join(f"; {field}: {count:,}" for field, count in sorted(field_counts.items()))
    log.info("Suspect rows: %s of %s%s.", f"{len(suspects):,}", f"{len(corpus.rows):,}", details)
    return len(suspects)


def correct_corpus(
    file: Path, review: Path, output: Path | None, force: bool, new_labels: bool, apply_all: bool
) -> ReviewCounts:
    """Validate `output`, then apply `review` to `file` with `apply_review`."""
    if output is None:
        raise InputError("--apply writes a new corpus. Name it with -o.")
    validate_no_overwrite(output, file, review)
    validate_output(output, [], force)
    return apply_review(file, review, output, new_labels, apply_all)
