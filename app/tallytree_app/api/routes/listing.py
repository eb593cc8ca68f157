"""The route that lists the caller's jobs."""

from contextlib import suppress
from datetime import datetime
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from tallytree.jobs.problem import Refusal
from tallytree.jobs.record import Status
from tallytree_app.api.access import owner_of
from tallytree_app.api.kinds import Kind
from tallytree_app.api.problems import documented
from tallytree_app.api.routes.jobs import context_of, job_path


class Paging(BaseModel):
    model_config = ConfigDict(extra="forbid")

    limit: int = Field(50, ge=1, le=500, description="The most jobs to give.")
    after: str = Field(
        "", pattern=r"^([0-9]+-[0-9a-f]+)?$", description="Where to go on. `links.next` has it."
    )


class JobSummary(BaseModel):
    id: str
    status: Status
    created: datetime
    filename: str | None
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
        responses=documented({403: "The service is open to anyone, so a job is known only by its id."}),
    )
    def list_jobs(request: Request, paging: Annotated[Paging, Query()]) -> JobPage:
        context, owner = context_of(request), owner_of(request)
        if owner is None and context.settings.allow_anonymous:
            raise HTTPException(HTTPStatus.FORBIDDEN, "jobs are not listed where anyone may use the service")
        ids, after = context.index.page(owner, kind.task, paging.after, paging.limit)
        jobs = []
        for job_id in ids:
            with suppress(Refusal):  # a later version's record
                if record := context.jobs.get(job_id, with_result=False):
                    summary = JobSummary(
                        id=job_id,
                        status=record.status,
                        created=record.spec.created,
                        filename=record.spec.options.get("filename"),
                        links={"self": job_path(request, kind, job_id)},
                    )
                    jobs.append(summary)
        path = job_path(request, kind, "").removesuffix("/")
        return JobPage(
            jobs=jobs, links={"next": f"{path}?limit={paging.limit}&after={after}"} if after else {}
        )

    return router
