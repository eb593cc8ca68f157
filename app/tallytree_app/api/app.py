"""The FastAPI application."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware

from tallytree import __version__
from tallytree.jobs.context import Context
from tallytree.jobs.settings import Settings
from tallytree.jobs.sweeper import Sweeper
from tallytree_app import web
from tallytree_app.api.access import guard
from tallytree_app.api.addresses import AsDeclared
from tallytree_app.api.job_events import JobEvents
from tallytree_app.api.kinds import KINDS
from tallytree_app.api.problems import answer_errors_with_problems
from tallytree_app.api.routes import election_parts, health, metrics, tree_parts
from tallytree_app.api.routes.jobs import job_routes
from tallytree_app.api.routes.listing import listing_route
from tallytree_app.api.routes.queries import query_route
from tallytree_app.api.routes.sharing import holder_routes, share_routes

_DESCRIPTION = """\
Exact Schulze rankings and minimum spanning trees.

To try it, open a POST route and press **Execute**. It takes a file or JSON, with options as query parameters.
A long job answers 202 with a `Location` to ask again. Every error is a problem object (RFC 9457).
"""


def create_app(settings: Settings) -> FastAPI:
    context = Context(settings)
    job_events = JobEvents(context)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        stopped = threading.Event()  # the API sweeps, since every worker may be busy for an hour
        threading.Thread(target=Sweeper(context).run, args=[stopped], daemon=True).start()
        async with job_events.listening():
            yield
        stopped.set()

    app = FastAPI(
        title="tallytree",
        version=__version__,
        description=_DESCRIPTION,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
    )
    app.state.context = context
    app.state.job_events = job_events
    guarded = []
    for kind in KINDS:
        queries = (query_route(kind, query) for query in kind.queries)
        guarded += [job_routes(kind), listing_route(kind), share_routes(kind), *queries]
    guarded += [election_parts.router, tree_parts.router, metrics.router]
    for router in guarded:
        app.include_router(router, dependencies=[guard(context)])
    app.include_router(health.router)
    app.include_router(web.router)
    for kind in KINDS:
        app.include_router(holder_routes(kind, guarded))
    answer_errors_with_problems(app, context.errors)
    app.add_middleware(AsDeclared, settings.root_path)
    if settings.origins:
        shown = ["Location", "Retry-After", "Content-Disposition"]
        app.add_middleware(
            CORSMiddleware, settings.origins, allow_methods=["*"], allow_headers=["*"], expose_headers=shown
        )
    return app
