"""Keeps the store's append-only file on the disk, and fit to load.

When a full disk cuts a write short, Valkey and Redis 7 or later take the part back but go on from where it
ended. That leaves a gap of zero bytes, at which they later refuse to load the file. A second short write in
the same file also zeroes the last commands before it.
"""

import logging
import mmap
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from redis import Redis, RedisError

_REWRITE_PAUSE_SECONDS = 10
_LIVE_FILE = re.compile(r"^file (\S+) seq \d+ type [bi]", re.MULTILINE)
_COMMAND, _ARGUMENT = re.compile(rb"\*(\d+)\r\n"), re.compile(rb"\$(\d+)\r\n")
# It may begin inside a length or a line end, and it ends where a command or the file does.
_GAP = re.compile(rb"[*$]?\d*\r?\0++(?=\*|\Z)")

log = logging.getLogger("tallytree.serve")


def keep_sound(folder: Path, redis: Redis) -> None:
    """Each second, for ever: flush the files to the disk, and have them written afresh if they have a gap.

    The server's own `everysec` answers without writing while a flush is under way, so that a kill can lose
    jobs that were accepted, and `always` makes every job wait for the disk several times.
    """
    next_rewrite = 0.0
    while True:
        time.sleep(1)
        with suppress(OSError, RedisError):
            for path in folder.rglob("*.aof"):
                with path.open("rb") as file:
                    os.fsync(file)
            if time.monotonic() > next_rewrite and _has_gap(folder, redis):
                redis.bgrewriteaof()
                next_rewrite = time.monotonic() + _REWRITE_PAUSE_SECONDS


def close_gaps(folder: Path) -> None:
    """For a store that is not running. A transaction that a gap cuts short goes whole."""
    for path in folder.rglob("*.incr.aof"):
        mended = folder / "mended"
        try:
            if path.stat().st_size and _copy_without_gaps(path, mended):
                mended.replace(path)
                log.warning("took out of %s the gaps that a full disk or a power cut left", path)
        except OSError as failure:
            log.warning("%s cannot be mended: %s", path, failure.strerror)
        mended.unlink(missing_ok=True)


def _has_gap(folder: Path, redis: Redis) -> bool:
    """Whether the files hold more than the store wrote. It is asked second, since it goes on writing."""
    size = sum(
        manifest.with_name(name).stat().st_size
        for manifest in folder.glob("*/appendonly.aof.manifest")
        for name in _LIVE_FILE.findall(manifest.read_text())
    )
    state: Any = redis.info("persistence")
    return bool(state["aof_last_write_status"] == "ok" and size > state.get("aof_current_size", size))


def _copy_without_gaps(path: Path, copy: Path) -> bool:
    """False, with no copy made, if there are none."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as commands:
        if not (gaps := list(_gaps(commands))):
            return False
        with copy.open("wb") as output:
            for start, end in gaps:
                output.write(commands.read(start - commands.tell()))
                commands.seek(end)
            output.write(commands.read())
            output.flush()
            os.fsync(output)
    return True


def _gaps(commands: mmap.mmap) -> Iterator[tuple[int, int]]:
    """Their starts and ends, up to any other damage. Values hold zero bytes too, so each command is read."""
    place = whole_up_to = 0
    in_transaction = False
    while place < len(commands):
        name, place = _read_command(commands, place)
        if not name:
            if not (gap := _GAP.match(commands, place)):
                return
            yield whole_up_to, (place := gap.end())
        in_transaction = name == b"MULTI" or (in_transaction and name not in (None, b"EXEC"))
        if not in_transaction:
            whole_up_to = place


def _read_command(commands: mmap.mmap, place: int) -> tuple[bytes | None, int]:
    """Its name and its end, or None and the place at which it breaks off."""
    if not (head := _COMMAND.match(commands, place)):
        return None, place
    name, place = None, head.end()
    for _ in range(int(head[1])):
        if not (argument := _ARGUMENT.match(commands, place)):
            return None, place
        place = argument.end() + int(argument[1])
        if commands[place : place + 2] != b"\r\n":
            return None, place
        name, place = name or commands[argument.end() : place].upper(), place + 2
    return name, place
