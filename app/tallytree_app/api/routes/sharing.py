"""Shared links: the owner's routes that make and withdraw them, and the routes that they open."""

import json
import logging
from collections.abc import Callable, Coroutine, Iterable
from http import HTTPStatus
from typing import Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field
from pydantic_core import to_json

from tallytree.errors import InputError, quoted
from tallytree.jobs.record import Record
from tallytree.jobs.shares import MOST_LINKS
from tallytree_app.api.access import admit_holder
from tallytree_app.api.kinds import Kind
from tallytree_app.api.problems import documented
from tallytree_app.api.routes.jobs import NO_SUCH_JOB, context_of, find_job, links_of
from tallytree_app.api.routes.parts import NOT_THERE, find_done_job
from tallytree_app.api.shown import listed_parts, shown_of

# The address is a secret, and a cache would outlast its withdrawal.
_PRIVATE = {"Referrer-Policy": "no-referrer", "Cache-Control": "no-store", "X-Robots-Tag": "noindex"}

log = logging.getLogger("tallytree.api")


class SharedLink(BaseModel):
    url: str = Field(description="It gives the result as JSON, with `links`. In a browser it opens the page.")


class Sharing(BaseModel):
    num_links: int = Field(description="How many links to this job work.")


def share_routes(kind: Kind) -> APIRouter:
    router = APIRouter(prefix=kind.path + "/{id}/share", tags=[kind.tag])

    @router.post(
        "",
        summary="Make a read-only link to the result",
        operation_id=f"share_{kind.task}",
        responses=documented(NOT_THERE),
    )
    def share(request: Request, id: str) -> SharedLink:
        """The link needs no key. It shows the result and the queries about it, and nothing of the upload.
        Each call makes another link, and the earlier ones go on working."""
        find_done_job(request, kind, id)
        if not (secret := context_of(request).shares.add(id)):
            find_job(request, kind, id)
            raise HTTPException(HTTPStatus.CONFLICT, f"the job has {MOST_LINKS:,} links; withdraw them first")
        log.info("shared", extra={"job": id})
        path = f"{request.scope['root_path']}{kind.shared_path}/{secret}"
        return SharedLink(url=str(request.url.replace(path=path, query="")))

    @router.get(
        "",
        summary="Count the job's links",
        operation_id=f"get_{kind.task}_sharing",
        responses=documented(NO_SUCH_JOB),
    )
    def count(request: Request, id: str) -> Sharing:
        """The service does not keep the links themselves."""
        return Sharing(num_links=context_of(request).shares.count(find_job(request, kind, id).spec.id))

    @router.delete(
        "",
        summary="Withdraw all the job's links",
        operation_id=f"unshare_{kind.task}",
        status_code=HTTPStatus.NO_CONTENT,
        response_description="No link to the job works.",
        responses=documented(NO_SUCH_JOB),
    )
    def unshare(request: Request, id: str) -> None:
        context_of(request).shares.withdraw(find_job(request, kind, id).spec.id)
        log.info("unshared", extra={"job": id})

    return router


class _PrivateRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def privately(request: Request) -> Response:
            response = await handle(request)
            response.headers.update(_PRIVATE)
            return response

        return privately


def holder_routes(kind: Kind, guarded: Iterable[APIRouter]) -> APIRouter:
    """The job, and those of its owner's routes that `shown.py` lists. Here `id` is the link's secret."""
    router = APIRouter(prefix=kind.shared_path + "/{id}", include_in_schema=False, route_class=_PrivateRoute)

    def admitted(request: Request, id: str, part: str | None) -> Record:
        admit_holder(request, context_of(request), id)
        parts = shown_of(record := find_done_job(request, kind, id)).parts
        if part and part not in parts:
            raise HTTPException(HTTPStatus.NOT_FOUND, f"this shared link has no {part}")
        for name in request.query_params.keys() - set(parts[part] if part else ()):
            raise InputError(f"a shared link takes no option {quoted(name)} here")
        return record

    def opening(part: str) -> Any:
        def check(request: Request, id: str) -> None:
            admitted(request, id, part)

        return Depends(check)

    @router.get("")
    def show(request: Request, id: str) -> Response:
        if "text/html" in request.headers.get("accept", ""):
            view = f"?{request.url.query}" if request.url.query else ""  # such as a cut
            page = f"{request.scope['root_path']}/#{kind.shared_path.removeprefix('/v1/')}/{id}{view}"
            return RedirectResponse(page, HTTPStatus.SEE_OTHER)
        shown = shown_of(record := admitted(request, id, None))
        links = links_of(request, kind, record, id)
        job = {
            "status": record.status,
            "result": shown.result(json.loads(record.result or b"")),
            "links": {name: path for name, path in links.items() if name in ("self", *shown.parts)},
        }
        return Response(to_json(job), media_type="application/json")

    handlers = {
        route.path: route.endpoint
        for each in guarded
        for route in each.routes
        if isinstance(route, APIRoute) and route.methods == {"GET"}
    }
    for name in listed_parts():
        if handler := handlers.get(f"{kind.path}/{{id}}/{name}"):
            router.get(f"/{name}", dependencies=[opening(name)])(handler)
    return router
