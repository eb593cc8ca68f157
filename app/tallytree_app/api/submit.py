"""From a POST to a queued job. One that is refused leaves no file."""

import asyncio
import hashlib
import json
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from typing import Any

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from redis import ConnectionError as StoreDown
from redis import RedisError
from redis import TimeoutError as StoreSilent

from tallytree.errors import InputError
from tallytree.jobs.context import Context
from tallytree.jobs.files import UPLOAD
from tallytree.jobs.record import JobSpec, Record
from tallytree_app.api.access import owner_of
from tallytree_app.api.kinds import Kind
from tallytree_app.api.upload import Upload

IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Any text of your own. The same request with the same key gives the same job.",
    "schema": {"type": "string"},
}

log = logging.getLogger("tallytree.api")


async def accept(
    request: Request,
    context: Context,
    kind: Kind,
    job_id: str,
    values: dict[str, Any],
    earlier: JobSpec | None,
) -> Record:
    """The new job, or the one that this request made before. `earlier` is the job whose upload to reuse."""
    key = _idempotency_key(request, kind)
    upload = Upload(request, context.settings, hashed=bool(key))
    if earlier:
        values = values | await upload.options()
    options = kind.options.parse(values)
    spec = JobSpec(
        id=job_id,
        kind=kind.task,
        owner=owner_of(request),
        options=options.model_dump(mode="json", exclude_unset=True),
        backend=getattr(options, "required_backend", None) or options.backend,
        upload_of=earlier and (earlier.upload_of or earlier.id),
        from_job=earlier and earlier.id,
        idempotency_key=key,
    )

    if spec.idempotency_key and (first := await run_in_threadpool(context.find_by_key, spec.idempotency_key)):
        if not earlier:
            await upload.skip()
        return _if_same(first, _with_upload(spec, upload, earlier))

    if spec.backend == "cuda" and "gpu" not in await run_in_threadpool(context.worker_registry.live_queues):
        option = "backend" if options.backend == "cuda" else "algorithm"
        cause = f"{option}={values[option]} needs CUDA, and no worker has a GPU; use {option}=auto"
        raise InputError(cause, option=option)
    return await _queue(context, spec, upload, earlier)


def source_of_retry(request: Request, context: Context, kind: Kind, job_id: str) -> JobSpec | None:
    """A stand-in for a `from_job` that is gone, where this request has made a job before."""
    first = (key := _idempotency_key(request, kind)) and context.find_by_key(key)
    return first.spec.model_copy(update={"id": job_id}) if first else None


def _idempotency_key(request: Request, kind: Kind) -> str | None:
    given = request.headers.get("idempotency-key", "").strip(' "')
    return stored_key(request, kind, given) if given else None


def stored_key(request: Request, kind: Kind, given: str) -> str:
    """What the store knows an `Idempotency-Key` by. It differs for each owner and kind."""
    return _digest(owner_of(request), kind.task, given)


async def _queue(context: Context, spec: JobSpec, upload: Upload, earlier: JobSpec | None) -> Record:
    expected = earlier.upload_bytes if earlier else upload.stated_bytes

    def admit() -> None:
        context.files.make_room(0 if earlier else expected)
        context.admission.admit(spec, expected)

    await run_in_threadpool(admit)
    queued = False
    try:
        async with _renewing_slot(context, spec.id):
            if earlier:
                await _copy_upload(context, earlier, spec)
            else:
                await upload.save(context.files, spec.id)
        spec = _with_upload(spec, upload, earlier)
        if spec.upload_bytes > expected:
            await run_in_threadpool(context.admission.admit, spec, spec.upload_bytes)
        while not await run_in_threadpool(context.submit, spec):  # another request with this key came first
            if first := await run_in_threadpool(context.find_by_key, spec.idempotency_key or ""):
                queued = first.spec.id == spec.id  # the store took it, and its reply was lost
                return _if_same(first, spec)
        queued = True
    except (StoreDown, StoreSilent):  # it may have the job. If it has not, the sweeper removes the upload
        queued = True
        raise
    finally:
        if not queued:
            await run_in_threadpool(_discard, context, spec.id)
    log.info("accepted", extra={"job": spec.id, "kind": spec.kind, "bytes": spec.upload_bytes})
    return Record(spec)


@asynccontextmanager
async def _renewing_slot(context: Context, job_id: str) -> AsyncIterator[None]:
    """If this process dies, the renewals stop, and the sweeper removes what had arrived."""

    async def renew() -> None:
        while True:
            await asyncio.sleep(context.admission.slot_seconds / 4)
            with suppress(RedisError):
                await run_in_threadpool(context.admission.renew, job_id)

    renewing = asyncio.create_task(renew())
    try:
        yield
    finally:
        renewing.cancel()


async def _copy_upload(context: Context, earlier: JobSpec, spec: JobSpec) -> None:
    try:
        await run_in_threadpool(context.files.copy, UPLOAD, earlier.id, spec.id)
    except FileNotFoundError:
        raise HTTPException(HTTPStatus.NOT_FOUND, "the upload of that job is gone") from None


def _with_upload(spec: JobSpec, upload: Upload, earlier: JobSpec | None) -> JobSpec:
    size, filename, content = (
        (earlier.upload_bytes, earlier.options.get("filename"), earlier.id)
        if earlier
        else (upload.num_bytes, upload.filename, upload.digest)
    )
    options = {"filename": filename} | spec.options
    fingerprint = _digest(options, content) if spec.idempotency_key else None
    return spec.model_copy(update={"options": options, "upload_bytes": size, "fingerprint": fingerprint})


def _if_same(first: Record, again: JobSpec) -> Record:
    if first.spec.fingerprint != again.fingerprint:
        raise InputError("this Idempotency-Key came with another file or other options before; use a new key")
    return first


def _discard(context: Context, job_id: str) -> None:
    """What cannot be removed now is left to the sweeper."""
    for remove in (context.files.delete, context.delete):
        with suppress(*context.errors):
            remove(job_id)


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
