"""The route of a query or a download: it checks the parameters, asks a worker, and streams the answer."""

import io
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from http import HTTPStatus
from typing import IO, Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from tallytree.elections.meetings.queries import ALL_CONTESTS
from tallytree.jobs.context import Context
from tallytree.jobs.files import ANSWER
from tallytree.jobs.record import Progress, Record, Status
from tallytree.limits import MIB
from tallytree.queries import Askable, Download
from tallytree_app.api.access import admit_holders_query, shared_job_of
from tallytree_app.api.job_events import JobEvents
from tallytree_app.api.kinds import Kind
from tallytree_app.api.parameters import option_parameters, query_values
from tallytree_app.api.prefer import prefer_parameter, seconds_to_wait
from tallytree_app.api.problems import RETRY_SOON, documented, problem_response
from tallytree_app.api.routes.jobs import context_of, no_such_job
from tallytree_app.api.routes.parts import NOT_THERE, find_done_job
from tallytree_app.api.shown import IMPOSED, TRIMMED, shown_problem

# A page or picture holds users' text. It may style itself, and may neither run nor fetch anything.
_INERT = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
}
# A kept answer may have been dropped to make room on the disk, or damaged.
_ASKINGS = 3
_BYTES = {"type": "string", "format": "binary"}


class PendingAnswer(BaseModel):
    status: Status
    progress: Progress


def query_route(kind: Kind, query: Askable) -> APIRouter:
    router = APIRouter(prefix=kind.path, tags=[kind.tag])
    answer: dict[str, Any]
    extra: dict[str, Any] = {"parameters": [*option_parameters(query.parameters), prefer_parameter(math.inf)]}
    if isinstance(query, Download):
        # Generated clients know text, JSON and plain bytes. Whatever else a file is, it is those bytes too.
        is_text = query.media_type.startswith("text/")
        own = {"type": "string"} if is_text else {} if query.media_type.endswith("json") else _BYTES
        also = {"application/octet-stream": {"schema": _BYTES}} if own is _BYTES else {}
        answer = {"content": {query.media_type: {"schema": own}, **also}}
        extra["x-download"] = {"title": query.title, "format": query.file_type.label}
    else:
        answer = {"model": query.answer}

    @router.get(
        "/{id}/" + query.name,
        summary=query.summary,
        description=query.description,
        operation_id=re.sub(r"\W", "_", f"get_{kind.task}_{query.name}"),
        response_class=Response,
        responses={
            200: {"description": "The answer.", **answer},
            202: {"description": "The wait that `Prefer` set is over. Ask again.", "model": PendingAnswer},
            **documented(NOT_THERE | {422: "A parameter cannot be used."}),
        },
        openapi_extra=extra,
    )
    async def ask(request: Request, id: str) -> Response:
        job = await run_in_threadpool(find_done_job, request, kind, id)
        if query.needs and not job.has(query.needs):
            raise HTTPException(HTTPStatus.NOT_FOUND, query.needs.refusal(kind.noun, query.name))
        values, is_shared = query_values(request.query_params, query.parameters), bool(shared_job_of(request))
        parameters = query.parameters.parse(
            {**values, **IMPOSED.get(query.name, {})} if is_shared else values
        )
        light = query.light or job.has(ALL_CONTESTS)  # which is answered from what it kept
        spec = job.spec.asking(
            query.name, parameters.model_dump(mode="json", exclude_unset=True), light=light
        )
        context = context_of(request)
        job_events: JobEvents = request.app.state.job_events
        seconds = seconds_to_wait(request.headers, math.inf)
        for _ in range(_ASKINGS):
            if is_shared:
                spec = await run_in_threadpool(admit_holders_query, request, context, spec)
            with job_events.watch(spec.id) as event:
                record = await run_in_threadpool(context.ask, spec)
                if record is None:
                    raise no_such_job(kind, id)
                record = await job_events.wait(request, record, event, seconds)
            if not record.ended and seconds < math.inf:
                return _pending(record)
            if record.error:
                problem = record.error.model_copy(update={"job": None})
                return problem_response(shown_problem(problem) if is_shared else problem)
            if record.status != "done":
                break
            if file := await run_in_threadpool(_whole_answer, context, record):
                if is_shared and (trim := TRIMMED.get(query.name)):
                    file = await run_in_threadpool(_as_shown, file, trim)
                return _stream(file, query)
            await run_in_threadpool(context.delete, spec.id)
        await run_in_threadpool(find_done_job, request, kind, id)
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "the answer is not ready; ask again")

    return router


def _whole_answer(context: Context, record: Record) -> IO[bytes] | None:
    """A query's result is the size of its answer."""
    with suppress(FileNotFoundError):
        file = context.files.open(record.spec.id, ANSWER)
        if b"%d" % file.seek(0, 2) == record.result:
            return file
        file.close()
    return None


def _as_shown(answer: IO[bytes], trim: Callable[[bytes], bytes]) -> IO[bytes]:
    with answer:
        answer.seek(0)
        return io.BytesIO(trim(answer.read()))


def _pending(record: Record) -> Response:
    body = PendingAnswer(status=record.status, progress=record.shown_progress).model_dump_json()
    return Response(body, HTTPStatus.ACCEPTED, RETRY_SOON, "application/json")


def _stream(file: IO[bytes], query: Askable) -> Response:
    def pieces() -> Iterator[bytes]:
        with file:
            file.seek(0)
            while piece := file.read(MIB):
                yield piece

    headers = _INERT | {"Content-Length": str(file.seek(0, 2))}
    if isinstance(query, Download):
        shown = query.media_type.startswith(("text/html", "image/"))
        headers["Content-Disposition"] = f'{"inline" if shown else "attachment"}; filename="{query.name}"'
    return StreamingResponse(pieces(), headers=headers, media_type=query.media_type)
