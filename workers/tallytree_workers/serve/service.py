"""The whole service on one machine: the store, then the workers, then the API."""

import ipaddress
import logging
import socket
import threading
from contextlib import suppress

from redis import Redis, RedisError

from tallytree.jobs.connection import connect
from tallytree.jobs.settings import Settings
from tallytree.jobs.worker_registry import WorkerRegistry
from tallytree_workers.logs import start_logging
from tallytree_workers.processes import python_module
from tallytree_workers.serve.gpus import find_gpus
from tallytree_workers.serve.store import find_server, keep_synced, start_store
from tallytree_workers.serve.supervisor import Child, StartError, Supervisor

log = logging.getLogger("tallytree.serve")


def run_service(settings: Settings, api_module: str) -> None:
    """Run until a signal comes. `api_module` is given a bound socket."""
    start_logging(settings)
    redis = connect(settings)
    # The port is bound first, so that a clash shows at once. It opens when jobs can be answered.
    with _bind(settings) as port, Supervisor(settings.grace_seconds) as supervisor:
        if not settings.redis_url:
            supervisor.start([start_store(find_server(), settings)], lambda: not _store_fault(redis))
            threading.Thread(target=keep_synced, args=[settings.data_dir], daemon=True).start()
        elif fault := _store_fault(redis):
            raise StartError(f"the store at --redis-url cannot be reached: {fault}")
        workers = _start_workers(settings)
        supervisor.start(workers, lambda: _are_ready(workers, WorkerRegistry(redis)))
        api = Child(
            "the API", python_module(api_module, port.fileno()), settings.environment(), [port.fileno()]
        )
        supervisor.start([api], lambda: bool(port.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN)))
        host, number = port.getsockname()[:2]
        url = f"http://[{host}]:{number}" if ":" in host else f"http://{host}:{number}"
        log.info("tallytree is ready at %s (open it in a browser; Swagger UI is at /docs)", url)
        supervisor.watch()


def _bind(settings: Settings) -> socket.socket:
    host, port = settings.host, settings.port
    try:
        # A name such as localhost gets its IPv4 address, which every client tries.
        family, kind, protocol, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        _check_reach(settings, settings.published_host or str(address[0]))
        bound = socket.socket(family, kind, protocol)
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind(address)
    except OSError as failure:
        raise StartError(
            f"cannot listen on {host}:{port}: {failure.strerror}; see --host and --port"
        ) from None
    return bound


def _check_reach(settings: Settings, address: str) -> None:
    with suppress(ValueError):
        if ipaddress.ip_address(address.strip("[]")).is_loopback:
            return
    if not settings.keys and not settings.allow_anonymous:
        raise StartError(
            f"other machines can reach {address}, and there are no keys; "
            "set TALLYTREE_API_KEYS, or give --allow-anonymous to let anyone in"
        )


def _start_workers(settings: Settings) -> list[Child]:
    def start(queue: str, **variables: str) -> Child:
        command = python_module("tallytree_workers", queue)
        return Child(f"the {queue} worker", command, settings.environment() | variables)

    if settings.workers == 0:
        return []
    quick = start("quick")
    gpus, obstacle = find_gpus()
    if obstacle:
        log.info("computing on the CPU: %s", obstacle)
    log.info("starting the workers, which compile their kernels the first time")
    count = settings.workers or len(gpus) or 1
    on_gpus = [start("gpu", CUDA_VISIBLE_DEVICES=gpu.device) for gpu in gpus[:count]]
    return [quick, *on_gpus, *(start("cpu") for _ in range(count - len(on_gpus)))]


def _store_fault(redis: Redis) -> RedisError | None:
    try:
        redis.ping()
    except RedisError as fault:
        return fault
    return None


def _are_ready(workers: list[Child], worker_registry: WorkerRegistry) -> bool:
    try:
        ready = {(info.host, info.pid) for info in worker_registry.live() if info.ready}
    except RedisError:
        return False
    return all((socket.gethostname(), worker.process.pid) in ready for worker in workers)
