"""The parts that a finished spanning tree keeps, which the API hands out as they are."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from tallytree.graphs.forest_file import read_edges
from tallytree.jobs.files import FOREST
from tallytree.jobs.rows import read_rows
from tallytree_app.api.kinds import TREES
from tallytree_app.api.problems import documented
from tallytree_app.api.routes.jobs import context_of, job_path, no_such_job
from tallytree_app.api.routes.parts import NOT_THERE, require_part
from tallytree_app.api.schemas import EdgePage

router = APIRouter(responses=documented(NOT_THERE))


class Page(BaseModel):
    model_config = ConfigDict(extra="forbid")

    offset: int = Field(0, ge=0, description="How many edges to skip.")
    limit: int = Field(10_000, ge=1, le=100_000, description="The most edges to give.")


@router.get(
    TREES.path + "/{id}/edges",
    tags=[TREES.tag],
    summary="Page through all the tree's edges",
    operation_id="get_tree_edges",
    response_model=EdgePage,
)
def edges(request: Request, id: str, page: Annotated[Page, Query()]) -> Response:
    job_id = require_part(request, TREES, id, "edges").spec.id
    context = context_of(request)
    try:
        found = read_rows(context.jobs, job_id, "edges", page.offset, page.limit)
        if found is None:  # the store keeps only a small tree's edges
            with context.files.on_disk(job_id, FOREST) as path:
                found = read_edges(path, page.offset, page.limit)
    except FileNotFoundError:
        raise no_such_job(TREES, id) from None
    rows, total = found
    links = {}
    if (end := page.offset + page.limit) < total:
        links["next"] = f"{job_path(request, TREES, id)}/edges?offset={end}&limit={page.limit}"
    body = {"num_tree_edges": total, "offset": page.offset, "edges": rows.to_pylist(), "links": links}
    return Response(to_json(body), media_type="application/json")
