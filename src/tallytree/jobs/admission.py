"""The jobs that have not ended, and the limits on them.

A job takes a slot before its upload is read, and frees it when it ends or is deleted.
"""

from http import HTTPStatus
from typing import Any

from redis import Redis

from tallytree.jobs.clock import Clock
from tallytree.jobs.keys import DUE, job_key
from tallytree.jobs.problem import Refusal
from tallytree.jobs.record import JobSpec
from tallytree.jobs.settings import Settings

_SLOTS = "tallytree:places"  # each job's bytes and owner
_TOTALS = "tallytree:backlog"
# The rest of the store's memory is left for the results of the jobs that it has accepted.
_USABLE_SHARE = 0.8
_RETRY_SECONDS = 5

# Lua that frees the slot of the job ARGV[1].
RELEASE = f"""
local slot = redis.call('HGET', '{_SLOTS}', ARGV[1])
if slot then
    local bytes, owner = string.match(slot, '(%d+) (.*)')
    redis.call('HDEL', '{_SLOTS}', ARGV[1])
    if bytes ~= '0' then
        redis.call('HINCRBY', '{_TOTALS}', 'bytes', '-' .. bytes)
        redis.call('HINCRBY', '{_TOTALS}', 'bytes:' .. owner, '-' .. bytes)
    end
    if redis.call('HINCRBY', '{_TOTALS}', 'jobs:' .. owner, -1) == 0 then
        redis.call('HDEL', '{_TOTALS}', 'jobs:' .. owner, 'bytes:' .. owner)
    end
end
"""
_ADMIT = f"""
if redis.call('EXISTS', KEYS[1]) == 1 then return end
local memory = redis.call('INFO', 'memory')
local most = tonumber(string.match(memory, 'maxmemory:(%d+)') or 0)
if most > 0 and tonumber(string.match(memory, 'used_memory:(%d+)')) > most * ARGV[8] then
    return 'store'
end
{RELEASE}
local function total(name) return tonumber(redis.call('HGET', '{_TOTALS}', name) or 0) end
if ARGV[3] ~= '' and total('jobs:' .. ARGV[3]) >= tonumber(ARGV[4]) then return 'max_jobs_per_key' end
if redis.call('HLEN', '{_SLOTS}') >= tonumber(ARGV[5]) then return 'max_queued_jobs' end
if total('bytes') + ARGV[2] > tonumber(ARGV[6]) then return 'max_queued_bytes' end
if total('bytes:' .. ARGV[3]) + ARGV[2] > tonumber(ARGV[9]) then return 'max_bytes_per_key' end
redis.call('HINCRBY', '{_TOTALS}', 'bytes:' .. ARGV[3], ARGV[2])
redis.call('HSET', '{_SLOTS}', ARGV[1], ARGV[2] .. ' ' .. ARGV[3])
redis.call('HINCRBY', '{_TOTALS}', 'bytes', ARGV[2])
redis.call('HINCRBY', '{_TOTALS}', 'jobs:' .. ARGV[3], 1)
redis.call('ZADD', '{DUE}', ARGV[7], ARGV[1])
"""
_CAUSES = {
    "max_jobs_per_key": (HTTPStatus.TOO_MANY_REQUESTS, "this key has as many unfinished jobs as it may"),
    "max_bytes_per_key": (
        HTTPStatus.TOO_MANY_REQUESTS,
        "this key's unfinished jobs fill its share of the queue",
    ),
    "max_queued_jobs": (HTTPStatus.SERVICE_UNAVAILABLE, "the queue is full"),
    "max_queued_bytes": (HTTPStatus.SERVICE_UNAVAILABLE, "the queue has no room for this upload"),
}


class Admission:
    def __init__(self, redis: Redis, clock: Clock, settings: Settings) -> None:
        self._clock = clock
        self._redis = redis
        self._settings = settings
        # The sweeper frees a slot, and deletes its files, unless it is renewed or queued within this time.
        self.slot_seconds = settings.upload_idle_seconds + 1

    def admit(self, spec: JobSpec, num_bytes: int) -> None:
        """Give the job a slot, or refuse it. A second call for the same job resizes its slot."""
        settings = self._settings
        for name in ("max_queued_bytes", "max_bytes_per_key"):
            if num_bytes > self._value(name):
                raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the upload is past {self._limit(name)}")
        limits = settings.max_jobs_per_key, settings.max_queued_jobs, settings.max_queued_bytes
        slot = spec.id, num_bytes, spec.owner or ""
        # Queries may use all the memory, so that results can be downloaded from a nearly full store.
        share = 1 if spec.about else _USABLE_SHARE
        reached: Any = self._redis.eval(
            _ADMIT,
            1,
            job_key(spec.id),
            *slot,
            *limits,
            self._clock.now() + self.slot_seconds,
            share,
            self._value("max_bytes_per_key"),
        )
        if reached == b"store":
            detail = "the job store is full; delete some jobs, or wait until they expire"
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, detail, _RETRY_SECONDS)
        if reached:
            status, cause = _CAUSES[reached.decode()]
            raise Refusal(status, f"{cause}: see {self._limit(reached.decode())}", _RETRY_SECONDS)

    def renew(self, job_id: str) -> None:
        self._redis.zadd(DUE, {job_id: self._clock.now() + self.slot_seconds}, xx=True)

    def size(self) -> tuple[int, int]:
        """How many jobs hold a slot, and the bytes of their uploads."""
        return self._redis.hlen(_SLOTS), int(self._redis.hget(_TOTALS, "bytes") or 0)

    def _limit(self, name: str) -> str:
        return f"the limit of {self._value(name):,}, which TALLYTREE_{name.upper()} sets"

    def _value(self, name: str) -> int:
        """A key's share is half of the queue by default, and all of it where nobody else needs room."""
        settings = self._settings
        return getattr(settings, name) or settings.max_queued_bytes // (2 if len(settings.keys) > 1 else 1)
