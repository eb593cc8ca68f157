"""The route that lists the caller's jobs."""

from contextlib import suppress
from datetime import datetime
from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import UUID4, BaseModel, ConfigDict, Field

from tallytree.jobs.record import Status
from tallytree.stored_format import LaterFormat
from tallytree_app.api.access import others_can_reach, owner_of
from tallytree_app.api.kinds import Kind
from tallytree_app.api.problems import documented
from tallytree_app.api.routes.jobs import context_of, is_callers_job, job_path
from tallytree_app.api.schemas import UPLOAD
from tallytree_app.api.submit import stored_key

# A page of one status ends here even if it is not full.
_MOST_EXAMINED = 10_000


class Paging(BaseModel):
    model_config = ConfigDict(extra="forbid")

    limit: int = Field(50, ge=1, le=500, description="The most jobs to give.")
    status: Status | None = Field(None, description="Only the jobs in this state.")
    id: list[str] = Field(
        [],
        max_length=100,
        description="Only these jobs, in this order. This works where jobs are not listed.",
    )
    # Whoever guesses the key learns the job's id, so only a random key can be looked up.
    idempotency_key: UUID4 | None = Field(
        None,
        description="Only the job that a POST with this `Idempotency-Key` made. The key must be a random "
        "UUID in lower case. This works where anyone may use the service.",
    )
    after: str = Field(
        "", pattern=r"^([0-9]+-[0-9a-f]+)?$", description="Where to go on. `links.next` has it."
    )


class JobSummary(BaseModel):
    id: str
    status: Status
    created: datetime
    expires: datetime | None = Field(None, description="Null until the job has ended.")
    filename: str | None
    outcome: str | None = Field(None, description="The result in a few words, or why the job failed.")
    upload: str = Field("", description=UPLOAD)
    links: dict[str, str] = Field(description="`self` is the path of the whole job.")


class JobPage(BaseModel):
    jobs: list[JobSummary] = Field(description="Newest first.")
    links: dict[str, str] = Field(description="`next` is the path of the next page, where there is one.")


def listing_route(kind: Kind) -> APIRouter:
    router = APIRouter(prefix=kind.path, tags=[kind.tag])

    @router.get(
        "",
        summary="List your jobs",
        operation_id=f"list_{kind.task}s",
        responses=documented(
            {403: "Others can reach the service and it has no keys, so a job is known only by its id."}
        ),
    )
    def list_jobs(request: Request, paging: Annotated[Paging, Query()]) -> JobPage:
        context, owner = context_of(request), owner_of(request)
        if paging.id or paging.idempotency_key:
            ids = paging.id
            if paging.idempotency_key:
                made = context.index.job_id_for_key(stored_key(request, kind, str(paging.idempotency_key)))
                ids = [made] if made and (made in ids or not ids) else []
            named = (_summary(request, kind, job_id, paging.status) for job_id in ids)
            return JobPage(jobs=list(filter(None, named)), links={})
        if owner is None and others_can_reach(request, context.settings):
            detail = (
                "jobs are not listed where others can reach the service, unless TALLYTREE_API_KEYS is set"
            )
            raise HTTPException(HTTPStatus.FORBIDDEN, detail)
        jobs: list[JobSummary] = []
        after, last, examined = None, "", 0
        for job_id, cursor in context.index.newest_first(owner, kind.task, paging.after):
            if len(jobs) == paging.limit or examined == _MOST_EXAMINED:
                after = last
                break
            jobs += filter(None, [_summary(request, kind, job_id, paging.status)])
            last, examined = cursor, examined + 1
        path = job_path(request, kind, "").removesuffix("/")
        query = urlencode(paging.model_dump(exclude_none=True, exclude={"id"}) | {"after": after})
        return JobPage(jobs=jobs, links={"next": f"{path}?{query}"} if after else {})

    return router


def _summary(request: Request, kind: Kind, job_id: str, status: Status | None) -> JobSummary | None:
    jobs = context_of(request).jobs
    with suppress(LaterFormat):  # a later version's record
        record = jobs.get(job_id, with_result=False)
        if record and is_callers_job(request, kind, record) and status in (None, record.status):
            return JobSummary(
                id=job_id,
                status=record.status,
                created=record.spec.created,
                expires=jobs.expiry(job_id),
                filename=record.spec.options.get("filename"),
                outcome=record.error.detail if record.error else record.outcome,
                upload=record.spec.upload_of or job_id,
                links={"self": job_path(request, kind, job_id)},
            )
    return None
