"""`aug paraphrase`."""

from typing import Annotated

import typer

from .generate import MAX_ROWS
from .options import DEFAULT_WORK, ForceOutput, Output, RandomSeed, Work

app = typer.Typer()


@app.command()
def paraphrase(
    endpoint: Annotated[
        str, typer.Option(help="An OpenAI-compatible base URL, such as http://localhost:8000/v1.")
    ],
    model: Annotated[str, typer.Option(help="The chat model's name at --endpoint.")],
    row_count: Annotated[
        int, typer.Option("-n", "--rows", min=1, max=MAX_ROWS, help="The maximum row count.")
    ] = 4000,
    timeout: Annotated[float, typer.Option(min=0.1, max=86400, help="Seconds to wait for a reply.")] = 120,
    max_tokens: Annotated[int, typer.Option(min=1, help="Token limit per reply, reasoning included.")] = 2048,
    parallel: Annotated[int, typer.Option(min=1, max=256, help="Concurrent requests.")] = 4,
    extra_body: Annotated[
        str,
        typer.Option(
            metavar="JSON", help="""More fields for each request, such as '{"enable_thinking": false}'."""
        ),
    ] = "{}",
    random_seed: RandomSeed = 0,
    output: Output = None,
    force: ForceOutput = False,
    work: Work = DEFAULT_WORK,
) -> None:
    """Add rows in new templates from a chat model, which is sent placeholders and never slot values.

    If the server needs a key, set AUG_API_KEY.
    """
    from ..chat.config import ChatConfig, parse_extra_body
    from ..pipeline.paraphrasing import paraphrase_corpus

    config = ChatConfig(endpoint, model, timeout, max_tokens, parallel, parse_extra_body(extra_body))
    paraphrase_corpus(work, config, row_count, random_seed, output, force)
