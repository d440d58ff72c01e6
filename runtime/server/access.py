"""Token authentication. Without a token, the server accepts only loopback clients."""

import os
from secrets import compare_digest

from fastapi import HTTPException, Request, Security
from fastapi.security import APIKeyQuery, HTTPBearer

from ...schemas.errors import InputError

TOKEN_VARIABLE = "AUG_SERVE_TOKEN"
# These only declare the schemes in the OpenAPI document. `check_token` enforces them.
SECURITY_SCHEMES = [
    Security(HTTPBearer(scheme_name="bearer")),
    Security(APIKeyQuery(name="token", scheme_name="query")),
]


def read_token() -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise InputError(f"{TOKEN_VARIABLE} has characters that an HTTP header cannot hold. Use plain ASCII.")
    return token or None


def check_token(request: Request, token: str) -> None:
    """Raise a 401 unless `request` carries `token` in its header or its query."""
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    bearer_token = credentials.strip() if scheme.lower() == "bearer" else ""
    candidates = (bearer_token, request.query_params.get("token", ""))
    if not any(compare_digest(candidate.encode(), token.encode()) for candidate in candidates):
        message = "The token is missing or wrong. Send `Authorization: Bearer TOKEN`, or `?token=TOKEN`."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
