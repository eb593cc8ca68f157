"""Who may call the API.

With keys, whoever sends one: a browser adds no bearer key of its own accord, so other sites gain nothing.
Without keys, whoever reaches the port, except a page on another site that uses its visitor's browser.
Either way, whoever holds a shared link may call that link's own routes.
"""

import hashlib
import ipaddress
import socket
from contextlib import suppress
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from redis import ResponseError

from tallytree.errors import quoted
from tallytree.jobs.admission import Admission
from tallytree.jobs.context import Context
from tallytree.jobs.problem import Refusal
from tallytree.jobs.record import JobSpec
from tallytree.jobs.settings import Settings

_BEARER = HTTPBearer(scheme_name="key", description="One of TALLYTREE_API_KEYS.", auto_error=False)
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")
# Unfinished, for all the holders of one job's links. Those who ask the same thing share a query.
_MOST_HOLDERS_QUERIES = 16
# Gives the requests of the minute that began with the first of them, and the seconds left in it.
_COUNT = """
local count = redis.call('INCR', KEYS[1])
local clock_went_back = redis.call('TTL', KEYS[1]) > 60
if count == 1 or clock_went_back then redis.call('EXPIRE', KEYS[1], 60) end
return {count, redis.call('TTL', KEYS[1])}
"""


def guard(context: Context) -> Any:
    """The dependency of every route that is not public. It runs before the body is read."""
    settings = context.settings
    owners = {_owner(key) for key in settings.keys}

    async def check_key(
        request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
    ) -> None:
        # Hashes are compared, so the time that it takes says nothing about a key.
        if given is None or (owner := _owner(given.credentials)) not in owners:
            detail = "the key is not known" if given else "send a key, as `Authorization: Bearer KEY`"
            raise HTTPException(HTTPStatus.UNAUTHORIZED, detail, {"WWW-Authenticate": "Bearer"})
        request.state.owner = owner
        await run_in_threadpool(_count_request, context, owner, "key")

    async def check_site(request: Request) -> None:
        host = request.headers.get("host", "localhost")
        if not _is_own_name(host, settings):
            detail = f"this service is not known as {quoted(host)}; add the name to TALLYTREE_ALLOWED_HOSTS"
            raise HTTPException(HTTPStatus.FORBIDDEN, detail)
        invited = {"*", request.headers.get("origin", "").lower()} & set(settings.origins)
        if not invited and _is_cross_site(request, host):
            raise HTTPException(
                HTTPStatus.FORBIDDEN,
                "a page on another site may not use this service; see TALLYTREE_CORS_ORIGINS",
            )
        request.state.owner = None

    return Depends(check_key if owners else check_site)


def owner_of(request: Request) -> str | None:
    owner: str | None = request.state.owner
    return owner


def admit_holder(request: Request, context: Context, secret: str) -> None:
    """A job's holders count as one key, apart from its owner's. It blocks, so call it in a thread."""
    if (job_id := context.shares.job_id(secret)) is None:
        detail = "this link does not work; it may have been withdrawn, or its result deleted or expired"
        raise HTTPException(HTTPStatus.NOT_FOUND, detail)
    request.state.shared_job = job_id
    request.state.owner = holders = _owner(f"holders of {job_id}")  # no key has a space
    _count_request(context, holders, "link")


def shared_job_of(request: Request) -> str | None:
    """The id of the job, where the request came by a shared link. Its holder must never learn it."""
    return getattr(request.state, "shared_job", None)


def admit_holders_query(request: Request, context: Context, query: JobSpec) -> JobSpec:
    """Give the query one of the holders' few slots. It blocks."""
    query = query.model_copy(update={"owner": owner_of(request)})
    settings = context.settings.model_copy(update={"max_jobs_per_key": _MOST_HOLDERS_QUERIES})
    try:
        Admission(context.redis, context.clock, settings).admit(query, 0)
    except Refusal as refusal:
        detail = "too much is being asked at once; try again shortly"
        raise Refusal(refusal.problem.status, detail, refusal.retry_seconds) from None
    return query


def others_can_reach(request: Request, settings: Settings) -> bool:
    """Whether the settings or this request show that the service is not for this machine alone.

    A request's headers alone prove nothing, since a proxy passes on whatever `Host` it was sent.
    """
    if settings.allow_anonymous or settings.allowed_hosts or settings.root_path or settings.published_host:
        return True
    is_forwarded = any(name.startswith(_PROXY_HEADERS) for name in request.headers)
    ends = request.url.hostname, request.client and request.client.host
    return is_forwarded or not all(_is_loopback(end or "") for end in ends)


def _is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(name).is_loopback
    return f".{name.removesuffix('.')}".endswith(".localhost")


def _owner(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:32]


def _count_request(context: Context, owner: str, noun: str) -> None:
    most = context.settings.max_requests_per_minute
    with suppress(ResponseError):  # a full store must still let jobs be read and deleted
        counted: Any = context.redis.eval(_COUNT, 1, f"tallytree:requests:{owner}")
        if counted[0] > most:
            limit = f"{most:,} requests a minute, which TALLYTREE_MAX_REQUESTS_PER_MINUTE sets"
            detail = f"this {noun} is past {limit}"
            raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, detail, max(counted[1], 1))


def _is_own_name(host: str, settings: Settings) -> bool:
    """Another site can point its own name at this address, and its pages then count as ours."""
    with suppress(ValueError):
        name = (urlsplit(f"//{host}").hostname or "").removesuffix(".")
        known = {"localhost", socket.gethostname().lower(), settings.host.lower(), *settings.host_names}
        return bool(known & {name, "*"}) or name.endswith(".localhost") or bool(ipaddress.ip_address(name))
    return False


def _is_cross_site(request: Request, host: str) -> bool:
    headers = request.headers
    if request.method == "GET" and headers.get("sec-fetch-dest") == "document":
        return False  # a link was followed, and the page that held it cannot read where it leads
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return "origin" in headers and headers["origin"].partition("://")[2].lower() != host.lower()
