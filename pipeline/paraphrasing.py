"""`aug paraphrase`."""

import logging
from pathlib import Path

from ..chat.client import ChatClient
from ..chat.config import ChatConfig
from ..generator.paraphrase.templates import paraphrase_templates, read_source_templates, write_templates
from ..schemas.methods import PARAPHRASE_METHOD
from .augmentation import load_natural_corpus
from .corpus import read_stored_examples, replace_examples
from .outputs import validate_output, write_output
from .work_directory import WorkDirectory

log = logging.getLogger(__name__)


def paraphrase_corpus(
    work: WorkDirectory,
    config: ChatConfig,
    row_count: int,
    random_seed: int,
    output: Path | None = None,
    force: bool = False,
) -> None:
    """Write `row_count` paraphrases to `output`, or else to the corpus, replacing earlier ones."""
    validate_output(output, [], force, work)
    client = ChatClient(config, work.state / "replies")
    with work.acquire_lock():
        _, schema = load_natural_corpus(work)
        corpus = read_stored_examples(work)
        known = [example for example in corpus if example.method != PARAPHRASE_METHOD]
        previous = [] if output else [example for example in corpus if example.method == PARAPHRASE_METHOD]
        templates, examples, retained = paraphrase_templates(
            schema, client, row_count, known, random_seed, previous
        )
        templates += read_source_templates(retained, work.paraphrases)
        if output:
            write_output(examples, output)
        else:
            replace_examples(work, {PARAPHRASE_METHOD}, retained + examples)
            log.info("Wrote %s rows to %s", f"{len(examples):,}", work.corpus)
        write_templates(templates, work.paraphrases)
    log.info("Their templates are in %s", work.paraphrases)
