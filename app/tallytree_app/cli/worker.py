"""`tallytree worker`: one more worker for a running service."""

import logging
import os
import socket
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tallytree_app.cli.serve import DataDir, RedisUrl, check_system

if TYPE_CHECKING:
    from tallytree.jobs.settings import Settings
    from tallytree.jobs.worker_registry import WorkerInfo


def worker(
    queue: Annotated[
        Literal["quick", "cpu", "gpu"] | None,
        typer.Option(help="The queue to take jobs from.", show_default="gpu where CUDA is usable, else cpu"),
    ] = None,
    redis_url: RedisUrl = None,
    data_dir: DataDir = None,
    check: Annotated[
        bool, typer.Option("--check", help="Start nothing; exit with 0 if a worker on this host is ready.")
    ] = False,
) -> None:
    """Run one worker, to add to a service that shares its store and files."""
    from tallytree.jobs.settings import Settings

    check_system()
    settings = Settings.with_flags(redis_url=redis_url, data_dir=data_dir)
    live = _live_workers(settings, checked=not check)
    if check:
        host = socket.gethostname()
        if not any(one.ready and one.host == host and queue in (None, one.queue) for one in live):
            raise OSError("no worker on this host is ready")
        return

    from tallytree_workers.logs import start_logging
    from tallytree_workers.serve.gpus import find_gpus
    from tallytree_workers.worker import run_worker

    start_logging(settings)
    if queue in (None, "gpu"):
        gpus, obstacle = find_gpus()
        if gpus:
            os.environ["CUDA_VISIBLE_DEVICES"], obstacle = gpus[0].device, None
        if obstacle and queue:
            raise OSError(f"a gpu worker cannot run: {obstacle}")
        if obstacle:
            logging.getLogger("tallytree.worker").info("computing on the CPU: %s", obstacle)
        queue = "cpu" if obstacle else "gpu"
    raise typer.Exit(run_worker(settings, queue))


def _live_workers(settings: "Settings", checked: bool) -> list["WorkerInfo"]:
    from redis import RedisError

    from tallytree.jobs.connection import connect
    from tallytree.jobs.store_check import shortcomings
    from tallytree.jobs.worker_registry import WorkerRegistry

    try:
        redis = connect(settings)
        if checked and (shortcoming := next(shortcomings(redis), None)):
            raise OSError(shortcoming)
        return WorkerRegistry(redis).live()
    except RedisError as failure:
        raise OSError(f"the store cannot be reached: {failure}") from None
