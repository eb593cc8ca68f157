"""The parts that a finished election keeps, which the API hands out as they are."""

from collections.abc import Iterator
from contextlib import ExitStack
from http import HTTPStatus
from typing import IO, Any

import numpy as np
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import StreamingResponse

from tallytree.elections.exports.matrix_json import json_pieces, rows_per_piece
from tallytree.elections.finished import PAIRWISE
from tallytree.elections.meetings.queries import ALL_CONTESTS
from tallytree.jobs.matrices import open_matrix, read_head
from tallytree_app.api.kinds import ELECTIONS
from tallytree_app.api.problems import documented
from tallytree_app.api.routes.jobs import context_of
from tallytree_app.api.routes.parts import NOT_THERE, find_done_job
from tallytree_app.api.schemas import PairwiseMatrix

router = APIRouter(responses=documented(NOT_THERE))


@router.get(
    ELECTIONS.path + "/{id}/pairwise",
    tags=[ELECTIONS.tag],
    summary="Get the head-to-head counts",
    operation_id="get_election_pairwise",
    response_model=PairwiseMatrix,
)
def pairwise(request: Request, id: str) -> Response:
    """An election keeps them up to 2,048 candidates, and at any size with `matrices=true`."""
    if not (job := find_done_job(request, ELECTIONS, id)).has(PAIRWISE):
        raise HTTPException(HTTPStatus.NOT_FOUND, PAIRWISE.refusal(ELECTIONS.noun, "pairwise part"))
    if job.has(ALL_CONTESTS):
        cause = "this job counted all questions; pairwise.json?question= gives the counts of one"
        raise HTTPException(HTTPStatus.NOT_FOUND, cause)
    with ExitStack() as opened:
        file = opened.enter_context(open_matrix(context_of(request), job.spec.id, PAIRWISE.name))
        candidates, dtype = read_head(file, PAIRWISE.name)
        opened.pop_all()  # the answer closes it
    return StreamingResponse(_pieces(candidates, dtype, file), media_type="application/json")


def _pieces(candidates: list[str], dtype: np.dtype[Any], file: IO[bytes]) -> Iterator[bytes]:
    """Reads what `keep_matrix` wrote a few rows at a time, since it may be larger than memory."""
    with file:
        size = len(candidates)
        bands = iter(lambda: file.read(rows_per_piece(size) * size * dtype.itemsize), b"")
        yield from json_pieces(candidates, (np.frombuffer(band, dtype).reshape(-1, size) for band in bands))
