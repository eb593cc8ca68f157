"""Where the store is, and a connection to it."""

import hashlib
import os
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from redis import ConnectionError as StoreDown
from redis import Redis
from redis.backoff import ConstantBackoff, NoBackoff
from redis.retry import Retry

from tallytree.errors import InputError
from tallytree.jobs.settings import Settings

# A socket's address holds 108 bytes on Linux and 104 on macOS.
_LONGEST_SOCKET_PATH = 100

Role = Literal["api", "worker", "engine"]
# A client should hear of a store that hangs within 5 s.
_API_TIMEOUT_SECONDS, _TIMEOUT_SECONDS = 4, 15


def socket_path(data_dir: Path) -> Path:
    """Where the data folder's own store listens: in that folder, unless it lies too deep."""
    inside = data_dir / "store.sock"
    if len(bytes(inside)) <= _LONGEST_SOCKET_PATH:
        return inside
    private = Path(f"/tmp/tallytree-{os.getuid()}")
    private.mkdir(mode=0o700, exist_ok=True)
    if private.lstat().st_uid != os.getuid():
        raise InputError(f"{private} belongs to another user; choose a data folder with a shorter path")
    return private / f"{hashlib.sha256(bytes(data_dir)).hexdigest()[:16]}.sock"


def store_url(settings: Settings) -> str:
    return settings.redis_url or f"unix://{quote(str(socket_path(settings.data_dir)))}"


def connect(settings: Settings, role: Role = "api") -> Redis:
    """A pool that connects on first use. A command whose connection is lost is tried once more.

    An engine goes on trying for a minute, which outlasts a restart of the store.
    """
    retry = Retry(ConstantBackoff(0.25), 240) if role == "engine" else Retry(NoBackoff(), 1, (StoreDown,))
    timeout = _API_TIMEOUT_SECONDS if role == "api" else _TIMEOUT_SECONDS
    url = store_url(settings)
    try:
        return Redis.from_url(url, socket_timeout=timeout, socket_connect_timeout=2, retry=retry)
    except ValueError as invalid:
        raise InputError(f"setting redis_url cannot be used: {invalid}") from None
