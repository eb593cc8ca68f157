"""What every route under a finished job checks first. Both functions block, so call them in a thread."""

from http import HTTPStatus

from fastapi import HTTPException, Request

from tallytree.jobs.record import Record
from tallytree_app.api.kinds import Kind
from tallytree_app.api.routes.jobs import NO_SUCH_JOB, find_job

NOT_THERE = NO_SUCH_JOB | {409: "The job is not done."}


def find_done_job(request: Request, kind: Kind, job_id: str) -> Record:
    record = find_job(request, kind, job_id)
    if record.status != "done":
        raise HTTPException(HTTPStatus.CONFLICT, f"the job has no result: its status is {record.status}")
    return record


def require_part(request: Request, kind: Kind, job_id: str, part: str) -> Record:
    if part not in (record := find_done_job(request, kind, job_id)).kept:
        raise HTTPException(HTTPStatus.NOT_FOUND, f"this {kind.noun} is too large to keep its {part} part")
    return record
