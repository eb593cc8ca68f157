"""Every error as a problem object."""

import logging
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from tallytree.errors import InputError, quoted
from tallytree.jobs.problem import Problem, Refusal, logged_fault, storage_fault
from tallytree.stored_format import LaterFormat

MEDIA_TYPE = "application/problem+json"
RETRY_SOON = {"Retry-After": "2"}

log = logging.getLogger("tallytree.api")


def problem_response(problem: Problem, headers: Mapping[str, str] | None = None) -> Response:
    if problem.status == HTTPStatus.SERVICE_UNAVAILABLE:
        headers = RETRY_SOON | dict(headers or {})
    return Response(problem.model_dump_json(exclude_none=True), problem.status, headers, MEDIA_TYPE)


def documented(causes: Mapping[int, str]) -> dict[int | str, dict[str, Any]]:
    """A route's errors, for its OpenAPI description."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    every: dict[int | str, str] = {**causes, "default": "Any other error."}  # type: ignore[dict-item]
    return {status: {"description": cause, "content": content} for status, cause in every.items()}


def answer_errors_with_problems(app: FastAPI, storage_errors: Iterable[type[Exception]]) -> None:
    ours = InputError, Refusal, LaterFormat
    for kind in (*ours, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _answer)
    for error in storage_errors:
        app.add_exception_handler(error, _answer_storage_fault)


async def _answer_storage_fault(request: Request, error: Exception) -> Response:
    log.warning(logged_fault(error))
    return problem_response(Problem.of(HTTPStatus.SERVICE_UNAVAILABLE, storage_fault(error)))


async def _answer(request: Request, error: Exception) -> Response:
    match error:
        case InputError():
            return problem_response(Problem.of_input(error))
        case RequestValidationError():
            first = error.errors()[0]
            cause = f"parameter {quoted(first['loc'][-1])} cannot be {quoted(first['input'])}: {first['msg']}"
            return problem_response(Problem.of_input(InputError(cause)))
        case HTTPException():
            detail = error.detail
            if detail == HTTPStatus(error.status_code).phrase:  # the router's own
                detail = f"there is no route {request.method} {quoted(request.url.path)}; see /docs"
            return problem_response(Problem.of(error.status_code, detail), error.headers)
        case ClientDisconnect():
            return problem_response(Problem.of(HTTPStatus.BAD_REQUEST, "the upload was cut short"))
        case LaterFormat():
            return problem_response(Problem.of_later_format(error))
        case Refusal():
            wait = {"Retry-After": str(error.retry_seconds)} if error.retry_seconds else None
            return problem_response(error.problem, wait)
    detail = f"a fault in tallytree ({type(error).__name__}); the server's log has the details"
    return problem_response(Problem.of(HTTPStatus.INTERNAL_SERVER_ERROR, detail))
