"""The web page and Swagger UI. They need no key to load, and name their parts by relative address.

Each sends the key with its calls to the API.
"""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

_FILES = StaticFiles(directory=Path(__file__).with_name("static"))
_SWAGGER_UI = StaticFiles(packages=[("fastapi_swagger", "resources")])
_HEADERS = {
    # Pictures are blobs, since an <img> cannot send a key.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # so that an upgrade never mixes old modules with new ones
}

router = APIRouter(include_in_schema=False)


@router.get("/")
async def page(request: Request) -> Response:
    return await asset(request, "index.html")


@router.get("/static/{path:path}")
async def asset(request: Request, path: str) -> Response:
    response = await _FILES.get_response(path, request.scope)
    response.headers.update(_HEADERS)
    return response


@router.get("/docs")
async def swagger_page(request: Request) -> Response:
    """Swagger UI styles itself in markup, which the page's policy forbids."""
    return await _FILES.get_response("docs.html", request.scope)


@router.get("/swagger/{path:path}")
async def swagger_asset(request: Request, path: str) -> Response:
    return await _SWAGGER_UI.get_response(path, request.scope)
