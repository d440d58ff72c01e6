"""`aug explain`."""

from pathlib import Path
from typing import Annotated

import typer

from ..schemas.extras import import_extra
from .options import DEFAULT_WORK, AsJson, ForceOutput, ModelFolder, Values, Work
from .read_options import with_encoding_option

app = typer.Typer()


@app.command()
@with_encoding_option
def explain(
    text: Annotated[str, typer.Argument(help="A question.")],
    model: ModelFolder = None,
    values: Values = None,
    rows: Annotated[
        int, typer.Option(min=0, help="How many supporting and opposing examples to list. 0 is faster.")
    ] = 3,
    as_json: AsJson = False,
    html: Annotated[Path | None, typer.Option(help="Also write the explanation as an HTML page.")] = None,
    force: ForceOutput = False,
    work: Work = DEFAULT_WORK,
) -> None:
    """Attribute a model's prediction to the text's characters and to training examples."""
    import_extra("captum", "explain")  # First, since torch may be missing too.

    from msgspec.json import encode

    from ..nlu.explain.explainer import Explainer
    from ..nlu.explain.page import render_page
    from ..nlu.explain.terminal import print_explanation
    from ..pipeline.outputs import validate_output
    from ..schemas.storage.atomic import write_atomically

    model = model or work.model
    explainer = Explainer(model, work.root, values or ())
    validate_output(html, [model, explainer.source, *(values or ())], force, work)
    explanation = explainer.explain(text, rows)
    if html:
        with write_atomically(html) as temporary_path:
            temporary_path.write_text(render_page(explanation), encoding="utf-8")
    if as_json:
        print(encode(explanation).decode())
    else:
        print_explanation(explanation)
