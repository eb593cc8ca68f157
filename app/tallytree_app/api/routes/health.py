"""Whether the API lives, and whether the service can do a job."""

from collections import Counter
from http import HTTPStatus

from fastapi import APIRouter, HTTPException, Request

from tallytree import __version__
from tallytree_app.api.problems import documented
from tallytree_app.api.routes.jobs import context_of
from tallytree_app.api.schemas import Health, Readiness

router = APIRouter(tags=["Health"])


@router.get("/healthz", summary="Check that the API answers", operation_id="get_health")
async def health() -> Health:
    return Health(status="ok", version=__version__)


@router.get(
    "/readyz",
    summary="Check that the store and a worker are ready",
    operation_id="get_readiness",
    responses=documented({503: "The store is down, or no worker is ready."}),
)
def readiness(request: Request) -> Readiness:
    context_of(request).redis.ping()  # which fails too where the store cannot write to its disk
    ready = Counter(info.queue for info in context_of(request).worker_registry.live() if info.ready)
    if not ready:
        detail = "no worker is ready; jobs wait until one is, and `tallytree worker` starts one"
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, detail)
    return Readiness(status="ok", version=__version__, workers=ready)
