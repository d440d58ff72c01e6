"""The FastAPI application and its routes."""

import logging
import traceback
from datetime import date
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware

from ...schemas.errors import InputError
from ..model import Model
from ..prediction import Prediction
from .access import SECURITY_SCHEMES
from .batcher import Batcher, OverloadError
from .messages import Health, Predictions, Problem, Question, Questions
from .rasa import RasaReply, RasaRequest, to_rasa
from .routing import Json, MsgspecRoute

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 2**20
PAGE_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    400: {"model": Problem, "description": "The body is not JSON in UTF-8."},
    401: {"model": Problem, "description": "The token is missing or wrong."},
    413: {"description": "The body is too large."},
    422: {"model": Problem, "description": "A field is missing or wrong, or a text is too long."},
    503: {"model": Problem, "description": "The server is overloaded."},
}


def create_app(model: Model, host: str, token: str | None) -> FastAPI:
    """Serve `model` at `host`, as written in a URL. Every POST requires `token` unless that is None."""
    # Swagger UI and ReDoc are off, since they load scripts from a CDN.
    app = FastAPI(
        title="aug", version=version("augnlu"), docs_url=None, redoc_url=None, max_body_size=MAX_BODY_BYTES
    )
    app.state.token = token
    if token is None:
        # Blocks DNS rebinding, where a request reaches loopback with a foreign Host header.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=[host, "localhost", "127.0.0.1", "[::1]"])
    batcher = Batcher(model.predict)
    router = APIRouter(
        route_class=MsgspecRoute, responses=ERROR_RESPONSES, dependencies=SECURITY_SCHEMES if token else None
    )

    @router.post("/parse", summary="Label one question", operation_id="parse")
    async def parse_text(body: Json[Question]) -> Json[Prediction]:
        return (await _predict_texts(batcher, [body.text], body.now))[0]

    @router.post("/parse/batch", summary="Label several questions", operation_id="parse_batch")
    async def parse_batch(body: Json[Questions]) -> Json[Predictions]:
        return Predictions(await _predict_texts(batcher, body.texts, body.now))

    @router.post("/model/parse", summary="Label one question, in Rasa's format", operation_id="parse_as_rasa")
    async def parse_as_rasa(body: Json[RasaRequest]) -> Json[RasaReply]:
        [prediction] = await _predict_texts(batcher, [body.text], body.now)
        return to_rasa(prediction, model.card.tokenizer.encode(body.text))

    app.include_router(router)

    @app.get("/health", summary="Health", operation_id="health")
    async def get_health() -> Health:
        return Health(status="ok")

    for path, (name, media_type) in PAGE_FILES.items():
        _add_static_route(app, path, (files(__package__) / "page" / name).read_bytes(), media_type)
    return app


def _add_static_route(app: FastAPI, path: str, content: bytes, media_type: str) -> None:
    async def send_file(_: Request) -> Response:
        return Response(content, headers=PAGE_HEADERS, media_type=media_type)

    app.add_route(path, send_file)


async def _predict_texts(batcher: Batcher, texts: list[str], now: date | None) -> list[Prediction]:
    try:
        return await batcher.predict(texts, now)
    except OverloadError:
        headers = {"Retry-After": "1"}
        raise HTTPException(503, "The server is overloaded. Try again shortly.", headers) from None
    except InputError as error:
        raise HTTPException(422, error.message) from None
    except Exception as error:
        # The exception's message may quote the text, so only its type and traceback are logged.
        frames = "".join(traceback.format_tb(error.__traceback__))
        log.error("The model raised %s:\n%s", type(error).__name__, frames)
        raise HTTPException(500, "The model failed on this request.") from None
