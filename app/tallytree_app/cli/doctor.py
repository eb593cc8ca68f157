"""`tallytree doctor`: what this machine has, and what the service would use."""

import platform
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import typer

import tallytree
from tallytree.limits import GIB, MIB
from tallytree.words import plain
from tallytree_app.cli.serve import DataDir, RedisUrl, check_system

if TYPE_CHECKING:
    from tallytree.jobs.context import Context

Findings = Iterator[tuple[str, str]]

_FAULT = "fault"


def doctor(data_dir: DataDir = None, redis_url: RedisUrl = None) -> None:
    """Say which GPU, build and store were found, and why CUDA is not in use."""
    from tallytree.jobs.context import Context
    from tallytree.jobs.settings import Settings

    check_system()
    context = Context(Settings.with_flags(data_dir=data_dir, redis_url=redis_url))
    topics = set()
    for findings in (_machine(), _store(context), _files(context)):
        for topic, finding in findings:
            topics.add(topic)
            typer.echo(f"{topic:<10} {plain(finding)}")
    raise typer.Exit(int(_FAULT in topics))


def _machine() -> Findings:
    from tallytree.cores import num_threads
    from tallytree.kernels.cuda import HOW_TO_REBUILD
    from tallytree_workers.serve.gpus import find_gpus

    yield "tallytree", f"{tallytree.__version__} on Python {platform.python_version()}, {platform.platform()}"
    built = find_spec("tallytree.kernels._native")
    yield "build", "with CUDA" if built else f"CPU only; to add CUDA, {HOW_TO_REBUILD}"
    yield "CPU", f"{num_threads()} threads"
    gpus, obstacle = find_gpus()
    for gpu in gpus:
        yield f"GPU {gpu.device}", f"{gpu.name}, {gpu.num_bytes / GIB:.0f} GiB"
    yield "CUDA", f"{'partly' if gpus else 'not'} in use: {obstacle}" if obstacle else "in use"


def _store(context: "Context") -> Findings:
    from redis import RedisError

    from tallytree.jobs.connection import store_url
    from tallytree.jobs.store_check import shortcomings
    from tallytree_workers.serve.store import installed_server

    address = _without_secrets(store_url(context.settings))
    try:
        if found := list(shortcomings(context.redis)):
            yield from ((_FAULT, shortcoming) for shortcoming in found)
            return
        state, live = context.redis.info(), context.worker_registry.live()
    except RedisError as failure:
        if context.settings.redis_url:
            yield _FAULT, f"the store at {address} cannot be reached: {failure}"
        else:
            server = installed_server() or "Valkey, which it installs from conda-forge"
            yield "store", f"not running in {context.settings.data_dir}; `tallytree serve` starts {server}"
        return
    server = (
        f"Valkey {state['valkey_version']}"
        if "valkey_version" in state
        else f"Redis {state['redis_version']}"
    )
    limit = f" of {state['maxmemory'] / MIB:,.0f}" if state.get("maxmemory") else ""
    yield "store", f"{server} at {address}, using {state['used_memory'] / MIB:,.0f}{limit} MiB"
    if state.get("aof_last_write_status") == "err":
        yield _FAULT, "the store cannot write to its disk; delete jobs, or make room"
    if not state.get("aof_enabled"):
        yield _FAULT, "the store keeps no append-only file, so its restart loses jobs; set appendonly yes"
    if state.get("maxmemory") and state["maxmemory_policy"] != "noeviction":
        yield _FAULT, "the store drops jobs when it is full; set maxmemory-policy noeviction"
    ready = Counter(info.queue for info in live if info.ready)
    yield (
        "workers",
        ", ".join(f"{count} {queue}" for queue, count in sorted(ready.items())) or "none is ready",
    )


def _files(context: "Context") -> Findings:
    from tallytree.jobs.problem import storage_fault

    location = _without_secrets(context.settings.files_location)
    try:
        context.files.check_writable()
    except context.files.errors as failure:
        yield _FAULT, f"{storage_fault(failure)} ({location})"
    else:
        yield "files", f"{location} can be written"


def _without_secrets(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}" if parts.scheme else url
