"""Routes whose bodies are msgspec structs. FastAPI generates the OpenAPI document from their signatures."""

from collections.abc import Callable, Coroutine
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import msgspec
from fastapi import Body, HTTPException, Request, Response
from fastapi.routing import APIRoute
from pydantic import GetPydanticSchema, create_model
from starlette.requests import ClientDisconnect

from .access import check_token


@cache
def to_pydantic(annotation: Any) -> Any:
    """Replace each struct in `annotation` with an equivalent pydantic model, which FastAPI can document."""
    if (origin := get_origin(annotation)) in (list, tuple):
        return origin[tuple(map(to_pydantic, get_args(annotation)))]
    if not (isinstance(annotation, type) and issubclass(annotation, msgspec.Struct)):
        return annotation
    fields: dict[str, Any] = {
        field.name: (to_pydantic(field.type), ... if field.required else field.default)
        for field in msgspec.structs.fields(annotation)
    }
    config: Any = {"extra": "forbid"} if annotation.__struct_config__.forbid_unknown_fields else None
    return create_model(annotation.__name__, __doc__=annotation.__doc__, __config__=config, **fields)


T = TypeVar("T")
Json = Annotated[T, Body(), GetPydanticSchema(lambda struct, handler: handler(to_pydantic(struct)))]


class MsgspecRoute(APIRoute):
    """Checks the token, decodes the endpoint's `body` parameter and encodes its result.

    FastAPI's pydantic handler has other error bodies, and is slower: with it, a batch of 1,000
    texts takes 10 ms outside the model, against 1 ms here, and a single text 0.27 ms against 0.19 ms.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        body_type = get_type_hints(self.endpoint)["body"]

        async def handle_request(request: Request) -> Response:
            if (token := request.app.state.token) is not None:
                check_token(request, token)
            reply = await self.endpoint(await _decode_body(request, body_type))
            return Response(msgspec.json.encode(reply), media_type="application/json")

        return handle_request


async def _decode_body(request: Request, body_type: type) -> object:
    """The content type is ignored, since Rasa's clients and `curl -d` often omit it or send another."""
    try:
        return msgspec.json.decode(await request.body(), type=body_type)
    except msgspec.ValidationError as error:
        raise HTTPException(422, str(error)) from None
    except (msgspec.DecodeError, UnicodeDecodeError, ClientDisconnect) as error:
        raise HTTPException(400, f"The body is not JSON in UTF-8. {error}") from None
    except RecursionError:
        raise HTTPException(400, "The JSON is nested too deeply.") from None
