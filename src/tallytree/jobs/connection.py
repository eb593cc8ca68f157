"""Where the store is, and a connection to it."""

import hashlib
import os
from pathlib import Path
from urllib.parse import quote

from redis import Redis
from redis.backoff import ConstantBackoff, NoBackoff
from redis.retry import Retry

from tallytree.errors import InputError
from tallytree.jobs.settings import Settings

# A socket's address holds 108 bytes on Linux and 104 on macOS.
_LONGEST_SOCKET_PATH = 100
_TIMEOUT_SECONDS = 15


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


def connect(settings: Settings, *, patient: bool = False) -> Redis:
    """A pool that connects on first use. A failed command is tried once more, on a new connection.

    With `patient`, it goes on trying for a minute, which outlasts a restart of the store.
    """
    retry = Retry(ConstantBackoff(0.25), 240) if patient else Retry(NoBackoff(), 1)
    url = store_url(settings)
    try:
        return Redis.from_url(url, socket_timeout=_TIMEOUT_SECONDS, socket_connect_timeout=2, retry=retry)
    except ValueError as invalid:
        raise InputError(f"setting redis_url cannot be used: {invalid}") from None
