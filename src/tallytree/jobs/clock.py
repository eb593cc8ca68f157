"""The time by which jobs expire. It is kept in the store, and does not jump when a machine's clock does.

It starts at the store's date and follows it, but never faster than the uptime of the machine that asks. Only
across a reboot, which no uptime spans, is the date believed as it is.
"""

import secrets
import time
from pathlib import Path
from typing import Any

from redis import Redis

_CLOCK = "tallytree:clock"
_SET_SECONDS = 60
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_WITH_SLEEP = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)  # on macOS the second counts sleep

# At `maxmemory`, Redis rejects a script unless its first write frees memory, so delete first.
_ADVANCE = """
local boot, uptime = unpack(ARGV)
local now, last_date, last_uptime = unpack(redis.call('HMGET', KEYS[1], 'now', 'date', boot))
local seconds, microseconds = unpack(redis.call('TIME'))
local date = seconds + microseconds / 1e6
local step = date - (last_date or date)
if last_uptime then step = math.min(step, uptime - last_uptime) end
now = tostring((now or date) + math.max(step, 0))
redis.call('HDEL', KEYS[1], boot)
redis.call('HSET', KEYS[1], 'now', now, 'date', date, boot, uptime)
return now
"""


def _uptime() -> float:
    return time.clock_gettime(_WITH_SLEEP)


class Clock:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._boot = _BOOT_ID.read_text() if _BOOT_ID.exists() else secrets.token_hex(8)
        self._offset = self._set_until = 0.0

    def now(self) -> float:
        """In seconds. The store is asked about once a minute."""
        if (uptime := _uptime()) > self._set_until:
            stored: Any = self._redis.eval(_ADVANCE, 1, _CLOCK, self._boot, uptime)
            self._offset, self._set_until = float(stored) - uptime, uptime + _SET_SECONDS
        return self._offset + uptime
