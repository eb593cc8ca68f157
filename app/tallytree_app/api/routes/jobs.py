"""The routes that start, show and delete a job."""

import logging
from http import HTTPStatus
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from tallytree.errors import quoted
from tallytree.io.reading import with_current_reading
from tallytree.jobs.context import Context
from tallytree.jobs.record import JobSpec, Record, new_id
from tallytree_app.api.access import owner_of, shared_job_of
from tallytree_app.api.job_events import JobEvents
from tallytree_app.api.kinds import Kind
from tallytree_app.api.parameters import option_parameters, query_values
from tallytree_app.api.prefer import prefer_parameter, seconds_to_wait
from tallytree_app.api.problems import documented, problem_response
from tallytree_app.api.schemas import JobDetails, JobState
from tallytree_app.api.submit import IDEMPOTENCY_KEY, accept, source_of_retry

NO_SUCH_JOB = {404: "There is no such job, or it was deleted or has expired."}

_POST_WAIT_SECONDS = 10
_FROM_JOB = {
    "name": "from_job",
    "in": "query",
    "description": "Run this job's upload again with the options given here. Send no body, or a JSON "
    "object of more options, such as those of an offered reading.",
    "schema": {"type": "string"},
}

log = logging.getLogger("tallytree.api")


def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


def find_job(request: Request, kind: Kind, job_id: str) -> Record:
    """Every route reaches a job through here. It blocks, so call it in a thread.

    Under a shared link, `job_id` is the link's secret: it is for answers, and the record's id for the stores.
    """
    record = context_of(request).jobs.get(shared_job_of(request) or job_id)
    if record is None or not is_callers_job(request, kind, record):
        raise no_such_job(kind, job_id)
    return record


def is_callers_job(request: Request, kind: Kind, record: Record) -> bool:
    spec = record.spec
    may_see = spec.id == shared_job_of(request) or spec.owner == owner_of(request)
    return may_see and spec.kind == kind.task and not spec.about


def no_such_job(kind: Kind, job_id: str) -> HTTPException:
    detail = (
        f"there is no {kind.noun} {quoted(job_id)}; it may have been deleted, have expired, or belong to "
        "another key"
    )
    return HTTPException(HTTPStatus.NOT_FOUND, detail)


def job_path(request: Request, kind: Kind, job_id: str) -> str:
    jobs = kind.shared_path if shared_job_of(request) else kind.path
    return f"{request.scope.get('root_path', '')}{jobs}/{job_id}"


def links_of(request: Request, kind: Kind, record: Record, job_id: str) -> dict[str, str]:
    queries = kind.queries if record.status == "done" else ()
    names = [*record.kept, *(query.name for query in queries if record.has(query.needs))]
    path = job_path(request, kind, job_id)
    return {"self": path} | {name: f"{path}/{name}" for name in names}


def job_routes(kind: Kind) -> APIRouter:
    router = APIRouter(prefix=kind.path, tags=[kind.tag])

    async def waited_for(request: Request, job_id: str, seconds: float) -> Record:
        job_events: JobEvents = request.app.state.job_events
        with job_events.watch(job_id) as event:
            record = await run_in_threadpool(find_job, request, kind, job_id)
            return await job_events.wait(request, record, event, seconds)

    @router.post(
        "",
        summary=kind.summary,
        operation_id=f"start_{kind.task}",
        response_model=kind.job,
        response_description="The job, which has ended.",
        responses={
            202: {"model": kind.job, "description": "The job, which goes on. `Location` has its path."},
            **documented(
                {
                    413: "The upload is too large.",
                    422: "The input or an option cannot be used.",
                    429: "This key is past a limit.",
                    503: "The service is full, or its store is down.",
                }
            ),
        },
        openapi_extra={
            "parameters": [
                *option_parameters(kind.options),
                _FROM_JOB,
                prefer_parameter(_POST_WAIT_SECONDS),
                IDEMPOTENCY_KEY,
            ],
            "requestBody": _request_body(kind),
        },
    )
    async def start(request: Request) -> Response:
        """The body is JSON, a file, or a form with the field `file`. To pick a file here, change the
        body's type to `multipart/form-data`."""
        job_events: JobEvents = request.app.state.job_events
        values = query_values(request.query_params, kind.options)
        earlier = None
        if (from_job := values.pop("from_job", None)) is not None:
            earlier = await run_in_threadpool(_source, request, kind, from_job)
        with job_events.watch(job_id := new_id()) as event:
            record = await accept(request, context_of(request), kind, job_id, values, earlier)
            seconds = seconds_to_wait(request.headers, _POST_WAIT_SECONDS)
            if record.spec.id == job_id:
                record = await job_events.wait(request, record, event, seconds)
            else:
                record = await waited_for(request, record.spec.id, seconds)
        location = {"Location": job_path(request, kind, record.spec.id)}
        if record.error:
            return problem_response(record.error, location)
        status = HTTPStatus.OK if record.ended else HTTPStatus.ACCEPTED
        return Response(_job_json(request, kind, record), status, location, "application/json")

    @router.get(
        "/{id}",
        summary="Show a job, with its progress or result",
        operation_id=f"get_{kind.task}",
        response_model=kind.job,
        response_description="The job as it stands.",
        responses=documented(NO_SUCH_JOB),
        openapi_extra={"parameters": [prefer_parameter(0)]},
    )
    async def show(request: Request, id: str) -> Response:
        record = await waited_for(request, id, seconds_to_wait(request.headers, 0))
        return Response(_job_json(request, kind, record), media_type="application/json")

    @router.delete(
        "/{id}",
        summary="Cancel a job and delete all that it stored",
        operation_id=f"delete_{kind.task}",
        status_code=HTTPStatus.NO_CONTENT,
        response_description="The job is gone.",
        responses=documented(NO_SUCH_JOB),
    )
    def delete(request: Request, id: str) -> None:
        context_of(request).cancel(find_job(request, kind, id))
        log.info("deleted", extra={"job": id})

    return router


def _source(request: Request, kind: Kind, job_id: str) -> JobSpec:
    try:
        return find_job(request, kind, job_id).spec
    except HTTPException:
        if source := source_of_retry(request, context_of(request), kind, job_id):
            return source
        raise


def _job_json(request: Request, kind: Kind, record: Record) -> bytes:
    state = JobState(
        id=record.spec.id, status=record.status, progress=record.shown_progress, error=record.error
    )
    options = {name: value for name, value in record.spec.options.items() if value is not None}
    details = JobDetails(
        options=options,
        upload=record.spec.upload_of or record.spec.id,
        links=links_of(request, kind, record, record.spec.id),
    )
    # The worker's JSON goes out as it is: to parse a large result would hold up every other client.
    head = state.model_dump_json(exclude_none=record.error is not None).encode()
    return b'%s,"result":%s,%s' % (
        head[:-1],
        with_current_reading(record.result or b"null"),
        details.model_dump_json().encode()[1:],
    )


def _request_body(kind: Kind) -> dict[str, Any]:
    file = {"type": "string", "format": "binary", "contentMediaType": "application/octet-stream"}
    form = {"type": "object", "required": ["file"], "properties": {"file": file}}
    return {
        "content": {
            "application/json": {"schema": kind.json_schema, "example": kind.json_example},
            "multipart/form-data": {"schema": form},
            "text/plain": {"schema": {"type": "string"}, "example": kind.text_example},
            "application/octet-stream": {"schema": file},
        }
    }
