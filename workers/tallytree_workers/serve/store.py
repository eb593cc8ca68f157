"""The store that `serve` runs where it is given none: a real Valkey or Redis, on a Unix socket."""

import asyncio
import fcntl
import logging
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from tallytree.jobs.connection import socket_path
from tallytree.jobs.settings import Settings
from tallytree.jobs.store_check import LEAST_VERSION
from tallytree.jobs.syncing import make_folder
from tallytree.limits import MIB
from tallytree.machine import usable_memory
from tallytree_workers.serve.supervisor import Child, StartError

# A store that was just stopped may still be writing its data out.
_LOCK_SECONDS = 3
_ROOM, _ROOM_BYTES = "room", 8 * MIB

log = logging.getLogger("tallytree.serve")


def installed_server() -> str | None:
    """A server on the PATH that is new enough, else the copy of Valkey that was installed earlier."""
    for server in filter(None, map(shutil.which, ("valkey-server", "redis-server"))):
        said = subprocess.run([server, "--version"], capture_output=True, text=True, check=False).stdout
        version = re.search(r"v=(\d+)\.(\d+)", said)
        if not version or (int(version[1]), int(version[2])) >= LEAST_VERSION:
            return server
        log.warning("%s is passed over: it is version %s.%s, and 6.2 is the least", server, *version.groups())
    prefix = _cache() / "valkey"
    return str(prefix / "bin" / "valkey-server") if (prefix / "installed").exists() else None


def find_server(spare_folder: Path | None = None) -> str:
    """An installed server, else a copy of Valkey from conda-forge: in the cache, or else the spare folder."""
    if found := installed_server():
        return found
    with suppress(OSError):
        _cache().mkdir(parents=True, exist_ok=True)
    folder = _cache() if os.access(_cache(), os.W_OK) else spare_folder
    log.info("no usable Valkey or Redis is on the PATH; installing Valkey from conda-forge in %s", folder)
    try:
        return str(install("valkey", "valkey-server>=8", folder) / "valkey-server")
    except Exception as failure:  # rattler's errors share no base class
        raise StartError(
            f"Valkey could not be installed ({failure}); "
            "put valkey-server or redis-server on the PATH, or give --redis-url"
        ) from None


def install(name: str, package: str, folder: Path | None = None) -> Path:
    """Install a package of conda-forge in the cache, unless it is there. Gives its folder of programs."""
    prefix = (folder or _cache()) / name
    prefix.mkdir(parents=True, exist_ok=True)
    with prefix.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "installed").exists():
            asyncio.run(_install(package, prefix))
            os.sync()  # or a power cut could keep the mark and lose the programs
            (prefix / "installed").touch()
    return prefix / "bin"


def store_folder(settings: Settings) -> Path:
    return settings.data_dir / "store"


def start_store(server: str, settings: Settings) -> Child:
    folder = store_folder(settings)
    make_folder(folder)
    flags = {
        "port": 0,
        "unixsocket": socket_path(settings.data_dir),
        "unixsocketperm": 600,
        "dir": folder,
        "appendonly": "yes",
        "appendfsync": "always",  # the writes that arrive together share one sync
        "save": "",
        "maxmemory": settings.max_store_bytes or usable_memory() // 4,
        "maxmemory-policy": "noeviction",
        "loglevel": "warning",
        "logfile": folder / "server.log",
    }
    command = [server, *(word for name, value in flags.items() for word in (f"--{name}", str(value)))]
    name = f"the store (see {flags['logfile']})"
    # The server inherits the lock, so that it is held for as long as anyone writes here.
    return Child(name, command, {}, [_lock(folder)], signal.SIGTERM, mend=lambda: _give_room(folder))


def keep_room(settings: Settings) -> None:
    """Hold some of the disk for the store, which exits when it cannot write.

    Where another program fills the disk, the store starts again in this room, and jobs can be deleted.
    """
    room = store_folder(settings) / _ROOM
    if settings.redis_url or room.exists():
        return
    with suppress(OSError):
        total, _, free = shutil.disk_usage(room.parent)
        if free > 3 * (size := min(_ROOM_BYTES, total // 40)):
            room.touch(0o600)
            room.write_bytes(os.urandom(size))  # zeros might be compressed away


def _give_room(folder: Path) -> None:
    (folder / _ROOM).unlink(missing_ok=True)


def _cache() -> Path:
    home = os.path.expanduser("~/.cache")  # noqa: PTH111, a user may have no home
    return Path(os.environ.get("XDG_CACHE_HOME") or home, "tallytree")


def _lock(folder: Path) -> int:
    descriptor = os.open(folder / "lock", os.O_CREAT | os.O_WRONLY, 0o600)
    deadline = time.monotonic() + _LOCK_SECONDS
    while time.monotonic() < deadline:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return descriptor
        except BlockingIOError:
            time.sleep(0.1)
    raise StartError(f"another `tallytree serve` is using {folder.parent}; stop it, or give --data-dir")


async def _install(package: str, prefix: Path) -> None:
    import rattler

    system = rattler.VirtualPackage.detect()
    packages = await rattler.solve(
        ["conda-forge"], [package], rattler.Gateway(prefix.with_name("packages")), virtual_packages=system
    )
    await rattler.install(packages, prefix, prefix.with_name("packages"), show_progress=False)
