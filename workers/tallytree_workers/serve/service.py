"""The whole service on one machine: the store, then the workers, then the API."""

import errno
import ipaddress
import logging
import socket
from contextlib import suppress

from redis import OutOfMemoryError, RedisError

from tallytree.jobs.context import Context
from tallytree.jobs.problem import is_disk_fault, logged_fault
from tallytree.jobs.settings import Settings
from tallytree.jobs.store_check import ping_fault, shortcomings
from tallytree.jobs.syncing import make_folder, sync
from tallytree_workers.logs import start_logging
from tallytree_workers.processes import python_module
from tallytree_workers.serve.gpus import find_gpus
from tallytree_workers.serve.store import find_server, keep_room, start_store, store_folder
from tallytree_workers.serve.supervisor import Child, StartError, Supervisor

log = logging.getLogger("tallytree.serve")


def run_service(settings: Settings, api_module: str) -> None:
    """Run until a signal comes. `api_module` is given a bound socket."""
    start_logging(settings)
    context = Context(settings)
    # The port opens first: a clash shows at once, and early requests wait for the API.
    with _bind(settings) as port, Supervisor(settings.grace_seconds) as supervisor:
        _prepare_data_dir(context)
        if not settings.redis_url:
            supervisor.start(
                [start_store(find_server(settings.data_dir), settings)], lambda: _silent_store(context)
            )
            sync(store_folder(settings))  # the store syncs only inside the folder that it makes there
        elif fault := _store_fault(context):
            raise StartError(f"the store at --redis-url cannot be reached: {fault}")
        if shortcoming := next(shortcomings(context.redis), None):
            raise StartError(shortcoming)
        workers = _start_workers(settings)
        supervisor.start(workers)
        api = Child(
            "the API", python_module(api_module, port.fileno()), settings.environment(), [port.fileno()]
        )
        supervisor.start([api], lambda: _unready_workers(workers, context) or _silent_api(port))
        host, number = port.getsockname()[:2]
        url = f"http://[{host}]:{number}" if ":" in host else f"http://{host}:{number}"
        log.info("tallytree is ready at %s (open it in a browser; Swagger UI is at /docs)", url)
        supervisor.watch(lambda: keep_room(settings))


def _bind(settings: Settings) -> socket.socket:
    host, port = settings.host, settings.port
    try:
        # A name such as localhost gets its IPv4 address, which every client tries.
        family, kind, protocol, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        _check_reach(settings, settings.published_host or str(address[0]))
        bound = socket.socket(family, kind, protocol)
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind(address)
        bound.listen()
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
        log.info("%s: %s", "a GPU is left out" if gpus else "computing on the CPU", obstacle)
    count = settings.workers or len(gpus) or 1
    on_gpus = [start("gpu", CUDA_VISIBLE_DEVICES=gpu.device) for gpu in gpus[:count]]
    return [quick, *on_gpus, *(start("cpu") for _ in range(count - len(on_gpus)))]


def _prepare_data_dir(context: Context) -> None:
    """A full disk is no reason not to start: deleting jobs is the way out of it."""
    settings = context.settings
    try:
        if not settings.redis_url:
            make_folder(store_folder(settings))
        context.files.make_room(0)
    except OSError as failure:
        if failure.errno != errno.ENOSPC:
            raise StartError(
                f"cannot write to {failure.filename}: {failure.strerror}; see --data-dir"
            ) from None
        log.warning("the disk is nearly full, so uploads are refused; delete jobs, or make room")


def _store_fault(context: Context) -> RedisError | None:
    """A store that cannot write to its disk is there, and lets jobs be read and deleted."""
    fault = ping_fault(context.redis)
    return None if is_disk_fault(fault) else fault


def _silent_store(context: Context) -> str | None:
    return f"the store: {fault}" if (fault := _store_fault(context)) else None


def _unready_workers(workers: list[Child], context: Context) -> str | None:
    try:
        context.redis.set("tallytree:writable", 1, ex=1)
        ready = {(info.host, info.pid) for info in context.worker_registry.live() if info.ready}
    except RedisError as fault:
        if isinstance(fault, OutOfMemoryError) or is_disk_fault(fault):
            log.warning("%s; until it has room, jobs can only be read and deleted", logged_fault(fault))
            return None
        return f"the store: {logged_fault(fault)}"
    return " and ".join(
        each.name for each in workers if (socket.gethostname(), each.process.pid) not in ready
    )


def _silent_api(port: socket.socket) -> str | None:
    """A connection to the wildcard address goes to this machine."""
    with suppress(OSError), socket.socket(port.family) as caller:
        caller.settimeout(1)
        caller.connect(port.getsockname())
        caller.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
        if caller.recv(1024):
            return None
    return "the API"
